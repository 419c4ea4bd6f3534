{#
  Data: regexes for an ISO date that exists, for a time of day after it, and for a zone after that. Jinja and SQL share
  them.
#}
{% macro _iso_patterns() %}
    {%- set year = '([1-9][0-9]{3}|0[0-9]{2}[1-9]|0[0-9][1-9]0|0[1-9]00)' %}
    {%- set month_and_day = '((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)' %}
    {%- set multiple_of_4 = '(0[48]|[2468][048]|[13579][26])' %}
    {%- set leap_day = '([0-9]{2}' ~ multiple_of_4 ~ '|' ~ multiple_of_4 ~ '00)-02-29' %}
    {%- do return({
        'date': '(' ~ year ~ '-' ~ month_and_day ~ '|' ~ leap_day ~ ')',
        'time': '([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?)',
        'zone': '( ?(Z|[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?))',
    }) %}
{% endmacro %}

{#
  Data: an ISO date or time as {time, is_date}, or none if the value is neither. `time` is a UTC datetime without a
  zone. Text that names no zone is read in `zone`.
#}
{% macro _parse_time(value, zone='UTC') %}
    {%- set iso = assay._iso_patterns() %}
    {%- set text = value | string | trim | upper %}
    {%- if not modules.re.match(iso.date ~ '(' ~ iso.time ~ iso.zone ~ '?)?$', text) %}
        {%- do return(none) %}
    {%- endif %}

    {%- set fields = '(....)-(..)-(..)(?:.(..):(..)(?::(..)(?:[.]([0-9]+))?)?)? ?(Z|[+-])?(..)?:?(..)?' %}
    {%- set year, month, day, hour, minute, second, fraction, sign, zone_hours, zone_minutes
        = modules.re.match(fields, text).groups() %}
    {%- set microsecond = ((fraction or '') ~ '000000')[:6] %}
    {%- set time = modules.datetime.datetime(
        year | int, month | int, day | int,
        (hour or 0) | int, (minute or 0) | int, (second or 0) | int, microsecond | int
    ) %}
    {%- if not sign %} {%- do return({'time': assay._to_utc(time, zone), 'is_date': not hour}) %} {%- endif %}

    {%- set offset = modules.datetime.timedelta(hours=(zone_hours or 0) | int, minutes=(zone_minutes or 0) | int) %}
    {%- do return({'time': time + offset if sign == '-' else time - offset, 'is_date': false}) %}
{% endmacro %}

{#
  Data: the UTC time that a result of `_parse_time` means as the upper end of a range. A date includes its whole day.
#}
{% macro _upper_bound(parsed, zone) %}
    {%- if not parsed.is_date %} {%- do return(parsed.time) %} {%- endif %}
    {%- set day = assay._to_local(parsed.time, zone) %}
    {%- set end_of_day = day.replace(hour=23, minute=59, second=59, microsecond=999999) %}
    {%- do return(assay._to_utc(end_of_day, zone)) %}
{% endmacro %}

{#
  Data: an age such as `30d` in seconds, or none if it is not an age of at most 1,000 years. `m` is a minute, `M` a
  month.
#}
{% macro _parse_age(value) %}
    {%- set match = modules.re.match('([0-9]{1,9}) ?([smhdwMySHDWY])$', value | string | trim) %}
    {%- if not match %} {%- do return(none) %} {%- endif %}
    {%- set count, unit = match.groups() %}
    {#- A month has 30 days, and a year 365. #}
    {%- set seconds = {'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 604800, 'M': 2592000, 'y': 31536000} %}
    {%- set age = count | int * seconds[unit if unit == 'M' else unit | lower] %}
    {%- do return(age if age <= 1000 * seconds.y else none) %}
{% endmacro %}

{# Data: the UTC time at which clocks in `zone` show `time`. If they show it twice, this is the earlier one. #}
{% macro _to_utc(time, zone) %}
    {%- if zone == 'UTC' %} {%- do return(time) %} {%- endif %}
    {%- set timezone = modules.pytz.timezone(zone) %}
    {%- set if_summer_time = time - timezone.localize(time, true).utcoffset() %}
    {%- if assay._to_local(if_summer_time, zone) == time %} {%- do return(if_summer_time) %} {%- endif %}
    {%- do return(time - timezone.localize(time, false).utcoffset()) %}
{% endmacro %}

{# Data: what clocks in `zone` show at a UTC time. #}
{% macro _to_local(time, zone) %}
    {%- if zone == 'UTC' %} {%- do return(time) %} {%- endif %}
    {%- do return(modules.pytz.utc.localize(time).astimezone(modules.pytz.timezone(zone)).replace(tzinfo=none)) %}
{% endmacro %}
