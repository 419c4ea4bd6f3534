{#
  SQL and config of an append-only table, which is made once and never rebuilt. `columns` is a list of [name, type],
  with `dataset` and `recorded_at` among them to cluster and partition by.

  The root project's config beats a package's own. It may make the table an incremental model, which selects no rows.
  Any other materialization would drop the table, and is refused.
#}
{% macro _stored_table(columns) %}
    {% set d = assay._dialect() %}
    {% set sql = assay._no_rows(d, columns) %}
    {% do config(dict(d.stored_table, materialized='assay_table', full_refresh=false)) %}
    {% if model.name != 'assay_history' %}
        {# History is built first, since that settles which schema is this target's. #}
        {% do ref('assay_history') %}
    {% elif d.history_table %} {% do config(d.history_table) %}
    {% endif %}

    {% if execute and model.config.materialized == 'incremental' %}
        {% do assay._require_config('full_refresh', false) %}
        {% do assay._require_config('incremental_strategy', d.stored_table.incremental_strategy) %}
        {% if flags.WHICH in ['run', 'build', 'retry'] %} {% do assay._prepare_incremental(d, sql) %} {% endif %}
    {% elif execute %} {% do assay._require_config('materialized', 'assay_table') %}
    {% endif %}
    {% do return(sql) %}
{% endmacro %}

{# Stops dbt unless this model's config has the wanted value. #}
{% macro _require_config(key, wanted) %}
    {% if model.config[key] != wanted %}
        {% do exceptions.raise_compiler_error(
            model.name ~ ' holds history, and your dbt_project.yml sets its ' ~ key ~ ' to ' ~ model.config[key]
            ~ ", which could erase it. Move that setting under your own project's name, or add:\n"
            ~ 'models:\n  assay:\n    history:\n      +' ~ key ~ ': ' ~ wanted | lower
        ) %}
    {% endif %}
{% endmacro %}

{# Makes and caches the table first, because dbt's incremental materialization replaces one that its cache lacks. #}
{% macro _prepare_incremental(d, sql) %}
    {% set places = assay._places() %}
    {% do assay._prepare_places(d, places) %}
    {% do assay._begin(d) %}
    {% do assay._ensure_table(d, assay._own_relation(places, model.name), sql) %}
    {% if model.name in places.moved %} {% do assay._ensure_table(d, this, sql) %} {% endif %}
    {% do adapter.commit() %}
{% endmacro %}

{# Data: whether the table had to be made. One that exists is left alone, even if no look-up could see it. #}
{% macro _ensure_table(d, relation, sql) %}
    {% set table = relation.incorporate(type='table') %}
    {% set existing = assay._find_relation(relation) %}
    {% set is_clone = existing and existing.is_view %}
    {% if is_clone %}
        {% set aside = existing.incorporate(path={'identifier': model.name ~ '__clone_' ~ invocation_id[:8]}) %}
        {% call statement('remove_clone') %}
            {{ d.remove_clone.format(existing.render(), aside.identifier) }}
        {% endcall %}
        {% do adapter.cache_renamed(existing, aside) %}
    {% endif %}

    {% set is_new = is_clone or not existing %}
    {% if is_new %}
        {% call statement('main') %} {{ assay._create_if_missing(table, sql) }} {% endcall %}
        {% do create_indexes(table) %}
    {% endif %}
    {% do assay._cache(table) %}
    {% do return(is_new) %}
{% endmacro %}

{# SQL: the adapter's own statement, which knows the model's partitions and options, as `create table if not exists`. #}
{% macro _create_if_missing(table, sql) %}
    {% set statement = get_create_table_as_sql(false, table, sql) %}
    {% set before_name = '(?=' ~ modules.re.escape(table.render()) ~ ')' %}
    {% set opening = modules.re.search('create\\s+(?:or replace\\s+)?(\\w+\\s+)?table\\s+' ~ before_name, statement) %}
    {% if not opening %}
        {% do exceptions.raise_compiler_error(
            model.name ~ ' holds history, and Assay cannot make sure that this statement would not replace it. '
            ~ "Let dbt's own create_table_as macro build the package's tables.\n" ~ statement
        ) %}
    {% endif %}

    {# The modifier is a word such as Snowflake's `transient`. #}
    {% set modifier = opening.group(1) or '' %}
    {% do return(statement.replace(opening.group(0), 'create ' ~ modifier ~ 'table if not exists ', 1)) %}
{% endmacro %}
