{# A table that is made if it is missing, and never replaced. #}
{% materialization assay_table, default %}
    {%- set d = assay._dialect() %}
    {%- do assay._prepare_places(d) %}
    {%- do return(assay._build(d, 'table', assay._ensure_table, compiled_code)) %}
{% endmaterialization %}

{# A view that is changed only when its definition has changed, and then in place. #}
{% materialization assay_view, default %}
    {%- set select = assay._reading_own_relations(compiled_code) %}
    {%- do return(assay._build(assay._dialect(), 'view', assay._ensure_view, select)) %}
{% endmaterialization %}

{# Data: a materialization's result. `ensure` is a macro (d, relation, select) that says whether it had to build. #}
{% macro _build(d, type, ensure, select) %}
    {%- set relation = assay._own_relation(assay._places(), model.name).incorporate(type=type) %}
    {%- set started = d.start_build() if d.start_build %}
    {%- do run_hooks(pre_hooks, inside_transaction=false) if d.has_transactions %}
    {%- do assay._begin(d) %}
    {%- do run_hooks(pre_hooks) %}

    {%- if not ensure(d, relation, select) %}
        {%- do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected=0) %}
    {%- endif %}
    {%- do assay._apply_grants_and_docs(relation) %}

    {%- do run_hooks(post_hooks) %}
    {%- do adapter.commit() %}
    {%- do run_hooks(post_hooks, inside_transaction=false) if d.has_transactions %}
    {%- do d.finish_build(relation, started) if d.finish_build %}
    {%- do return({'relations': [relation]}) %}
{% endmacro %}

{# Opens a transaction where there are any, since dbt refuses to commit without one. #}
{% macro _begin(d) %}
    {%- if d.has_transactions %} {%- call statement('begin') %} select 1 {%- endcall %} {%- endif %}
{% endmacro %}

{% macro _apply_grants_and_docs(relation) %}
    {%- do apply_grants(relation, config.get('grants'), should_revoke=true) %}
    {%- set has_column_docs = relation.is_view and assay._dialect().documents_view_columns %}
    {%- do persist_docs(relation, model, for_columns=not has_column_docs) %}
{% endmacro %}
