{%- set d = assay._dialect() %}
{%- set plain_value = d.plain_text.format('history.dimension') %}
with
    top_values as (
        select
            observations.dataset,
            observations.project,
            observations.scan_id,
            observations.observed_at,
            history.column_name,
            history.dimension as value,
            {{ plain_value }} as plain_value,
            {{ assay._expanded_pattern(d, plain_value) if execute }} as shape,
            cast(history.value as {{ d.integer }}) as row_count,
            {{ assay._percent(d, 'history.value', 'history.row_count') }} as share,
            history.detail as broken_rules
        from {{ assay._observations_with_records() }}
        where observations.is_latest and history.record = 'metric' and history.metric = 'top_value'
    )

select
    dataset,
    project,
    scan_id,
    observed_at,
    column_name,
    value,
    row_number() over (partition by dataset, column_name order by row_count desc, plain_value) as value_rank,
    row_count,
    share,
    {#- A ZIP code is the only kind of PII to flag, because values of the other kinds are never stored. #}
    {%- if execute %}
        {%- for name, sql in assay._shown_patterns(d, 'shape').items() %} {{ sql }} as {{ name }}, {%- endfor %}
        {%- for flag, sql in assay._value_flags(d, 'plain_value', ['zip_code']).items() %}
            {{ sql }} as is_{{ flag }},
        {%- endfor %}
    {%- endif %}
    broken_rules
from top_values
