{#
  Data: which periods a delta or historic scan measures, or none if there are none. Moves the plan's state on.
    periods       [{local, utc, period, is_complete}]; the lump of older rows comes first, if it is measured
    condition     SQL: the row is read
    period_start  SQL: the `local` of the row's period
    since         SQL: the row counts towards the dataset's totals; none if all do
    is_current    whether history is up to date after this scan, so that totals can be compared with it
    checkpoints   UTC times before which the rows are counted
    rows          how many rows a backfill reads; otherwise 0
#}
{% macro _window(d, run, plan) %}
    {%- set settings, clock, state = plan.settings, plan.clock, plan.state %}
    {#- Where it can, an hour is an hour of UTC, so that the hour which the clocks repeat is two periods. #}
    {%- set by_utc = settings.period == 'hour' and clock.type == 'zoned' and assay._to_local(run.now, clock.zone).minute == run.now.minute %}
    {%- set calendar = {'period': settings.period, 'zone': 'UTC' if by_utc else clock.zone} %}
    {%- set running = assay._period_number(calendar, run.now) %}
    {%- set since = assay._parse_time(settings.since, clock.zone).time if settings.since else none %}
    {%- set span = assay._span(d, run, plan, calendar, running, since) %}
    {%- if span.first > span.last %}
        {%- do log('Assay: ' ~ plan.name ~ ' has no period in the range to scan.', info=true) %} {%- do return(none) %}
    {%- elif span.last - span.first > 20000 %}
        {%- do assay._fail(
            plan.name, 'this scan would measure ' ~ (span.last - span.first) ~ ' periods, and the limit is 20,000. Scan a shorter range, or set "since".'
        ) %}
    {%- endif %}

    {%- set start = assay._period_start(calendar, span.first).utc %}
    {%- set end = assay._period_start(calendar, span.last + 1).utc %}
    {%- set lower = since if span.has_lump else [start, since or start] | max %}
    {%- set local = assay._local_time(d, clock, calendar.zone) %}
    {%- set truncated = d.get('truncate_' ~ calendar.period, d.truncate).format(local, calendar.period) %}

    {%- set periods = [] %}
    {%- set exceptions = [] %}
    {%- if span.has_lump %}
        {%- set lump = assay._period_start(calendar, span.first - 1) %}
        {%- do periods.append({'local': lump.local, 'utc': lump.utc, 'period': 'older', 'is_complete': false}) %}
        {%- do exceptions.append('when ' ~ clock.sql ~ ' < ' ~ assay._bound(d, clock, start) ~ ' then ' ~ assay._timestamp(d, lump.local)) %}
    {%- endif %}
    {%- for number in range(span.first, span.last + 1) %}
        {%- set period = assay._period_start(calendar, number) %}
        {%- if periods and periods[-1].utc == period.utc and periods[-1].period != 'older' %}
            {#- The clocks skipped the hour before this one. Rows that claim it join this hour. #}
            {%- do exceptions.append(
                'when ' ~ truncated ~ ' = ' ~ assay._timestamp(d, periods.pop().local) ~ ' then ' ~ assay._timestamp(d, period.local)
            ) %}
        {%- endif %}
        {#- `since` may cut the first period short, and then it is no fair point to learn from. #}
        {%- do period.update({'period': calendar.period, 'is_complete': number < running and period.utc >= (since or period.utc)}) %}
        {%- do periods.append(period) %}
    {%- endfor %}

    {%- if span.has_lump and span.has_rows %} {%- do state.update({'first_period': span.first}) %} {%- endif %}
    {%- if span.is_current %} {%- do state.update({'running_period': running}) %} {%- endif %}
    {%- set before_end = clock.sql ~ ' < ' ~ assay._bound(d, clock, end) %}
    {#- The horizon may reach into the next period, whose rows have no place yet. #}
    {%- if span.last == running and end <= run.horizon %} {%- do clock.update({'is_dated': before_end}) %} {%- endif %}
    {%- do return({
        'periods': periods,
        'read_from': lower,
        'read_to': [end, run.now] | min,
        'condition': [
            clock.sql ~ ' >= ' ~ assay._bound(d, clock, lower) if lower,
            clock.is_dated if span.last == running else before_end,
        ] | select | join(' and '),
        'period_start': 'case ' ~ exceptions | join(' ') ~ ' else ' ~ truncated ~ ' end' if exceptions else truncated,
        'since': '(' ~ clock.sql ~ ' >= ' ~ assay._bound(d, clock, since) ~ ' or ' ~ clock.sql ~ ' is null)' if since else none,
        'is_current': span.is_current,
        'checkpoints': assay._checkpoints(calendar, span.first, state.first_period),
        'rows': span.rows,
    }) %}
{% endmacro %}

{# Data: period starts that go back from period `newest` in doubling steps, and end at period `oldest`. #}
{% macro _checkpoints(calendar, newest, oldest) %}
    {%- set times = [] %}
    {%- for power in range(20) if oldest is not none %}
        {%- set time = assay._period_start(calendar, [newest + 1 - 2 ** power, oldest] | max).utc %}
        {%- if time not in times %} {%- do times.append(time) %} {%- endif %}
    {%- endfor %}
    {%- do return(times) %}
{% endmacro %}
