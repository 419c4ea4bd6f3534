{#
  Data: those of a dataset's `previous_names` whose history it may take. A history that another dataset has taken stays
  there if that one is still scanned, or is another version of this model. Stops dbt on a name that is still in use.
#}
{% macro _own_previous_names(naming, dataset) %}
    {% set listed = dataset.settings.previous_names %}
    {% set versions = assay._other_versions(dataset.node) %}
    {% set own = [] %}
    {% for name in listed if name != dataset.name %}
        {% set taker = naming.renames.get(name) %}
        {% if taker %}
            {% set stays_there = naming.nodes.get(taker) in versions or assay._is_still_scanned(naming, taker) %}
            {% if taker == dataset.name or taker in listed or not stays_there %} {% do own.append(name) %} {% endif %}
        {% elif not assay._belongs_to_version(naming, name, versions) %}
            {% if assay._is_still_scanned(naming, name) %} {% do assay._refuse_name_in_use(naming, dataset, name) %}
            {% endif %}
            {% do own.append(name) %}
        {% endif %}
    {% endfor %}
    {% do return(own) %}
{% endmacro %}

{% macro _refuse_name_in_use(naming, dataset, name) %}
    {% set scan_model = graph.nodes[naming.scans[name][0].scan_model].name %}
    {% do assay._fail(
        dataset.name ~ ': setting "previous_names"',
        '"' ~ name ~ '" is a dataset that ' ~ scan_model ~ ' still scans, and it would lose its history. Remove the '
        ~ 'name from the setting. If this is a rename and a new table has the old name, leave that table out of '
        ~ scan_model ~ ' for one scan.'
    ) %}
{% endmacro %}

{#
  Data: whether a previous name belongs to one of these other `versions`. Versions share the model's `meta`, so each
  lists the name. It belongs to the one whose number it was last scanned with, or to version 1 if it had no number.
#}
{% macro _belongs_to_version(naming, name, versions) %}
    {% set last_id = naming.scans[name][0].node_id if name in naming.scans else '' %}
    {% set numbered = modules.re.match('model[.][^.]+[.].+?[.]v(.+)', last_id) %}
    {% set last_version = numbered.group(1) if numbered else '1' %}
    {% for id in versions if graph.nodes[id].version | string == last_version %}
        {% set listed = (assay._meta(graph.nodes[id]) or {}).get('previous_names') %}
        {% do return(name in (listed if assay._is_list(listed) else [listed])) %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}

{# Data: the ids of a model's other versions. #}
{% macro _other_versions(node) %}
    {% if node.get('version') is none %} {% do return([]) %} {% endif %}
    {% set versions = assay._nodes_matching(modules.re.escape('model.' ~ node.package_name ~ '.' ~ node.name ~ '.v')) %}
    {% set ids = versions | selectattr('name', 'eq', node.name) | map(attribute='unique_id') %}
    {% do return(ids | reject('eq', node.unique_id) | list) %}
{% endmacro %}
