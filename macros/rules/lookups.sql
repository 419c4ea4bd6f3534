{# SQL: whether a value is among those of `other_dataset.column`. Adds the join that tells to the rule. #}
{% macro _in_lookup(scope, rule, value, target) %}
    {%- if not target %} {%- do return(none) %} {%- endif %}
    {%- if target not in scope.lookups %}
        {%- do scope.lookups.update({target: assay._lookup(scope.d, rule.place, target)}) %}
    {%- endif %}
    {%- set other = scope.lookups[target] %}
    {%- if not other %} {%- do return(none) %} {%- endif %}

    {%- set own, theirs = assay._comparable_pair(scope.d, value, other.column) %}
    {%- set name = 'assay_key_' ~ local_md5(target ~ own)[:8] %}
    {%- do rule.joins.update({
        name: 'left join (select distinct ' ~ theirs ~ ' as ' ~ name ~ ' from (' ~ other.source ~ ') as other_rows) as '
            ~ name ~ 's on ' ~ name ~ ' = ' ~ own
    }) %}
    {%- do return('case when ' ~ value.sql ~ ' is not null then ' ~ name ~ ' is not null end') %}
{% endmacro %}

{# Data: the longest start of `dataset.column` that names a dataset, or else all but its last part. #}
{% macro _dataset_part(target) %}
    {%- for dots in range(1, target.count('.') + 1) if assay._ids_called(target.rsplit('.', dots)[0]) %}
        {%- do return(target.rsplit('.', dots)[0]) %}
    {%- endfor %}
    {%- do return(target.rsplit('.', 1)[0]) %}
{% endmacro %}

{# Data: the text of the `ref` or `source` call for a node, with its package and version if `name` spells them. #}
{% macro _call_of(node, name) %}
    {%- if node.resource_type == 'source' %}
        {%- do return("source('" ~ node.source_name ~ "', '" ~ node.name ~ "')") %}
    {%- endif %}
    {%- set package = "'" ~ node.package_name ~ "', " if name not in assay._spellings(node)[:2] %}
    {%- set version = ", v='" ~ node.version ~ "'" if name.endswith('.v' ~ node.get('version')) %}
    {%- do return('ref(' ~ package ~ "'" ~ node.name ~ "'" ~ version ~ ')') %}
{% endmacro %}

{# Data: the `column` that a rule reads from another dataset, and the `source` of its rows, under its own filter. #}
{% macro _lookup(d, place, target) %}
    {%- set name = assay._dataset_part(target) %}
    {%- set node = assay._node_called(place ~ ' (expected dataset.column)', name, model.depends_on.nodes) %}
    {%- if not node %} {%- do return(none) %} {%- endif %}
    {%- if node.unique_id not in model.depends_on.nodes %}
        {%- set call = assay._call_of(node, name) %}
        {%- do return(assay._fail(
            place,
            'it reads ' ~ name ~ ', which dbt must know of to build it first. Add '
            ~ ('to the arguments of the test ' ~ model.name ~ ': uses: ["' ~ call ~ '"]' if model.resource_type == 'test'
                else 'to the call in ' ~ model.name ~ ': uses=[' ~ call ~ ']')
        )) %}
    {%- elif node.config.get('materialized') == 'ephemeral' %}
        {%- do return(assay._fail(place, name ~ " is ephemeral, and has no columns to look up. Make it a view: config(materialized='view').")) %}
    {%- endif %}

    {#- Only what chooses its rows applies. Project defaults may name columns that a list of codes does not have. #}
    {%- set own = assay._meta(node) or {} %}
    {%- set scans = assay._scans_by_dataset([node.unique_id]).get(node.unique_id, []) %}
    {%- set given = dict(assay._agreed_arguments(name, scans, own), **own) %}
    {%- set table = assay._dataset_settings() %}
    {%- set settings = assay._defaults(table) %}
    {%- for key in ['filter', 'where', 'expressions'] if given.get(key) %}
        {%- do settings.update(assay._checked_keys(name, {key: given[key]}, table)) %}
    {%- endfor %}
    {%- set column = target[name | length + 1:] %}
    {%- do settings.update({'column_settings': {}, 'declared_private': {}, 'columns': [column]}) %}
    {%- set other = assay._opened(d, {'name': place ~ ': ' ~ name, 'node': node, 'relation': assay._relation_of(node), 'settings': settings}) %}
    {%- do return({'column': other.columns.named[column], 'source': other.source} if other and other.columns.named[column] else none) %}
{% endmacro %}
