{#
  Data: every metric of the profile: its `value` as SQL over a row of `ranked_figures`, and the type classes it applies `to`.
  `when` is a further condition. A metric with `of_table` is stored without a column. It is YAML because dbt compiles
  text for nothing, and a Jinja list entry by entry.
#}
{% macro _profile_metrics(d, plan, profile) %}
    {% set flawless = 'case when row_count > 0 then 100 end' %}
    {% set unique = assay._percent(d, 'unique_count', 'row_count') %}
    {#- True on one row of figures for each column. #}
    {% set is_once = profile.is_whole %}
    {% if profile.by_period %}
        {% set is_once = is_once ~ ' and ranked_figures.period_start = ' ~ assay._timestamp(d, plan.window.periods[-1].local) %}
    {% endif %}
    {% set metrics %}
        - {name: record_count, to: &any [text, number, time, boolean, other, key, row], of_table: true, when: is_first, value: row_count}
        - {name: completeness, to: &all [text, number, time, boolean, other], of_table: true, when: is_first, value: mean_completeness}
        - {name: uniqueness, to: [text, number, time, boolean, key], of_table: true, when: is_id, value: "{{ unique }}"}
        - {name: window_uniqueness, to: [window_key], of_table: true, value: "{{ unique }}"}
        {%- if not plan.rules %}
        - {name: correctness, to: *all, of_table: true, when: is_first, value: {{ flawless }}}
        - {name: valid_records, to: *any, of_table: true, when: is_first, value: {{ flawless }}}
        {%- endif %}

        - {name: completeness, to: *all, value: "{{ assay._percent(d, 'filled_rows', 'row_count') }}"}
        - {name: correctness, to: *all, when: not is_ruled, value: {{ flawless }}}
        - {name: empty_count, to: *all, value: row_count - filled_rows}
        - {name: distinct_count, to: &comparable [text, number, time, boolean], value: distinct_count}
        - {name: unique_count, to: *comparable, when: not is_sketched, value: unique_count}
        - {name: duplicate_count, to: *comparable, when: not is_sketched, value: filled_rows - unique_count}
        - {name: uniqueness, to: *comparable, when: not is_sketched, value: "{{ assay._percent(d, 'unique_count', 'filled_rows') }}"}

        - {name: min, to: [number, time], when: not is_sensitive, value: x_min}
        - {name: max, to: [number, time], when: not is_sensitive, value: x_max}
        # Two sums, or two means, that differ by one row give that row's value away.
        - name: mean
          to: [number]
          when: not is_sensitive
          value: coalesce(huge_sum / nullif(finite_rows, 0) * 1e180, 0) + plain_sum / nullif(finite_rows, 0)
        - name: sum
          to: [number]
          when: not is_sensitive
          value: case when finite_rows > 0 and coalesce(abs(huge_sum), 0) < 1.797e128 then coalesce(huge_sum, 0) * 1e180 + plain_sum end
        - name: stddev
          to: [number]
          when: not is_sensitive
          value: {{ 'case when huge_sum is null then {0} when {0} < 1.797e128 then {0} * 1e180 end'.format('sqrt(squares / nullif(finite_rows - 1, 0))') }}
        - {name: zero_count, to: [number], value: zero_count}
        - {name: non_finite_count, to: [number], value: non_finite_count}
        - name: pii_count
          dimension: credit_card
          to: [number]
          when: is_sensitive or column_card_rows > 0
          value: case when column_card_rows > 0 then credit_card_count else 0 end

        - {name: min_length, to: [text], value: x_min}
        - {name: max_length, to: [text], value: x_max}
        - {name: mean_length, to: [text], value: "plain_sum / nullif(finite_rows, 0)"}
        {%- if profile.has_patterns %}
        - {name: mean_spaces, to: [text], is_sampled: true, value: mean_spaces}
        - {name: mean_special_chars, to: [text], is_sampled: true, value: mean_special_chars}
        - {name: mean_tokens, to: [text], is_sampled: true, value: mean_tokens}
        # A pattern without a letter or a digit is the value itself. In a sample, one row may count for five.
        - {name: expanded_pattern, output: expanded_pattern, to: [text], is_sampled: true, value: row_count,
          when: &is_safe "(item like '%L%' or item like '%D%' or not is_sensitive and not is_from_sample and row_count >= 5)"}
        - {name: compressed_pattern, output: compressed_pattern, to: [text], is_sampled: true, value: row_count, when: *is_safe}
        {%- endif %}
        {%- for kind in profile.pii %}
        - {name: pii_count, dimension: {{ kind }}, to: [text], value: {{ kind }}_count}
        {%- endfor %}
        - name: private
          record: private
          to: [text, number]
          when: is_sensitive and not was_sensitive and {{ is_once }}
          value: "null"
    {% endset %}
    {% set metrics = fromyaml(metrics) %}
    {% if profile.has_top_values %}
        {% set comparable = ['text', 'number', 'time', 'boolean'] %}
        {% do metrics.append({
            'name': 'top_value', 'output': 'top_value', 'to': comparable, 'value': 'row_count',
            'when': 'case when is_categorical and not is_sensitive and place <= 20 and row_count >= 5 then not {} end'.format(assay._is_private(d, 'item', 'is_cleared')),
        }) %}
        {% do metrics.append({
            'name': 'high_cardinality', 'record': 'high_cardinality', 'to': comparable, 'value': 'null',
            'when': 'not is_categorical and not is_wide and ' ~ is_once,
        }) if profile.by_period %}
    {% endif %}
    {% do return(metrics) %}
{% endmacro %}

{# SQL: a history record for each metric that applies to a row of `ranked_figures`. #}
{% macro _profile_records(d, run, plan, profile) %}
    {%- set classes = profile.cells | map(attribute='type_class') | unique | list %}
    {%- set rows = [] %}
    {%- set values = [] %}
    {%- set conditions = [] %}
    {%- for metric in assay._profile_metrics(d, plan, profile) if metric.to | select('in', classes) | list %}
        {%- set number = loop.index %}
        {%- for class in metric.to if class in classes %}
            {%- do rows.append([
                number, "'" ~ metric.get('output', 'figures') ~ "'", "'" ~ class ~ "'", "'" ~ metric.get('record', 'metric') ~ "'",
                "'" ~ metric.name ~ "'", "'" ~ metric.get('dimension', '') ~ "'", metric.get('of_table', false) | lower,
                metric.get('is_sampled', false) | lower,
            ]) %}
        {%- endfor %}
        {%- do values.append('when ' ~ number ~ ' then ' ~ metric.value) %}
        {%- if 'when' in metric %} {%- do conditions.append('when ' ~ number ~ ' then ' ~ metric.when) %} {%- endif %}
    {%- endfor %}
    {%- set now = assay._timestamp(d, run.now) %}
    select
        {{ assay._record(d, {
            'record': 'metrics.record',
            'period': 'periods.period' if profile.by_period else 'null',
            'observed_at': 'coalesce(periods.observed_at, ' ~ now ~ ')' if profile.by_period else now,
            'is_complete': 'coalesce(periods.is_complete, true)' if profile.by_period else 'true',
            'is_estimate': "(metrics.is_sampled and is_from_sample) or (metrics.metric = 'distinct_count' and is_sketched)",
            'segment': "nullif(segment, '(all)')" if profile.by_segment else 'null',
            'column_name': 'case when not metrics.of_table then column_name end',
            'metric': 'metrics.metric',
            'dimension': "case when metrics.metric = 'expanded_pattern' then " ~ (assay._shortened_pattern(d, 'item') if profile.has_patterns else 'item')
                ~ "\n        else coalesce(item, nullif(metrics.dimension, '')) end",
            'value': 'case metrics.metric_no\n        ' ~ values | join('\n        ') ~ '\n    end',
            'row_count': 'observed_rows',
            'detail': "case when metrics.record = 'private' then '" ~ assay._found_in_values() ~ "' end",
        }) }}
    from ranked_figures
    inner join
        (
            {{ d.constant_rows(['metric_no', 'output', 'type_class', 'record', 'metric', 'dimension', 'of_table', 'is_sampled'], rows) }}
        ) as metrics
        on metrics.output = ranked_figures.output
        and metrics.type_class = ranked_figures.type_class
    {%- if profile.by_period %} left join periods on periods.period_start = ranked_figures.period_start {%- endif %}
    where case metrics.metric_no {{ conditions | join('\n        ') }} else true end
{% endmacro %}
