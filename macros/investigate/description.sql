{# Data: by name, SQL for the patterns of a text, as a scan stores them, from its `expanded` pattern at full length. #}
{% macro _shown_patterns(d, expanded) %}
    {%- do return({
        'compressed_pattern': 'substr(' ~ assay._compressed_pattern(d, expanded) ~ ', 1, 1000)',
        'expanded_pattern': assay._shortened_pattern(d, 'substr(' ~ expanded ~ ', 1, 1000)'),
    }) %}
{% endmacro %}

{# Data: by flag, SQL for whether a text is a date, datetime, number or alphabetic, and whether it holds each of `pii`. #}
{% macro _value_flags(d, sql, pii) %}
    {%- set formats, flags = assay._format_checks(d), {} %}
    {%- for flag, check in [['date', 'IS_DATE'], ['datetime', 'IS_DATE_TIME'], ['number', 'IS_NUMBER'], ['alphabetic', 'IS_ALPHA']] %}
        {%- do flags.update({flag: assay._is_all(d, sql, formats[check])}) %}
    {%- endfor %}
    {%- for kind in pii %}
        {%- do flags.update({kind: assay._contains_pii(d, sql, kind, assay._pii_patterns())}) %}
    {%- endfor %}
    {%- do return(flags) %}
{% endmacro %}
