{#
  A gate is a test on a scan model that holds back the models downstream of it: `no_open_alerts` or `novelty`.

  Data: what a gate works with, or none if this dbt call does not scan.
    views          this target's own `assay_metrics`, `assay_scans`, `assay_alerts` and `assay_events`
    stale_before   SQL: the time before which a scan is stale
    last_scans     SQL: the last scan of each of the model's datasets, or only of `dataset`, with `is_stale`.
                   If there is no scan, it gives one row of NULLs.
  A gate must not `ref` the views, because `dbt build` holds a model back only for a test whose parents are all upstream
  of that model. The scan model depends on the views instead.
#}
{% macro _gate(d, test_name, dataset, max_age) %}
    {%- set scan_model = graph.nodes.get(model.get('attached_node')) %}
    {%- if not scan_model or 'model.assay.assay_history' not in scan_model.depends_on.nodes %}
        {%- do return(assay._fail(
            model.name,
            test_name ~ ' goes on a scan model. On the dataset itself it would block the scan that clears it.'
        )) %}
    {%- endif %}
    {%- set max_seconds = assay._parse_age(assay._checked(model.name ~ ': "max_age"', max_age, 'age')) %}
    {%- if assay._why_not_scanning() or max_seconds is none %} {%- do return(none) %} {%- endif %}

    {%- set places = assay._places() %}
    {%- set views = {} %}
    {%- for name in ['metrics', 'scans', 'alerts', 'events'] %}
        {%- do views.update({name: assay._own_relation(places, 'assay_' ~ name).render()}) %}
    {%- endfor %}
    {%- if assay._may_read() and not assay._history_table(places) %}
        {%- do return(assay._fail(model.name, 'there is no scan to judge, because ' ~ assay._no_history(places))) %}
    {%- endif %}

    {#- Only datasets that the model still scans count. `scan_source` has no edges, so there every source does. #}
    {%- set ids = graph.sources | list if 'scan_source' in scan_model.raw_code else [] %}
    {%- for id in scan_model.depends_on.nodes if not id.startswith('model.assay.') %}
        {%- do ids.append(id) %}
    {%- endfor %}

    {%- set stale_before = assay._timestamp(d, assay._now() - modules.datetime.timedelta(seconds=max_seconds)) %}
    {%- set last_scans %}
        select scans.dataset, scans.baseline, scans.scanned_at < {{ stale_before }} as is_stale
        from (select 1 as one) as one_row
        left join
            (
                select dataset, baseline, scanned_at
                from {{ views.scans }}
                where
                    is_latest
                    and scan_model = {{ assay._text(d, scan_model.unique_id) }}
                    and node_id in ({{ assay._texts(d, ids or ['']) }})
                    {%- if dataset %} and dataset = {{ assay._text(d, dataset) }} {% endif %}
            ) as scans
            on true
    {%- endset %}
    {%- do return({'views': views, 'stale_before': stale_before, 'last_scans': last_scans}) %}
{% endmacro %}
