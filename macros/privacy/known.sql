{#
  Data: what is known of these datasets' private columns from outside their own YAML. Both entries map a dataset's name
  to its columns' reasons, by lower-case name.
    earlier     private in an earlier scan, under this name or a previous one
    upstream    private in a node that the dataset is built from, by that node's YAML or its scans
#}
{% macro _known_privacy(d, history, datasets) %}
    {% set name_of = assay._naming().names %}
    {% set ancestors, nodes, names = {}, {}, [] %}
    {% for dataset in datasets %}
        {% do ancestors.update({dataset.name: assay._reachable(dataset.node.unique_id, none)}) %}
        {% do names.extend([name_of[dataset.node.unique_id]] + dataset.settings.previous_names) %}
        {% for id in ancestors[dataset.name] if id not in nodes and id in name_of %}
            {% do nodes.update({id: assay._graph_node(id)}) %} {% do names.append(name_of[id]) %}
        {% endfor %}
    {% endfor %}
    {% set recorded = assay._recorded_private(d, history, names) if history else {} %}
    {% set passed_on = assay._private_upstream(nodes, name_of, recorded) if nodes else {} %}

    {% set known = {'earlier': {}, 'upstream': {}} %}
    {% for dataset in datasets %}
        {% set earlier, upstream = {}, {} %}
        {% for name in dataset.settings.previous_names + [name_of[dataset.node.unique_id]] %}
            {% do earlier.update(recorded.get(name, {})) %}
        {% endfor %}
        {# The farthest comes last, so that the reason names the node where it began. #}
        {% for id in ancestors[dataset.name] %} {% do upstream.update(passed_on.get(id, {})) %} {% endfor %}
        {% do known.earlier.update({dataset.name: earlier}) %}
        {% do known.upstream.update({dataset.name: upstream}) %}
    {% endfor %}
    {% do return(known) %}
{% endmacro %}

{# Data: by node id, the reasons that each of these upstream `nodes` gives to columns of the same names below it. #}
{% macro _private_upstream(nodes, name_of, recorded) %}
    {% set scans = assay._scans_by_dataset(nodes | list) %}
    {% set passed_on = {} %}
    {% for id, node in nodes.items() %}
        {% set name = name_of[id] %}
        {% set declared = assay._declared_private(node, scans.get(id, []) | map(attribute='arguments') | list) %}
        {% set private = declared | list + recorded.get(name, {}) | list %}
        {% set reasons = {} %}
        {% for column in private | reject('in', assay._cleared_columns(node) if private else []) %}
            {% do reasons.update({column: 'it is private upstream, in ' ~ name}) %}
        {% endfor %}
        {% do passed_on.update({id: reasons}) %}
    {% endfor %}
    {% do return(passed_on) %}
{% endmacro %}

{# Data: by dataset name, the columns that any of its stored scans held private, each with a reason. #}
{% macro _recorded_private(d, history, names) %}
    {% set query %}
        select dataset, column_name, max(case when detail = '{{ assay._found_in_values() }}' then 1 else 0 end) as by_values
        from {{ history }}
        where
            dataset in ({{ assay._texts(d, names) }})
            and record in ('private', 'column')
            and (record = 'private' or detail like '%sensitive')
        group by dataset, column_name
    {% endset %}
    {% set recorded = {} %}
    {% for dataset, column, by_values in run_query(query).rows %}
        {% set reason = assay._found_in_values() if by_values else 'it was private in an earlier scan' %}
        {% do recorded.setdefault(dataset, {}).update({column | lower: reason}) %}
    {% endfor %}
    {% do return(recorded) %}
{% endmacro %}

{# Data: the reason of a column that its values made private. #}
{% macro _found_in_values() %} {% do return('a scan found PII in its values') %} {% endmacro %}
