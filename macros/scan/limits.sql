{# Stops dbt before a scan that would profile more than 1,500 columns. #}
{% macro _refuse_too_many_columns(dataset) %}
    {% set monitored = dataset.columns.all | selectattr('is_monitored') | list | length %}
    {% if monitored > 1500 and not dataset.settings.lightweight %}
        {% do assay._fail(
            dataset.name,
            monitored ~ ' columns are monitored, and the limit is 1,500. Narrow them with "columns" or "exclude".'
        ) %}
    {% endif %}
{% endmacro %}

{# Stops dbt before an exact scan that would read more than `max_scan_rows`. #}
{% macro _refuse_too_many_rows(plan) %}
    {% if plan.settings.approximate %} {% do return(none) %} {% endif %}
    {% set limit = plan.settings.max_scan_rows %}

    {# A first delta scan has counted its rows already. #}
    {% if plan.kind == 'delta' and plan.window.rows %} {% set is_past_limit = plan.window.rows > limit %}
    {% else %} {% set is_past_limit = assay._is_past_row_limit(plan, assay._from_scanned_rows(plan)) %}
    {% endif %}
    {% if is_past_limit %}
        {% do assay._fail(
            plan.name,
            'this scan would read more than max_scan_rows (' ~ limit ~ ') rows. Read less with "delta" and "since", '
            ~ 'or with "lightweight"; estimate with "approximate"; or raise "max_scan_rows".'
        ) %}
    {% endif %}
{% endmacro %}

{#
  Stops dbt before a scan that would store more than 5,000,000 history rows. Each period is one observation, and so is
  each segment in each period. An observation stores about 15 rows for each column.
#}
{% macro _refuse_too_much_history(plan) %}
    {% set limit, settings, window = 5000000, plan.settings, plan.window %}
    {% set monitored = plan.columns.all | selectattr('is_monitored') | list | length %}
    {% set rows_each = 15 * monitored + settings.metrics | length + plan.rules | length %}
    {% set periods = window.periods | length if window else 1 %}

    {# Counting the segments costs a query, so it is done only if they could decide the matter. #}
    {% set segments, most_segments = 0, periods * (settings.max_segments + 1) %}
    {% if plan.segment and rows_each * periods <= limit and rows_each * (periods + most_segments) > limit %}
        {% set groups %}
            {{ assay._from_scanned_rows(plan) }}
            group by {{ plan.segment.sql }}{% if window %}, {{ window.period_start }}{% endif %}
        {% endset %}
        {% set segments = [most_segments, assay._count_rows(groups)] | min %}
    {% endif %}

    {% set rows = rows_each * (periods + segments) %}
    {% if rows > limit %}
        {% do assay._fail(
            plan.name,
            'this scan would store about ' ~ rows ~ ' history rows, and the limit is 5,000,000. '
            ~ 'Measure fewer periods ("since", "period"), segments ("max_segments") or columns ("columns", "exclude").'
        ) %}
    {% endif %}
{% endmacro %}

{# Data: whether `from`, SQL that reads an opened dataset, gives more rows than its `max_scan_rows`. #}
{% macro _is_past_row_limit(dataset, from) %}
    {% set limit = assay._row_limit(dataset) %}
    {% do return(limit and assay._count_rows(from ~ limit) > dataset.settings.max_scan_rows) %}
{% endmacro %}

{# SQL: the `limit` that stops a count just past `max_scan_rows`. It is empty if the catalog shows no need for one. #}
{% macro _row_limit(dataset) %}
    {% set rows = dataset.stats.rows if dataset.stats else none %}
    {% set limit = dataset.settings.max_scan_rows %}
    {% do return(' limit ' ~ (limit + 1) if rows is none or rows > limit else '') %}
{% endmacro %}

{# Data: the number of rows of a select, given its SQL from `from` on. #}
{% macro _count_rows(from) %}
    {% set query %} select count(*) as n from (select 1 as one {{ from }}) as counted {% endset %}
    {% do return(run_query(query).rows[0][0] | int) %}
{% endmacro %}
