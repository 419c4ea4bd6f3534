{# Fails with the rows that break a column's expectations: the test's arguments, or else the column's own `expect`. #}
{% test expect(model, column_name=none, uses=none) %}
    {% set arguments = kwargs %}
    {% set d = assay._dialect() if execute %}
    {% set dataset = assay._tested_dataset(d, model) if execute %}

    {% if not dataset %} select 1
    {% else %}
        {% if not column_name %} {% do assay._fail(dataset.name, 'assay.expect goes on a column.') %}
        {% endif %}
        {% set by_column = dataset.settings.column_settings %}
        {% set own = by_column.get(assay._find_name(column_name, by_column), {}).get('expect') %}
        {% set definitions = assay._expectation_rules(dataset.name, column_name, arguments or own or {}) %}
        {% if not definitions %}
            {% do assay._fail(
                dataset.name ~ ': column "' ~ column_name ~ '"',
                'assay.expect needs expectations, as its arguments or in meta.assay.expect.'
            ) %}
        {% endif %}
        {{ assay._failing_rows(d, dataset, assay._enforced_rules(definitions)) }}
    {% endif %}
{% endtest %}
