{#
  Both `assay investigate` and the view `assay_values` describe values with these macros.

  Data: SQL for the two patterns of a text as a scan stores them, by name. `expanded` is its expanded pattern in full.
#}
{% macro _shown_patterns(d, expanded) %}
    {%- do return({
        'compressed_pattern': 'substr(' ~ assay._compressed_pattern(d, expanded) ~ ', 1, 1000)',
        'expanded_pattern': assay._shortened_pattern(d, 'substr(' ~ expanded ~ ', 1, 1000)'),
    }) %}
{% endmacro %}

{#
  Data: by flag, SQL for whether a text is a date, datetime, number or alphabetic, and whether it holds each PII kind.
#}
{% macro _value_flags(d, sql, pii_kinds) %}
    {%- set checks = {'date': 'IS_DATE', 'datetime': 'IS_DATE_TIME', 'number': 'IS_NUMBER', 'alphabetic': 'IS_ALPHA'} %}
    {%- set formats = assay._format_checks(d) %}
    {%- set flags = {} %}
    {%- for flag, check in checks.items() %}
        {%- do flags.update({flag: assay._is_all(d, sql, formats[check])}) %}
    {%- endfor %}
    {%- for kind in pii_kinds %}
        {%- do flags.update({kind: assay._contains_pii(d, sql, kind, assay._pii_patterns())}) %}
    {%- endfor %}
    {%- do return(flags) %}
{% endmacro %}
