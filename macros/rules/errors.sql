{# Data: the place of a rule's token number `index` for a message, with its line and column. #}
{% macro _token_place(rule, index) %}
    {%- if 'tokens' not in rule %} {%- do return(rule.place) %} {%- endif %}
    {%- set text_before = rule.tokens[:index] | map('join') | join ~ rule.tokens[index][0] %}
    {%- set lines = text_before.split('\n') %}
    {%- do return(rule.place ~ ', line ' ~ lines | length ~ ', column ' ~ (lines[-1] | length + 1)) %}
{% endmacro %}

{# Reports a fault in a rule at token number `index`, or by default at the start of the term being compiled. #}
{% macro _fail_rule(rule, problem, index=none) %}
    {%- do return(assay._fail([rule, rule.term_start if index is none else index], problem)) %}
{% endmacro %}

{# Reports a token that the grammar does not allow in its place. #}
{% macro _fail_unexpected(rule, index, expected) %}
    {%- set token = rule.texts[index] %}
    {%- if not token %} {%- set problem = 'expected ' ~ expected ~ ', found the end of the rule.' %}
    {%- elif token in '\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb' %}
        {%- set problem = token ~ ' is a typographic quote. Use a plain " or \'.' %}
    {%- elif token in ['"', "'", '`'] or token[:2] == '/*' %}
        {%- set problem = 'this ' ~ token[:2] ~ ' is never closed.' %}
    {%- else %}
        {%- set found = token[:40] if token[0] in '"\'' else '"' ~ token[:40] ~ '"' %}
        {%- set problem = 'expected ' ~ expected ~ ', found ' ~ found ~ '.' %}
    {%- endif %}
    {%- do return(assay._fail_rule(rule, problem, index)) %}
{% endmacro %}

{# Reports a rule, or the regex of a column expectation, whose `text` is longer than the limit. #}
{% macro _fail_too_long(rule, text) %}
    {%- do return(assay._fail(rule.place, 'it has ' ~ text | length ~ ' characters, and the limit is 20,000.')) %}
{% endmacro %}

{# Reports a bracket that is nested more deeply than the limit. #}
{% macro _fail_too_deep(rule, index=none) %}
    {%- do return(assay._fail_rule(rule, 'brackets may be 32 levels deep at most.', index)) %}
{% endmacro %}
