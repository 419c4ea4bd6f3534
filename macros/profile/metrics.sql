{#
  YAML: every metric of the profile. To add one, add an entry here and describe it in python/dbt_assay/model/metrics.py.
    name           The `metric` that history stores
    types          The type classes of the profiled columns that have it
    value          SQL over a row of `ranked_figures`; see figures.sql
    sum_of         SQL over one value's `text_value` and `number_value`; see values.sql. It is summed over the column's
                   non-empty rows, and `value` can read the result as `<name>_sum`
    when           SQL: a further condition for storing it
    reveals_value  Whether it tells something of the values themselves. If so, it is never stored for a private column
    of_table       Whether it is stored without a column's name
    is_sampled     Whether it comes from the sample for patterns, where a column has one
    dimension      The `dimension` that history stores
    output         The rows of `ranked_figures` that it reads, if not the column's figures
    record         The kind of history record, if it is a fact about the column and not a metric
    label          What the compiled SQL calls it, where two entries share a name

  The table is YAML because dbt parses text almost for free, but a Jinja list entry by entry.
#}
{% macro _metric_table(d, plan, profile) %}
    {% set is_one_row_per_column -%}
        {{ profile.is_whole }}
        {%- if profile.by_period %} and ranked_figures.period_start = {{
            assay._timestamp(d, plan.window.periods[-1].local)
        }}{% endif %}
    {%- endset %}
    {% set unique_percent_of_rows = assay._percent(d, 'unique_count', 'row_count') %}

    {% set table %}
        - name: record_count
          types: &any_row [text, number, time, boolean, other, id, row]
          of_table: true
          when: is_first
          value: row_count
        - name: completeness
          label: completeness of table
          types: &any_column [text, number, time, boolean, other]
          of_table: true
          when: is_first
          value: mean_completeness
        - name: uniqueness
          label: uniqueness of id
          types: [text, number, time, boolean, id]
          of_table: true
          when: is_id
          value: {{ unique_percent_of_rows }}
        - {name: window_uniqueness, types: [window_id], of_table: true, value: "{{ unique_percent_of_rows }}"}

        - {name: completeness, types: *any_column, value: "{{ assay._percent(d, 'filled_rows', 'row_count') }}"}
        - {name: empty_count, types: *any_column, value: row_count - filled_rows}
        - {name: distinct_count, types: &comparable [text, number, time, boolean], value: distinct_count}
        - {name: unique_count, types: *comparable, when: not is_sketched, value: unique_count}
        - {name: duplicate_count, types: *comparable, when: not is_sketched, value: filled_rows - unique_count}
        - name: uniqueness
          types: *comparable
          when: not is_sketched
          value: {{ assay._percent(d, 'unique_count', 'filled_rows') }}

        # What has no rule breaks none. Where there are rules, the scan's totals measure these.
        - name: correctness
          types: *any_column
          when: not has_rule
          value: &all_rows_pass case when row_count > 0 then 100 end
        {%- if not plan.rules %}
        - name: correctness
          label: correctness of table
          types: *any_column
          of_table: true
          when: is_first
          value: *all_rows_pass
        - {name: valid_records, types: *any_row, of_table: true, when: is_first, value: *all_rows_pass}
        {%- endif %}

        # Two sums, means or deviations that differ by one row give that row's value away.
        - {name: min, types: [number, time], reveals_value: true, value: ordinary_min}
        - {name: max, types: [number, time], reveals_value: true, value: ordinary_max}
        - {name: sum, types: [number], reveals_value: true, value: ordinary_sum}
        - {name: mean, types: [number], reveals_value: true, value: "ordinary_sum / nullif(ordinary_rows, 0)"}
        - name: stddev
          types: [number]
          reveals_value: true
          value: sqrt(squared_deviations / nullif(ordinary_rows - 1, 0))
        - {name: zero_count, types: [number], sum_of: case when number_value = 0 then 1 end, value: zero_count_sum}
        - {name: non_finite_count, types: [number], value: filled_rows - ordinary_rows}

        - {name: min_length, types: [text], value: ordinary_min}
        - {name: max_length, types: [text], value: ordinary_max}
        - {name: mean_length, types: [text], value: "ordinary_sum / nullif(ordinary_rows, 0)"}

        {%- if profile.has_patterns %}
        - {name: mean_spaces, types: [text], is_sampled: true, value: mean_spaces}
        - {name: mean_special_chars, types: [text], is_sampled: true, value: mean_special_chars}
        - {name: mean_tokens, types: [text], is_sampled: true, value: mean_tokens}
        # A pattern without a letter or a digit is the value itself, so it needs a public column and five rows.
        # A sample cannot prove five rows, because one of its rows stands for many.
        - name: expanded_pattern
          output: expanded_pattern
          types: [text]
          is_sampled: true
          when: &is_safe_pattern
            (item like '%L%' or item like '%D%' or not is_sensitive and not is_from_sample and row_count >= 5)
          value: row_count
        - name: compressed_pattern
          output: compressed_pattern
          types: [text]
          is_sampled: true
          when: *is_safe_pattern
          value: row_count
        {%- endif %}

        {%- if profile.has_top_values %}
        # The `case` spares all other values the costly search for PII.
        - name: top_value
          output: top_value
          types: *comparable
          reveals_value: true
          when: {{ tojson(
              'case when is_categorical and place <= 20 and row_count >= 5 then not {} end'
              .format(assay._is_private(d, 'item', 'is_cleared'))
          ) }}
          value: row_count
        {%- if profile.by_period %}
        - name: high_cardinality
          record: high_cardinality
          types: *comparable
          when: not is_categorical and not is_high_cardinality and {{ is_one_row_per_column }}
          value: "null"
        {%- endif %}
        {%- endif %}

        {%- for kind in profile.pii %}
        - {name: pii_count, label: pii_count {{ kind }}, dimension: {{ kind }}, types: [text], value: {{ kind }}_count}
        {%- endfor %}
        - name: pii_count
          label: pii_count of number
          dimension: credit_card
          types: [number]
          when: (is_sensitive or column_card_rows > 0)
          value: case when column_card_rows > 0 then credit_card_count else 0 end
        - name: private
          record: private
          types: [text, number]
          when: is_sensitive and not was_sensitive and {{ is_one_row_per_column }}
          value: "null"
    {% endset %}
    {% do return(table) %}
{% endmacro %}
