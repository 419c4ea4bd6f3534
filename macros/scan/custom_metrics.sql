{# Data: a measure for each custom metric whose columns still exist and whose result may be stored. #}
{% macro _custom_measures(d, plan) %}
    {% set columns = plan.columns %}
    {% set measures = [] %}
    {% for metric in plan.settings.metrics %}
        {% set column, group = columns.named.get(metric.column), columns.named.get(metric.group_by) %}
        {% set sql = metric.sql or '' %}
        {% set has_lost_column = (metric.column and not column) or (metric.group_by and not group) %}
        {% set picks_a_value = metric.aggregate in ['min', 'max', 'median'] %}

        {% if has_lost_column or assay._mentioned(sql, columns.missing) %}
        {# The scan records the lost column, which is the fault to report. #}
        {% elif assay._reads_sensitive(sql, columns.all) or (picks_a_value and column and column.is_sensitive) %}
            {% do log(
                'Assay: metric "' ~ metric.name ~ '" of ' ~ plan.name ~ ' is not stored, because it could be a value '
                ~ 'of a sensitive column. `assay validate` says why each column is private.',
                info=true
            ) %}
        {% else %}
            {% do measures.append({
                'metric': 'custom.' ~ metric.name,
                'sql': assay._bracketed(sql) if sql else assay._custom_aggregate(d, plan, metric, column),
                'group': 'assay_label_' ~ (plan.labelled.index(group) + 1) if group else none,
                'is_count': metric.aggregate in ['count', 'count_distinct'],
                'may_be_card': sql or ((picks_a_value or metric.aggregate == 'avg') and not column.is_cleared),
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(measures) %}
{% endmacro %}

{#
  SQL: a metric's aggregate over the column's non-empty values. Times count as epoch seconds, and NaN and infinities are
  left out. A private column needs 5 different values, so that the result gives none of them away.
#}
{% macro _custom_aggregate(d, plan, metric, column) %}
    {%- if not column %} {%- do return('count(*)') %} {%- endif %}
    {%- set aggregate, value = metric.aggregate, assay._filled_value(d, plan, column) %}
    {%- if aggregate == 'count' %} {%- do return('count(' ~ value ~ ')') %}
    {%- elif aggregate == 'count_distinct' and column.type_class != 'other' %}
        {%- do return('count(distinct ' ~ value ~ ')') %}
    {%- elif column.type_class not in ['number', 'time', 'boolean'] %}
        {%- do assay._fail(
            plan.name ~ ': setting "metrics", metric "' ~ metric.name ~ '"',
            'cannot take the ' ~ aggregate ~ ' of "' ~ column.name ~ '" (' ~ column.data_type
            ~ '). Cast it in "expressions".'
        ) %}
    {%- endif %}

    {%- if column.type == 'boolean' %}
        {%- set number %}cast(cast({{ value }} as int) as {{ d.double }}){%- endset %}
    {%- else %} {%- set number = assay._number_value(d, column, value) %}
    {%- endif %}
    {%- if column.type not in ['integer', 'boolean'] %}
        {%- set number %}case when {{ assay._is_finite(number) }} then {{ number }} end{%- endset %}
    {%- endif %}

    {%- set template = d[aggregate] if aggregate in ['median', 'stddev'] else aggregate ~ '({0})' %}
    {%- set result = template.format(number) %}
    {%- if not column.is_sensitive %} {%- do return(result) %} {%- endif -%}
    case when count(distinct {{ number }}) >= 5 then {{ result }} end
{%- endmacro %}

{#
  SQL: the `records` of a pass, without those whose value is a card number. The profile makes a column of card numbers
  private, but it runs in the same statement as this pass, so only the next scan knows.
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
