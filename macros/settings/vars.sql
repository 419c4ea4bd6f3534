{#
  Data: the value of a var, or none. The runner passes its own vars in the environment variable ASSAY_VARS, because a
  change to `--vars` makes dbt parse the whole project again.
#}
{% macro _var(name) %}
    {%- set from_runner = fromjson(env_var('ASSAY_VARS', '{}')).get(name) if execute %}
    {%- do return(from_runner or var(name, none)) %}
{% endmacro %}

{# Data: a var that holds an ISO time, as `_parse_time` gives it. None if the var is not set. #}
{% macro _time_var(name, zone='UTC') %}
    {%- set value = assay._var(name) %}
    {%- do return(assay._parse_time(assay._checked('var ' ~ name, value, 'time'), zone) if value else none) %}
{% endmacro %}
