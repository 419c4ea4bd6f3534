{#
  Data: what a test on a scan model works with, or none if it has nothing to do.
    views    this target's own `assay_metrics`, `assay_scans`, `assay_alerts` and `assay_events`
    oldest   SQL: the time before which a scan is stale
    scans    SQL: the last scan of each of the model's datasets (or of `dataset`), with `is_stale`; one row of NULLs if there is none
  The test has no `ref` to the views; the scan model depends on them. `dbt build` holds a model back only for a test
  whose every parent is upstream of it.
#}
{% macro _gate(d, test_name, dataset, max_age) %}
    {% set node = graph.nodes.get(model.get('attached_node')) %}
    {% if not node or 'model.assay.assay_history' not in node.depends_on.nodes %}
        {% do return(assay._fail(model.name, test_name ~ ' goes on a scan model. On the dataset itself it would block the scan that clears it.')) %}
    {% endif %}
    {% set age = assay._parse_age(assay._checked(model.name ~ ': "max_age"', max_age, 'age')) %}
    {% if assay._why_not_scanning() or age is none %} {% do return(none) %} {% endif %}

    {% set places = assay._places() %}
    {% set views = {} %}
    {% for name in ['metrics', 'scans', 'alerts', 'events'] %}
        {% do views.update({name: assay._own_relation(places, 'assay_' ~ name).render()}) %}
    {% endfor %}
    {% if assay._may_read() and not assay._history_table(places) %}
        {% do return(assay._fail(model.name, 'there is no scan to judge, because ' ~ assay._no_history(places))) %}
    {% endif %}
    {#- A dataset that has left the group is no longer its concern. `scan_source` has no edges to its tables. #}
    {% set ids = [] %}
    {% for id in node.depends_on.nodes if not id.startswith('model.assay.') %} {% do ids.append(id) %} {% endfor %}
    {% set oldest = assay._timestamp(d, assay._now() - modules.datetime.timedelta(seconds=age)) %}
    {% set scans %}
        select scans.dataset, scans.baseline, scans.scanned_at < {{ oldest }} as is_stale
        from (select 1 as one) as one_row
        left join
            (
                select dataset, baseline, scanned_at
                from {{ views.scans }}
                where
                    is_latest
                    and scan_model = {{ assay._text(d, node.unique_id) }}
                    and ({{ 'node_id in (' ~ assay._texts(d, ids + graph.sources | list if 'scan_source' in node.raw_code else ids or ['']) ~ ')' }})
                    {%- if dataset %} and dataset = {{ assay._text(d, dataset) }} {% endif %}
            ) as scans
            on true
    {% endset %}
    {% do return({'views': views, 'oldest': oldest, 'scans': scans}) %}
{% endmacro %}
