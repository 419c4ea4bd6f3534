{# A table that is made if it is missing, and never replaced. #}
{% materialization assay_table, default %}
    {% set d, places = assay._dialect(), assay._places() %}
    {% do assay._prepare_places(d, places) %}
    {% do return(assay._materialize(d, places, 'table', compiled_code)) %}
{% endmaterialization %}

{# A view that is changed only when its definition has changed, and then in place. #}
{% materialization assay_view, default %}
    {% set d, places = assay._dialect(), assay._places() %}
    {% do return(assay._materialize(d, places, 'view', assay._with_own_relations(places, compiled_code))) %}
{% endmaterialization %}

{# Data: a materialization's result. Builds this target's own table or view, with dbt's hooks, grants and docs. #}
{% macro _materialize(d, places, type, select) %}
    {% set relation = assay._own_relation(places, model.name).incorporate(type=type) %}
    {% set started = d.start_build() if d.start_build %}
    {% if d.has_transactions %} {% do run_hooks(pre_hooks, inside_transaction=false) %} {% endif %}
    {% do assay._begin(d) %}
    {% do run_hooks(pre_hooks) %}

    {% if type == 'table' %} {% set was_built = assay._ensure_table(d, relation, select) %}
    {% else %} {% set was_built = assay._ensure_view(d, places, relation, select) %}
    {% endif %}
    {% if not was_built %}
        {% do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected=0) %}
    {% endif %}
    {% do assay._apply_grants_and_docs(d, relation) %}

    {% do run_hooks(post_hooks) %}
    {% do adapter.commit() %}
    {% if d.has_transactions %} {% do run_hooks(post_hooks, inside_transaction=false) %} {% endif %}
    {% if d.finish_build %} {% do d.finish_build(relation, started) %} {% endif %}
    {% do return({'relations': [relation]}) %}
{% endmacro %}

{# Opens a transaction on a warehouse that has them, since dbt refuses to commit without one. #}
{% macro _begin(d) %}
    {% if d.has_transactions %} {% call statement('begin') %} select 1 {% endcall %} {% endif %}
{% endmacro %}

{% macro _apply_grants_and_docs(d, relation) %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) %}
    {% set has_column_docs = relation.is_view and d.documents_view_columns %}
    {% do persist_docs(relation, model, for_columns=not has_column_docs) %}
{% endmacro %}

{#
  Data: the relation with its type if the warehouse has it, or else none. dbt's cache is not enough: it may lack a
  relation that exists, and it calls a view "external" if it knows it only as another's dependent.
#}
{% macro _find_relation(relation) %}
    {% set cached = adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
    {% if cached and (cached.is_table or cached.is_view) %}
        {% do return(relation.incorporate(type=cached.type)) %}
    {% endif %}
    {% set d = assay._dialect() %}
    {% set type = d.relation_type(d, relation) %}
    {% do return(relation.incorporate(type=type) if type else none) %}
{% endmacro %}

{# Data: the relation if it is a real table, or else none. `dbt clone` leaves views of another target's tables. #}
{% macro _find_table(relation) %}
    {% set found = assay._find_relation(relation) %} {% do return(found if found and not found.is_view else none) %}
{% endmacro %}

{# Adds a relation to dbt's cache as dbt does after a model, so that it is found in any letter case. #}
{% macro _cache(relation) %} {% do adapter.cache_added(relation.incorporate(dbt_created=true)) %} {% endmacro %}
