{#
  Data: the five ways to write a node's name, the plainest first. For the latest version of a model in the package
  `eu`: orders, orders.v2, eu.orders, eu.orders.v2, model.eu.orders.v2. Any other version always has its number.
#}
{% macro _spellings(node) %}
    {%- set version = node.get('version') %}
    {%- set name = node['source_name'] ~ '.' ~ node['name'] if 'source_name' in node else node['name'] %}
    {%- set numbered = name if version is none else name ~ '.v' ~ version %}
    {%- set plain = name if version is none or version | string == node['latest_version'] | string else numbered %}
    {%- set package = node['package_name'] ~ '.' %}
    {%- do return([plain, numbered, package ~ plain, package ~ numbered, node['unique_id']]) %}
{% endmacro %}

{# Data: each spelling to the ids of the nodes that it means. A source `eu` comes before the package `eu`. #}
{% macro _ids_by_spelling() %} {%- do return(assay._once('spellings', assay._index_spellings)) %} {% endmacro %}

{% macro _index_spellings() %}
    {%- set by_rank = [{}, {}, {}, {}, {}] %}
    {%- for node in assay._dataset_nodes() %}
        {%- for found, spelling in zip(by_rank, assay._spellings(node)) %}
            {%- do found.setdefault(spelling, []).append(node['unique_id']) %}
        {%- endfor %}
    {%- endfor %}
    {%- set index = {} %}
    {%- for found in by_rank | reverse %} {%- do index.update(found) %} {%- endfor %}
    {%- do return(index) %}
{% endmacro %}

{#
  Data: the node that a user means by a name, or none if that cannot be told. Where packages share the name, it is the
  one among the `preferred` ids.
#}
{% macro _node_called(place, name, preferred) %}
    {%- set index = assay._ids_by_spelling() %}
    {%- if name not in index %}
        {%- set names = [] %}
        {%- for node in assay._dataset_nodes() %} {%- do names.append(assay._spellings(node)[0]) %} {%- endfor %}
        {%- do return(assay._fail_unknown(place, 'dataset', name, names)) %}
    {%- endif %}
    {%- set ids = index[name] | select('in', preferred) | list or index[name] %}
    {%- if ids | length == 1 %} {%- do return(assay._graph_node(ids[0])) %} {%- endif %}
    {%- set choices = [] %}
    {%- for id in ids %}
        {%- set qualified = assay._spellings(assay._graph_node(id))[3] %}
        {%- do choices.append(qualified if index[qualified] == [id] else id) %}
    {%- endfor %}
    {%- set advice = 'Write ' ~ choices | join(' or ') ~ '.' %}
    {%- do return(assay._fail(place, '"' ~ name ~ '" could be more than one dataset. ' ~ advice)) %}
{% endmacro %}

{#
  Data: whether any of these names, in which `*` is any text, covers a dataset. `orders` covers `orders.v2` too.
  `covers_dataset` in python/dbt_assay/model/config/scope.py is the runner's.
#}
{% macro _covers(globs, name) %}
    {%- for glob in globs %}
        {%- set pattern = modules.re.escape(glob).replace('\\*', '.*') ~ '([.]v[0-9][0-9.]*)?$' %}
        {%- if modules.re.match(pattern, name) %} {%- do return(true) %} {%- endif %}
    {%- endfor %}
    {%- do return(false) %}
{% endmacro %}

{# Data: whether the var `assay_select` lets this dataset through. #}
{% macro _is_selected(name) %}
    {%- set globs = assay._checked('var assay_select', assay._var('assay_select') or '*', 'texts') %}
    {%- do return(assay._covers(globs or [], name)) %}
{% endmacro %}
