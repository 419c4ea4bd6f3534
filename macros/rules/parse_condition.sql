{#
  The parser of what follows EXPECT. Each macro starts at token number `rule.position` and moves that past what it has
  read. The grammar is:
    condition   terms joined by AND and OR, with NOT and brackets
    term        a check, or: context [NOT] [operator] operand
    operand     a check, an alias of a column, a variable, a value, [a list] or (a range)

  SQL: whether a row passes the condition. None if the condition is faulty.
  An empty value passes both a term and its negation, so SQL's `not` cannot stand before a bracket. Instead each NOT is
  carried down to the terms by De Morgan's laws. That swaps AND and OR, so each run of ANDs gets brackets of its own.
  This is a loop and not a recursion, because Jinja's stack is shallow.
#}
{% macro _parse_condition(scope, rule, subject) %}
    {%- set parts = ['(('] %}
    {#- This stack says of the whole condition, and then of each open bracket, whether it is negated. #}
    {%- set negated = [false] %}
    {%- set state = namespace(wants_term=true, is_negated=false, sql_length=0) %}

    {#- The filter skips the tokens that `_parse_term` has read. #}
    {%- for index in range(rule.position, rule.words | length) if index >= rule.position %}
        {%- set word = rule.words[index] %}
        {%- if state.wants_term and word == 'NOT' %} {%- set state.is_negated = not state.is_negated %}

        {%- elif state.wants_term and word == '(' %}
            {%- if negated | length > 32 %} {%- do return(assay._fail_too_deep(rule, index)) %}
            {%- endif %}
            {%- do negated.append(state.is_negated) %}
            {%- do parts.append('((') %}

        {%- elif state.wants_term %}
            {%- do rule.update(position=index, term_start=index) %}
            {%- set sql = assay._parse_term(scope, rule, subject, state.is_negated) %}
            {%- if not sql %} {%- do return(none) %}
            {%- endif %}
            {%- set state.sql_length = state.sql_length + sql | length %}
            {%- if state.sql_length > 20000000 %}
                {%- do return(assay._fail_rule(rule, 'its SQL is over 20,000,000 characters.')) %}
            {%- endif %}
            {%- do parts.append(sql) %}
            {%- set state.wants_term = false %}

        {%- elif word in ['AND', 'OR'] %}
            {%- set operator = ' and ' if (word == 'AND') != negated[-1] else ' or ' %}
            {%- do parts.append(operator if word == 'AND' else ')' ~ operator ~ '(') %}
            {%- set state.wants_term = true %}
            {%- set state.is_negated = negated[-1] %}

        {%- elif word == ')' and negated | length > 1 %} {%- do negated.pop() %} {%- do parts.append('))') %}

        {%- elif not word and negated | length == 1 %}
            {#- This is the end of the rule. A single term needs no brackets. #}
            {%- do return(parts[1] if parts | length == 2 else parts | join ~ '))') %}

        {%- else %}
            {%- set closer = '")"' if negated | length > 1 else 'the end of the rule' %}
            {%- do return(assay._fail_unexpected(rule, index, 'AND, OR or ' ~ closer)) %}
        {%- endif %}
    {%- endfor %}
{% endmacro %}

{# SQL: whether a row passes one term. None if the term is faulty. #}
{% macro _parse_term(scope, rule, subject, is_negated) %}
    {%- set start = rule.position %}
    {%- set word = rule.words[start] %}
    {%- if word in scope.checks %}
        {%- set context, operator = 'VALUE', none %} {%- set operand = assay._parse_check(rule, start) %}

    {%- elif word in scope.contexts %}
        {%- set context = word %}
        {%- set has_not = rule.words[start + 1] == 'NOT' %}
        {%- set is_negated = is_negated != has_not %}
        {%- set index = start + (2 if has_not else 1) %}
        {%- set has_operator = rule.words[index] in ['IN', 'NOT_IN', 'IN_RANGE', 'OUT_OF_RANGE'] %}
        {%- set operator = rule.words[index] if has_operator else none %}
        {%- set operand = assay._parse_operand(scope, rule, index + 1 if has_operator else index) %}

    {%- elif word[:1].isalpha() and word not in ['AND', 'OR'] %}
        {%- do return(assay._fail_unknown([rule, start], 'check or context', word, scope.contexts + scope.checks)) %}
    {%- else %}
        {%- do return(assay._fail_unexpected(rule, start, 'a check such as NOT_EMPTY, or a context such as VALUE')) %}
    {%- endif %}
    {%- do return(assay._term_sql(scope, rule, subject, context, operator, operand, is_negated) if operand else none) %}
{% endmacro %}

{# Data: the check at token `index` as an operand: {check}, with `pattern` for REGEX('pattern'). #}
{% macro _parse_check(rule, index) %}
    {%- set check = rule.words[index] %}
    {%- do rule.update(position=index + 1) %}
    {%- if check != 'REGEX' %} {%- do return({'check': check}) %} {%- endif %}

    {%- for expected, regex in [['"("', '[(]'], ['a pattern in quotes', '(?s)["\'].'], ['")"', '[)]']] %}
        {%- if not modules.re.match(regex, rule.texts[index + loop.index]) %}
            {%- do return(assay._fail_unexpected(rule, index + loop.index, expected)) %}
        {%- endif %}
    {%- endfor %}
    {%- do rule.update(position=index + 4) %}
    {%- do return({'check': check, 'pattern': assay._unquoted(rule.texts[index + 2])}) %}
{% endmacro %}

{# Data: the operand at token `index`: {check, pattern}, {column}, {lookup} or {items, is_range}. #}
{% macro _parse_operand(scope, rule, index) %}
    {%- set token, word = rule.texts[index], rule.words[index] %}
    {%- set alias = rule.aliases.get(token | lower) %}
    {%- do rule.update(position=index + 1) %}

    {%- if word == 'VALUE' and rule.words[index + 1] in scope.checks %}
        {%- do return(assay._parse_check(rule, index + 1)) %}
    {%- elif word in scope.checks %} {%- do return(assay._parse_check(rule, index)) %}
    {%- elif alias and alias.get('column') %} {%- do return({'column': alias.column}) %}
    {%- elif alias %}
        {%- do return(assay._fail_rule(
            rule, 'an expression cannot be an operand. Compare it after VALIDATE, and EXPECT IS_TRUE.', index
        )) %}
    {%- elif modules.re.match('[^\\W0-9]', token) and word not in ['TRUE', 'FALSE', 'NULL', 'AND', 'OR'] %}
        {%- do return(assay._variable_operand(scope, rule, index)) %}
    {%- endif %}

    {%- set items = [] %}
    {%- set closer = {'[': ']', '(': ')'}.get(token) %}
    {%- if not closer %}
        {%- do return({'items': items} if assay._parse_value(rule, index, items) else none) %}
    {%- endif %}

    {#- Jinja has no `while`. A list cannot have more items than the rule has tokens. #}
    {%- for _ in rule.texts %}
        {%- if not assay._parse_value(rule, rule.position, items) %} {%- do return(none) %} {%- endif %}
        {%- set separator = rule.texts[rule.position] %}
        {%- if separator not in [',', closer] %}
            {%- do return(assay._fail_unexpected(rule, rule.position, 'a comma or "' ~ closer ~ '"')) %}
        {%- endif %}
        {%- do rule.update(position=rule.position + 1) %}
        {%- if separator == closer %} {%- do return({'items': items, 'is_range': closer == ')'}) %} {%- endif %}
    {%- endfor %}
{% endmacro %}

{# Adds the value at token `index` to `items`, as text or as none for NULL. Data: whether there was a value. #}
{% macro _parse_value(rule, index, items) %}
    {%- set sign = rule.texts[index] if rule.texts[index] in ['-', '+'] else '' %}
    {%- set index = index + sign | length %}
    {%- set token = rule.texts[index] %}
    {%- do rule.update(position=index + 1) %}

    {%- if modules.re.match('[.]?[0-9]', token) %} {%- do items.append(sign ~ token) %}
    {%- elif sign %} {%- do return(assay._fail_unexpected(rule, index, 'a number')) %}
    {%- elif token[1:] and token[0] in '"\'' %} {%- do items.append(assay._unquoted(token)) %}
    {%- elif token | lower in ['true', 'false', '@now', 'null'] %}
        {%- do items.append(none if token | lower == 'null' else token | lower) %}
    {%- else %} {%- do return(assay._fail_unexpected(rule, index, 'a number, or text in quotes')) %}
    {%- endif %}
    {%- do return(true) %}
{% endmacro %}
