{#
  Data: the five ways to write a node's name, the plainest first. For the latest version of a model in the package
  `eu`: orders, orders.v2, eu.orders, eu.orders.v2, model.eu.orders.v2. Any other version always has its number.
#}
{% macro _spellings(node) %}
    {% set version = node.get('version') %}
    {% set name = node.source_name ~ '.' ~ node.name if 'source_name' in node else node.name %}
    {% set numbered = name if version is none else name ~ '.v' ~ version %}
    {% set plain = name if version is none or version | string == node.latest_version | string else numbered %}
    {% set package = node.package_name ~ '.' %}
    {% do return([plain, numbered, package ~ plain, package ~ numbered, node.unique_id]) %}
{% endmacro %}

{#
  Data: those of `nodes` that could share a spelling with any of these `texts`, which are ids or spellings. A node's
  name is part of each of its spellings, and each spelling is part of its id, so a search for the name misses none.
  Sources come first, and the order does not depend on how dbt parsed the project.
#}
{% macro _namesakes(nodes, texts) %}
    {% set found = nodes | selectattr('name', 'in', texts | join(' ')) %}
    {% set by_id = found | sort(attribute='unique_id', case_sensitive=true) %}
    {% do return(by_id | selectattr('source_name') | list + by_id | rejectattr('source_name') | list) %}
{% endmacro %}

{# Data: the ids of the nodes that a name means. The plainest spelling wins: a source `eu` beats the package `eu`. #}
{% macro _ids_called(name) %}
    {% set ids_by_rank = {} %}
    {% for node in assay._namesakes(assay._dataset_nodes(), [name]) %}
        {% set spellings = assay._spellings(node) %}
        {% if name in spellings %}
            {% do ids_by_rank.setdefault(spellings.index(name), []).append(node.unique_id) %}
        {% endif %}
    {% endfor %}
    {% do return(ids_by_rank[ids_by_rank | min] if ids_by_rank else []) %}
{% endmacro %}

{#
  Data: the node that a user means by a name, or none if that cannot be told. Where packages share the name, it is the
  one among the `preferred` ids.
#}
{% macro _node_called(place, name, preferred) %}
    {% set called = assay._ids_called(name) %}
    {% if not called %}
        {% set known_names = [] %}
        {% for node in assay._dataset_nodes() | sort(attribute='unique_id') %}
            {% do known_names.append(assay._spellings(node)[0]) %}
        {% endfor %}
        {% do return(assay._fail_unknown(place, 'dataset', name, known_names)) %}
    {% endif %}

    {% set ids = called | select('in', preferred) | list or called %}
    {% if ids | length == 1 %} {% do return(assay._graph_node(ids[0])) %} {% endif %}

    {% set choices = [] %}
    {% for id in ids %}
        {% set qualified = assay._spellings(assay._graph_node(id))[3] %}
        {% do choices.append(qualified if assay._ids_called(qualified) == [id] else id) %}
    {% endfor %}
    {% do return(assay._fail(
        place, '"' ~ name ~ '" could be more than one dataset. Write ' ~ choices | join(' or ') ~ '.'
    )) %}
{% endmacro %}

{#
  Data: whether any of these names, in which `*` is any text, covers a dataset. `orders` covers `orders.v2` too.
  The runner applies the same rule in `covers_dataset`.
#}
{% macro _covers(globs, name) %}
    {% for glob in globs %}
        {% set pattern = modules.re.escape(glob).replace('\\*', '.*') ~ '([.]v[0-9][0-9.]*)?$' %}
        {% if modules.re.match(pattern, name) %} {% do return(true) %} {% endif %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}

{# Data: whether the var `assay_select` lets this dataset through. #}
{% macro _is_selected(name) %}
    {% set globs = assay._checked('var assay_select', assay._var('assay_select') or '*', 'texts') %}
    {% do return(assay._covers(globs or [], name)) %}
{% endmacro %}
