{#
  A lookup is a list of values that another dataset holds. Its `target` is written `dataset.column`.

  SQL: whether a value is among those of the `target`. This adds the join that it needs to `rule.joins`.
#}
{% macro _in_lookup(scope, rule, value, target) %}
    {%- if not target %} {%- do return(none) %} {%- endif %}
    {%- if target not in scope.lookups %}
        {%- do scope.lookups.update({target: assay._open_lookup(scope.d, rule.place, target)}) %}
    {%- endif %}
    {%- set lookup = scope.lookups[target] %}
    {%- if not lookup %} {%- do return(none) %} {%- endif %}

    {%- set own_value, listed_value = assay._comparable_pair(scope.d, value, lookup.column) %}
    {%- set key = 'assay_key_' ~ local_md5(target ~ own_value)[:8] %}
    {%- set join %}
        left join
            (select distinct {{ listed_value }} as {{ key }} from ({{ lookup.source }}) as other_rows) as {{ key }}s
            on {{ key }} = {{ own_value }}
    {%- endset %}
    {%- do rule.joins.update({key: join}) %}
    {%- do return('case when ' ~ value.sql ~ ' is not null then ' ~ key ~ ' is not null end') %}
{% endmacro %}

{# Data: the `column` of a lookup, and the `source` of its rows under its dataset's own filter. None after a fault. #}
{% macro _open_lookup(d, place, target) %}
    {%- set name = assay._lookup_dataset_name(target) %}
    {%- set node = assay._lookup_node(place, name) %}
    {%- if not node %} {%- do return(none) %} {%- endif %}

    {#- Only the settings that choose rows apply. Project defaults may name columns that a list of codes lacks. #}
    {%- set own = assay._meta(node) or {} %}
    {%- set scans = assay._scans_by_dataset([node.unique_id]).get(node.unique_id, []) %}
    {%- set given = dict(assay._merged_arguments(name, scans, own), **own) %}
    {%- set schema = assay._dataset_schema() %}
    {%- set settings = assay._defaults(schema) %}
    {%- for key in ['filter', 'where', 'expressions'] if given.get(key) %}
        {%- do settings.update(assay._checked_keys(name, {key: given[key]}, schema)) %}
    {%- endfor %}
    {%- set column_name = target[name | length + 1:] %}
    {%- do settings.update(column_settings={}, declared_private={}, columns=[column_name]) %}

    {%- set dataset = assay._opened(d, {
        'name': place ~ ': ' ~ name, 'node': node, 'relation': assay._relation_of(node), 'settings': settings,
    }) %}
    {%- set column = dataset.columns.named[column_name] if dataset %}
    {%- do return({'column': column, 'source': dataset.source} if column else none) %}
{% endmacro %}

{#
  Data: the dataset's name in a `target`. Both a dataset's name and a column's may hold dots, so this is the longest
  prefix that names a dataset. If none does, it is all but the last part.
#}
{% macro _lookup_dataset_name(target) %}
    {%- for dots in range(1, target.count('.') + 1) %}
        {%- set prefix = target.rsplit('.', dots)[0] %}
        {%- if assay._ids_called(prefix) %} {%- do return(prefix) %} {%- endif %}
    {%- endfor %}
    {%- do return(target.rsplit('.', 1)[0]) %}
{% endmacro %}

{#
  Data: the graph node of the dataset that a lookup names. A model or a test must depend on that node, so that dbt
  builds it first. An operation, such as `assay investigate`, has no place in dbt's order and may read any node.
#}
{% macro _lookup_node(place, name) %}
    {%- set parents = model.depends_on.get('nodes', []) %}
    {%- set node = assay._node_called(place ~ ' (expected dataset.column)', name, parents) %}
    {%- if not node %} {%- do return(none) %} {%- endif %}

    {%- if node.unique_id not in parents and model.resource_type != 'macro' %}
        {%- set call = assay._ref_or_source_call(node, name) %}
        {%- if model.resource_type == 'test' %}
            {%- set fix = 'Add to the arguments of the test ' ~ model.name ~ ': uses: ["' ~ call ~ '"]' %}
        {%- else %} {%- set fix = 'Add to the call in ' ~ model.name ~ ': uses=[' ~ call ~ ']' %}
        {%- endif %}
        {%- do return(assay._fail(place, 'it reads ' ~ name ~ ', which dbt must know of to build it first. ' ~ fix)) %}
    {%- elif node.config.get('materialized') == 'ephemeral' %}
        {%- do return(assay._fail(
            place, name ~ " is ephemeral, and has no columns to look up. Make it a view: config(materialized='view')."
        )) %}
    {%- endif %}
    {%- do return(node) %}
{% endmacro %}

{# Data: the text of the `ref` or `source` call for a node, with its package and version if `name` includes them. #}
{% macro _ref_or_source_call(node, name) %}
    {%- if node.resource_type == 'source' %}
        {%- do return("source('" ~ node.source_name ~ "', '" ~ node.name ~ "')") %}
    {%- endif %}
    {%- set package = "'" ~ node.package_name ~ "', " if name not in assay._spellings(node)[:2] %}
    {%- set version = ", v='" ~ node.version ~ "'" if name.endswith('.v' ~ node.get('version')) %}
    {%- do return('ref(' ~ package ~ "'" ~ node.name ~ "'" ~ version ~ ')') %}
{% endmacro %}
