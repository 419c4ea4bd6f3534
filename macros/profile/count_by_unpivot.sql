{#
  SQL: the steps from `scanned_rows` to `partial_aggregates`, for a warehouse that bills each pass. There is one unpivot
  and one `group by` whatever the number of columns, and no step has two readers. Instead, each value count is repeated
  once for every `purpose` that it serves: the column's figures, its top values and its patterns.

  Top values and patterns depend on how many values a column has. A window over the whole column would send all of them
  to one worker, so the window covers one of 64 hash buckets. A column of 200 values fills no bucket past 25, and one of
  100,000 fills none past 1,900. Column and bucket are one integer, which Spark sorts without comparing rows.
#}
{% macro _aggregate_by_unpivot(d, profile) %}
    {% set is_text = 'column_no <= ' ~ profile.text_count if profile.text_count %}
    {% set figure_fields = assay._figure_fields(d, profile, is_text) %}
    {% set no_pattern = {'kind': 'null', 'frequency': 'frequency', 'label': 'null'} %}
    {% set pattern = assay._pattern_fields(d) if profile.has_patterns else no_pattern %}

    {% set fields = {
        'kind': "case purpose when 'figures' then kind when 'value' then 'value' else {} end".format(pattern.kind),
        'frequency': "case purpose when 'pattern' then {} else frequency end".format(pattern.frequency),
        'label': "case purpose when 'value' then text_value when 'pattern' then {} end".format(pattern.label),
        'number_value': "case purpose when 'value' then number_value end",
    } %}
    {% for name in figure_fields if name != 'kind' %}
        {% do fields.update({name: "case purpose when 'figures' then {} end".format(name)}) %}
    {% endfor %}

    {% set counts_by_purpose -%}
            described_counts
            cross join ({{ d.constant_rows(['purpose'], [["'figures'"], ["'value'"], ["'pattern'"]]) }}) as purposes
            where case
                when purpose = 'figures' then true
                {%- if profile.has_top_values %}
                when purpose = 'value' then bucket_values <= 25 and described_counts.kind <> 'empty'
                    and {{ profile.is_whole }}
                {%- endif %}
                {%- if profile.has_patterns %}
                when purpose = 'pattern' then {{ is_text }} and described_counts.kind <> 'empty'
                    and {{ assay._is_in_sample(d, 'stride') }}
                {%- endif %}
                else false
            end
    {%- endset %}

    {% set value_hash = d.row_hash.format('text_value, number_value, column_no') %}
    {% set bucket_key = (profile.observation + ['bucket']) | join(', ') %}
    {% set steps -%}
    value_counts as (
        {%- for is_sketched, columns in profile.columns | groupby('is_sketched') %}
        {{ 'union all ' if not loop.first }}select
            {{ profile.key }}, text_value, number_value, {{ 1 if is_sketched else 'count(*)' }} as frequency
        from (
        {{ assay._unpivoted(d, profile, columns) }}
        ) as column_values
        {%- if not is_sketched %}
        group by {{ profile.key }}, text_value, number_value
        {%- endif %}
        {%- endfor %}
    ),

    bucketed_counts as (
        select *, 64 * column_no + abs({{ d.modulo.format(value_hash, 64) }}) as bucket
        from value_counts
    ),

    sized_counts as (
        select
            *,
            count(*) over (partition by {{ bucket_key }}) as bucket_values,
            sum(least(frequency, 100)) over (partition by {{ bucket_key }}) as bucket_rows
        from bucketed_counts
    ),

    described_counts as (
        select
            {%- for name, sql in figure_fields.items() %}
            {{ sql }} as {{ name }},
            {%- endfor %}
            {{ assay._stride(d, profile, 'bucket_values > 1900', '64 * bucket_rows') }} as stride,
            {{ profile.key }}, text_value, number_value, frequency, bucket_values
        from sized_counts
    ),

    partial_aggregates as (
        {{ assay._partial_aggregates(d, profile, fields, counts_by_purpose) }}
    )
    {%- endset %}
    {% do return(steps) %}
{% endmacro %}

{#
  SQL: a row for each of the profiled `columns` in each scanned row. With segments there are two: one for the whole
  dataset and one for the row's segment. The id across all periods belongs to no period and no segment.
#}
{% macro _unpivoted(d, profile, columns) %}
    {% set values = [] %}
    {% for column in columns %}
        {% do values.append([column.number] + assay._counted_value(d, column.typed_as, column.sql)) %}
    {% endfor %}
    {% set kept = ['assay_period' if profile.by_period, 'assay_label_1' if profile.by_segment] | select | list %}
    {% set unpivoted = d.unpivot(d, 'scanned_rows', kept, values) %}
    {% if not kept %} {% do return(unpivoted) %} {% endif %}

    {% set window_id = columns[-1].number if columns[-1].type_class == 'window_id' else 0 %}
    {% set sql -%}
        select
            {%- if profile.by_period %}
            case when column_no <> {{ window_id }} then assay_period end as period_start,
            {%- endif %}
            {%- if profile.by_segment %}
            case when is_whole then '(all)' else assay_label_1 end as segment,
            {%- endif %}
            column_no, text_value, number_value
        from ({{ unpivoted }}) as unpivoted
        {%- if profile.by_segment %}
        cross join ({{ d.constant_rows(['is_whole'], [['true'], ['false']]) }}) as scopes
        where is_whole or column_no <> {{ window_id }}
        {%- endif %}
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}
