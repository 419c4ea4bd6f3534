{# Checks all of a dataset's rules in one pass, and fails with a row for each broken rule. #}
{% test all_rules(model, uses=none) %}
    {% set d = assay._dialect() if execute %}
    {% set dataset = assay._tested_dataset(d, model) if execute %}
    {% set definitions = assay._rule_definitions(dataset.name, dataset.settings) if dataset %}
    {% if dataset and not definitions %}
        {% do assay._fail(
            dataset.name, 'assay.all_rules has nothing to check: there are no rules in its meta.assay.'
        ) %}
    {% endif %}
    {% set rules = assay._compile_rules(d, dataset, assay._enforced_rules(definitions), assay._now()) if dataset %}

    {% if not rules %} select nothing_checked from (select 1 as nothing_checked) as one_row where 1 = 0
    {% else %}
        {%- set rule_rows = [] %}
        {%- for rule in rules %}
            {%- do rule_rows.append([loop.index, assay._text(d, rule.name), assay._text(d, rule.description)]) %}
        {%- endfor %}
        with
            totals as ({{ assay._violation_counts(d, dataset, rules) }}),

            rules as ({{ d.constant_rows(['rule_number', 'rule_name', 'description'], rule_rows) }}),

            results as (
                select
                    rule_name,
                    description,
                    case
                        rule_number
                        {%- for rule in rules %} when {{ loop.index }} then broken_{{ loop.index }}
                        {% endfor %}
                    end as violations,
                    row_count
                from totals
                cross join rules
            )

        select rule_name, description, cast(violations as {{ d.integer }}) as violations, row_count
        from results
        where violations > 0
    {% endif %}
{% endtest %}
