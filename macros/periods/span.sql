{#
  Data: the range of periods that a scan measures. `running` is the number of the period that holds the present.
    first, last       the numbers of its first and last period
    reads_older_rows  whether the rows before `first` are measured too, all together
    is_current        whether history is up to date after this scan
    has_rows          false only for a first scan that finds no dated row
    rows              how many dated rows there are, if they had to be counted; otherwise 0
#}
{% macro _span(d, run, plan, calendar, running, since) %}
    {% set state = plan.state %}
    {% set is_first_scan = state.first_period is none %}
    {% set span = {'last': running, 'reads_older_rows': false, 'is_current': true, 'has_rows': true, 'rows': 0} %}
    {% if plan.kind == 'historic' %} {% do span.update(assay._historic_span(plan, calendar, running, since)) %}
    {% elif is_first_scan %} {% do span.update(first=running - 400, reads_older_rows=true) %}
    {% else %}
        {% set last_complete = ([state.running_period, running] | min) - 1 %}
        {% set earliest = [state.first_period, running] | min %}
        {% do span.update(first=[last_complete - plan.settings.lookback, earliest] | max) %}
    {% endif %}

    {# No period starts before the oldest row. Only a scan that goes back further than any before must look for it. #}
    {% if is_first_scan or (plan.kind == 'historic' and span.first < state.first_period) %}
        {% if run.may_read %} {% set oldest = assay._oldest_period(d, plan, calendar, since) %}
        {% else %} {% set oldest = {'number': span.first, 'rows': 0} %}
        {% endif %}
        {% set earliest = [oldest.number, state.first_period, running] | reject('none') | min %}
        {% do span.update(
            first=[span.first, earliest] | max,
            has_rows=oldest.number is not none or not is_first_scan,
            rows=oldest.rows,
        ) %}
    {% endif %}
    {% do return(span) %}
{% endmacro %}

{# Data: the span that the vars `assay_from` and `assay_to` ask for. #}
{% macro _historic_span(plan, calendar, running, since) %}
    {% set state, zone = plan.state, plan.clock.zone %}
    {% set from, to = assay._time_var('assay_from', zone), assay._time_var('assay_to', zone) %}
    {% if not from %} {% do assay._fail('var assay_to', 'needs the var assay_from, the start of the range.') %}
    {% elif to and to.time < from.time %} {% do assay._fail('var assay_to', 'lies before assay_from.') %}
    {% endif %}

    {% set first = assay._period_number(calendar, [from.time, since or from.time] | max) %}
    {% set last = running %}
    {% if to %}
        {% set end_of_day = assay._to_local(to.time, zone) + modules.datetime.timedelta(days=1, seconds=-1) %}
        {% set end = assay._to_utc(end_of_day, zone) if to.is_date else to.time %}
        {% set last = [assay._period_number(calendar, end), running] | min %}
    {% endif %}

    {% set has_history = state.first_period is not none %}
    {% do return({
        'first': first,
        'last': last,
        'reads_older_rows': has_history and first <= state.first_period and state.first_period <= last + 1,
        'is_current': has_history and last == running and first <= state.running_period,
    }) %}
{% endmacro %}

{#
  Data: the `number` of the period of the oldest dated row, or none if there is no such row, and how many dated `rows`
  there are. A first scan is refused if they pass `max_scan_rows`, so for it the count stops there.
#}
{% macro _oldest_period(d, plan, calendar, since) %}
    {% set clock = plan.clock %}
    {% set query %}
        select {{ assay._epoch(d, clock.type, 'min(assay_time)') }} as oldest, count(*) as n
        from (
            select {{ clock.sql }} as assay_time
            from ({{ plan.source }}) as dataset_rows
            where {{ clock.is_dated }}
            {% if since %} and {{ clock.sql }} >= {{ assay._bound(d, clock, since) }} {% endif %}
            {{ assay._row_limit(plan) if plan.kind == 'delta' and not plan.settings.approximate }}
        ) as dated_rows
    {% endset %}
    {% set seconds, rows = run_query(query).rows[0] %}
    {% if seconds is none %} {% do return({'number': none, 'rows': 0}) %} {% endif %}

    {# Placeholders such as the year 1 count as 1906, which Python can still move between zones. #}
    {% set since_1970 = modules.datetime.timedelta(seconds=[seconds | float, -2000000000] | max) %}
    {% set time = modules.datetime.datetime(1970, 1, 1) + since_1970 %}
    {% set utc = time if clock.type == 'zoned' else assay._to_utc(time, clock.zone) %}
    {% do return({'number': assay._period_number(calendar, utc), 'rows': rows}) %}
{% endmacro %}
