{# Data: a rule's definition with its template filled in. None if the definition or the template is faulty. #}
{% macro _apply_template(definition) %}
    {%- set templates = assay._templates() %}
    {%- if definition.template not in templates %}
        {%- do return(assay._fail_unknown(definition.place, 'template', definition.template, templates)) %}
    {%- endif %}

    {%- set place = definition.place ~ ', template "' ~ definition.template ~ '"' %}
    {%- set schema = {
        'rule': ['text', none], 'description': ['text', none], 'inputs': ['texts', []], 'vars': ['mapping', {}],
    } %}
    {%- set template = assay._defaults(schema) %}
    {%- do template.update(assay._checked_keys(place, templates[definition.template], schema)) %}
    {%- if not template.rule %} {%- do return(assay._fail(place, 'needs a "rule".')) %} {%- endif %}

    {%- for input in definition.map if template.inputs and input not in template.inputs %}
        {%- do return(assay._fail_unknown(place, 'input', input, template.inputs)) %}
    {%- endfor %}
    {%- for input in template.inputs if input not in definition.map %}
        {%- do return(assay._fail(
            place, 'needs a column for its input "' ~ input ~ '": map: {' ~ input ~ ': some_column}.'
        )) %}
    {%- endfor %}

    {%- do return(dict(
        definition,
        place=place,
        rule=template.rule,
        description=definition.description or template.description,
        vars=dict(template.vars, **definition.vars)
    )) %}
{% endmacro %}

{# Data: the templates by name. Those of the var `assay_templates` override those that ship with the package. #}
{% macro _templates() %}
    {%- set templates = {
        'email': {
            'description': 'Is an email address',
            'inputs': ['address'],
            'rule': 'VALIDATE address EXPECT IS_EMAIL',
        },
        'url': {
            'description': 'Is a URL',
            'inputs': ['address'],
            'rule': 'VALIDATE address EXPECT IS_URL',
        },
        'uuid': {
            'description': 'Is a UUID',
            'inputs': ['id'],
            'rule': 'VALIDATE id EXPECT REGEX("(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")',
        },
        'primary_key': {
            'description': 'Is filled and unique',
            'inputs': ['id'],
            'rule': 'VALIDATE id EXPECT NOT_EMPTY AND FREQUENCY 1',
        },
        'not_in_future': {
            'description': 'Is not in the future',
            'inputs': ['time'],
            'rule': 'VALIDATE time EXPECT DATE_TIME_VALUE IN_RANGE (null, @now)',
        },
        'in_order': {
            'description': 'The first is not after the second',
            'inputs': ['first', 'second'],
            'rule': 'VALIDATE first <= second EXPECT NOT IS_FALSE',
        },
    } %}
    {%- set custom = assay._checked('var assay_templates', var('assay_templates', none) or {}, 'mapping') %}
    {%- do templates.update(custom or {}) %}
    {%- do return(templates) %}
{% endmacro %}
