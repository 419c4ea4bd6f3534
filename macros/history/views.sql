{#
  SQL: a view's select, reading this target's own tables and views. Under --defer, one that the target lacks is read
  where `ref` leads.
#}
{% macro _reading_own_relations(select) %}
    {%- set rewritten = namespace(select=select) %}
    {%- for id in model.depends_on.nodes %}
        {%- set name = graph.nodes[id].name %}
        {%- set given, own = ref(name).render(), assay._own_relation(assay._places(), name) %}
        {%- if given != own.render() and (name in assay._places().moved or assay._find_relation(own)) %}
            {%- set rewritten.select = rewritten.select.replace(given, own.render()) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(rewritten.select) %}
{% endmacro %}

{#
  Data: whether the view had to be made or changed. Its fingerprint is the alias of a subquery, which every warehouse
  keeps in the definition, and which leaves the view's comment to `persist_docs`.
#}
{% macro _ensure_view(d, relation, select) %}
    {%- set view, existing = relation.incorporate(type='view'), assay._find_relation(relation) %}
    {%- set fingerprint = assay._view_fingerprint(view, select) %}
    {%- if existing and existing.is_view and fingerprint in (d.view_definition(d, view) or '') | lower %}
        {%- do return(false) %}
    {%- endif %}

    {%- set marked = 'select * from (\n' ~ select ~ '\n) as ' ~ fingerprint %}
    {%- if existing and not existing.is_view %}
        {%- call statement('drop_table') %} drop table {{ existing.render() }}
        {%- endcall %}
        {%- do adapter.cache_dropped(existing) %}
    {%- endif %}
    {%- set build = d.replace_view if existing and existing.is_view else get_create_view_as_sql %}
    {%- call statement('main') %} {{ build(view, marked) }} {%- endcall %}
    {%- do assay._cache(view) %}
    {%- do return(true) %}
{% endmacro %}

{#
  Data: a name that changes with the view's SQL and options, and when a cloned view under it gives way to a table,
  since the view may stay bound to the clone.
#}
{% macro _view_fingerprint(view, select) %}
    {%- set parts = [get_create_view_as_sql(view, select)] %}
    {%- for id in model.depends_on.nodes | sort %}
        {%- set parent = assay._find_relation(assay._own_relation(assay._places(), graph.nodes[id].name)) %}
        {%- do parts.append('view' if parent and parent.is_view else 'table') %}
    {%- endfor %}
    {%- do return('assay_' ~ local_md5(parts | join(' '))[:16]) %}
{% endmacro %}

{#
  The post-hook of a view whose materialization the root project has replaced with one of dbt's. It leaves what
  `assay_view` would have left.
#}
{% macro _restore_view() %}
    {%- if not execute or flags.WHICH == 'clone' or model.config.materialized == 'assay_view' %}
        {%- do return('') %}
    {%- endif %}
    {%- if model.config.materialized not in ['view', 'table'] %}
        {%- do exceptions.raise_compiler_error(
            model.name ~ ' must be a view, and your dbt_project.yml makes it ' ~ model.config.materialized
            ~ ". Move that setting under your own project's name, or add:\n"
            ~ 'models:\n  assay:\n    marts:\n      +materialized: assay_view'
        ) %}
    {%- endif %}
    {%- set d, built = assay._dialect(), this.incorporate(type=model.config.materialized) %}

    {#- dbt has renamed the view that users built on, and is about to drop it with all of theirs. #}
    {%- set backup = assay._find_relation(make_backup_relation(built, 'view')) if d.view_follows_rename %}
    {%- if backup or not built.is_view %} {%- do adapter.drop_relation(built) %} {%- endif %}
    {%- do adapter.rename_relation(backup, this.incorporate(type=backup.type)) if backup %}

    {%- set own, is_moved = assay._own_relation(assay._places(), model.name), model.name in assay._places().moved %}
    {%- do assay._ensure_view(d, this, model.compiled_code) if is_moved %}
    {%- do assay._ensure_view(d, own, assay._reading_own_relations(model.compiled_code)) %}
    {%- do assay._apply_grants_and_docs(own.incorporate(type='view')) %}
    {%- do return('') %}
{% endmacro %}
