{#
  Data: how the dataset's timestamp column tells time.
    sql, type   the column, with ISO text parsed; date, naive or zoned. Dates and naive times are in `zone`
    is_dated    SQL: the row has a time, and not one in the future
#}
{% macro _clock(d, run, plan) %}
    {%- set column = plan.columns.named[plan.settings.timestamp] %}
    {%- set place = plan.name ~ ': setting "timestamp"' %}
    {%- if column.type_class not in ['time', 'text'] %}
        {%- do return(assay._fail(
            place, '"' ~ column.name ~ '" is ' ~ column.data_type ~ '. It must be a date, a timestamp or ISO text; "expressions" can make one.'
        )) %}
    {%- elif plan.settings.delta and column.is_sensitive %}
        {%- do assay._fail(
            place,
            '"' ~ column.name ~ '" is sensitive, and the periods of a delta scan would show its values. It is private because '
            ~ column.why_sensitive ~ '. Choose another column, or give this one `sensitive: false`.'
        ) %}
    {%- elif plan.settings.delta and column.type == 'date' and plan.settings.period == 'hour' %}
        {%- do assay._fail(plan.name ~ ': setting "period"', '"' ~ column.name ~ '" is a date, which has no hours. Use day, week or month.') %}
    {%- endif %}

    {%- set zone = plan.settings.timezone %}
    {%- set clock = {
        'sql': assay._parsed_time(d, assay._comparable(d, column), zone) if column.type == 'text' else column.sql,
        'type': 'naive' if column.type == 'text' else column.type,
        'zone': zone,
        'is_sensitive': column.is_sensitive,
    } %}
    {%- do clock.update({'is_dated': clock.sql ~ ' <= ' ~ assay._bound(d, clock, run.horizon)}) %}
    {%- do return(clock) %}
{% endmacro %}

{# SQL: ISO text as a naive time in `zone`; NULL for other text. #}
{% macro _parsed_time(d, sql, zone) %}
    {%- set iso = assay._iso_patterns() %}
    {%- do return(
        'case when ' ~ assay._is_all(d, sql, iso.date ~ iso.time ~ '?') ~ ' then ' ~ d.text_to_naive.format(sql)
        ~ ' when ' ~ assay._is_all(d, sql, iso.date ~ iso.time ~ iso.zone)
        ~ ' then ' ~ d.zoned_to_naive.format(d.text_to_zoned.format(sql), assay._text(d, zone)) ~ ' end'
    ) %}
{% endmacro %}

{# SQL: a UTC time as a constant of the clock's own type. For a date it is the day that holds that time. #}
{% macro _bound(d, clock, time) %}
    {%- do return(assay._time_literal(d, clock.type, time if clock.type == 'zoned' else assay._to_local(time, clock.zone))) %}
{% endmacro %}

{# Data: the measures of freshness and undated rows. A date lasts to the end of its day. #}
{% macro _freshness_measures(d, run, plan) %}
    {%- set clock = plan.clock %}
    {%- set age = modules.datetime.timedelta(
        seconds=assay._parse_age(plan.settings.fresh_within), microseconds=1 if clock.type == 'date' else 0
    ) %}
    {%- set is_fresh = clock.sql ~ ' >= ' ~ assay._bound(d, clock, run.now - age) ~ ' and ' ~ clock.is_dated %}

    {%- set newest = 'max(case when ' ~ clock.is_dated ~ ' then ' ~ clock.sql ~ ' end)' %}
    {%- if clock.type == 'date' %} {%- set newest = 'cast(' ~ newest ~ ' + 1 as ' ~ d.timestamp ~ ')' %} {%- endif %}
    {%- if clock.type != 'zoned' and clock.zone != 'UTC' %}
        {%- set newest = d.naive_to_zoned.format(newest, assay._text(d, clock.zone)) %}
    {%- endif %}
    {%- set seconds = (run.now - modules.datetime.datetime(1970, 1, 1)).total_seconds() ~ ' - ' ~ assay._epoch(d, clock.type if clock.zone == 'UTC' else 'zoned', newest) %}

    {%- set measures = [
        {'metric': 'undated_count', 'is_count': true, 'sql': 'count(*) - count(case when ' ~ clock.is_dated ~ ' then 1 end)'},
        {'metric': 'record_freshness', 'sql': assay._percent(d, 'count(case when ' ~ is_fresh ~ ' then 1 end)', 'count(*)')},
    ] %}
    {%- if not clock.is_sensitive %}
        {%- do measures.append({'metric': 'table_freshness', 'sql': 'case when ' ~ seconds ~ ' < 0 then 0 else ' ~ seconds ~ ' end'}) %}
    {%- endif %}
    {%- do return(measures) %}
{% endmacro %}
