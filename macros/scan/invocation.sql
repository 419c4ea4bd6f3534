{# Data: why this dbt call must read and store nothing, or none. #}
{% macro _why_not_scanning() %}
    {% set targets = var('assay_targets', none) %}
    {% if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
        {% do return('dbt was given --empty or --sample') %}
    {% elif targets is not none and target.name not in assay._checked('var assay_targets', targets, 'texts') %}
        {% do return('target ' ~ target.name ~ ' is not in the var assay_targets') %}
    {% endif %}
    {% do return(none) %}
{% endmacro %}

{# Data: whether this dbt call runs the SQL that it compiles. Only then may the macros read a dataset's rows. #}
{% macro _may_read() %} {% do return(flags.WHICH in ['run', 'build', 'test', 'retry', 'show']) %} {% endmacro %}

{# Data: the UTC time that stands for now: the var `assay_as_of`, or else the clock. #}
{% macro _now() %}
    {% set as_of = assay._time_var('assay_as_of') %} {% do return(as_of.time if as_of else assay._utc_clock()) %}
{% endmacro %}

{# Data: the real time in UTC, without a zone. #}
{% macro _utc_clock() %}
    {% do return(modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none)) %}
{% endmacro %}
