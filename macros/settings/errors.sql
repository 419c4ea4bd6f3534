{#
  Reports a fault in what the user wrote. `place` says where it is: as text, or as [rule, token index].
  This normally stops dbt. Under `assay validate` it logs the fault and returns none, so that one run finds every fault.
  So each caller must be able to go on, and most do that by returning none in turn.
#}
{% macro _fail(place, problem) %}
    {%- set message = (place if place is string else assay._token_place(*place)) ~ ': ' ~ problem %}
    {%- if not assay._is_validating() %} {%- do exceptions.raise_compiler_error(message) %} {%- endif %}
    {%- do log('Assay problem: ' ~ message, info=true) %}
    {%- do return(none) %}
{% endmacro %}

{#
  Reports a name that is not among `names`, and suggests the most similar one. Similarity is the share of letters and
  pairs of letters that two names have in common. `^` and `$` mark their ends, so that first and last letters weigh
  more.
#}
{% macro _fail_unknown(place, noun, name, names) %}
    {%- set wanted = '^' ~ name | lower ~ '$' %}
    {%- set best = namespace(name=none, score=-1) %}
    {%- for candidate in names %}
        {%- set other = '^' ~ candidate | lower ~ '$' %}
        {%- set matches = [] %}
        {%- for index in range(wanted[:100] | length - 1) %}
            {%- do matches.extend([wanted[index] in other, wanted[index:index + 2] in other]) %}
        {%- endfor %}
        {%- set score = matches | select | list | length / (wanted ~ other) | length %}
        {%- if score > best.score %} {%- set best.name = candidate %} {%- set best.score = score %} {%- endif %}
    {%- endfor %}

    {%- set suggestion = '' if best.name is none else ' Did you mean "' ~ best.name ~ '"?' %}
    {%- do return(assay._fail(place, 'unknown ' ~ noun ~ ' "' ~ name ~ '".' ~ suggestion)) %}
{% endmacro %}

{# Data: a value from YAML as a message shows it. #}
{% macro _shown(value) %}
    {%- if value is none %} {%- do return('null') %} {%- endif %}
    {%- do return('"' ~ value ~ '"' if value is string else value | lower if value is boolean else value | string) %}
{% endmacro %}
