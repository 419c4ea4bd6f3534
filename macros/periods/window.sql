{#
  Data: which periods a delta or historic scan measures, or none if there are none. Also advances the plan's state.
    periods             [{local, utc, period, is_complete}]. Older rows, if they are measured, are the first entry
    read_from, read_to  the UTC times between which rows are read; `read_from` is none if there is no lower bound
    condition           SQL: the row is read
    period_start        SQL: the `local` of the row's period
    since               SQL: the row counts towards the dataset's totals; none if all do
    is_current          whether history is up to date after this scan, so that totals can be compared with it
    checkpoints         UTC times before which the rows are counted
    rows                how many rows a backfill reads; otherwise 0
#}
{% macro _window(d, run, plan) %}
    {% set settings, clock, state = plan.settings, plan.clock, plan.state %}

    {# Hours are those of UTC where the zone allows it, so that the hour which the clocks repeat is two periods. #}
    {% set has_whole_hour_offset = assay._to_local(run.now, clock.zone).minute == run.now.minute %}
    {% set by_utc = settings.period == 'hour' and clock.type == 'zoned' and has_whole_hour_offset %}
    {% set calendar = {'period': settings.period, 'zone': 'UTC' if by_utc else clock.zone} %}

    {% set running = assay._period_number(calendar, run.now) %}
    {% set since = assay._parse_time(settings.since, clock.zone).time if settings.since else none %}
    {% set span = assay._span(d, run, plan, calendar, running, since) %}
    {% if span.first > span.last %}
        {% do log('Assay: ' ~ plan.name ~ ' has no period in the range to scan.', info=true) %} {% do return(none) %}
    {% elif span.last - span.first > 20000 %}
        {% do assay._fail(
            plan.name,
            'this scan would measure ' ~ (span.last - span.first) ~ ' periods, and the limit is 20,000. '
            ~ 'Scan a shorter range, or set "since".'
        ) %}
    {% endif %}
    {% if span.reads_older_rows and span.has_rows %} {% do state.update(first_period=span.first) %} {% endif %}
    {% if span.is_current %} {% do state.update(running_period=running) %} {% endif %}

    {% set start = assay._period_start(calendar, span.first).utc %}
    {% set end = assay._period_start(calendar, span.last + 1).utc %}
    {% set read_from = since if span.reads_older_rows else [start, since or start] | max %}
    {% set is_before_end = clock.sql ~ ' < ' ~ assay._bound(d, clock, end) %}

    {# The horizon may reach into the next period. Rows there count as future ones, since no period holds them yet. #}
    {% if span.last == running and end <= run.horizon %} {% do clock.update(is_dated=is_before_end) %} {% endif %}

    {% set condition -%}
        {% if read_from %}{{ clock.sql }} >= {{ assay._bound(d, clock, read_from) }} and {% endif -%}
        {{ clock.is_dated if span.last == running else is_before_end }}
    {%- endset %}
    {% set is_counted -%}
        {% if since %}({{ clock.sql }} >= {{ assay._bound(d, clock, since) }} or {{ clock.sql }} is null){% endif %}
    {%- endset %}
    {% do return(dict(
        assay._periods_of(d, clock, calendar, span, running, since),
        read_from=read_from,
        read_to=[end, run.now] | min,
        condition=condition,
        since=is_counted or none,
        is_current=span.is_current,
        checkpoints=assay._checkpoints(calendar, span.first, state.first_period),
        rows=span.rows,
    )) %}
{% endmacro %}

{# Data: the `periods` and `period_start` of a window. #}
{% macro _periods_of(d, clock, calendar, span, running, since) %}
    {% set truncate = d.get('truncate_' ~ calendar.period, d.truncate) %}
    {% set truncated = truncate.format(assay._local_time(d, clock, calendar.zone), calendar.period) %}

    {# Each special case is a condition, and the start of the period that the rows which meet it go to. #}
    {% set older, periods, special_cases = [], [], [] %}
    {% if span.reads_older_rows %}
        {% set start = assay._bound(d, clock, assay._period_start(calendar, span.first).utc) %}
        {% set older = [dict(assay._period_start(calendar, span.first - 1), period='older', is_complete=false)] %}
        {% do special_cases.append((clock.sql ~ ' < ' ~ start, older[0].local)) %}
    {% endif %}

    {% for number in range(span.first, span.last + 1) %}
        {% set period = assay._period_start(calendar, number) %}
        {% if periods and periods[-1].utc == period.utc %}
            {# The clocks skipped the hour before this one. Rows that claim that hour join this one. #}
            {% set skipped = periods.pop() %}
            {% do special_cases.append((truncated ~ ' = ' ~ assay._timestamp(d, skipped.local), period.local)) %}
        {% endif %}

        {# A period that `since` cuts short is not complete, so that no baseline learns from it. #}
        {% set is_cut_short = since is not none and period.utc < since %}
        {% do periods.append(dict(period, period=calendar.period, is_complete=number < running and not is_cut_short)) %}
    {% endfor %}

    {% set with_special_cases -%}
        case
            {%- for condition, local in special_cases %}
            when {{ condition }} then {{ assay._timestamp(d, local) }}
            {%- endfor %}
            else {{ truncated }}
        end
    {%- endset %}
    {% do return({'periods': older + periods, 'period_start': with_special_cases if special_cases else truncated}) %}
{% endmacro %}

{# Data: period starts that go back from period `newest` in doubling steps, and end at period `oldest`. #}
{% macro _checkpoints(calendar, newest, oldest) %}
    {% set times = [] %}
    {% for power in range(20) if oldest is not none %}
        {% set number = [newest + 1 - 2 ** power, oldest] | max %}
        {% do times.append(assay._period_start(calendar, number).utc) %}
    {% endfor %}
    {% do return(times | unique | list) %}
{% endmacro %}
