{#
  Data: the graph node behind a `ref` or `source` of this model. Under --defer a ref leads to another target's relation.
  Two sources may name one table, so a node that is not yet `taken` comes first.
#}
{% macro _node_of(relation, taken=[], parents=none) %}
    {%- if relation is string or not relation.identifier %}
        {%- do return(assay._fail(model.name, "give a dataset as ref('orders') or source('shop', 'orders'), not as " ~ assay._shown(relation) ~ '.')) %}
    {%- elif relation.is_cte %}
        {%- do return(assay._fail(
            relation.identifier.split('__cte__', 1)[-1], "an ephemeral model has no columns to look up. Make it a view: config(materialized='view')."
        )) %}
    {%- endif %}
    {%- set parents = parents or assay._parents() %}
    {%- set same_place = parents.get([relation.database, relation.schema, relation.identifier] | join('.') | lower, []) %}
    {#- A project may override `ref`, or an adapter `source`, to move the relation. #}
    {%- for node in same_place | rejectattr('unique_id', 'in', taken) | list + same_place + parents.get(relation.identifier, []) %}
        {%- do return(node) %}
    {%- endfor %}
    {%- do return(assay._fail(model.name, relation.render() ~ ' is no model, source, seed or snapshot. Give it with ref() or source().')) %}
{% endmacro %}

{# Data: the nodes that this one depends on, by their identifier and by each place where they may lie. #}
{% macro _parents() %}
    {%- set parents = {} %}
    {%- for id in model.depends_on.nodes %}
        {%- set node = assay._graph_node(id) %}
        {%- set identifier = node.get('alias') or node.identifier %}
        {%- do parents.setdefault(identifier, []).append(node) %}
        {%- for place in [node, node.get('defer_relation')] if place %}
            {%- do parents.setdefault([place.database, place.schema, place.get('alias') or identifier] | join('.') | lower, []).append(node) %}
        {%- endfor %}
    {%- endfor %}
    {%- do return(parents) %}
{% endmacro %}

{# Data: the relation of a node that this one depends on, deferred if dbt defers it. #}
{% macro _relation_of(node) %}
    {%- if node.resource_type == 'source' %} {%- do return(assay._source_relation(node)) %} {%- endif %}
    {%- do return(ref(node.package_name, node.name, version=node.get('version'))) %}
{% endmacro %}

{# Data: a source table's relation. Where two packages declare one name, `source` leads to only one of them. #}
{% macro _source_relation(node) %}
    {%- set relation = source(node.source_name, node.name) %}
    {%- if assay._is_same_relation(relation.render(), node.relation_name) %} {%- do return(relation) %} {%- endif %}
    {%- if assay._ids_by_spelling()[assay._spellings(node)[0]] | length == 1 %} {%- do return(relation) %} {%- endif %}
    {%- do return(relation.replace_path(database=node.database, schema=node.schema, identifier=node.identifier)) %}
{% endmacro %}

{# Data: the node or source of this id, or none. #}
{% macro _graph_node(id) %} {%- do return(graph.nodes.get(id) or graph.sources.get(id)) %} {% endmacro %}

{# Data: every source, model, seed and snapshot, in an order that does not depend on how dbt parsed them. #}
{% macro _dataset_nodes() %} {%- do return(assay._once('dataset_nodes', assay._find_dataset_nodes)) %} {% endmacro %}

{% macro _find_dataset_nodes() %}
    {%- set nodes = [] %}
    {%- for listed in [graph.sources, graph.nodes] %}
        {%- for id in listed | sort(case_sensitive=true) %}
            {%- do nodes.append(listed[id]) if id.split('.')[0] in ['source', 'model', 'seed', 'snapshot'] %}
        {%- endfor %}
    {%- endfor %}
    {%- do return(nodes) %}
{% endmacro %}

{#
  Data: what the macro `walk` finds in the graph. It runs once in a dbt call, and its result stays on `graph`, the one
  thing that models share. Only dbt 1 is known to let that be changed.
#}
{% macro _once(name, walk) %}
    {%- if not dbt_version.startswith('1.') %} {%- do return(walk()) %} {%- endif %}
    {%- do graph.update({'assay_' ~ name: walk()}) if 'assay_' ~ name not in graph %} {%- do return(graph['assay_' ~ name]) %}
{% endmacro %}
