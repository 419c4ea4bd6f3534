{#
  A shape is the kind of value that a setting takes. It is one of the names that `_fail_shape` lists, or a list of the
  words allowed. A schema gives [shape, default] for each key of a mapping.

  Data: `value` in the one form that the macros use for its shape. A value of another shape is a fault.
#}
{% macro _checked(place, value, shape) %}
    {%- if shape is not string %}
        {%- do return(value | lower if value | lower in shape else assay._fail_unknown(place, 'value', value, shape)) %}
    {%- elif shape == 'text' and value is string and value | trim
        or shape == 'flag' and value is boolean
        or shape == 'mapping' and value is mapping %}
        {%- do return(value) %}
    {%- endif %}

    {%- set is_list = assay._is_list(value) %}
    {%- if shape == 'list' and is_list %} {%- do return(value) %}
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

{# Data: the keys of `given`, each checked against a schema. A null stands for the key's default. #}
{% macro _checked_keys(place, given, schema) %}
    {%- if given is none %} {%- do return({}) %}
    {%- elif given is not mapping %}
        {%- do assay._fail(place, 'expected settings as `key: value` pairs, not ' ~ assay._shown(given) ~ '.') %}
        {%- do return({}) %}
    {%- endif %}

    {%- set checked = {} %}
    {%- for key, value in given.items() %}
        {%- if key in schema %}
            {%- set shape, default = schema[key] %}
            {%- set result = none if value is none
                else assay._checked(place ~ ': setting "' ~ key ~ '"', value, shape) %}
            {%- do checked.update({key: default if result is none else result}) %}
        {%- else %} {%- do assay._fail_unknown(place, 'setting', key, schema) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(checked) %}
{% endmacro %}

{# Data: each key of a schema with its default. #}
{% macro _defaults(schema) %} {%- do return(dict(zip(schema, schema.values() | map('last')))) %} {% endmacro %}

{# Data: whether a value is a list. To Jinja, text and mappings are sequences too. #}
{% macro _is_list(value) %}
    {%- do return(value is sequence and value is not string and value is not mapping) %}
{% endmacro %}

{# Data: as `_checked`, for counts, times, ages and time zones. It also reports every value that fits no other shape. #}
{% macro _checked_quantity(place, value, shape) %}
    {%- if shape in ['count', 'positive'] %}
        {%- set is_whole = value is number and value is not boolean and value == value | int %}
        {%- if is_whole and value >= (0 if shape == 'count' else 1) %} {%- do return(value | int) %} {%- endif %}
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

{# Data: a list of single values, in which a date becomes text. #}
{% macro _checked_values(place, given) %}
    {%- set values = [] %}
    {%- for value in given %}
        {%- if value is iterable and value is not string %}
            {%- do return(assay._fail(
                place, 'expected single values, not ' ~ assay._shown(value) ~ '. Put text in quotes.'
            )) %}
        {%- endif %}
        {%- do values.append(value if value is none or value is number else value | string) %}
    {%- endfor %}
    {%- do return(values) %}
{% endmacro %}

{# Data: a mapping from names to values that all have one shape. #}
{% macro _checked_entries(place, given, shape) %}
    {%- set entries = {} %}
    {%- for key, value in given.items() %}
        {%- set name = assay._checked(place, key, 'text') %}
        {%- do entries.update({name: assay._checked(place ~ ', "' ~ key ~ '"', value, shape)}) %}
    {%- endfor %}
    {%- do return(none if none in entries or none in entries.values() else entries) %}
{% endmacro %}

{# Data: the custom metrics that are sound, each with every key filled in. #}
{% macro _checked_metrics(setting, given) %}
    {%- set schema = {
        'name': ['text', none],
        'description': ['text', none],
        'aggregate': [['sum', 'avg', 'min', 'max', 'count', 'count_distinct', 'median', 'stddev'], none],
        'column': ['text', none],
        'sql': ['text', none],
        'group_by': ['text', none],
    } %}
    {%- set metrics = {} %}
    {%- for entry in given %}
        {%- set place = setting ~ ', metric "' ~ (entry is mapping and entry.get('name') or loop.index) ~ '"' %}
        {%- set metric = dict(assay._defaults(schema), **assay._checked_keys(place, entry, schema)) %}
        {%- if not metric.name %} {%- do assay._fail(place, 'needs a "name".') %}
        {%- elif metric.name in metrics %} {%- do assay._fail(place, 'two metrics have this name.') %}
        {%- elif metric.sql and (metric.aggregate or metric.column) or not (metric.sql or metric.aggregate) %}
            {%- do assay._fail(place, 'needs either "aggregate" with "column", or "sql".') %}
        {%- elif not metric.sql and not metric.column and metric.aggregate != 'count' %}
            {%- do assay._fail(place, 'needs the "column" to take the ' ~ metric.aggregate ~ ' of.') %}
        {%- else %} {%- do metrics.update({metric.name: metric}) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(metrics.values() | list) %}
{% endmacro %}

{# Reports a value that does not have its shape. #}
{% macro _fail_shape(place, value, shape) %}
    {%- set expected = {
        'text': 'text',
        'texts': 'a name or a list of names',
        'flag': 'true or false',
        'mapping': '`key: value` pairs',
        'list': 'a list',
        'count': 'a whole number, 0 or more',
        'positive': 'a whole number, 1 or more',
        'values': 'a list of values',
        'value_lists': 'a list of values for each column, such as {status: [paid, shipped]}',
        'named_sql': 'SQL for each name, such as {net: amount - discount}',
        'metrics': 'a list of metrics',
        'time': 'an ISO date or time, year first, such as 2024-01-31',
        'age': 'a number and a unit (s, m, h, d, w, M or y), such as 30d',
        'timezone': 'the name of a time zone, such as Europe/Paris',
    } %}
    {%- set fix = ' If it is meant as text, put it in quotes.' if shape == 'text' and value is not iterable %}
    {%- do return(assay._fail(place, 'expected ' ~ expected[shape] ~ ', not ' ~ assay._shown(value) ~ '.' ~ fix)) %}
{% endmacro %}
