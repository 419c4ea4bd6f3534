{#
  SQL: whether a row passes one term, which is never NULL. None if the term is faulty. Both the rule language and column
  expectations are compiled here. Two things hold whether or not the term is negated:
    - An empty subject passes, except for NOT_EMPTY, IS_TRUE and IS_FALSE.
    - A filled subject fails if its condition is NULL, as NUMERIC_VALUE is for text that is not a number.
#}
{% macro _term_sql(scope, rule, subject, context, operator, operand, is_negated) %}
    {%- set is_negated = is_negated != (operator in ['NOT_IN', 'OUT_OF_RANGE']) %}
    {%- set check, items = operand.get('check'), operand.get('items', []) %}
    {%- set is_range = operator in ['IN_RANGE', 'OUT_OF_RANGE'] or operand.get('is_range') %}

    {%- if subject.type_class == 'other' and (check != 'NOT_EMPTY' or context != 'VALUE') %}
        {%- do return(assay._fail_rule(
            rule, subject.data_type ~ ' can only be tested with NOT_EMPTY. Use a field of it, or cast it.'
        )) %}
    {%- elif is_range and operator in ['IN', 'NOT_IN'] %}
        {%- do return(assay._fail_rule(rule, 'write a list in [ ], or use IN_RANGE for a range in ( ).')) %}
    {%- elif is_range and items | length != 2 %}
        {%- do return(assay._fail_rule(rule, 'a range is two values, from and to; null leaves an end open.')) %}
    {%- elif is_range and context == 'VALUE' %} {%- set context = assay._range_context(subject, items) %}
    {%- endif %}

    {#- In every warehouse NaN is either above all numbers or compares false, so an upper end already keeps it out. #}
    {%- set excludes_nan = is_range and not is_negated and items[1] is not none
        and context == 'NUMERIC_VALUE' and subject.type in ['decimal', 'float'] %}
    {%- set value = subject if context == 'VALUE' or excludes_nan
        else assay._in_context(scope, rule, subject, context) %}
    {%- if not value %} {%- do return(none) %} {%- endif %}

    {%- set condition = assay._check_sql(scope.d, rule, value, operand) if check
        else assay._in_range(scope, rule, value, items) if is_range
        else assay._in_lookup(scope, rule, value, operand.lookup) if 'lookup' in operand
        else assay._comparable_pair(scope.d, value, operand.column) | join(' = ') if 'column' in operand
        else assay._in_list(scope.d, rule, value, items) %}
    {%- if not condition %} {%- do return(none) %} {%- endif %}

    {%- set negation = 'not ' if is_negated else '' %}
    {%- if check == 'NOT_EMPTY' and value.type_class not in ['text', 'other'] %}
        {%- do return(negation ~ '(' ~ condition ~ ')') %}
    {%- elif check in ['NOT_EMPTY', 'IS_TRUE', 'IS_FALSE'] %}
        {%- do return(negation ~ 'coalesce(' ~ condition ~ ', false)') %}
    {%- endif %}

    {%- set is_empty = subject.sql ~ ' is null' ~ (' or ' ~ operand.column.sql ~ ' is null' if 'column' in operand) %}
    {%- set holds = negation ~ '(' ~ condition ~ ')' %}
    {#- The coalesce costs time, so it is left out where a filled subject cannot make the condition NULL. #}
    {%- set is_never_null = 'items' in operand and value.sql == subject.sql
        or subject.type == 'text' and context in ['VALUE', 'LENGTH'] and 'column' not in operand %}
    {%- do return('(' ~ is_empty ~ ' or ' ~ (holds if is_never_null else 'coalesce(' ~ holds ~ ', false)') ~ ')') %}
{% endmacro %}

{# SQL: whether a value is one of `items`. #}
{% macro _in_list(d, rule, value, items) %}
    {%- set items = assay._expand_pattern_runs(rule, items) if value.context == 'EXPANDED_PATTERN' else items %}
    {%- if items is none %} {%- do return(none) %} {%- endif %}

    {%- set literals = assay._literals_for(d, [rule, rule.term_start], value, items) %}
    {%- if none in literals %} {%- do return(none) %}
    {%- elif not literals %}
        {%- do return(assay._fail_rule(rule, 'it lists no value. To test for NULL, use NOT_EMPTY.')) %}
    {%- endif %}
    {%- set sql = assay._number_value(d, value, value.sql) if value.type == 'float32' else value.sql %}
    {%- do return(sql ~ ' in (' ~ literals | join(', ') ~ ')') %}
{% endmacro %}

{# Data: expanded patterns with each run written out, so that `L3` becomes `LLL`. None if that would be too long. #}
{% macro _expand_pattern_runs(rule, items) %}
    {%- if modules.re.findall('[LDS]([0-9]{1,4})', items | join(' ')) | map('int') | sum > 1000000 %}
        {%- do return(assay._fail_rule(rule, 'written out, its patterns are over 1,000,000 characters.')) %}
    {%- endif %}

    {%- set patterns = [] %}
    {%- for item in items %}
        {%- set pieces = [] %}
        {%- for symbol, count, other in modules.re.findall('([LDS])([0-9]{1,4})|([\\s\\S])', item | string) %}
            {%- do pieces.append(symbol * count | int if symbol else other) %}
        {%- endfor %}
        {%- do patterns.append(pieces | join if item is string else item) %}
    {%- endfor %}
    {%- do return(patterns) %}
{% endmacro %}

{# SQL: whether a value lies between two `ends`, both included. An end that is none is open. #}
{% macro _in_range(scope, rule, value, ends) %}
    {%- if ends == [none, none] %} {%- do return(assay._fail_rule(rule, 'a range needs at least one end.')) %}
    {%- elif value.type_class == 'time' %} {%- do return(assay._in_time_range(scope, rule, value, ends)) %}
    {%- elif value.type_class != 'number' %} {%- do return(assay._fail_rule(rule, 'a range needs numbers or times.')) %}
    {%- endif %}

    {%- set literals = assay._literals_for(scope.d, [rule, rule.term_start], value, ends) %}
    {%- if none in literals %} {%- do return(none) %}
    {%- elif literals | length == 1 %}
        {%- do return(value.sql ~ (' <= ' if ends[0] is none else ' >= ') ~ literals[0]) %}
    {%- elif literals[0] | float > literals[1] | float %}
        {%- do return(assay._fail_rule(rule, 'the range starts above its end.')) %}
    {%- endif %}
    {%- do return(value.sql ~ ' between ' ~ literals[0] ~ ' and ' ~ literals[1]) %}
{% endmacro %}

{#
  Data: SQL for two columns as values that can be compared: as they are if their types allow it, or as canonical text.
#}
{% macro _comparable_pair(d, left, right) %}
    {%- set are_alike = left.type == right.type or left.type_class == 'number' and right.type_class == 'number' %}
    {%- set to_sql = assay._comparable if are_alike else assay._canonical_text %}
    {%- do return([to_sql(d, left), to_sql(d, right)]) %}
{% endmacro %}
