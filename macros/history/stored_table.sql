{#
  SQL and config of an append-only table, which is made once and never rebuilt. `columns` is a list of [name, type],
  with `dataset` and `recorded_at` among them to cluster and partition by.

  The root project's config beats a package's own. It may make the table an incremental model, which selects no rows;
  any other materialization would drop it.
#}
{% macro _stored_table(columns) %}
    {%- set d = assay._dialect() %}
    {%- set sql = assay._no_rows(d, columns) %}
    {%- do config(dict(d.stored_table, materialized='assay_table', full_refresh=false)) %}
    {%- if model.name != 'assay_history' %}
        {#- History is built first, since that settles which schema is this target's. #}
        {%- do ref('assay_history') %}
    {%- elif d.history_table %} {%- do config(d.history_table) %}
    {%- endif %}

    {%- if execute and model.config.materialized == 'incremental' %}
        {%- do assay._require_config('full_refresh', false) %}
        {%- do assay._require_config('incremental_strategy', d.stored_table.incremental_strategy) %}
        {%- do assay._prepare_incremental(d, sql) if flags.WHICH in ['run', 'build', 'retry'] %}
    {%- elif execute %} {%- do assay._require_config('materialized', 'assay_table') %}
    {%- endif %}
    {{- sql }}
{% endmacro %}

{% macro _require_config(key, wanted) %}
    {%- if model.config[key] != wanted %}
        {%- do exceptions.raise_compiler_error(
            model.name ~ ' holds history, and your dbt_project.yml sets its ' ~ key ~ ' to ' ~ model.config[key]
            ~ ", which could erase it. Move that setting under your own project's name, or add:\n"
            ~ 'models:\n  assay:\n    history:\n      +' ~ key ~ ': ' ~ wanted | lower
        ) %}
    {%- endif %}
{% endmacro %}

{# dbt's incremental materialization replaces a table that its cache lacks, so the table is made and cached first. #}
{% macro _prepare_incremental(d, sql) %}
    {%- do assay._prepare_places(d) %}
    {%- do assay._begin(d) %}
    {%- do assay._ensure_table(d, assay._own_relation(assay._places(), model.name), sql) %}
    {%- do assay._ensure_table(d, this, sql) if model.name in assay._places().moved %}
    {%- do adapter.commit() %}
{% endmacro %}

{# Data: whether the table had to be made. One that exists is left alone, even if no lookup could see it. #}
{% macro _ensure_table(d, relation, sql) %}
    {%- set table, existing = relation.incorporate(type='table'), assay._find_relation(relation) %}
    {%- set is_new = not existing or existing.is_view %}
    {%- if is_new %}
        {%- if existing %}
            {%- set aside = existing.incorporate(path={'identifier': model.name ~ '__clone_' ~ invocation_id[:8]}) %}
            {%- call statement('remove_clone') %}
                {{ d.remove_clone.format(existing.render(), aside.identifier) }}
            {%- endcall %}
            {%- do adapter.cache_renamed(existing, aside) %}
        {%- endif %}
        {%- call statement('main') %} {{ assay._create_if_missing(table, sql) }} {%- endcall %}
        {%- do create_indexes(table) %}
    {%- endif %}
    {%- do assay._cache(table) %}
    {%- do return(is_new) %}
{% endmacro %}

{# SQL: the adapter's own statement, which knows the model's partitions and options, as `create table if not exists`. #}
{% macro _create_if_missing(table, sql) %}
    {%- set statement = get_create_table_as_sql(false, table, sql) %}
    {%- set before_name = '(?=' ~ modules.re.escape(table.render()) ~ ')' %}
    {%- set found = modules.re.search('create\\s+(?:or replace\\s+)?(\\w+\\s+)?table\\s+' ~ before_name, statement) %}
    {%- if not found %}
        {%- do exceptions.raise_compiler_error(
            model.name ~ ' holds history, and Assay cannot make sure that this statement would not replace it. '
            ~ "Let dbt's own create_table_as macro build the package's tables.\n" ~ statement
        ) %}
    {%- endif %}
    {%- do return(statement.replace(found.group(0), 'create ' ~ (found.group(1) or '') ~ 'table if not exists ', 1)) %}
{% endmacro %}

{# SQL: an empty select of `columns`, a list of [name, type]. #}
{% macro _no_rows(d, columns) %}
    {%- set items = [] %}
    {%- for name, type in columns %} {%- do items.append('cast(null as ' ~ d[type] ~ ') as ' ~ name) %} {%- endfor %}
    {%- do return('select\n    ' ~ items | join(',\n    ') ~ '\nfrom (select 1 as one) as one_row\nwhere 1 = 0') %}
{% endmacro %}
