{#
  Data: metric to value, for the metrics that come from the warehouse's catalog. A lightweight scan has all three, with
  none for what the warehouse does not know. Other scans have only those that are known and that they do not measure.
#}
{% macro _catalog_metrics(run, plan) %}
    {% set stats = plan.stats or {'rows': none, 'bytes': none, 'changed_at': none} %}
    {% set now = (run.now - modules.datetime.datetime(1970, 1, 1)).total_seconds() %}
    {% set age = none if stats.changed_at is none else [now - stats.changed_at | float, 0] | max %}
    {% if plan.kind == 'lightweight' %}
        {% do return({'total_record_count': stats.rows, 'size_bytes': stats.bytes, 'table_freshness': age}) %}
    {% endif %}

    {% set metrics = {'size_bytes': stats.bytes, 'table_freshness': none if plan.settings.timestamp else age} %}
    {% do return(dict(metrics.items() | rejectattr(1, 'none') | list)) %}
{% endmacro %}

{#
  Logs what a scan would read, as a line of JSON for `assay scan --dry-run`. The sizes are the catalog's. A later delta
  scan reads only some periods, and is taken to read the same share of the table.
#}
{% macro _log_estimate(plan) %}
    {% set window, state = plan.window, plan.state %}
    {% set share = 0 if plan.kind in ['lightweight', 'schema'] else 1 %}
    {% if window and window.periods[0].period != 'older' and state.first_period is not none %}
        {% set all_periods = [state.running_period - state.first_period, 0] | max + 1 %}
        {% set share = [window.periods | length / all_periods, 1] | min %}
    {% endif %}

    {% set estimate = {
        'dataset': plan.name,
        'kind': plan.kind,
        'read_from': window.read_from.isoformat() if window and window.read_from else none,
        'max_scan_rows': none if plan.settings.approximate else plan.settings.max_scan_rows,
    } %}
    {% for size in ['rows', 'bytes'] %}
        {% set whole = plan.stats[size] if plan.stats else none %}
        {% set read = none if whole is none else (whole | float * share) | round | int %}
        {% do estimate.update({size: read if share else 0}) %}
    {% endfor %}
    {% do log('Assay estimate: ' ~ tojson(estimate), info=true) %}
{% endmacro %}
