{# Data: the number of the period that holds a UTC time. Periods are counted on the wall clock, from Monday 1 January 1900. #}
{% macro _period_number(calendar, time) %}
    {%- set local = assay._to_local(time, calendar.zone) %}
    {%- set days = (local - modules.datetime.datetime(1900, 1, 1)).days %}
    {%- do return({
        'hour': days * 24 + local.hour, 'day': days, 'week': days // 7, 'month': (local.year - 1900) * 12 + local.month - 1,
    }[calendar.period]) %}
{% endmacro %}

{# Data: when a period starts, on the wall clock (`local`) and in UTC (`utc`). #}
{% macro _period_start(calendar, number) %}
    {%- if calendar.period == 'month' %}
        {%- set local = modules.datetime.datetime(1900 + number // 12, number % 12 + 1, 1) %}
    {%- else %}
        {%- set hours = number * {'hour': 1, 'day': 24, 'week': 168}[calendar.period] %}
        {%- set local = modules.datetime.datetime(1900, 1, 1) + modules.datetime.timedelta(hours=hours) %}
    {%- endif %}
    {%- do return({'local': local, 'utc': local if calendar.zone == 'UTC' else assay._to_utc(local, calendar.zone)}) %}
{% endmacro %}

{# SQL: the clock's column as a naive time in `zone`. #}
{% macro _local_time(d, clock, zone) %}
    {%- do return(
        d.zoned_to_naive.format(clock.sql, assay._text(d, zone)) if clock.type == 'zoned'
        else 'cast(' ~ clock.sql ~ ' as ' ~ d.timestamp ~ ')'
    ) %}
{% endmacro %}
