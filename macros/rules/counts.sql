{#
  SQL: one row with `row_count` and the violations of rule number n as `broken_<n>`, from one pass over a dataset.
  Each rule is evaluated in one of three places:
    in a subquery            if it has a window, a subquery or a join, which an aggregate cannot hold
    once for each value      if it tests only a category, which is a text column with few values
    inside its aggregate     otherwise
#}
{% macro _violation_counts(d, dataset, rules) %}
    {%- set is_large = dataset.stats and (dataset.stats.rows or 0) > 500000 %}
    {%- set categories = assay._categories(dataset, rules) if is_large and d.counts_by_column and assay._may_read() %}

    {%- set in_subquery, aggregates = [], {} %}
    {%- for rule in rules %}
        {%- if rule.joins or modules.re.search('(?i)\\b(over|select)\\b', rule.passes) %}
            {%- do in_subquery.append(rule) %}
            {%- do aggregates.update({loop.index: 'sum(assay_broken_' ~ in_subquery | length ~ ')'}) %}
        {%- elif not (categories and assay._tests_one_text_column(rule) and rule.subject.column.name in categories) %}
            {%- do aggregates.update({loop.index: d.count_unless.format(rule.passes)}) %}
        {%- endif %}
    {%- endfor %}

    {%- set rows = '(' ~ dataset.source ~ ') as dataset_rows' %}
    {%- set counts %}
        select
            {%- for column in (categories or {}).values() %}
                {{ assay._comparable(d, column) }} as {{ column.sql }},
            {%- endfor %}
            {%- for number, aggregate in aggregates.items() %}
                {{ assay._comment(rules[number - 1].name) }} {{ aggregate }} as broken_{{ number }},
            {%- endfor %}
            count(*) as row_count
        {%- if in_subquery %} from ({{ assay._judged_rows(d, in_subquery, ['dataset_rows.*'], rows) }}) as dataset_rows
        {%- else %} from {{ rows }}
        {%- endif %}
    {%- endset %}

    {%- if categories %}
        select
            {%- for rule in rules %}
                {%- if loop.index in aggregates %} sum(broken_{{ loop.index }})
                {%- else %} {{ assay._comment(rule.name) }} sum(case when {{ rule.passes }} then 0 else row_count end)
                {%- endif %} as broken_{{ loop.index }},
            {%- endfor %}
            sum(row_count) as row_count
        from ({{ counts }} group by {{ range(1, categories | length + 1) | join(', ') }}) as categories
    {%- else %} {{ counts }}
    {%- endif %}
{% endmacro %}

{# Data: whether a rule's verdict on a row depends on one stored text column of that row, and on nothing else. #}
{% macro _tests_one_text_column(rule) %}
    {%- set column = rule.subject.get('column') if not rule.lost %}
    {%- set is_stored_text = column and column.type_class == 'text' and not column.definition %}
    {%- do return(is_stored_text and rule.reads | length == 1 and not rule.joins and ' over (' not in rule.passes) %}
{% endmacro %}

{#
  Data: by name, the text columns that rules test and that have at most 50 values in a sample of 20,000 rows.
  Grouping by these first runs each regex once for each value, instead of once for each row.
#}
{% macro _categories(dataset, rules) %}
    {%- set candidates = {} %}
    {%- for rule in rules if assay._tests_one_text_column(rule) %}
        {%- set column = rule.subject.column %}
        {%- set clashes_with_a_count = modules.re.match('(?i)row_count$|broken_', column.name) %}
        {%- if not clashes_with_a_count %} {%- do candidates.update({column.name: column}) %} {%- endif %}
    {%- endfor %}

    {%- set from = 'from (' ~ dataset.source ~ ') as dataset_rows' %}
    {%- set categories = {} %}
    {%- for name, count in assay._distinct_counts(candidates.values() | list, from, 20000).items() if count <= 50 %}
        {%- do categories.update({name: candidates[name]}) %}
    {%- endfor %}
    {%- do return(categories) %}
{% endmacro %}
