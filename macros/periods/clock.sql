{#
  Data: the dataset's clock, which is how its timestamp column tells time.
    sql           the column, with ISO text parsed
    type          date, naive or zoned
    zone          the time zone that dates and naive times are in
    is_sensitive  whether the column is private
    is_dated      SQL: the row has a time, and it is not in the future
#}
{% macro _clock(d, run, plan) %}
    {% set settings = plan.settings %}
    {% set column = plan.columns.named[settings.timestamp] %}
    {% set place, quoted = plan.name ~ ': setting "timestamp"', '"' ~ column.name ~ '"' %}
    {% if column.type_class not in ['time', 'text'] %}
        {% do return(assay._fail(
            place,
            quoted ~ ' is ' ~ column.data_type
            ~ '. It must be a date, a timestamp or ISO text; "expressions" can make one.'
        )) %}
    {% elif settings.delta and column.is_sensitive %}
        {% do assay._fail(
            place,
            quoted ~ ' is sensitive, and the periods of a delta scan would show its values. It is private because '
            ~ column.why_sensitive ~ '. Choose another column, or give this one `sensitive: false`.'
        ) %}
    {% elif settings.delta and column.type == 'date' and settings.period == 'hour' %}
        {% do assay._fail(
            plan.name ~ ': setting "period"', quoted ~ ' is a date, which has no hours. Use day, week or month.'
        ) %}
    {% endif %}

    {% set clock = dict(sql=column.sql, type=column.type, zone=settings.timezone, is_sensitive=column.is_sensitive) %}
    {% if column.type == 'text' %}
        {% do clock.update(sql=assay._parsed_time(d, assay._comparable(d, column), clock.zone), type='naive') %}
    {% endif %}
    {% do return(dict(clock, is_dated=clock.sql ~ ' <= ' ~ assay._bound(d, clock, run.horizon))) %}
{% endmacro %}

{# SQL: ISO text as a naive time in `zone`. Any other text gives NULL. #}
{% macro _parsed_time(d, sql, zone) -%}
    {% set iso = assay._iso_patterns() -%}
    case
        when {{ assay._is_all(d, sql, iso.date ~ iso.time ~ '?') }}
        then {{ d.text_to_naive.format(sql) }}
        when {{ assay._is_all(d, sql, iso.date ~ iso.time ~ iso.zone) }}
        then {{ d.zoned_to_naive.format(d.text_to_zoned.format(sql), assay._text(d, zone)) }}
    end
{%- endmacro %}

{# SQL: a UTC time as a constant of the clock's own type. For a date it is the day that holds that time. #}
{% macro _bound(d, clock, time) %}
    {% set on_clock = time if clock.type == 'zoned' else assay._to_local(time, clock.zone) %}
    {% do return(assay._time_literal(d, clock.type, on_clock)) %}
{% endmacro %}

{# SQL: the clock's column as a naive time in `zone`. #}
{% macro _local_time(d, clock, zone) -%}
    {% if clock.type == 'zoned' %} {{ d.zoned_to_naive.format(clock.sql, assay._text(d, zone)) }}
    {%- else %} cast({{ clock.sql }} as {{ d.timestamp }})
    {%- endif %}
{%- endmacro %}
