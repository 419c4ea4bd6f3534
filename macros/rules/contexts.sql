{#
  A context is the aspect of the subject that a term tests, such as its LENGTH or its NUMERIC_VALUE.

  Data: the subject in a context, in the shape of a column. None if the subject's type does not allow that context.
#}
{% macro _in_context(scope, rule, subject, context) %}
    {%- set d = scope.d %}
    {%- set read_as = {'NUMERIC_VALUE': 'number', 'DATE_TIME_VALUE': 'time'}.get(context) %}
    {%- if read_as == subject.type_class %}
        {%- set can_be_nan = read_as == 'number' and subject.type != 'integer' %}
        {%- do return(assay._nan_as_null(d, subject) if can_be_nan else subject) %}
    {%- elif read_as and subject.type_class != 'text' %}
        {%- do return(assay._fail_rule(rule, subject.data_type ~ ' cannot be read as a ' ~ read_as ~ '.')) %}
    {%- endif %}

    {%- set text = assay._subject_text(d, subject) %}
    {%- set sql = 'length(' ~ text ~ ')' if context == 'LENGTH'
        else assay._context_sql(scope, subject, text, context) %}
    {%- set type, class = {
        'NUMERIC_VALUE': ['float', 'number'],
        'DATE_TIME_VALUE': ['naive', 'time'],
        'COMPRESSED_PATTERN': ['text', 'text'],
        'EXPANDED_PATTERN': ['text', 'text'],
    }.get(context, ['integer', 'number']) %}
    {%- do return(dict(
        subject, sql=sql, type=type, type_class=class, data_type=class, name=context, context=context
    )) %}
{% endmacro %}

{# SQL: the value of a context for the subject, whose canonical text is `text`. #}
{% macro _context_sql(scope, subject, text, context) %}
    {%- set d = scope.d %}
    {%- if context == 'NUMERIC_VALUE' %}
        {%- set is_number = assay._is_all(d, text, assay._number_pattern()) %}
        {%- do return('case when ' ~ is_number ~ ' then ' ~ d.text_to_double.format(text) ~ ' end') %}
    {%- elif context == 'DATE_TIME_VALUE' %} {%- do return(assay._parsed_time(d, text, scope.zone)) %}
    {%- elif context == 'FREQUENCY' %}
        {#- Not every warehouse can partition by a float. #}
        {%- set key = text if subject.type.startswith('float') else subject.sql %}
        {%- do return('count(*) over (partition by ' ~ ('assay_period, ' if scope.by_period) ~ key ~ ')') %}
    {%- elif context == 'WORD_COUNT' %}
        {%- set one_w_per_word = assay._replace_all(d, text, '[^' ~ assay._space_class() ~ ']+', 'w') %}
        {%- do return('length(' ~ assay._replace_all(d, one_w_per_word, '[^w]', '') ~ ')') %}
    {%- endif %}

    {%- set pattern = assay._expanded_pattern(d, text) %}
    {%- if context == 'EXPANDED_PATTERN' %} {%- do return(pattern) %}
    {%- elif context == 'COMPRESSED_PATTERN' %} {%- do return(assay._compressed_pattern(d, pattern)) %}
    {%- endif %}
    {%- set counted = {'SPACE_COUNT': 'spaces', 'SPEC_CHAR_COUNT': 'special_chars', 'TOKEN_COUNT': 'tokens'}[context] %}
    {%- do return(assay._format_counts(d, pattern)[counted]) %}
{% endmacro %}

{# Data: a float or decimal subject with NaN turned to NULL, so that NaN lies in no range. #}
{% macro _nan_as_null(d, subject) %}
    {%- set is_nan = d.get('is_decimal_nan') if subject.type == 'decimal' else d.is_nan %}
    {%- set sql = assay._number_value(d, subject, subject.sql) if subject.type == 'float32' else subject.sql %}
    {%- if is_nan %} {%- set sql = 'case when not ' ~ is_nan.format(sql) ~ ' then ' ~ sql ~ ' end' %} {%- endif %}
    {%- do return(dict(subject, type=subject.type.replace('float32', 'float'), sql=sql)) %}
{% endmacro %}

{# Data: the context that VALUE stands for before a range. For a text subject, the range's `ends` decide. #}
{% macro _range_context(subject, ends) %}
    {%- if subject.type_class == 'text' %}
        {%- set is_numeric = modules.re.match(assay._number_pattern() ~ '$', ends | reject('none') | first | string) %}
    {%- else %} {%- set is_numeric = subject.type_class == 'number' %}
    {%- endif %}
    {%- do return('NUMERIC_VALUE' if is_numeric else 'DATE_TIME_VALUE') %}
{% endmacro %}

{# SQL: the canonical text of a subject. A text subject needs no conversion. #}
{% macro _subject_text(d, subject) %}
    {%- do return(subject.sql if subject.type == 'text' else assay._canonical_text(d, subject)) %}
{% endmacro %}
