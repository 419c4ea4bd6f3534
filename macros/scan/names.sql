{#
  Data: the name under which this target's history holds a node, or will hold it. Splits and tests store nothing and
  may have no right to read history, so their messages use the plain name.
#}
{% macro _dataset_name(node) %}
    {%- set stores = 'model.assay.assay_history' in model.depends_on.nodes and not assay._why_not_scanning() %}
    {%- if stores or assay._is_validating() %} {%- do return(assay._naming().names[node.unique_id]) %} {%- endif %}
    {%- do return(assay._spellings(node)[0]) %}
{% endmacro %}

{#
  Data: what this dbt call knows of names, from one query and one walk over the graph. It is `_name_records`, with:
    names   node id to dataset name, for every model, source, seed and snapshot
    nodes   the reverse
#}
{% macro _naming() %} {%- do return(assay._once('naming_' ~ invocation_id, assay._decide_names)) %} {% endmacro %}

{% macro _decide_names() %}
    {%- set records = assay._name_records(assay._dialect(), assay._history_table()) %}
    {%- set names = {} %}
    {%- set orphans = [] %}
    {%- for name, scans in records.scans.items() %}
        {%- set last = scans[0] %}
        {%- if assay._graph_node(last.node_id) %} {%- do names.setdefault(last.node_id, name) %}
        {%- else %} {%- do orphans.append(last) %}
        {%- endif %}
    {%- endfor %}
    {%- do assay._pass_to_heirs(names, orphans) if orphans %}
    {%- do assay._name_new_nodes(names, records.scans) %}
    {%- do return(dict(records, names=names, nodes=dict(zip(names.values(), names.keys())))) %}
{% endmacro %}

{#
  Adds to `names` the nodes that carry on the history of one that has left the graph; `orphans` are the last scans of
  those. An heir has the same `_table_key`, and is in the same package or, if that is gone, is the same relation.
#}
{% macro _pass_to_heirs(names, orphans) %}
    {%- set nodes = assay._dataset_nodes() %}
    {%- set packages = set(nodes | map(attribute='package_name') | list) %}
    {%- set by_key = {} %}
    {%- for node in nodes if node.unique_id not in names %}
        {%- do by_key.setdefault(assay._table_key(node.unique_id), []).append(node) %}
    {%- endfor %}
    {%- for last in orphans %}
        {%- set package = last.node_id.split('.')[1] %}
        {%- set heirs = [] %}
        {%- for node in by_key.get(assay._table_key(last.node_id), []) if node.unique_id not in names %}
            {%- set is_in_place = assay._is_same_relation(node.relation_name, last.relation) %}
            {%- set is_heir = node.package_name == package or package not in packages and is_in_place %}
            {%- do heirs.append(node.unique_id) if is_heir %}
        {%- endfor %}
        {%- do names.update({heirs[0]: last.dataset}) if heirs %}
    {%- endfor %}
{% endmacro %}

{# Data: what stays of an id when a package is renamed, a seed becomes a model, or a model becomes its version 1. #}
{% macro _table_key(id) %}
    {%- set kind, package, name = id.split('.', 2) %}
    {%- do return('source ' ~ name if kind == 'source' else modules.re.sub('[.]v1$', '', name)) %}
{% endmacro %}

{#
  Adds to `names` every node that has none: the first of its `_spellings` that is free. Unscanned nodes are named too,
  so that no name depends on which scan runs first. A name that two packages use is the root project's, or nobody's.
#}
{% macro _name_new_nodes(names, held) %}
    {%- set taken = dict(held) %}
    {%- set packages, new = {}, [] %}
    {%- for node in assay._dataset_nodes() %}
        {%- set users = packages.setdefault((node.get('source_name'), node['name']), {}) %}
        {%- do users.update({node['package_name']: true}) %}
        {%- do new.append((node, users, assay._spellings(node))) if node['unique_id'] not in names %}
    {%- endfor %}
    {%- for rank in range(5) %}
        {%- for node, users, spellings in new if node['unique_id'] not in names and spellings[rank] not in taken %}
            {%- set includes_package = rank >= 2 %}
            {%- if includes_package or users | length == 1 or node['package_name'] == project_name %}
                {%- do names.update({node['unique_id']: spellings[rank]}) %}
                {%- do taken.update({spellings[rank]: true}) %}
            {%- endif %}
        {%- endfor %}
    {%- endfor %}
{% endmacro %}

{# Data: whether the model that last scanned the dataset of this name still reads it. #}
{% macro _is_still_scanned(naming, name) %}
    {%- set id = naming.nodes.get(name) %}
    {%- set scan = graph.nodes.get(naming.scans[name][0].scan_model) if id and name in naming.scans %}
    {%- if not scan %} {%- do return(false) %} {%- endif %}
    {%- do return(id in scan.depends_on.nodes or id in graph.sources and 'assay.scan_source' in scan.raw_code) %}
{% endmacro %}
