{#
  Data: whose the package's tables and views in one schema are.
    marker    the `database`, `schema` and `identifier` of the table that names the owner
    owner     the identity that the marker holds, or none while there is no marker
    is_mine   whether this target may use them
    holder    whose they are, in words
  Without a marker, a history belongs to the target name that has stored the most scans in it.
#}
{% macro _ownership(database, schema) %}
    {%- set node = graph.nodes['model.assay.assay_history'] %}
    {%- set marker = assay._marker(database, schema) %}
    {%- set relation = api.Relation.create(**marker) %}
    {%- set is_named_for_target = assay._is_named_for_target(database, schema) %}

    {#- A listing that shows the history would show its marker too, which spares most projects a query. #}
    {%- set trusts_listing = is_named_for_target and adapter.get_relation(database, schema, node.alias) %}
    {%- set is_marked = adapter.get_relation(**marker) if trusts_listing else assay._find_relation(relation) %}
    {%- if is_marked %}
        {%- set owner = assay._read_marker(relation) %}
        {%- do return({
            'marker': marker,
            'owner': owner.identity,
            'is_mine': owner.identity == assay._target_identity(database),
            'holder': 'target ' ~ owner.name ~ ' (schema ' ~ owner.identity ~ ')',
        }) %}
    {%- endif %}

    {%- set name = none if is_named_for_target else assay._busiest_target(node) %}
    {%- set is_mine = name in [none, target.name] %}
    {%- do return({'marker': marker, 'owner': none, 'is_mine': is_mine, 'holder': 'target ' ~ name}) %}
{% endmacro %}

{# Data: where a schema's marker is. It follows the history's alias, which may differ between targets. #}
{% macro _marker(database, schema) %}
    {%- set alias = graph.nodes['model.assay.assay_history'].alias %}
    {%- do return({'database': database, 'schema': schema, 'identifier': alias ~ '_owner'}) %}
{% endmacro %}

{#
  Data: what tells this target from others, for a marker in `database`. Its name does not: every developer's is "dev".
  The marker's own database is left out, so that a renamed or restored database keeps its owner.
#}
{% macro _target_identity(database) %}
    {%- set prefix = '' if assay._is_target_database(database) else target.database ~ '.' %}
    {%- do return((prefix ~ target.schema) | lower) %}
{% endmacro %}

{# Data: the owner's `identity` and `name`. #}
{% macro _read_marker(marker) %}
    {%- set rows = run_query('select owner_identity, owner_name from ' ~ marker.render()).rows %}
    {%- if rows | length != 1 %}
        {%- do exceptions.raise_compiler_error(
            marker.render() ~ ' must have one row, naming the target that owns the history beside it. '
            ~ 'Run `dbt run-operation assay.take_over_history` on that target.'
        ) %}
    {%- endif %}
    {%- do return({'identity': rows[0][0], 'name': rows[0][1]}) %}
{% endmacro %}

{# Data: the target name with the most scans in the history that the graph names, or none if it has no scan. #}
{% macro _busiest_target(node) %}
    {%- set history = assay._find_table(api.Relation.create(node.database, node.schema, node.alias)) %}
    {%- if not history %} {%- do return(none) %} {%- endif %}
    {%- set query %}
        select detail
        from {{ history.render() }}
        where record = 'scan' and metric = 'target_name'
        group by detail
        order by count(*) desc, min(recorded_at)
        limit 1
    {%- endset %}
    {%- do return(assay._first_value(query)) %}
{% endmacro %}

{# SQL: the row of a marker that names this target. #}
{% macro _marker_row(d, marker) %}
    select
        cast({{ assay._text(d, assay._target_identity(marker.database)) }} as {{ d.text }}) as owner_identity,
        cast({{ assay._text(d, target.name) }} as {{ d.text }}) as owner_name
{% endmacro %}

{# Readies the schemas for a stored table. dbt has made only those that its graph names. #}
{% macro _prepare_places(d) %}
    {%- do assay._claim_places(d) if model.name == 'assay_history' %}
    {%- set moved = assay._places().moved %}
    {%- do adapter.create_schema(assay._own_relation(assay._places(), moved[0])) if moved %}
{% endmacro %}

{#
  Marks as this target's the places that it uses and nobody has marked. Of two targets that try at once, one makes the
  table and the other stops. A target that does not scan claims nothing, and dbt's own naming needs no marker.
#}
{% macro _claim_places(d) %}
    {%- set has_default_config = model.config.schema == 'assay' and not model.config.database %}
    {%- for ownership in assay._places().schemas if ownership.is_mine and not ownership.owner %}
        {%- set marker = api.Relation.create(**ownership.marker) %}
        {%- set is_default = has_default_config and assay._is_default_place(marker.database, marker.schema) %}
        {%- if not is_default and not assay._why_not_scanning() %}
            {%- do assay._create_marker(d, marker) %}
            {%- do apply_grants(marker.incorporate(type='table'), config.get('grants'), should_revoke=false) %}
            {%- do adapter.commit() %}
            {%- if assay._read_marker(marker).identity != assay._target_identity(marker.database) %}
                {%- do exceptions.raise_compiler_error(
                    'Another target has just taken the history in ' ~ marker.schema ~ '. Run again, and target '
                    ~ target.name ~ ' will keep one of its own.'
                ) %}
            {%- endif %}
        {%- endif %}
    {%- endfor %}
{% endmacro %}

{% macro _create_marker(d, marker) %}
    {%- set create = 'create table if not exists ' ~ marker.render() ~ ' as ' ~ assay._marker_row(d, marker) %}
    {%- do adapter.create_schema(marker) %}
    {%- call statement('create_marker') %} {{ create }} {%- endcall %}
{% endmacro %}

{#
  For `dbt run-operation`: makes this target the owner of the history at the place that the project's naming gives.
  No history is moved or deleted, and a marker keeps its grants.
#}
{% macro take_over_history() %}
    {%- set d = assay._dialect() %}
    {%- for database, schema in assay._nodes_by_schema() %}
        {%- set marker = api.Relation.create(**assay._marker(database, schema)) %}
        {%- if assay._find_relation(marker) %}
            {%- call statement('clear') %} delete from {{ marker.render() }} where true {%- endcall %}
            {%- set insert = 'insert into ' ~ marker.render() ~ ' ' ~ assay._marker_row(d, marker) %}
            {%- call statement('mark') %} {{ insert }} {%- endcall %}
        {%- else %} {%- do assay._create_marker(d, marker) %}
        {%- endif %}
        {%- do adapter.commit() %}
        {%- do log('Assay: what is in ' ~ schema ~ ' now belongs to target ' ~ target.name ~ '.', info=true) %}
    {%- endfor %}
{% endmacro %}
