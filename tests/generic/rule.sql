{#
  Fails with the rows that break a rule: one written in the test, a template, or one of the dataset's own by its name.
#}
{% test rule(model, column_name=none, rule=none, template=none, map=none, vars=none, uses=none) %}
    {% set d = assay._dialect() if execute %}
    {% set dataset = assay._tested_dataset(d, model) if execute %}
    {% set is_rule_name = rule is string and rule.split() | length == 1 %}

    {% if not dataset %} select 1
    {% elif is_rule_name %}
        {% set definitions = assay._rule_definitions(dataset.name, dataset.settings) %}
        {% set named = assay._rules_named(dataset.name, definitions, [rule]) %}
        {{ assay._failing_rows(d, dataset, assay._enforced_rules(named)) }}
    {% else %}
        {% set written = {'rule': rule, 'template': template, 'map': map, 'vars': vars} %}
        {{ assay._failing_rows(d, dataset, [assay._written_rule(assay._test_rule_place(dataset), written)]) }}
    {% endif %}
{% endtest %}
