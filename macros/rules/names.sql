{#
  Data: the column of that name, with the SQL that computes it from the table's own columns. This adds it to
  `rule.reads`. None if the name is unknown, which is a fault, or if the column has vanished, which sets `rule.lost`.
#}
{% macro _use_column(scope, rule, name, place) %}
    {%- set found = assay._find_name(name, scope.columns) %}
    {%- if found is not none %}
        {%- do rule.reads.update({found: true}) %}
        {%- set column = scope.columns[found] %}
        {%- do return(dict(column, sql=column.definition) if column.definition else column) %}
    {%- endif %}

    {%- set vanished = assay._find_name(name, scope.dataset.columns.vanished) %}
    {%- if vanished is none %} {%- do assay._fail_unknown(place, 'column', name, scope.columns) %}
    {%- else %} {%- do rule.update(lost=vanished) %}
    {%- endif %}
    {%- do return(none) %}
{% endmacro %}

{#
  Data: what the name at token `index` of a rule's SQL stands for, or none after a fault. The result has `sql`, `column`
  if it is a column, and `token_count` if it spans several tokens. `is_alone` says that the name is the whole
  expression. A name in backticks is a column. Any other is, in this order: an alias, one of the rule's variables, a
  column, a variable of the project, or a word of the warehouse's own SQL.
#}
{% macro _resolve_name(scope, rule, index, is_alone) %}
    {%- set token = rule.texts[index] %}
    {%- set is_quoted = token[0] == '`' %}
    {%- set name = assay._unquoted(token) if is_quoted else token %}
    {%- set alias = none if is_quoted else rule.aliases.get(name | lower) %}
    {%- set is_bare_word = not alias and not is_quoted %}
    {%- set is_column = name | lower in scope.lower_names %}

    {%- if not name %} {%- do return(assay._fail_unexpected(rule, index, "a column's name")) %}
    {%- elif is_bare_word and (name in rule.vars or name in scope.variables and not is_column) %}
        {%- do return(assay._variable_sql(scope, rule, index)) %}
    {%- elif is_bare_word and not is_column and (not is_alone or name | lower in ['true', 'false']) %}
        {%- do return({'sql': token}) %}
    {%- endif %}

    {%- set column = alias.get('column') if alias else assay._use_column(scope, rule, name, [rule, index]) %}
    {%- if not column %} {%- do return({'sql': alias.sql} if alias else none) %} {%- endif %}
    {%- set field = assay._resolve_field(scope, rule, index, column) if column.type in ['struct', 'json'] %}
    {%- if field %} {%- do return(field) %} {%- endif %}

    {#- Inside longer SQL, a word such as `date` may be a column in one place and a keyword in another. So it stays
        as it was typed wherever the warehouse finds the column without quotes. #}
    {%- set stays_as_typed = is_bare_word and not is_alone and not column.definition
        and column.name == column.name | lower
        and column.sql[1:-1] == (column.name | upper if scope.d.folds_upper else column.name) %}
    {%- do return({'sql': token if stays_as_typed else column.sql, 'column': column}) %}
{% endmacro %}

{# Data: as `_resolve_name`, for a dotted path after the column at token `index`. None if no path follows the column. #}
{% macro _resolve_field(scope, rule, index, column) %}
    {%- set path = [] %}
    {%- for dot in range(index + 1, rule.texts | length - 1, 2) %}
        {%- set key = rule.texts[dot + 1] %}
        {%- if rule.texts[dot] != '.' or not modules.re.match('\\w|`.', key) %} {%- break %} {%- endif %}
        {%- do path.append(assay._unquoted(key) if key[0] == '`' else key) %}
    {%- endfor %}
    {%- if not path %} {%- do return(none) %} {%- endif %}

    {#- A field that the settings name is a column of the dataset in its own right. #}
    {%- set field_name = scope.lower_names.get(([column.name] + path) | join('.') | lower) %}
    {%- do return({
        'sql': assay._field(scope.d, column, path),
        'column': assay._use_column(scope, rule, field_name, rule.place) if field_name,
        'token_count': 1 + 2 * path | length,
    }) %}
{% endmacro %}
