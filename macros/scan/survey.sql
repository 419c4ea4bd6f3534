{#
  Data: column name to its number of distinct values among the first 200,000 rows, which is a lower bound for all rows.
  The survey costs a query, so it is empty unless the answer changes the scan:
  - under `approximate`;
  - on a large backfill, where a text column may have more than 100,000 values although no single period has;
  - on a large table in a warehouse that counts by column. The profile then keeps in memory only the counts that can
    give a top value, and gives a column of many values a pass of its own.
#}
{% macro _survey(d, plan) %}
    {% set window, settings = plan.window, plan.settings %}
    {% set is_large_backfill = window and window.rows > 100000 and 'patterns' not in settings.skip %}
    {% set is_large_table = d.counts_by_column and not window and plan.stats and (plan.stats.rows or 0) > 2000000 %}
    {% if settings.approximate or is_large_table %} {% set classes = ['text', 'number', 'time'] %}
    {% elif is_large_backfill %} {% set classes = ['text'] %}
    {% else %} {% do return({}) %}
    {% endif %}

    {% set columns = plan.columns.all | selectattr('is_monitored') | selectattr('type_class', 'in', classes) | list %}
    {% set distinct = assay._distinct_counts(columns, assay._from_scanned_rows(plan), 200000) %}
    {% for name, count in distinct.items() if window and count > 100000 and name not in plan.state.sampled %}
        {% do plan.state.sampled.append(name) %}
    {% endfor %}
    {% do return(distinct) %}
{% endmacro %}

{# Data: column name to its number of distinct values among the first `rows` rows of `from`. #}
{% macro _distinct_counts(columns, from, rows) %}
    {% if not columns %} {% do return({}) %} {% endif %}
    {% set query %}
        select
        {%- for column in columns %}
            count(distinct {{ column.sql }}) as n{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
        from (select {{ columns | join(', ', attribute='sql') }} {{ from }} limit {{ rows }}) as some_rows
    {% endset %}
    {% do return(dict(zip(columns | map(attribute='name'), run_query(query).rows[0]))) %}
{% endmacro %}
