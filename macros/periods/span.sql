{# Data: the numbers of the `first` and `last` period to measure, and whether the rows before them are read as a lump. #}
{% macro _span(d, run, plan, calendar, running, since) %}
    {%- set state = plan.state %}
    {%- set is_first = state.first_period is none %}
    {%- set span = {'first': running - 400, 'last': running, 'is_current': true, 'has_rows': true, 'rows': 0, 'has_lump': is_first} %}
    {%- if plan.kind == 'historic' %} {%- do span.update(assay._historic_span(plan, calendar, running, since)) %}
    {%- elif not is_first %}
        {%- do span.update({'first': [[state.running_period, running] | min - 1 - plan.settings.lookback, [state.first_period, running] | min] | max}) %}
    {%- endif %}

    {#- No period is invented before the oldest row. Only a scan that goes back further than any before must look for it. #}
    {%- if is_first or span.first < state.first_period and plan.kind == 'historic' %}
        {%- set oldest = assay._oldest_period(d, plan, calendar, since) if run.may_read else {'number': span.first, 'rows': 0} %}
        {%- do span.update({
            'first': [span.first, [oldest.number, state.first_period, running] | reject('none') | min] | max,
            'has_rows': oldest.number is not none or not is_first,
            'rows': oldest.rows,
        }) %}
    {%- endif %}
    {%- do return(span) %}
{% endmacro %}

{# Data: the span that the vars `assay_from` and `assay_to` ask for. #}
{% macro _historic_span(plan, calendar, running, since) %}
    {%- set state, zone = plan.state, plan.clock.zone %}
    {%- set from, to = assay._time_var('assay_from', zone), assay._time_var('assay_to', zone) %}
    {%- if not from %} {%- do assay._fail('var assay_to', 'needs the var assay_from, the start of the range.') %}
    {%- elif to and to.time < from.time %} {%- do assay._fail('var assay_to', 'lies before assay_from.') %}
    {%- endif %}
    {%- set first, last = assay._period_number(calendar, [from.time, since or from.time] | max), running %}
    {%- if to %}
        {%- set day = assay._to_local(to.time, zone) + modules.datetime.timedelta(days=1, seconds=-1) %}
        {%- set last = [assay._period_number(calendar, assay._to_utc(day, zone) if to.is_date else to.time), running] | min %}
    {%- endif %}
    {%- set has_history = state.first_period is not none %}
    {%- do return({
        'first': first,
        'last': last,
        'has_lump': has_history and first <= state.first_period and state.first_period <= last + 1,
        'is_current': has_history and last == running and first <= state.running_period,
    }) %}
{% endmacro %}

{#
  Data: the `number` of the period of the oldest dated row (none if there is no row), and how many such `rows` there are.
  A first scan would read them all, so it looks no further than it takes to refuse.
#}
{% macro _oldest_period(d, plan, calendar, since) %}
    {% set clock = plan.clock %}
    {% set query %}
        select {{ assay._epoch(d, clock.type, 'min(assay_time)') }} as oldest, count(*) as n
        from (
            select {{ clock.sql }} as assay_time from ({{ plan.source }}) as dataset_rows
            where {{ clock.is_dated }}{{ ' and ' ~ clock.sql ~ ' >= ' ~ assay._bound(d, clock, since) if since }}
            {{- assay._row_limit(plan) if plan.kind == 'delta' and not plan.settings.approximate }}
        ) as dated_rows
    {% endset %}
    {% set found = run_query(query).rows[0] %}
    {% if found[0] is none %} {% do return({'number': none, 'rows': 0}) %} {% endif %}
    {% set time = modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(seconds=[found[0] | float, -2000000000] | max) %}
    {% do return({
        'number': assay._period_number(calendar, time if clock.type == 'zoned' else assay._to_utc(time, clock.zone)),
        'rows': found[1],
    }) %}
{% endmacro %}
