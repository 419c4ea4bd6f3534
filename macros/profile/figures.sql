{#
  SQL: the steps from `partial_aggregates` to `ranked_figures`. That has a row for each column, whose `output` is
  figures, and a row for each top value and pattern, whose text is its `item`.

  Each step reads the one before exactly once, because some warehouses run a CTE anew for every reader. The first window
  spreads the rows by column, and Spark needs no other shuffle before the last step.

  The squared deviations of a column are those within each partial aggregate, plus those between its mean and the
  column's. Deviations under 1e-150 count as 0, because Postgres raises an error when a square underflows.
#}
{% macro _figure_steps(d, profile) %}
    {% set key = profile.key %}
    {% set outputs_by_purpose = [
        ["'figures'", "'figures'"],
        ["'value'", "'top_value'"],
        ["'pattern'", "'figures'"],
        ["'pattern'", "'expanded_pattern'"],
        ["'pattern'", "'compressed_pattern'"],
    ] %}
    {% set format_counts = assay._format_counts(d, 'label') if profile.has_patterns else {} %}
    {% set spellings = profile.columns | map(attribute='spelling') | unique if profile.has_top_values else [] %}
    {% set over_column = 'over (partition by placed_figures.column_no)' %}

    {% set steps -%}
    -- An empty partial aggregate for every column, so that a column without rows still has counts of 0.
    all_partials as (
        select * from partial_aggregates
        union all
        select
            {%- if profile.by_period %} period_start,{% endif %}
            {%- if profile.by_segment %} '(all)',{% endif %} column_no, 'empty', 0, null, null, null, 0, 0,
            {{ 'null, ' * (profile.sums | length) }}null, null, null, null
        from profiled_columns
        {%- if profile.by_period %}
        cross join periods
        where periods.period <> 'older' and type_class <> 'window_id'
        {%- endif %}
    ),

    summed_partials as (
        select
            *,
            frequency * value_count as row_count,
            kind in ('ordinary', 'out_of_range') as is_filled,
            kind in ('pattern', 'sampled_pattern') as is_pattern,
            sum(case when kind = 'ordinary' then frequency * measured_sum end)
                over (partition by {{ key }}) as ordinary_sum,
            sum(case when kind = 'ordinary' then frequency * value_count else 0 end)
                over (partition by {{ key }}) as ordinary_rows
        from all_partials
    ),

    deviations as (
        select
            *,
            case when is_pattern then 'pattern' when kind = 'value' then 'value' else 'figures' end as purpose,
            measured_sum / nullif(value_count, 0) - ordinary_sum / nullif(ordinary_rows, 0) as mean_offset
        from summed_partials
    ),

    -- Each partial aggregate once for every output that it feeds.
    outputs as (
        select
            deviations.*,
            output,
            {%- for name, sql in format_counts.items() %}
            case when output = 'figures' and is_pattern then {{ sql }} end as {{ name }},
            {%- endfor %}
            case
                when output = 'figures' then null
                {%- if profile.has_patterns %}
                when output = 'expanded_pattern' then substr(label, 1, 1000)
                when output = 'compressed_pattern' then substr({{ assay._compressed_pattern(d, 'label') }}, 1, 1000)
                {%- endif %}
                {%- for spelling in spellings if spelling != 'text' %}
                when spelling = '{{ spelling }}' then {{ assay._spelled(d, spelling, 'label', 'number_value') }}
                {%- endfor %}
                else label
            end as item
        from deviations
        inner join ({{ d.constant_rows(['purpose', 'output'], outputs_by_purpose) }}) as feeds
            on feeds.purpose = deviations.purpose
        inner join profiled_columns on profiled_columns.column_no = deviations.column_no
        where output = 'figures' or ({{ profile.is_whole }} and type_class in ('text', 'number', 'time', 'boolean'))
    ),

    figures as (
        select
            output, {{ key }}, item,
            sum(case when output = 'figures' and is_pattern then 0 else row_count end) as row_count,
            sum(case when is_filled then row_count else 0 end) as filled_rows,
            sum(case when is_filled then distinct_values else 0 end) as distinct_count,
            sum(case when is_filled and frequency = 1 then row_count else 0 end) as unique_count,
            {%- for name in profile.sums %}
            coalesce(sum(case when is_filled then frequency * {{ name }} end), 0) as {{ name }},
            {%- endfor %}
            {%- for kind in (profile.pii or ['credit_card']) + ['long_number'] %}
            sum(case when pii like '%{{ kind }}%' then row_count else 0 end) as {{ kind }}_count,
            {%- endfor %}
            {%- for name in format_counts %}
            cast(sum({{ name }} * row_count) as {{ d.double }})
                / nullif(sum(case when is_pattern then row_count end), 0) as mean_{{ name }},
            {%- endfor %}
            max(case when kind = 'sampled_pattern' then 1 else 0 end) = 1 as is_from_sample,
            min(case when is_filled then measured_min end) as ordinary_min,
            max(case when is_filled then measured_max end) as ordinary_max,
            max(ordinary_rows) as ordinary_rows,
            max(ordinary_sum) as ordinary_sum,
            sum(case when kind = 'ordinary' then row_count * (
                case when measured_variance > 1e-300 then measured_variance else 0 end
                + case when abs(mean_offset) > 1e-150 then mean_offset * mean_offset else 0 end
            ) end) as squared_deviations
        from outputs
        group by output, {{ key }}, item
    ),

    placed_figures as (
        select
            *,
            row_number() over (
                partition by {{ key }}, output order by row_count desc, {{ d.plain_text.format('item') }}
            ) as place,
            max(case when output = 'figures' then row_count end) over (partition by {{ key }}) as observed_rows,
            {% if profile.by_period -%}
            case
                when output = 'top_value' then dense_rank() over (partition by column_no, output order by item)
                else distinct_count
            end
            {%- else %}distinct_count{% endif %} as values_seen
        from figures
    ),

    -- One long number in ten passes the Luhn test by chance, so a column has cards only if most of its long numbers do.
    column_figures as (
        select
            placed_figures.*,
            column_name, type_class, is_first, is_id, is_sketched, has_rule, is_high_cardinality, is_cleared,
            is_sensitive as was_sensitive,
            not is_high_cardinality and max(values_seen) {{ over_column }} <= 200 as is_categorical,
            case
                when sum(2 * credit_card_count - long_number_count) {{ over_column }} > 0
                then sum(credit_card_count) {{ over_column }}
                else 0
            end as column_card_rows,
            sum(
                {% for kind in profile.pii if kind not in ['credit_card', 'zip_code'] %}{{ kind }}_count + {% endfor %}0
            ) {{ over_column }} as column_other_pii_rows,
            sum(filled_rows) {{ over_column }} as column_rows,
            avg(case when column_name is not null then {{ assay._percent(d, 'filled_rows', 'row_count') }} end)
                over (partition by {{ (profile.observation + ['output']) | join(', ') }}) as mean_completeness
        from placed_figures
        inner join profiled_columns on profiled_columns.column_no = placed_figures.column_no
        where place <= 20 or output = 'top_value'
    ),

    -- PII makes its column private. In categorical text with PII in under 1% of its rows, only those values are.
    ranked_figures as (
        select
            *,
            case
                when was_sensitive then true
                when is_cleared or column_card_rows + column_other_pii_rows = 0 then false
                when type_class = 'text' and is_categorical
                then 100 * (column_card_rows + column_other_pii_rows) >= column_rows
                else true
            end as is_sensitive
        from column_figures
    )
    {%- endset %}
    {% do return(steps) %}
{% endmacro %}
