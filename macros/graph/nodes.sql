{# Data: the node or source of this id, or none. #}
{% macro _graph_node(id) %} {%- do return(graph.nodes.get(id) or graph.sources.get(id)) %} {% endmacro %}

{#
  Data: the nodes whose id starts with a match of this regular expression. Most nodes of a large project are tests, and
  one search of all the ids skips them much faster than a Jinja loop or filter does.
#}
{% macro _nodes_matching(pattern) %}
    {% set nodes = [] %}
    {% for id in modules.re.findall('(?m)^' ~ pattern ~ '.*', graph.nodes | join('\n')) %}
        {% do nodes.append(graph.nodes[id]) %}
    {% endfor %}
    {% do return(nodes) %}
{% endmacro %}

{# Data: every source, model, seed and snapshot. #}
{% macro _dataset_nodes() %}
    {% do return(graph.sources.values() | list + assay._nodes_matching('(?:model|seed|snapshot)[.]')) %}
{% endmacro %}

{#
  Data: the node behind a `ref` or `source` of this model. Two sources may name one table, so a node whose id is not
  yet `taken` comes first. A caller with many relations passes `parents`, from `_parents`.
#}
{% macro _node_of(relation, taken=[], parents=none) %}
    {% if relation is string or not relation.identifier %}
        {% do return(assay._fail(
            model.name,
            "give a dataset as ref('orders') or source('shop', 'orders'), not as " ~ assay._shown(relation) ~ '.'
        )) %}
    {% elif relation.is_cte %}
        {% do return(assay._fail(
            relation.identifier.split('__cte__', 1)[-1],
            "an ephemeral model has no columns to look up. Make it a view: config(materialized='view')."
        )) %}
    {% endif %}

    {% set parents = parents or assay._parents() %}
    {% set path = [relation.database, relation.schema, relation.identifier] | join('.') | lower %}
    {% set same_path = parents.get(path, []) %}
    {% set not_taken = same_path | rejectattr('unique_id', 'in', taken) | list %}

    {# The identifier alone is the last resort: a project may override `ref`, or an adapter `source`, to move it. #}
    {% set matches = not_taken or same_path or parents.get(relation.identifier) %}
    {% if matches %} {% do return(matches[0]) %} {% endif %}
    {% do return(assay._fail(
        model.name, relation.render() ~ ' is no model, source, seed or snapshot. Give it with ref() or source().'
    )) %}
{% endmacro %}

{#
  Data: the nodes that this one depends on, listed under their identifier and under their full path in lower case.
  Under --defer a node has a second path, in the other target.
#}
{% macro _parents() %}
    {% set parents = {} %}
    {% for id in model.depends_on.nodes %}
        {% set node = assay._graph_node(id) %}
        {% set identifier = node.get('alias') or node.identifier %}
        {% do parents.setdefault(identifier, []).append(node) %}
        {% for place in [node, node.get('defer_relation')] if place %}
            {% set path = [place.database, place.schema, place.get('alias') or identifier] | join('.') | lower %}
            {% do parents.setdefault(path, []).append(node) %}
        {% endfor %}
    {% endfor %}
    {% do return(parents) %}
{% endmacro %}

{# Data: the relation of a node that this one depends on, deferred if dbt defers it. #}
{% macro _relation_of(node) %}
    {% if node.resource_type == 'source' %} {% do return(assay._source_relation(node)) %} {% endif %}
    {% do return(ref(node.package_name, node.name, version=node.get('version'))) %}
{% endmacro %}

{# Data: a source table's relation. Where two packages declare one name, `source` leads to only one of them. #}
{% macro _source_relation(node) %}
    {% set relation = source(node.source_name, node.name) %}
    {% if assay._is_same_relation(relation.render(), node.relation_name) %} {% do return(relation) %} {% endif %}

    {% set same_name = graph.sources.values() | selectattr('name', 'eq', node.name) %}
    {% if same_name | selectattr('source_name', 'eq', node.source_name) | list | length == 1 %}
        {% do return(relation) %}
    {% endif %}
    {% do return(relation.replace_path(database=node.database, schema=node.schema, identifier=node.identifier)) %}
{% endmacro %}

{# Data: whether two rendered relations are the same, however each is quoted. #}
{% macro _is_same_relation(one, other) %}
    {% do return(modules.re.sub('["`]', '', one | lower) == modules.re.sub('["`]', '', other | lower)) %}
{% endmacro %}
