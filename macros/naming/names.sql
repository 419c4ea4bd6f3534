{#
  The name under which history holds each dataset. A node keeps the name that it was last scanned under. One that was
  never scanned inherits the name of a node that it replaces, or else gets the plainest of its spellings that is free.
#}
{#
  Data: what this target's history says of names. It costs a query, so a model calls it once and passes it on.
  It is `_name_records`, with:
    history         the history table as SQL, or none
    dataset_nodes   see `_dataset_nodes`
    names           node id to dataset name, for the nodes that have a history
    nodes           the reverse
#}
{% macro _naming(d) %}
    {% set history = assay._history_table(assay._places()) %}
    {% set naming = assay._name_records(d, history) %}
    {% do naming.update(history=history, dataset_nodes=assay._dataset_nodes(), names={}) %}

    {% set orphans = [] %}
    {% for name, scans in naming.scans.items() %}
        {% set id = scans[0].node_id %}
        {% if id in graph.nodes or id in graph.sources %} {% do naming.names.setdefault(id, name) %}
        {% else %} {% do orphans.append(scans[0]) %}
        {% endif %}
    {% endfor %}
    {% if orphans %} {% do assay._name_successors(naming, orphans) %} {% endif %}
    {% do return(dict(naming, nodes=dict(zip(naming.names.values(), naming.names)))) %}
{% endmacro %}

{#
  Data: a node's dataset name. Splits and tests store nothing and may have no right to read history, so their messages
  use the plain spelling.
#}
{% macro _dataset_name(d, node, naming=none) %}
    {% set stores = 'model.assay.assay_history' in model.depends_on.nodes and not assay._why_not_scanning() %}
    {% if stores or assay._is_validating() %}
        {% do return(assay._dataset_names(naming or assay._naming(d), [node.unique_id])[node.unique_id]) %}
    {% endif %}
    {% do return(assay._spellings(node)[0]) %}
{% endmacro %}

{#
  Data: node id to dataset name, for these ids at least. A node without a history gets the first of its `_spellings`
  that is free. Its namesakes compete even if nothing scans them, so that no name depends on which scan runs first.
  A name that two packages use goes to the root project, or to nobody.
#}
{% macro _dataset_names(naming, ids) %}
    {% set names = dict(naming.names) %}
    {% set new_ids = ids | reject('in', names) | list %}
    {% if not new_ids %} {% do return(names) %} {% endif %}

    {% set packages_by_name, rivals = {}, [] %}
    {% for node in assay._namesakes(naming.dataset_nodes, new_ids) %}
        {% set packages = packages_by_name.setdefault((node.get('source_name'), node.name), {}) %}
        {% do packages.update({node.package_name: true}) %}
        {% if node.unique_id not in names %}
            {% do rivals.append((node, packages, assay._spellings(node))) %}
        {% endif %}
    {% endfor %}

    {% set taken = dict(naming.scans) %}
    {% for rank in range(5) %}
        {% set includes_package = rank >= 2 %}
        {% for node, packages, spellings in rivals if node['unique_id'] not in names and spellings[rank] not in taken %}
            {% if includes_package or packages | length == 1 or node.package_name == project_name %}
                {% do names.update({node.unique_id: spellings[rank]}) %} {% do taken.update({spellings[rank]: true}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% do return(names) %}
{% endmacro %}

{#
  Passes the names of nodes that have left the graph to their successors; `orphans` are the last scans of those nodes.
  A successor has the same `_table_key`. It is in the same package or, if that package is gone, is the same relation.
#}
{% macro _name_successors(naming, orphans) %}
    {% set packages = set(naming.dataset_nodes | map(attribute='package_name') | list) %}
    {% set nodes_by_key = {} %}
    {% for node in assay._namesakes(naming.dataset_nodes, orphans | map(attribute='node_id')) %}
        {% do nodes_by_key.setdefault(assay._table_key(node.unique_id), []).append(node) %}
    {% endfor %}

    {% for scan in orphans if nodes_by_key %}
        {% set package = scan.node_id.split('.')[1] %}
        {% set successors = [] %}
        {% for node in nodes_by_key.get(assay._table_key(scan.node_id), []) if node.unique_id not in naming.names %}
            {% set is_same_table = assay._is_same_relation(node.relation_name, scan.relation) %}
            {% if node.package_name == package or (package not in packages and is_same_table) %}
                {% do successors.append(node.unique_id) %}
            {% endif %}
        {% endfor %}
        {% if successors %} {% do naming.names.update({successors[0]: scan.dataset}) %} {% endif %}
    {% endfor %}
{% endmacro %}

{# Data: what stays of an id when a package is renamed, a seed becomes a model, or a model becomes its version 1. #}
{% macro _table_key(id) %}
    {% set kind, package, name = id.split('.', 2) %}
    {% do return('source ' ~ name if kind == 'source' else modules.re.sub('[.]v1$', '', name)) %}
{% endmacro %}

{# Data: whether the model that last scanned the dataset of this name still reads it. #}
{% macro _is_still_scanned(naming, name) %}
    {% set id = naming.nodes.get(name) %}
    {% set scan_model = graph.nodes.get(naming.scans[name][0].scan_model) if id %}
    {% if not scan_model %} {% do return(false) %} {% endif %}

    {# `scan_source` has no edges to the tables that it scans. #}
    {% set is_in_scanned_source = id in graph.sources and 'assay.scan_source' in scan_model.raw_code %}
    {% do return(id in scan_model.depends_on.nodes or is_in_scanned_source) %}
{% endmacro %}
