{#
  SQL: whether a time lies between two `ends`, given in either order. A date as the upper end includes its whole day.
#}
{% macro _in_time_range(scope, rule, value, ends) %}
    {%- set bounds = [] %}
    {%- for end in ends %}
        {%- set bound = none if end is none else assay._parse_time_bound(scope, end | string | trim) %}
        {%- if end is not none and not bound %}
            {%- set fix = 'Write an ISO date or time, @now, an age such as 12h, or +1d.' %}
            {%- do return(assay._fail_rule(rule, assay._shown(end) ~ ' is not a time. ' ~ fix)) %}
        {%- endif %}
        {%- do bounds.append(bound) %}
    {%- endfor %}
    {%- set low, high = bounds if none in bounds else bounds | sort(attribute='time') %}
    {%- if high %} {%- do high.update(time=assay._upper_bound(high, scope.zone)) %} {%- endif %}

    {%- set conditions = [
        value.sql ~ ' >= ' ~ assay._time_bound_sql(scope, value.type, low) if low,
        value.sql ~ ' <= ' ~ assay._time_bound_sql(scope, value.type, high) if high,
    ] %}
    {%- do return(conditions | select | join(' and ')) %}
{% endmacro %}

{#
  Data: one end of a range of times as {time}, or none if the text is not a time. An ISO time also has `is_date`.
  `@now`, an age in the past (`12h`) and an age in the future (`+1d`) have `is_relative`.
#}
{% macro _parse_time_bound(scope, text) %}
    {%- set age = 0 if text | lower == '@now' else assay._parse_age(text[1:] if text[:1] in '+-' else text) %}
    {%- if age is none %} {%- do return(assay._parse_time(text, scope.zone)) %} {%- endif %}
    {%- set offset = modules.datetime.timedelta(seconds=age if text[0] == '+' else -age) %}
    {%- do return({'time': scope.now + offset, 'is_relative': true}) %}
{% endmacro %}

{#
  SQL: a bound as a time of this `type`. It is normally a constant. The SQL of a view outlives this run, so there (the
  dataset `is_live`) a relative bound follows the warehouse's clock.
#}
{% macro _time_bound_sql(scope, type, bound) %}
    {%- set d = scope.d %}
    {%- if not (bound.is_relative and scope.dataset.is_live) %}
        {%- do return(assay._bound(d, {'type': type, 'zone': scope.zone}, bound.time)) %}
    {%- endif %}

    {%- set offset = (bound.time - scope.now).total_seconds() | int %}
    {%- set epoch = '(' ~ assay._epoch(d, 'zoned', 'current_timestamp') ~ ' + (' ~ offset ~ '))' %}
    {%- set zoned = d.naive_to_zoned.format(d.from_epoch.format(epoch), "'UTC'") %}
    {%- set local = d.zoned_to_naive.format(zoned, assay._text(d, scope.zone)) %}
    {%- do return({'zoned': zoned, 'naive': local, 'date': 'cast(' ~ local ~ ' as date)'}[type]) %}
{% endmacro %}
