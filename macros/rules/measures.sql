{# Data: for each rule, the measure that counts its violations in the rows of `_judged_rows`. #}
{% macro _violation_measures(plan) %}
    {%- set measures = [] %}
    {%- for rule in plan.rules %}
        {%- do measures.append({
            'metric': 'rule_violations',
            'dimension': rule.name,
            'sql': 'sum(assay_broken_' ~ loop.index ~ ')',
            'is_count': true,
        }) %}
    {%- endfor %}
    {%- do return(measures) %}
{% endmacro %}

{#
  Data: these measures over the rows of `_judged_rows`, each a percentage:
    correctness of a column      the rows that break no rule which reads it. The profile covers unread columns.
    correctness of the dataset   the mean of that over all monitored columns
    valid_records                the rows that break no rule at all
#}
{% macro _correctness_measures(d, plan) %}
    {%- if not plan.rules %} {%- do return([]) %} {%- endif %}
    {%- set rules_by_column = {} %}
    {%- for rule in plan.rules %}
        {%- set number = loop.index %}
        {%- for name in rule.reads %} {%- do rules_by_column.setdefault(name, []).append(number) %} {%- endfor %}
    {%- endfor %}

    {%- set monitored = plan.columns.all | selectattr('is_monitored') | map(attribute='name') | list %}
    {%- set measures, counts = [], [] %}
    {%- for name in monitored if name in rules_by_column %}
        {%- set incorrect = 'sum(' ~ assay._breaks_any(rules_by_column[name]) ~ ')' %}
        {%- do counts.append(incorrect) %}
        {%- do measures.append({
            'metric': 'correctness', 'column_name': name, 'sql': '100 - ' ~ assay._percent(d, incorrect, 'count(*)'),
        }) %}
    {%- endfor %}

    {%- if monitored %}
        {#- The sum is bracketed in batches, because SQL parsers recurse once for each `+`. #}
        {%- set incorrect = '(' ~ counts | batch(30) | map('join', ' + ') | join(') + (') ~ ')' if counts else 0 %}
        {%- set all_values = monitored | length ~ ' * count(*)' %}
        {%- do measures.append({'metric': 'correctness', 'sql': '100 - ' ~ assay._percent(d, incorrect, all_values)}) %}
    {%- endif %}

    {%- set invalid = 'sum(' ~ assay._breaks_any(range(1, plan.rules | length + 1) | list) ~ ')' %}
    {%- do measures.append({'metric': 'valid_records', 'sql': '100 - ' ~ assay._percent(d, invalid, 'count(*)')}) %}
    {%- do return(measures) %}
{% endmacro %}
