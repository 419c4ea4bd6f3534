{#
  Data: the lineage that a scan stores: what the dataset is built from, with the distance to each, what is built from
  it, and its tags and owners. `children` comes from `_children`.
#}
{% macro _lineage(dataset, children) %}
    {% set descendants = assay._reachable(dataset.node.unique_id, children) | sort %}
    {% do return({
        'ancestors': dataset.ancestors,
        'descendants': descendants | reject('in', graph.exposures) | list,
        'exposures': descendants | select('in', graph.exposures) | list,
        'tags': dataset.node.tags,
        'owners': assay._owners(dataset.node),
    }) %}
{% endmacro %}

{# Data: node id to the ids of the nodes and exposures that read it, other than tests, scans and diffs. #}
{% macro _children() %}
    {% set children = {} %}
    {% for node in assay._nodes_matching('(?!test[.]|model[.]assay[.])') + graph.exposures.values() | list %}
        {% set parents = node['depends_on']['nodes'] or [] %}
        {% if 'model.assay.assay_history' not in parents %}
            {% for parent in parents %} {% do children.setdefault(parent, []).append(node['unique_id']) %} {% endfor %}
        {% endif %}
    {% endfor %}
    {% do return(children) %}
{% endmacro %}

{# Data: node id to distance, for every node that this one is built from. The nearest come first. #}
{% macro _ancestors(id) %} {% do return(assay._reachable(id, none)) %} {% endmacro %}

{# Data: node id to distance, by a breadth-first search from `start` along `children`, or along parents if none. #}
{% macro _reachable(start, children) %}
    {% set distances = {} %}
    {% set levels = [[start]] %}
    {# Jinja has no `while`, so the loop returns at the first empty level. #}
    {% for distance in range(1, 10000) %}
        {% set level = [] %}
        {% for id in levels[-1] %}
            {% if children is not none %} {% set neighbours = children[id] %}
            {% elif id in graph.nodes %} {% set neighbours = graph.nodes[id]['depends_on']['nodes'] %}
            {% endif %}
            {% for neighbour in neighbours or [] if neighbour not in distances %}
                {% do distances.update({neighbour: distance}) %} {% do level.append(neighbour) %}
            {% endfor %}
        {% endfor %}
        {% if not level %} {% do return(distances) %} {% endif %}
        {% do levels.append(level) %}
    {% endfor %}
{% endmacro %}

{# Data: who owns a node: its `meta.owner`, and its dbt group with that group's owner. #}
{% macro _owners(node) %}
    {% set metas = [node.config.get('meta'), node.get('meta'), node.get('source_meta')] | select('mapping') %}
    {% set owner = metas | map(attribute='owner') | select | first %}

    {% set owners = [] %}
    {% if owner is string %} {% do owners.append(owner) %}
    {% elif owner is mapping %} {% do owners.extend(owner.values()) %}
    {% elif owner and owner is sequence %} {% do owners.extend(owner) %}
    {% endif %}
    {% for group in graph.groups.values() if group.name == node.get('group') %}
        {% do owners.extend([group.name, group.owner.name, group.owner.email]) %}
    {% endfor %}
    {% do return(owners | select('string') | list) %}
{% endmacro %}
