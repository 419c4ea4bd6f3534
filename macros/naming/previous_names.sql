{#
  Data: those of a dataset's `previous_names` whose history is its to take. A history that has gone to another dataset
  stays there while that one is scanned, or is another version. Stops at a name that is still in use.
#}
{% macro _own_previous_names(naming, dataset) %}
    {%- set listed, versions = dataset.settings.previous_names, assay._other_versions(naming, dataset.node) %}
    {%- set own = [] %}
    {%- for name in listed if name != dataset.name %}
        {%- set taker = naming.renames.get(name) %}
        {%- if taker %}
            {%- set stays = naming.nodes.get(taker) in versions or assay._is_still_scanned(naming, taker) %}
            {%- do own.append(name) if taker == dataset.name or taker in listed or not stays %}
        {%- elif not assay._is_name_of_any(naming, name, versions) %}
            {%- do assay._refuse_live_name(naming, dataset, name) if assay._is_still_scanned(naming, name) %}
            {%- do own.append(name) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(own) %}
{% endmacro %}

{% macro _refuse_live_name(naming, dataset, name) %}
    {%- set scan = graph.nodes[naming.scans[name][0].scan_model] %}
    {%- do assay._fail(
        dataset.name ~ ': setting "previous_names"',
        '"' ~ name ~ '" is a dataset that ' ~ scan.name ~ ' still scans, and it would lose its history. Remove the '
        ~ 'name from the setting. If this is a rename and a new table has the old name, leave that table out of '
        ~ scan.name ~ ' for one scan.'
    ) %}
{% endmacro %}

{#
  Data: whether a previous name belongs to one of these other versions. They share the model's `meta`, so each lists
  the name, and it belongs to the one whose number it was last scanned with.
#}
{% macro _is_name_of_any(naming, name, versions) %}
    {%- set last_id = naming.scans[name][0].node_id if name in naming.scans else '' %}
    {%- set suffix = modules.re.match('model[.][^.]+[.].+?[.]v(.+)', last_id) %}
    {%- for id in versions if graph.nodes[id].version | string == (suffix.group(1) if suffix else '1') %}
        {%- set listed = (assay._meta(graph.nodes[id]) or {}).get('previous_names') %}
        {%- do return(name in (listed if listed is sequence and listed is not string else [listed])) %}
    {%- endfor %}
    {%- do return(false) %}
{% endmacro %}

{# Data: the ids of a model's other versions. #}
{% macro _other_versions(naming, node) %}
    {%- if node.get('version') is none %} {%- do return([]) %} {%- endif %}
    {%- set ids = [] %}
    {%- for other in naming.dataset_nodes | selectattr('name', 'eq', node.name) if 'version' in other %}
        {%- do ids.append(other.unique_id) if other.package_name == node.package_name %}
    {%- endfor %}
    {%- do return(ids | reject('eq', node.unique_id) | list) %}
{% endmacro %}
