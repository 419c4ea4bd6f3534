{# Data: the variable at token `index` of a rule's SQL as {sql}. That is one literal, or after IN a list of literals. #}
{% macro _variable_sql(scope, rule, index) %}
    {%- set operand = assay._variable_operand(scope, rule, index) %}
    {%- if not operand %} {%- do return(none) %} {%- endif %}

    {%- set literals = [] %}
    {%- for item in operand.get('items', []) %}
        {#- The brackets keep a negative number after a minus sign from starting a comment. #}
        {%- do literals.append(
            assay._text(scope.d, item) if item is string else 'null' if item is none else '(' ~ item | lower ~ ')'
        ) %}
    {%- endfor %}

    {%- if literals and rule.words[index - 1] == 'IN' %} {%- do return({'sql': '(' ~ literals | join(', ') ~ ')'}) %}
    {%- elif literals | length == 1 %} {%- do return({'sql': literals[0]}) %}
    {%- endif %}
    {%- do return(assay._fail_rule(
        rule,
        'in SQL a list can only follow IN, and must be written out. A list from a dataset goes after EXPECT.',
        index
    )) %}
{% endmacro %}

{# Data: the variable at token `index` as an operand. The rule's own `vars` override those of `assay_variables`. #}
{% macro _variable_operand(scope, rule, index) %}
    {%- set name = rule.texts[index] %}
    {%- set variables = rule.vars if name in rule.vars else scope.variables %}
    {%- if name not in variables %}
        {%- set known = rule.vars | list + scope.variables | list + rule.aliases | list %}
        {%- do return(assay._fail_unknown([rule, index], 'variable', name, known)) %}
    {%- endif %}

    {%- do rule.variable_values.append(variables[name] | string) %}
    {%- set operand = assay._yaml_operand(rule.place ~ ', variable "' ~ name ~ '"', variables[name]) %}
    {%- if not operand %} {%- do return(none) %} {%- endif %}

    {%- do rule.update(value_count=rule.value_count + operand.get('items', []) | length) %}
    {%- if rule.value_count > 50000 %}
        {%- do return(assay._fail_rule(rule, 'its variables list over 50,000 values in all.', index)) %}
    {%- endif %}
    {%- do return(operand) %}
{% endmacro %}

{#
  Data: the YAML value of a variable or an expectation as an operand: {items}, or {lookup} for `from: dataset.column`.
#}
{% macro _yaml_operand(place, value) %}
    {%- if value is mapping and value | list == ['from'] %}
        {%- do return({'lookup': assay._checked(place, value['from'], 'text')}) %}
    {%- elif value is mapping %}
        {%- do return(assay._fail(place, 'expected a value, a list, [from, to] or {from: dataset.column}.')) %}
    {%- elif value is sequence and value is not string and value | length > 10000 %}
        {%- set fix = 'Put them in a seed: {from: seed.column}.' %}
        {%- do return(assay._fail(place, 'it lists ' ~ value | length ~ ' values, and the limit is 10,000. ' ~ fix)) %}
    {%- endif %}
    {%- set items = assay._checked(place, value, 'values') %}
    {%- do return(none if items is none else {'items': items}) %}
{% endmacro %}
