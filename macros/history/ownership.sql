{#
  Data: which target owns the package's tables and views in one schema.
    marker    the `database`, `schema` and `identifier` of the table that names the owner
    owner     the identity that the marker holds, or none while there is no marker
    is_mine   whether this target may use them
    holder    the owner, in words
  Without a marker, a history belongs to the target name that has stored the most scans in it.
#}
{% macro _ownership(database, schema) %}
    {% set history = graph.nodes['model.assay.assay_history'] %}
    {% set marker = assay._marker(database, schema) %}
    {% set relation = api.Relation.create(**marker) %}
    {% set is_named_for_target = assay._is_named_for_target(database, schema) %}

    {# If dbt's cache lists the history, it would list the marker too, which spares most projects a query. #}
    {% set trusts_cache = is_named_for_target and adapter.get_relation(database, schema, history.alias) %}
    {% set is_marked = adapter.get_relation(**marker) if trusts_cache else assay._find_relation(relation) %}
    {% if is_marked %}
        {% set owner = assay._read_marker(relation) %}
        {% do return({
            'marker': marker,
            'owner': owner.identity,
            'is_mine': owner.identity == assay._target_identity(database),
            'holder': 'target ' ~ owner.name ~ ' (schema ' ~ owner.identity ~ ')',
        }) %}
    {% endif %}

    {% set busiest = none if is_named_for_target else assay._busiest_target(history) %}
    {% do return({
        'marker': marker, 'owner': none, 'is_mine': busiest in [none, target.name], 'holder': 'target ' ~ busiest,
    }) %}
{% endmacro %}

{# Data: where a schema's marker is. Its name follows the history's alias, which may differ between targets. #}
{% macro _marker(database, schema) %}
    {% set alias = graph.nodes['model.assay.assay_history'].alias %}
    {% do return({'database': database, 'schema': schema, 'identifier': alias ~ '_owner'}) %}
{% endmacro %}

{#
  Data: what identifies this target in a marker in `database`: its schema, since every developer's target is named
  "dev". The marker's own database is left out, so that a renamed or restored database keeps its owner.
#}
{% macro _target_identity(database) %}
    {% set prefix = '' if assay._is_target_database(database) else target.database ~ '.' %}
    {% do return((prefix ~ target.schema) | lower) %}
{% endmacro %}

{# Data: the `identity` and `name` of the target that a marker names. #}
{% macro _read_marker(marker) %}
    {% set rows = run_query('select owner_identity, owner_name from ' ~ marker.render()).rows %}
    {% if rows | length != 1 %}
        {% do exceptions.raise_compiler_error(
            marker.render() ~ ' must have one row, naming the target that owns the history beside it. '
            ~ 'Run `dbt run-operation assay.take_over_history` on that target.'
        ) %}
    {% endif %}
    {% do return({'identity': rows[0][0], 'name': rows[0][1]}) %}
{% endmacro %}

{# Data: the target name with the most scans in the table of this history node, or none if it has no scan. #}
{% macro _busiest_target(node) %}
    {% set history = assay._find_table(api.Relation.create(node.database, node.schema, node.alias)) %}
    {% if not history %} {% do return(none) %} {% endif %}
    {% set query %}
        select detail
        from {{ history.render() }}
        where record = 'scan' and metric = 'target_name'
        group by detail
        order by count(*) desc, min(recorded_at)
        limit 1
    {% endset %}
    {% do return(assay._first_value(query)) %}
{% endmacro %}

{# SQL: the row of a marker that names this target. #}
{% macro _marker_row(d, marker) %}
    select
        cast({{ assay._text(d, assay._target_identity(marker.database)) }} as {{ d.text }}) as owner_identity,
        cast({{ assay._text(d, target.name) }} as {{ d.text }}) as owner_name
{% endmacro %}

{#
  Marks a free place as this target's. Of two targets that try at once, one makes the marker and the other stops.
  A target that does not scan claims nothing, and dbt's own naming needs no marker.
#}
{% macro _claim_place(d, marker) %}
    {% set has_default_config = model.config.schema == 'assay' and not model.config.database %}
    {% set is_default = has_default_config and assay._is_default_place(marker.database, marker.schema) %}
    {% if is_default or assay._why_not_scanning() %} {% do return(none) %} {% endif %}

    {% do assay._create_marker(d, marker) %}
    {% do apply_grants(marker.incorporate(type='table'), config.get('grants'), should_revoke=false) %}
    {% do adapter.commit() %}
    {% if assay._read_marker(marker).identity != assay._target_identity(marker.database) %}
        {% do exceptions.raise_compiler_error(
            'Another target has just taken the history in ' ~ marker.schema ~ '. Run again, and target '
            ~ target.name ~ ' will keep one of its own.'
        ) %}
    {% endif %}
{% endmacro %}

{% macro _create_marker(d, marker) %}
    {% do adapter.create_schema(marker) %}
    {% set create %} create table if not exists {{ marker.render() }} as {{ assay._marker_row(d, marker) }} {% endset %}
    {% call statement('create_marker') %} {{ create }} {% endcall %}
{% endmacro %}

{#
  For `dbt run-operation`: makes this target the owner of the history at the place that the project's naming gives.
  No history is moved or deleted, and a marker keeps its grants.
#}
{% macro take_over_history() %}
    {% set d = assay._dialect() %}
    {% for database, schema in assay._nodes_by_schema() %}
        {% set marker = api.Relation.create(**assay._marker(database, schema)) %}
        {% if assay._find_relation(marker) %}
            {% call statement('clear') %} delete from {{ marker.render() }} where true {% endcall %}
            {% set insert %} insert into {{ marker.render() }} {{ assay._marker_row(d, marker) }} {% endset %}
            {% call statement('mark') %} {{ insert }} {% endcall %}
        {% else %} {% do assay._create_marker(d, marker) %}
        {% endif %}
        {% do adapter.commit() %}
        {% do log('Assay: what is in ' ~ schema ~ ' now belongs to target ' ~ target.name ~ '.', info=true) %}
    {% endfor %}
{% endmacro %}
