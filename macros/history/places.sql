{#
  Where a target keeps the package's tables and views.

  A project's naming macros may give several targets the same place. It then belongs to one of them, which a one-row
  table beside the history names: the marker. Every other target keeps its own set in `<target schema>_assay`.
  The runner asks `_log_places`, so this is decided here alone.
#}
{#
  Data: this target's places. It may have to read a marker, so a model or hook calls it once and passes it on.
    models    model name to the `database`, `schema` and `identifier` that this target uses
    moved     the names of the models whose place in dbt's graph is another target's
    schemas   what `_ownership` says of each schema that the graph gives the package, with the `spare_schema` to use
              if it is another target's
#}
{% macro _places() %}
    {% set places = {'models': {}, 'moved': [], 'schemas': []} %}
    {% for (database, schema), nodes in assay._nodes_by_schema().items() %}
        {% set ownership = assay._ownership(database, schema) %}
        {% set suffix = '_assay_own' if assay._is_default_place(database, schema) else '_assay' %}
        {% set spare_schema = target.schema ~ suffix %}
        {% do places.schemas.append(dict(ownership, spare_schema=spare_schema)) %}

        {% for node in nodes %}
            {% if ownership.is_mine %} {% set place = dict(database=database, schema=schema, identifier=node.alias) %}
            {% else %}
                {% set place = dict(database=target.database or none, schema=spare_schema, identifier=node.name) %}
                {% do places.moved.append(node.name) %}
            {% endif %}
            {% do places.models.update({node.name: place}) %}
        {% endfor %}
    {% endfor %}
    {% do return(places) %}
{% endmacro %}

{# Data: the relation that this target uses for one of the package's models. Unlike `ref`, it is never deferred. #}
{% macro _own_relation(places, name) %} {% do return(api.Relation.create(**places.models[name])) %} {% endmacro %}

{# Data: (database, schema) to the package's models that dbt's graph puts there. #}
{% macro _nodes_by_schema() %}
    {% set nodes = {} %}
    {% for node in assay._nodes_matching('model[.]assay[.]') %}
        {% do nodes.setdefault((node.database, node.schema), []).append(node) %}
    {% endfor %}
    {% do return(nodes) %}
{% endmacro %}

{# Data: whether this is where dbt's own naming puts the package. #}
{% macro _is_default_place(database, schema) %}
    {% do return(assay._is_target_database(database) and schema | lower == target.schema | lower ~ '_assay') %}
{% endmacro %}

{# Data: whether the schema is the target's own, or named after it as dbt names a custom schema. #}
{% macro _is_named_for_target(database, schema) %}
    {% set has_prefix = (schema | lower ~ '_').startswith(target.schema | lower ~ '_') %}
    {% do return(has_prefix and assay._is_target_database(database)) %}
{% endmacro %}

{% macro _is_target_database(database) %}
    {% do return((database or '') | lower == (target.database or '') | lower) %}
{% endmacro %}

{#
  Readies the schemas before a stored table is built, since dbt has made only those that its graph names. Building the
  history also claims the places that are free, and tells the user of those that are not.
#}
{% macro _prepare_places(d, places) %}
    {% if model.name == 'assay_history' %}
        {% for ownership in places.schemas %}
            {% if not ownership.is_mine %}
                {% do log(
                    'Assay: the tables and views in ' ~ ownership.marker.schema ~ ' belong to ' ~ ownership.holder
                    ~ ', so target ' ~ target.name ~ ' keeps its own in ' ~ ownership.spare_schema
                    ~ ". If they should be this target's, as after renaming its schema, "
                    ~ 'run `dbt run-operation assay.take_over_history` on it.',
                    info=true
                ) %}
            {% elif not ownership.owner %} {% do assay._claim_place(d, api.Relation.create(**ownership.marker)) %}
            {% endif %}
        {% endfor %}
    {% endif %}
    {% if places.moved %} {% do adapter.create_schema(assay._own_relation(places, places.moved[0])) %} {% endif %}
{% endmacro %}

{# Logs the places for the runner. They hold for as long as each marker names one of the `owners` listed with it. #}
{% macro _log_places() %}
    {% set places, markers = assay._places(), [] %}
    {% for ownership in places.schemas %}
        {% set owners = [ownership.owner] %}
        {% if ownership.is_mine and not ownership.owner %}
            {% do owners.append(assay._target_identity(ownership.marker.database)) %}
        {% endif %}
        {% do markers.append({'location': ownership.marker, 'owners': owners}) %}
    {% endfor %}
    {% do log('Assay places: ' ~ tojson({'models': places.models, 'markers': markers}), info=true) %}
{% endmacro %}

{# A pre-hook. Where two targets share a place, `dbt clone --full-refresh` would replace it with a view of itself. #}
{% macro _refuse_clone_onto_itself() %}
    {% if execute and flags.WHICH == 'clone' and defer_relation and defer_relation.render() == this.render() %}
        {% do exceptions.raise_compiler_error(
            model.name ~ ' would be cloned onto itself, which would erase it. Add `--exclude package:assay`.'
        ) %}
    {% endif %}
    {% do return('') %}
{% endmacro %}
