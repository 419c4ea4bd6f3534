{#
  Data: a dataset's rules as the user wrote them: first its `rules`, then each key of each column's `expect`.
  Every definition has a `name`, a `description`, a `severity` and a `place`, which says in messages where it is.
  A written rule also has `rule`, `vars` and `map`. A column expectation has `column`, `key`, `term` and `argument`.
#}
{% macro _rule_definitions(name, settings) %}
    {%- set expects = settings.column_settings.values() | selectattr('expect') | map(attribute='expect') %}
    {%- set keys = expects | map('list') | sum(start=[]) | reject('in', ['severity', 'description']) | list %}
    {%- set count = settings.rules | length + keys | length %}
    {%- if count > 1000 %}
        {%- do return(assay._fail(name, 'it has ' ~ count ~ ' rules, and the limit is 1,000.') or []) %}
    {%- endif %}

    {%- set definitions = [] %}
    {%- for entry in settings.rules %}
        {%- set rule_name = entry.get('name') if entry is mapping else loop.index %}
        {%- if rule_name %}
            {%- do definitions.append(assay._written_rule(name ~ ': rule "' ~ rule_name ~ '"', entry)) %}
        {%- else %} {%- do assay._fail(name ~ ': rule ' ~ loop.index, 'needs a "name".') %}
        {%- endif %}
    {%- endfor %}
    {%- for column, own in settings.column_settings.items() if own.get('expect') %}
        {%- do definitions.extend(assay._expectation_rules(name, column, own.expect)) %}
    {%- endfor %}

    {%- set by_name = {} %}
    {%- for definition in definitions if definition %}
        {%- if definition.name in by_name %}
            {%- do assay._fail(definition.place, 'two rules have this name.') %}
        {%- endif %}
        {%- do by_name.update({definition.name: definition}) %}
    {%- endfor %}
    {%- do return(by_name.values() | list) %}
{% endmacro %}

{# Data: the definition for one entry of `rules`, with its template filled in. None if the entry is faulty. #}
{% macro _written_rule(place, entry) %}
    {%- set schema = {
        'name': ['text', none],
        'description': ['text', none],
        'severity': [['error', 'warn'], 'error'],
        'rule': ['text', none],
        'template': ['text', none],
        'map': ['named_sql', {}],
        'vars': ['mapping', {}],
    } %}
    {%- set definition = assay._defaults(schema) %}
    {%- do definition.update(assay._checked_keys(place, entry, schema), place=place) %}
    {%- if (definition.rule is none) == (definition.template is none) %}
        {%- do return(assay._fail(place, 'needs either "rule" or "template".')) %}
    {%- endif %}
    {%- do return(definition if definition.rule else assay._apply_template(definition)) %}
{% endmacro %}

{# Data: the `definitions` that have these `names`. A name that no rule has is a fault. #}
{% macro _rules_named(dataset_name, definitions, names) %}
    {%- set known = definitions | map(attribute='name') | list %}
    {%- for name in names if name not in known %}
        {%- do assay._fail_unknown(dataset_name, 'rule', name, known) %}
    {%- endfor %}
    {%- do return(definitions | selectattr('name', 'in', names) | list) %}
{% endmacro %}
