{#
  Data: what is known of these datasets' private columns from outside their own YAML, by dataset name. Each entry has
  two maps from a column's lower-case name to the reason why it is private:
    earlier     it was private in an earlier scan, under this dataset name or a previous one
    upstream    it is private in a node that the dataset is built from, by that node's YAML or its scans
#}
{% macro _known_privacy(d, naming, datasets) %}
    {% set ancestors, upstream_ids = {}, {} %}
    {% for dataset in datasets %}
        {% do ancestors.update({dataset.name: dataset.get('ancestors') or assay._ancestors(dataset.node.unique_id)}) %}
        {% do upstream_ids.update(ancestors[dataset.name]) %}
    {% endfor %}
    {% set ids = datasets | map(attribute='node.unique_id') | list + upstream_ids | list %}
    {% set name_of = assay._dataset_names(naming, ids) %}

    {% set names = datasets | sum(attribute='settings.previous_names', start=[]) %}
    {% for id in ids if id in name_of %} {% do names.append(name_of[id]) %} {% endfor %}
    {% set recorded = assay._recorded_private(d, naming.history, names) if naming.history else {} %}
    {% set inherited = assay._private_upstream(upstream_ids | list, name_of, recorded) if upstream_ids else {} %}

    {% set known = {} %}
    {% for dataset in datasets %}
        {% set earlier, upstream = {}, {} %}
        {% for name in dataset.settings.previous_names + [name_of[dataset.node.unique_id]] %}
            {% do earlier.update(recorded.get(name, {})) %}
        {% endfor %}
        {# The farthest ancestor comes last, so the reason names the node where the column first became private. #}
        {% for id in ancestors[dataset.name] if id in inherited %} {% do upstream.update(inherited[id]) %} {% endfor %}
        {% do known.update({dataset.name: {'earlier': earlier, 'upstream': upstream}}) %}
    {% endfor %}
    {% do return(known) %}
{% endmacro %}

{# Data: for each of these upstream ids, the reasons that it passes down to columns with the names of its own. #}
{% macro _private_upstream(ids, name_of, recorded) %}
    {% set scans = assay._scans_by_dataset(ids) %}
    {% set inherited = {} %}
    {% for id in ids if id in name_of %}
        {% set node, name = assay._graph_node(id), name_of[id] %}
        {% set declared = assay._declared_private(node, scans.get(id, []) | map(attribute='arguments') | list) %}
        {% set private = declared | list + recorded.get(name, {}) | list %}
        {% for column in private | reject('in', assay._cleared_columns(node) if private else []) %}
            {% do inherited.setdefault(id, {}).update({column: 'it is private upstream, in ' ~ name}) %}
        {% endfor %}
    {% endfor %}
    {% do return(inherited) %}
{% endmacro %}

{# Data: by dataset name, the columns that any of its stored scans held private, each with a reason. #}
{% macro _recorded_private(d, history, names) %}
    {% set found_in_values = assay._found_in_values() %}
    {% set query %}
        select dataset, column_name, max(case when detail = '{{ found_in_values }}' then 1 else 0 end) as by_values
        from {{ history }}
        where
            dataset in ({{ assay._texts(d, names) }})
            and record in ('private', 'column')
            and (record = 'private' or detail like '%sensitive')
        group by dataset, column_name
    {% endset %}

    {% set recorded = {} %}
    {% for dataset, column, by_values in run_query(query).rows %}
        {% set reason = found_in_values if by_values else 'it was private in an earlier scan' %}
        {% do recorded.setdefault(dataset, {}).update({column | lower: reason}) %}
    {% endfor %}
    {% do return(recorded) %}
{% endmacro %}

{# Data: the reason that history holds for a column that is private because of its values. #}
{% macro _found_in_values() %} {% do return('a scan found PII in its values') %} {% endmacro %}
