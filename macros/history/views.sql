{#
  SQL: a view's select, changed to read this target's own tables and views. Under --defer, one that the target lacks is
  still read where `ref` leads.
#}
{% macro _with_own_relations(places, select) %}
    {% set rewritten = namespace(select=select) %}
    {% for id in model.depends_on.nodes %}
        {% set name = graph.nodes[id].name %}
        {% set given, own = ref(name).render(), assay._own_relation(places, name) %}
        {% if given != own.render() and (name in places.moved or assay._find_relation(own)) %}
            {% set rewritten.select = rewritten.select.replace(given, own.render()) %}
        {% endif %}
    {% endfor %}
    {% do return(rewritten.select) %}
{% endmacro %}

{#
  Data: whether the view had to be made or changed. The view carries its fingerprint as the alias of a subquery: every
  warehouse keeps that in the definition, and the view's comment stays free for `persist_docs`.
#}
{% macro _ensure_view(d, places, relation, select) %}
    {% set view = relation.incorporate(type='view') %}
    {% set existing = assay._find_relation(relation) %}
    {% set has_view = existing and existing.is_view %}
    {% set fingerprint = assay._view_fingerprint(places, view, select) %}
    {% if has_view and fingerprint in (d.view_definition(d, view) or '') | lower %} {% do return(false) %} {% endif %}

    {% if existing and not has_view %}
        {% call statement('drop_table') %} drop table {{ existing.render() }}
        {% endcall %}
        {% do adapter.cache_dropped(existing) %}
    {% endif %}
    {% set build = d.replace_view if has_view else get_create_view_as_sql %}
    {% call statement('main') %} {{ build(view, 'select * from (\n' ~ select ~ '\n) as ' ~ fingerprint) }} {% endcall %}
    {% do assay._cache(view) %}
    {% do return(true) %}
{% endmacro %}

{#
  Data: a name that changes with the view's SQL and options. It also changes when a table replaces a cloned view that
  this one reads, since this one may stay bound to the clone.
#}
{% macro _view_fingerprint(places, view, select) %}
    {% set parts = [get_create_view_as_sql(view, select)] %}
    {% for id in model.depends_on.nodes | sort %}
        {% set parent = assay._find_relation(assay._own_relation(places, graph.nodes[id].name)) %}
        {% do parts.append('view' if parent and parent.is_view else 'table') %}
    {% endfor %}
    {% do return('assay_' ~ local_md5(parts | join(' '))[:16]) %}
{% endmacro %}

{#
  The post-hook of the package's views. If the root project has replaced their materialization with one of dbt's, this
  leaves what `assay_view` would have left.
#}
{% macro _restore_view() %}
    {% if not execute or flags.WHICH == 'clone' or model.config.materialized == 'assay_view' %}
        {% do return('') %}
    {% endif %}
    {% if model.config.materialized not in ['view', 'table'] %}
        {% do exceptions.raise_compiler_error(
            model.name ~ ' must be a view, and your dbt_project.yml makes it ' ~ model.config.materialized
            ~ ". Move that setting under your own project's name, or add:\n"
            ~ 'models:\n  assay:\n    marts:\n      +materialized: assay_view'
        ) %}
    {% endif %}
    {% set d, places = assay._dialect(), assay._places() %}
    {% set built = this.incorporate(type=model.config.materialized) %}

    {# dbt has renamed the view that users built on to a backup, and is about to drop it with all of their views. #}
    {% set backup = assay._find_relation(make_backup_relation(built, 'view')) if d.view_follows_rename %}
    {% if backup or not built.is_view %} {% do adapter.drop_relation(built) %} {% endif %}
    {% if backup %} {% do adapter.rename_relation(backup, this.incorporate(type=backup.type)) %} {% endif %}

    {% set own = assay._own_relation(places, model.name) %}
    {% if model.name in places.moved %} {% do assay._ensure_view(d, places, this, model.compiled_code) %} {% endif %}
    {% do assay._ensure_view(d, places, own, assay._with_own_relations(places, model.compiled_code)) %}
    {% do assay._apply_grants_and_docs(d, own.incorporate(type='view')) %}
    {% do return('') %}
{% endmacro %}
