{#
  SQL: the steps from `scanned_rows` to `partial_aggregates`, for an engine that can keep a CTE in memory. Each column
  is grouped in its own type, and follows one of four strategies, so that none pays for the tests that another needs:
    text, number      The value counts are kept, because only their number tells whether the column has top values and
                      whether its patterns need a sample. Times and booleans go with the numbers
    streamed_number   The column is known to have no top values, so its value counts are summed up as they stream by
    streamed_text     The column is also known to need a sample, which is picked from the stream

  A plain table is read where it lies. Any other source costs work to read, so it is copied, 32 columns at a time.
#}
{% macro _aggregate_by_column(d, plan, profile) %}
    {% set table = plan.relation.render() %}
    {% set is_unfiltered = plan.source == 'select * from ' ~ table ~ ' as stored_rows' %}
    {% set is_plain_table = plan.stats and is_unfiltered and not profile.observation %}

    {% for column in profile.columns %}
        {% if column.type_class == 'text' %}
            {% set is_streamed = is_plain_table and plan.stats.rows and column.distinct_estimate > 100000 %}
            {% set strategy = 'streamed_text' if is_streamed else 'text' %}
        {% else %}
            {% set is_streamed = column.distinct_estimate > 10000 or column.type_class in ['id', 'window_id'] %}
            {% set strategy = 'streamed_number' if is_streamed else 'number' %}
        {% endif %}

        {# The number in front keeps an alias apart from our own names and from other aliases, wherever it is cut. #}
        {% set alias = assay._quoted(d.identifier, column.number ~ '_' ~ (column.name or column.type_class)[:30]) %}
        {% set typed_as = column.typed_as %}
        {% set type = typed_as.data_type if typed_as.type_class in ['number', 'time'] else typed_as.type %}
        {% do column.update(
            strategy=strategy,
            alias=alias,
            select_item=column.sql ~ ' as ' ~ alias,
            source=table if is_plain_table else 'column_batch_' ~ (loop.index0 // 32 + 1),
            pass_type=type ~ column.is_sketched
        ) %}
    {% endfor %}

    {% set strategies = profile.columns | groupby('strategy') | list %}
    {% set steps -%}
    {% for batch in profile.columns | batch(32) if not is_plain_table -%}
    {{ batch[0].source }} as materialized (
        select
            {%- if profile.by_period %} assay_period as period_start,{% endif %}
            {%- if profile.by_segment %} assay_label_1 as segment,{% endif %}
            {{ batch | map(attribute='select_item') | join(',\n            ') }}
        from scanned_rows
    ),

    {% endfor %}
    {%- for strategy, columns in strategies -%}
    {{ assay._strategy_steps(d, plan, profile, strategy, assay._value_counts(d, profile, columns, is_plain_table)) }},

    {% endfor -%}
    partial_aggregates as (
        {%- for strategy, _ in strategies %}
        {{ 'union all ' if not loop.first }}select * from {{ strategy }}_partials
        {%- endfor %}
    )
    {%- endset %}
    {% do return(steps) %}
{% endmacro %}

{# SQL: the steps from the value `counts` of one strategy's columns to `<strategy>_partials`. #}
{% macro _strategy_steps(d, plan, profile, strategy, counts) %}
    {% set key = profile.key %}
    {% set is_text = 'true' if 'text' in strategy %}
    {% set is_streamed = 'streamed' in strategy %}
    {% set has_values = profile.has_top_values and not is_streamed %}
    {% set has_patterns = profile.has_patterns and is_text %}
    {% set keeps_counts = has_values or has_patterns and not is_streamed %}
    {% set is_empty = assay._is_empty_value(d, is_text) %}
    {% set fields = assay._figure_fields(d, profile, is_text) %}

    {% if has_patterns and is_streamed %}
        {# A sampled text becomes the label of a partial aggregate of its own, and is read back from there. #}
        {% set stride = [plan.stats.rows // 10000, 2] | max %}
        {% do fields.update(label='case when {} then text_value end'.format(assay._is_in_sample(d, stride))) %}
        {% set sized_counts -%}
            (
                select {{ key }}, label as text_value, number_value, frequency, {{ stride }} as stride
                from streamed_text_figures
            ) as sampled_counts
        {%- endset %}
    {% else %}
        {% set sized_counts %}{{ strategy }}_counts inner join {{ strategy }}_sizes using ({{ key }}){% endset %}
    {% endif %}

    {# Each `case` keeps the costly test for blank text from running before the cheap test. #}
    {% set categorical_counts -%}
            {{ sized_counts }}
            where case when value_total <= 200 then not {{ is_empty }} end
                and value_total <= 200 and {{ profile.is_whole }}
    {%- endset %}
    {% set sampled_counts -%}
            {{ sized_counts }}
            where case when {{ assay._is_in_sample(d, 'stride') }} then not {{ is_empty }} end
    {%- endset %}
    {% set value_fields = {'kind': "'value'", 'label': 'text_value', 'number_value': 'number_value'} %}

    {% set steps -%}
    {{ strategy }}_counts as {{ 'materialized ' if keeps_counts }}(
        {{- counts }}
    ),

    {{ strategy }}_figures as materialized (
        {{ assay._partial_aggregates(d, profile, fields, strategy ~ '_counts') }}
    ),
    {%- if keeps_counts %}

    {{ strategy }}_sizes as (
        select
            {{ key }}, sum(value_count) as value_total,
            {{ assay._stride(d, profile, 'sum(value_count) > 100000', 'sum(frequency * value_count)') }} as stride
        from {{ strategy }}_figures
        where kind <> 'empty'
        group by {{ key }}
    ),
    {%- endif %}

    {{ strategy }}_partials as (
        select * from {{ strategy }}_figures
        {%- if has_values %}
        union all
        {{ assay._partial_aggregates(d, profile, value_fields, categorical_counts) }}
        {%- endif %}
        {%- if has_patterns %}
        union all
        {{ assay._partial_aggregates(d, profile, assay._pattern_fields(d), sampled_counts) }}
        {%- endif %}
    )
    {%- endset %}
    {% do return(steps) %}
{% endmacro %}

{#
  SQL: the value counts of one strategy's `columns`. Up to eight columns of one type share a pass over their source,
  because a row store unpacks each row anew for every pass. Streamed and sketched columns each have their own pass.
#}
{% macro _value_counts(d, profile, columns, is_plain_table) %}
    {%- for _, of_type in columns | groupby('pass_type') %}
        {%- set first = of_type[0] %}
        {%- set pass_size = 1 if 'streamed' in first.strategy or first.is_sketched else 8 %}
        {%- set passes = [] %}
        {%- for _, of_source in of_type | groupby('source') %}
            {%- for together in of_source | batch(pass_size) %}
                {%- do passes.append(assay._counting_pass(d, profile, together, is_plain_table)) %}
            {%- endfor %}
        {%- endfor %}
        {%- set text_value, number_value = assay._counted_value(d, first.typed_as, 'counted_value') %}

        {#- The passes are bracketed in batches, because parsers recurse once for each `union`. #}
        {%- set select %}
        {{ 'union all ' if not loop.first }}select
            {{ profile.key }}, {{ text_value }} as text_value, {{ number_value }} as number_value, frequency
        from (
            {%- for batch in passes | batch(50) %}
            {{ 'union all ' if not loop.first }}({{ batch | join('\n            union all ') }})
            {%- endfor %}
        ) as counted
        {%- endset %}
        {{- select }}
    {%- endfor %}
{%- endmacro %}

{#
  SQL: the `frequency` of each `counted_value` of some columns of one type, in one pass. A sketched column is not
  grouped: each of its rows is a value count with a frequency of 1.
#}
{% macro _counting_pass(d, profile, columns, is_plain_table) %}
    {% set first = columns[0] %}
    {% set aliases = columns | map(attribute='alias') | list %}
    {% set by_period = profile.by_period and first.type_class != 'window_id' %}
    {% set by_segment = profile.by_segment and first.type_class != 'window_id' %}
    {% set grouping_sets = [] %}
    {% for alias in aliases %}
        {% do grouping_sets.extend([[alias], ['segment', alias]] if by_segment else [[alias]]) %}
    {% endfor %}

    {% set sql -%}
            select
                {%- if by_period %} period_start,
                {%- elif profile.by_period %} {{ assay._timestamp(d, none) }} as period_start,
                {%- endif %}
                {%- if profile.by_segment %}
                coalesce({{ 'segment' if by_segment else assay._text(d, none) }}, '(all)') as segment,
                {%- endif %}
                {%- if columns | length > 1 %}
                case
                    {%- for column in columns %} when grouping({{ column.alias }}) = 0 then {{ column.number }}
                    {%- endfor %} end as column_no,
                coalesce({{ aliases | join(', ') }})
                {%- else %} {{ first.number }} as column_no, {{ first.alias }}
                {%- endif %} as counted_value, {{ 1 if first.is_sketched else 'count(*)' }} as frequency
            {%- if is_plain_table %}
            from (select {{ columns | map(attribute='select_item') | join(', ') }} from {{ first.source }}) as picked
            {%- elif first.is_sketched and by_segment %}
            from (
                select {{ 'period_start, ' if by_period }}unnest(array[null, segment]) as segment, {{ first.alias }}
                from {{ first.source }}
            ) as whole_and_segment
            {%- else %}
            from {{ first.source }}
            {%- endif %}
            {{ assay._group_by(['period_start'] if by_period else [], grouping_sets) if not first.is_sketched }}
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}
