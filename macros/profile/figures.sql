{#
  SQL: the steps from `tallies` to `ranked_figures`, which has a row for each column (`output` is figures), top value and
  pattern (`item`). Each step reads the one before exactly once, because some warehouses run a CTE anew for every reader.
  The first window spreads the rows by column, and Spark needs no other shuffle before the last step.

  The squared deviations of a column are those within each tally plus those between the tallies' means and the column's.
  Beside a huge number they are in units of 1e180, where a plain one is next to nothing.
#}
{% macro _figure_steps(d, profile) %}
    {% set key = profile.key %}
    {% set feeds = [
        ["'figures'", "'figures'"], ["'value'", "'top_value'"],
        ["'pattern'", "'figures'"], ["'pattern'", "'expanded_pattern'"], ["'pattern'", "'compressed_pattern'"],
    ] %}
    {% set steps -%}
    -- An empty tally for every column, so that no rows give counts of 0.
    all_tallies as (
        select * from tallies
        union all
        select
            {%- if profile.by_period %} period_start,{% endif %}
            {%- if profile.by_segment %} '(all)',{% endif %} column_no, 'empty', 0, null, null, null, 0, 0, null, null, null, null
        from profiled_columns
        {%- if profile.by_period %}
        cross join periods
        where periods.period <> 'older' and type_class <> 'window_key'
        {%- endif %}
    ),

    summed_tallies as (
        select
            *,
            n * value_count as row_count,
            kind in ('plain', 'zero', 'huge', 'non_finite') as is_filled,
            kind in ('pattern', 'sampled_pattern') as is_pattern,
            sum(case when kind = 'plain' then n * x_sum else 0 end) over (partition by {{ key }}) as plain_sum,
            sum(case when kind = 'huge' then n * x_sum end) over (partition by {{ key }}) as huge_sum,
            sum(case when kind <> 'empty' and x_sum is not null then n * value_count end) over (partition by {{ key }}) as finite_rows
        from all_tallies
    ),

    deviations as (
        select
            *,
            case when is_pattern then 'pattern' when kind = 'value' then 'value' else 'figures' end as purpose,
            cast(case when kind = 'huge' then 1e180 when is_filled then 1 end as {{ d.double }}) as unit,
            case
                when huge_sum is null or kind = 'huge' then x_variance
                when x_variance > 1e100 then x_variance / 1e180 / 1e180
                else 0
            end as within_tally,
            case
                when huge_sum is null then x_sum / nullif(value_count, 0) - plain_sum / nullif(finite_rows, 0)
                else
                    case when kind = 'huge' then x_sum when abs(x_sum) > 1e50 then x_sum / 1e180 else 0 * x_sum end / nullif(value_count, 0)
                    - (huge_sum + case when abs(plain_sum) > 1e50 then plain_sum / 1e180 else 0 end) / nullif(finite_rows, 0)
            end as off_mean
        from summed_tallies
    ),

    -- Each tally once for every output that it feeds.
    outputs as (
        select
            deviations.*,
            output,
            {%- for name, sql in assay._format_counts(d, 'label').items() if profile.has_patterns %}
            case when output = 'figures' and is_pattern then {{ sql }} end as {{ name }},
            {%- endfor %}
            case
                when output = 'figures' then null
                {%- if profile.has_patterns %}
                when output = 'expanded_pattern' then substr(label, 1, 1000)
                when output = 'compressed_pattern' then substr({{ assay._compressed_pattern(d, 'label') }}, 1, 1000)
                {%- endif %}
                {%- for kind in profile.cells | map(attribute='spelling') | unique if profile.has_top_values and kind != 'text' %}
                when spelling = '{{ kind }}' then {{ assay._spelled(d, kind, 'label', 'number_value') }}
                {%- endfor %}
                else label
            end as item
        from deviations
        inner join ({{ d.constant_rows(['purpose', 'output'], feeds) }}) as feeds on feeds.purpose = deviations.purpose
        inner join profiled_columns on profiled_columns.column_no = deviations.column_no
        where output = 'figures' or ({{ profile.is_whole }} and type_class in ('text', 'number', 'time', 'boolean'))
    ),

    figures as (
        select
            output, {{ key }}, item,
            sum(case when output = 'figures' and is_pattern then 0 else row_count end) as row_count,
            sum(case when is_filled then row_count else 0 end) as filled_rows,
            sum(case when is_filled then distinct_values else 0 end) as distinct_count,
            sum(case when is_filled and n = 1 then row_count else 0 end) as unique_count,
            sum(case when kind = 'zero' then row_count else 0 end) as zero_count,
            sum(case when kind = 'non_finite' then row_count else 0 end) as non_finite_count,
            {%- for kind in (profile.pii or ['credit_card']) + ['long_number'] %}
            sum(case when pii like '%{{ kind }}%' then row_count else 0 end) as {{ kind }}_count,
            {%- endfor %}
            {%- for name in ['spaces', 'special_chars', 'tokens'] if profile.has_patterns %}
            cast(sum({{ name }} * row_count) as {{ d.double }}) / nullif(sum(case when is_pattern then row_count end), 0) as mean_{{ name }},
            {%- endfor %}
            max(case when kind = 'sampled_pattern' then 1 else 0 end) = 1 as is_from_sample,
            min(x_min * unit) as x_min,
            max(x_max * unit) as x_max,
            max(finite_rows) as finite_rows,
            max(plain_sum) as plain_sum,
            max(huge_sum) as huge_sum,
            sum(case when is_filled then row_count * (
                within_tally + case when abs(off_mean) > 1e-150 then off_mean * off_mean when off_mean is not null then 0 end
            ) end) as squares
        from outputs
        group by output, {{ key }}, item
    ),

    placed_figures as (
        select
            *,
            row_number() over (partition by {{ key }}, output order by row_count desc, {{ d.plain_text.format('item') }}) as place,
            max(case when output = 'figures' then row_count end) over (partition by {{ key }}) as observed_rows,
            {% if profile.by_period -%}
            case when output = 'top_value' then dense_rank() over (partition by column_no, output order by item) else distinct_count end
            {%- else %}distinct_count{% endif %} as values_seen
        from figures
    ),

    {%- set of_column = 'over (partition by placed_figures.column_no)' %}
    {%- set other_kinds = profile.pii | reject('in', ['credit_card', 'zip_code']) | list %}

    -- One long number in ten passes Luhn's test by chance, so a column has cards only if most of its long numbers do.
    column_figures as (
        select
            placed_figures.*, column_name, type_class, is_first, is_id, is_sketched, is_ruled, is_wide, is_cleared,
            is_sensitive as was_sensitive,
            not is_wide and max(values_seen) {{ of_column }} <= 200 as is_categorical,
            case when sum(2 * credit_card_count - long_number_count) {{ of_column }} > 0
                then sum(credit_card_count) {{ of_column }} else 0 end as column_card_rows,
            sum({% for kind in other_kinds %}{{ kind }}_count + {% endfor %}0) {{ of_column }} as column_other_pii_rows,
            sum(filled_rows) {{ of_column }} as column_rows,
            avg(case when column_name is not null then {{ assay._percent(d, 'filled_rows', 'row_count') }} end)
                over (partition by {{ (profile.observation + ['output']) | join(', ') }}) as mean_completeness
        from placed_figures
        inner join profiled_columns on profiled_columns.column_no = placed_figures.column_no
        where place <= 20 or output = 'top_value'
    ),

    -- PII makes its column private. A category of text survives a stray under 1% of its rows, which is withheld alone.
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
