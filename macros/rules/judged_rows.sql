{#
  SQL: each row of `from` with the select items in `kept` and a flag for each rule. The flag of rule number n, counted
  from 1, is `assay_broken_<n>`: 1 if the row breaks the rule, and 0 if it passes. The warehouse computes each flag
  once.
#}
{% macro _judged_rows(d, rules, kept, from) %}
    {%- set joins = {} %}
    {%- for rule in rules if rule.joins %} {%- do joins.update(rule.joins) %} {%- endfor %}
    select
        {{ kept | join(', ') }}{{ ',' if kept and rules }}
        {%- for rule in rules %}
            {{ assay._comment(rule.name) }}
            case when {{ rule.passes }} then 0 else 1 end as assay_broken_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ from }} {{ joins.values() | join }} {{ d.fence }}
{% endmacro %}

{# SQL: 1 if a row of `_judged_rows` breaks any of the rules with these numbers, and 0 otherwise. #}
{% macro _breaks_any(numbers) %}
    {%- set flags = 'assay_broken_' ~ numbers | join(', assay_broken_') %}
    {%- do return(flags if numbers | length == 1 else 'greatest(' ~ flags ~ ')') %}
{% endmacro %}
