{#
  A calendar is a `period` (hour, day, week or month) and a `zone`. Its periods are numbered on the wall clock of that
  zone, from Monday 1 January 1900.
#}
{# Data: the number of the period that holds a UTC time. #}
{% macro _period_number(calendar, time) %}
    {% set local = assay._to_local(time, calendar.zone) %}
    {% set days = (local - modules.datetime.datetime(1900, 1, 1)).days %}
    {% set numbers = {
        'hour': days * 24 + local.hour,
        'day': days,
        'week': days // 7,
        'month': (local.year - 1900) * 12 + local.month - 1,
    } %}
    {% do return(numbers[calendar.period]) %}
{% endmacro %}

{# Data: when a period starts, on the wall clock (`local`) and in UTC (`utc`). #}
{% macro _period_start(calendar, number) %}
    {% if calendar.period == 'month' %}
        {% set local = modules.datetime.datetime(1900 + number // 12, number % 12 + 1, 1) %}
    {% else %}
        {% set hours = number * {'hour': 1, 'day': 24, 'week': 168}[calendar.period] %}
        {% set local = modules.datetime.datetime(1900, 1, 1) + modules.datetime.timedelta(hours=hours) %}
    {% endif %}
    {% do return({'local': local, 'utc': local if calendar.zone == 'UTC' else assay._to_utc(local, calendar.zone)}) %}
{% endmacro %}
