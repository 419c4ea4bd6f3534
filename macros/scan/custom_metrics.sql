{# Data: a measure for each custom metric whose columns still exist and whose result may be stored. #}
{% macro _custom_measures(d, plan) %}
    {%- set named = plan.columns.named %}
    {%- set measures = [] %}
    {%- for metric in plan.settings.metrics
        if (not metric.column or named[metric.column]) and (not metric.group_by or named[metric.group_by])
        and not assay._mentioned(metric.sql or '', plan.columns.missing) %}
        {%- set column = named.get(metric.column) %}
        {%- if assay._reads_sensitive(metric.sql or '', plan.columns.all)
            or column and column.is_sensitive and metric.aggregate in ['min', 'max', 'median'] %}
            {%- do log(
                'Assay: metric "' ~ metric.name ~ '" of ' ~ plan.name ~ ' is not stored, because it could be a value of a sensitive column. '
                ~ '`assay validate` says why each column is private.',
                info=true
            ) %}
        {%- else %}
            {%- do measures.append({
                'metric': 'custom.' ~ metric.name,
                'sql': assay._bracketed(metric.sql) if metric.sql else assay._custom_aggregate(d, plan, metric, column),
                'group': 'assay_label_' ~ (plan.labelled.index(named[metric.group_by]) + 1) if metric.group_by else none,
                'is_count': metric.aggregate in ['count', 'count_distinct'],
                'may_be_card': metric.sql or metric.aggregate in ['min', 'max', 'median', 'avg'] and not column.is_cleared,
            }) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(measures) %}
{% endmacro %}

{# SQL: a metric's aggregate over the column's non-empty values. Times are epoch seconds; NaN and infinities are set aside. #}
{% macro _custom_aggregate(d, plan, metric, column) %}
    {%- if not column %} {%- do return('count(*)') %} {%- endif %}
    {%- set sql = assay._filled_value(d, plan, column) %}
    {%- if metric.aggregate == 'count' %} {%- do return('count(' ~ sql ~ ')') %}
    {%- elif metric.aggregate == 'count_distinct' and column.type_class != 'other' %}
        {%- do return('count(distinct ' ~ sql ~ ')') %}
    {%- elif column.type_class not in ['number', 'time', 'boolean'] %}
        {%- do assay._fail(
            plan.name ~ ': setting "metrics", metric "' ~ metric.name ~ '"',
            'cannot take the ' ~ metric.aggregate ~ ' of "' ~ column.name ~ '" (' ~ column.data_type ~ '). Cast it in "expressions".'
        ) %}
    {%- endif %}

    {%- set number = 'cast(cast(' ~ sql ~ ' as int) as ' ~ d.double ~ ')' if column.type == 'boolean' else assay._number_value(d, column, sql) %}
    {%- if column.type not in ['integer', 'boolean'] %}
        {%- set number = 'case when ' ~ assay._is_finite(number) ~ ' then ' ~ number ~ ' end' %}
    {%- endif %}
    {%- set result = d[metric.aggregate].format(number) if metric.aggregate in ['median', 'stddev'] else metric.aggregate ~ '(' ~ number ~ ')' %}
    {%- do return('case when count(distinct ' ~ number ~ ') >= 5 then ' ~ result ~ ' end' if column.is_sensitive else result) %}
{% endmacro %}

{#
  SQL: the `records` of a pass without those of its `measures` whose result is a card number. The profile makes such a
  column private, but runs beside this pass, so only the next scan knows.
#}
{% macro _without_card_numbers(d, measures, records) %}
    {%- set metrics = measures | selectattr('may_be_card') | map(attribute='metric') | list %}
    {%- if not metrics %} {%- do return(records) %} {%- endif %}
    select *
    from ({{ records }}) as measured
    where
        case
            when metric in ({{ assay._texts(d, metrics) }})
            then not {{ assay._is_card_number(d, 'measured.value', assay._text(d, none)) }}
            else true
        end
{% endmacro %}
