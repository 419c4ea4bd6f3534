{# SQL: a history record for each of the profile's metrics that applies to a row of `ranked_figures`. #}
{% macro _profile_records(d, run, profile) %}
    {% set value -%}
    case metrics.label
        {%- for metric in profile.metrics %}
        when '{{ metric.get('label', metric.name) }}' then {{ metric.value }}
        {%- endfor %}
    end
    {%- endset %}
    {% set dimension -%}
    {% if profile.has_patterns -%}
    case
        when metrics.metric = 'expanded_pattern' then {{ assay._shortened_pattern(d, 'item') }}
        else coalesce(item, nullif(metrics.dimension, ''))
    end
    {%- else %}coalesce(item, nullif(metrics.dimension, '')){% endif %}
    {%- endset %}

    {% set now = assay._timestamp(d, run.now) %}
    {% set fields = {
        'record': 'metrics.record',
        'period': 'periods.period' if profile.by_period else 'null',
        'observed_at': 'coalesce(periods.observed_at, {})'.format(now) if profile.by_period else now,
        'is_complete': 'coalesce(periods.is_complete, true)' if profile.by_period else 'true',
        'is_estimate': "(metrics.is_sampled and is_from_sample) or (metrics.metric = 'distinct_count' and is_sketched)",
        'segment': "nullif(segment, '(all)')" if profile.by_segment else 'null',
        'column_name': 'case when not metrics.of_table then column_name end',
        'metric': 'metrics.metric',
        'dimension': dimension,
        'value': value,
        'row_count': 'observed_rows',
        'detail': "case when metrics.record = 'private' then '{}' end".format(assay._found_in_values()),
    } %}

    {% set sql -%}
select
    {{ assay._record(d, fields) }}
from ranked_figures
inner join ({{ assay._metric_rows(d, profile) }}) as metrics
    on metrics.output = ranked_figures.output and metrics.type_class = ranked_figures.type_class
{%- if profile.by_period %}
left join periods on periods.period_start = ranked_figures.period_start
{%- endif %}
where not (metrics.reveals_value and is_sensitive) and case metrics.label
    {%- for metric in profile.metrics if 'when' in metric %}
    when '{{ metric.get('label', metric.name) }}' then {{ metric.when }}
    {%- endfor %}
    else true
end
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}

{# SQL: the table of metrics as constant rows, with a row for each metric and each type class that has it. #}
{% macro _metric_rows(d, profile) %}
    {% set flags = ['of_table', 'is_sampled', 'reveals_value'] %}
    {% set rows = [] %}
    {% for metric in profile.metrics %}
        {% set row = [] %}
        {% for text in [
            metric.get('label', metric.name),
            metric.name,
            metric.get('dimension', ''),
            metric.get('record', 'metric'),
            metric.get('output', 'figures'),
        ] %}
            {% do row.append("'" ~ text ~ "'") %}
        {% endfor %}
        {% for flag in flags %} {% do row.append(metric.get(flag, false) | lower) %} {% endfor %}
        {% for type_class in metric.types if type_class in profile.type_classes %}
            {% do rows.append(row + ["'" ~ type_class ~ "'"]) %}
        {% endfor %}
    {% endfor %}
    {% set names = ['label', 'metric', 'dimension', 'record', 'output'] + flags + ['type_class'] %}
    {% do return(d.constant_rows(names, rows)) %}
{% endmacro %}
