{#
  Where a target keeps the package's tables and views.

  A project's naming macros may give several targets the same place. It then belongs to one of them, which a one-row
  table beside the history names: the marker. Every other target keeps its own set in `<target schema>_assay`.
  The runner asks `_log_places`, so this is decided here alone.
#}
{# Data: the relation that this target uses for one of the package's models. Unlike `ref`, it is never deferred. #}
{% macro _own_relation(places, name) %} {%- do return(api.Relation.create(**places.models[name])) %} {% endmacro %}

{#
  Data: the relation if the warehouse has it, with its type, or else none. dbt's cache may lack what exists, and calls
  a view "external" that it knows only as another's dependent.
#}
{% macro _find_relation(relation) %}
    {%- set cached = adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
    {%- if cached and (cached.is_table or cached.is_view) %}
        {%- do return(relation.incorporate(type=cached.type)) %}
    {%- endif %}
    {%- set d = assay._dialect() %}
    {%- set type = d.relation_type(d, relation) %}
    {%- do return(relation.incorporate(type=type) if type else none) %}
{% endmacro %}

{# Adds a relation to dbt's cache as dbt does after a model, so that it is found in any letter case. #}
{% macro _cache(relation) %} {%- do adapter.cache_added(relation.incorporate(dbt_created=true)) %} {% endmacro %}

{# Data: the relation if it is a real table, or else none. `dbt clone` leaves views that lead to another target's. #}
{% macro _find_table(relation) %}
    {%- set found = assay._find_relation(relation) %} {%- do return(found if found and not found.is_view else none) %}
{% endmacro %}

{#
  Data: this invocation's places.
    models    model name to the `database`, `schema` and `identifier` that this target uses
    moved     the names of the models whose place in dbt's graph is another target's
    schemas   what `_ownership` says of each schema that the graph gives the package
#}
{% macro _places() %}
    {%- set places = {'models': {}, 'moved': [], 'schemas': []} %}
    {%- for (database, schema), nodes in assay._nodes_by_schema().items() %}
        {%- set ownership = assay._ownership(database, schema) %}
        {%- do places.schemas.append(ownership) %}
        {%- set suffix = '_assay_own' if assay._is_default_place(database, schema) else '_assay' %}
        {%- set spare_schema = target.schema ~ suffix %}
        {%- for node in nodes %}
            {%- set given = {'database': database, 'schema': schema, 'identifier': node.alias} %}
            {%- set spare = {'database': target.database or none, 'schema': spare_schema, 'identifier': node.name} %}
            {%- do places.models.update({node.name: given if ownership.is_mine else spare}) %}
            {%- do places.moved.append(node.name) if not ownership.is_mine %}
        {%- endfor %}
        {%- if not ownership.is_mine %}
            {%- do log(
                'Assay: the tables and views in ' ~ schema ~ ' belong to ' ~ ownership.holder ~ ', so target '
                ~ target.name ~ ' keeps its own in ' ~ spare_schema ~ ". If they should be this target's, as after "
                ~ 'renaming its schema, run `dbt run-operation assay.take_over_history` on it.', info=true
            ) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(places) %}
{% endmacro %}

{# Data: (database, schema) to the package's models that dbt's graph puts there. #}
{% macro _nodes_by_schema() %}
    {%- set nodes = {} %}
    {%- for node in assay._nodes_matching('model[.]assay[.]') %}
        {%- do nodes.setdefault((node.database, node.schema), []).append(node) %}
    {%- endfor %}
    {%- do return(nodes) %}
{% endmacro %}

{# Data: whether this is where dbt's own naming puts the package. #}
{% macro _is_default_place(database, schema) %}
    {%- do return(assay._is_target_database(database) and schema | lower == target.schema | lower ~ '_assay') %}
{% endmacro %}

{# Data: whether the schema is the target's own, or named after it as dbt names a custom schema. #}
{% macro _is_named_for_target(database, schema) %}
    {%- set has_prefix = (schema | lower ~ '_').startswith(target.schema | lower ~ '_') %}
    {%- do return(has_prefix and assay._is_target_database(database)) %}
{% endmacro %}

{% macro _is_target_database(database) %}
    {%- do return((database or '') | lower == (target.database or '') | lower) %}
{% endmacro %}

{# Logs the places for the runner, with each marker and the owners under which the answer holds. #}
{% macro _log_places() %}
    {%- set places, markers = assay._places(), [] %}
    {%- for ownership in places.schemas %}
        {%- set may_claim = ownership.is_mine and not ownership.owner %}
        {%- set owners = [ownership.owner] %}
        {%- do owners.append(assay._target_identity(ownership.marker.database)) if may_claim %}
        {%- do markers.append({'location': ownership.marker, 'owners': owners}) %}
    {%- endfor %}
    {%- do log('Assay places: ' ~ tojson({'models': places.models, 'markers': markers}), info=true) %}
{% endmacro %}

{# A pre-hook. Where two targets share a place, `dbt clone --full-refresh` would replace it with a view of itself. #}
{% macro _refuse_clone_onto_itself() %}
    {%- if execute and flags.WHICH == 'clone' and defer_relation and defer_relation.render() == this.render() %}
        {%- do exceptions.raise_compiler_error(
            model.name ~ ' would be cloned onto itself, which would erase it. Add `--exclude package:assay`.'
        ) %}
    {%- endif %}
    {%- do return('') %}
{% endmacro %}
