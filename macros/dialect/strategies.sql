{#
  Data: what this incremental model's strategy does with the rows that the model holds.
    append   Leaves them alone, so every selected row is added
    upsert   Replaces those whose `unique_key` is selected again, wherever in the table they are
    other    Anything else: replaces a batch, a partition or the table, reaches only part of it, or is the project's own
#}
{% macro _strategy_kind() %}
    {%- set strategy = config.get('incremental_strategy') or 'default' %}
    {%- if strategy == 'default' %} {%- set strategy = assay._dialect().default_strategy %} {%- endif %}
    {%- set has_predicates = config.get('incremental_predicates') or config.get('predicates') %}
    {#- With these options of DuckDB and Databricks, a merge can match or delete rows without a `unique_key`. #}
    {%- set is_custom_merge = strategy == 'merge' and (
        config.get('merge_on_using_columns') or config.get('merge_clauses')
        or config.get('not_matched_by_source_action')
    ) %}

    {%- if strategy == 'append' or (strategy == 'replace_where' and not has_predicates) %} {%- do return('append') %}
    {%- elif strategy not in ['merge', 'delete+insert'] or is_custom_merge %} {%- do return('other') %}
    {%- elif not config.get('unique_key') %} {%- do return('append') %}
    {%- endif %}
    {%- do return('other' if has_predicates else 'upsert') %}
{% endmacro %}
