{# Data: `value` in the one form that the macros use for its shape. Stops dbt if it has another shape. #}
{% macro _checked(place, value, shape) %}
    {%- set is_list = assay._is_list(value) %}
    {%- if shape is not string %}
        {%- do return(value | lower if value | lower in shape else assay._fail_unknown(place, 'value', value, shape)) %}
    {%- elif shape == 'text' and value is string and value | trim or shape == 'flag' and value is boolean
        or shape == 'mapping' and value is mapping or shape == 'list' and is_list %}
        {%- do return(value) %}
    {%- elif shape == 'texts' and (is_list or value is string) %}
        {%- set texts = [] %}
        {%- for item in (value if is_list else [value]) %} {%- do texts.append(assay._checked(place, item, 'text')) %}
        {%- endfor %}
        {%- do return(texts | select | list) %}
    {%- elif shape == 'values' and value is not mapping %}
        {%- do return(assay._checked_values(place, value if is_list else [value])) %}
    {%- elif shape in ['value_lists', 'named_sql'] and value is mapping %}
        {%- do return(assay._checked_entries(place, value, 'text' if shape == 'named_sql' else 'values')) %}
    {%- elif shape == 'metrics' and is_list %} {%- do return(assay._checked_metrics(place, value)) %}
    {%- endif %}
    {%- do return(assay._checked_quantity(place, value, shape)) %}
{% endmacro %}

{% macro _is_list(value) %}
    {%- do return(value is sequence and value is not string and value is not mapping) %}
{% endmacro %}

{# Data: `_checked` for counts, times, ages and zones. Whatever fits no shape ends here. #}
{% macro _checked_quantity(place, value, shape) %}
    {%- if shape in ['count', 'positive'] and value is number and value is not boolean and value == value | int
        and value >= (0 if shape == 'count' else 1) %}
        {%- do return(value | int) %}
    {%- elif shape == 'time' and assay._parse_time(value) %} {%- do return(value | string) %}
    {%- elif shape == 'age' and assay._parse_age(value) is not none or shape == 'timezone' and value == 'UTC' %}
        {%- do return(value) %}
    {%- elif shape == 'timezone' and value is string %}
        {%- for zone in modules.pytz.all_timezones if zone | lower == value | lower %} {%- do return(zone) %}
        {%- endfor %}
        {%- do return(assay._fail_unknown(place, 'time zone', value, modules.pytz.common_timezones)) %}
    {%- endif %}
    {%- do return(assay._fail_shape(place, value, shape)) %}
{% endmacro %}

{# Data: single values, with a date as text. #}
{% macro _checked_values(place, given) %}
    {%- set items = [] %}
    {%- for item in given %}
        {%- if item is iterable and item is not string %}
            {%- do return(assay._fail(place, 'expected single values, not ' ~ assay._shown(item) ~ '. Put text in quotes.')) %}
        {%- endif %}
        {%- do items.append(item if item is none or item is number else item | string) %}
    {%- endfor %}
    {%- do return(items) %}
{% endmacro %}

{# Data: a mapping from names to values of one shape. #}
{% macro _checked_entries(place, given, shape) %}
    {%- set entries = {} %}
    {%- for key, entry in given.items() %}
        {%- do entries.update({assay._checked(place, key, 'text'): assay._checked(place ~ ', "' ~ key ~ '"', entry, shape)}) %}
    {%- endfor %}
    {%- do return(none if none in entries or none in entries.values() else entries) %}
{% endmacro %}

{# Stops dbt on a value that is not of its shape. #}
{% macro _fail_shape(place, value, shape) %}
    {%- set expected = fromjson('{
        "text": "text",
        "texts": "a name or a list of names",
        "flag": "true or false",
        "mapping": "`key: value` pairs",
        "list": "a list",
        "count": "a whole number, 0 or more",
        "positive": "a whole number, 1 or more",
        "values": "a list of values",
        "value_lists": "a list of values for each column, such as {status: [paid, shipped]}",
        "named_sql": "SQL for each name, such as {net: amount - discount}",
        "metrics": "a list of metrics",
        "time": "an ISO date or time, year first, such as 2024-01-31",
        "age": "a number and a unit (s, m, h, d, w, M or y), such as 30d",
        "timezone": "the name of a time zone, such as Europe/Paris"
    }') %}
    {%- do return(assay._fail(
        place,
        'expected ' ~ expected[shape] ~ ', not ' ~ assay._shown(value) ~ '.'
        ~ (' If it is meant as text, put it in quotes.' if shape == 'text' and value is not iterable else '')
    )) %}
{% endmacro %}

{# Data: a value from YAML as a message shows it. #}
{% macro _shown(value) %}
    {%- if value is none %} {%- do return('null') %} {%- endif %}
    {%- do return('"' ~ value ~ '"' if value is string else value | lower if value is boolean else value | string) %}
{% endmacro %}

{# Data: custom metrics, each with every key. #}
{% macro _checked_metrics(place, given) %}
    {%- set table = fromjson('{
        "name": ["text", null],
        "description": ["text", null],
        "aggregate": [["sum", "avg", "min", "max", "count", "count_distinct", "median", "stddev"], null],
        "column": ["text", null],
        "sql": ["text", null],
        "group_by": ["text", null]
    }') %}
    {%- set metrics = {} %}
    {%- for entry in given %}
        {%- set here = place ~ ', metric "' ~ (entry.name if entry is mapping and entry.get('name') else loop.index) ~ '"' %}
        {%- set metric = assay._defaults(table) %}
        {%- do metric.update(assay._checked_keys(here, entry, table)) %}
        {%- if not metric.name %} {%- do assay._fail(here, 'needs a "name".') %}
        {%- elif metric.name in metrics %}
            {%- do assay._fail(here, 'two metrics have this name.') %}
            {%- elif (metric.sql and (metric.aggregate or metric.column)) or not (metric.sql or metric.aggregate) %}
            {%- do assay._fail(here, 'needs either "aggregate" with "column", or "sql".') %}
        {%- elif not metric.sql and not metric.column and metric.aggregate != 'count' %}
            {%- do assay._fail(here, 'needs the "column" to take the ' ~ metric.aggregate ~ ' of.') %}
        {%- else %} {%- do metrics.update({metric.name: metric}) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(metrics.values() | list) %}
{% endmacro %}
