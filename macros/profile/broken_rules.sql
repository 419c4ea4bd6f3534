{#
  SQL: the profile's `records`, with the rules that each top value breaks in its `detail`. Each value is turned back into
  its column, under that column's name, so that the rules' own SQL judges it and no row of the dataset is read again.
#}
{% macro _with_broken_rules(d, plan, records) %}
    {%- set judged = assay._rules_of_values(plan) %}
    {%- if not judged %} {%- do return(records) %} {%- endif %}
    {%- set items, fields, verdicts = [], {}, [] %}
    {%- for name, _ in assay._history_format().record_columns %}
        {%- do items.append('profiled.' ~ name ~ ' as assay_record_' ~ name) %} {%- do fields.update({name: 'assay_record_' ~ name}) %}
    {%- endfor %}
    {%- for column in judged | map(attribute='column') | unique(true, 'name') %}
        {%- set text = "case when profiled.metric = 'top_value' and profiled.column_name = " ~ assay._text(d, column.name) ~ ' then profiled.dimension end' %}
        {%- do items.append(assay._from_canonical_text(d, column, text) ~ ' as ' ~ column.sql) %}
    {%- endfor %}
    {%- for rule in judged %}
        {%- do verdicts.append(
            'case when ' ~ rule.column.sql ~ " is null then '' when " ~ rule.passes ~ " then '' else " ~ assay._text(d, ', ' ~ tojson(rule.name)) ~ ' end'
        ) %}
    {%- endfor %}
    {%- do fields.update({
        'detail': "coalesce(nullif('[' || substr(" ~ assay._joined(verdicts) ~ ", 3) || ']', '[]'), assay_record_detail)",
    }) %}
    {%- do return(
        'select\n    ' ~ assay._record(d, fields) ~ '\nfrom (\n    select\n    ' ~ items | join(',\n    ')
        ~ '\n    from (' ~ records ~ ') as profiled ' ~ d.fence ~ '\n) as top_values'
    ) %}
{% endmacro %}

{#
  Data: the rules that one stored value is enough to judge: [{name, column, passes}], with `passes` over `column.sql`. They may
  add 200,000 characters to the scan, since warehouses limit the length of a query.
#}
{% macro _rules_of_values(plan) %}
    {%- set judged, sizes = [], [] %}
    {%- set columns = {} %}
    {%- for column in plan.columns.all if column.is_monitored and not column.is_sensitive and column.type_class != 'other'
        and column.name not in plan.state.high_cardinality %}
        {%- do columns.update({column.name: column}) %}
    {%- endfor %}
    {%- for rule in plan.rules if not rule.lost and not rule.joins and ' over (partition by ' not in rule.passes %}
        {%- set bare = rule.subject.get('column') %}
        {#- A nested field also reads the column that holds it. #}
        {%- set reads = rule.reads | reject('eq', bare.name.split('.')[0] if bare and '.' in bare.name and bare.definition else none) | list %}
        {%- set column = columns.get(reads[0]) if reads | length == 1 %}
        {%- if column and (bare or assay._is_of_value_alone(rule, column)) and sizes | sum + rule.passes | length <= 200000 %}
            {%- do sizes.append(rule.passes | length) %}
            {%- do judged.append({
                'name': rule.name, 'column': column, 'passes': rule.passes.replace(column.definition, column.sql) if column.definition else rule.passes,
            }) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(judged) %}
{% endmacro %}

{# Data: whether a rule's own SQL reads no other row, table or pseudo-column, and can take plain text for a text `column`. #}
{% macro _is_of_value_alone(rule, column) %}
    {%- for _, token in rule.tokens if token | lower != column.name | lower
        and modules.re.match('(?i)([.]|select|over|columns|rowid|ctid|xmin)$|_|\\w*[$]', token) %}
        {%- do return(false) %}
    {%- endfor %}
    {%- do return(column.type != 'text' or modules.re.match('(?i)(varchar|character varying|text|string)[(0-9)]*$', column.data_type)) %}
{% endmacro %}
