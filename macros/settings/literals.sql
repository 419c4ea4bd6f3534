{#
  SQL: each value from YAML as a literal that `_comparable(column)` can be compared with, or as none if it is no value of the
  column's type. YAML reads a bare NO as false and 01234 as 668, so only text is taken for a text column.
#}
{% macro _literals(d, column, values) %}
    {%- set literals, class = [], column.type_class %}
    {%- for value in values %}
        {%- set time = assay._parse_time(value) if class == 'time' %}
        {%- do literals.append(
            assay._quoted(d.string, value) if class == 'text' and value is string
            else value | lower if class == 'boolean' and value | lower in ['true', 'false']
            else value | string | trim
                if class == 'number' and modules.re.match('[+-]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]{1,3})?$', value | string)
            else assay._time_literal(d, column.type, time.time) if time else none
        ) %}
    {%- endfor %}
    {%- do return(literals) %}
{% endmacro %}

{# SQL: a literal of a datetime in the type of a time column, so that a comparison needs no cast and partitions prune. #}
{% macro _time_literal(d, type, time) %}
    {%- do return(d[type ~ '_literal'].format(time.date().isoformat() if type == 'date' else time.isoformat(' '))) %}
{% endmacro %}

{# SQL: the column as it is compared and counted: text by code point, whatever its type or collation. #}
{% macro _comparable(d, column) %}
    {%- do return(d.plain_text.format(column.sql) if column.type_class == 'text' and not column.get('is_plain') else column.sql) %}
{% endmacro %}

{# SQL: the literals of `values` for a column, NULL left out. Stops dbt on one that does not suit the column. #}
{% macro _literals_for(d, place, column, values) %}
    {%- set given = values | reject('none') | list %}
    {%- set literals = assay._literals(d, column, given) %}
    {%- for literal in literals %}
        {%- do assay._fail_incomparable(place, column, given[loop.index0], loop.index) if literal is none %}
    {%- endfor %}
    {%- do return(literals) %}
{% endmacro %}

{# Stops dbt on a value that does not suit a column. For a sensitive one it gives the value's `number` in its list. #}
{% macro _fail_incomparable(place, column, value, number) %}
    {%- do assay._fail(
        place,
        ('value ' ~ number if column.is_declared else assay._shown(value))
        ~ ' cannot be compared with "' ~ column.name ~ '" (' ~ column.data_type ~ ').'
        ~ (' YAML reads it as a boolean or a number: put it in quotes.' if column.type_class == 'text' else '')
    ) %}
{% endmacro %}

{# SQL: the column with its placeholders turned to NULL. #}
{% macro _without_placeholders(d, dataset, column) %}
    {%- set sql = assay._comparable(d, column) %}
    {%- set literals = assay._placeholders(d, dataset, column) if column.placeholders or dataset.settings.empty_values %}
    {%- do return('case when ' ~ sql ~ ' not in (' ~ literals | join(', ') ~ ') then ' ~ sql ~ ' end' if literals else sql) %}
{% endmacro %}

{# SQL: the literals of a column's placeholders. A dataset's apply to each column that they suit. #}
{% macro _placeholders(d, dataset, column) %}
    {%- set literals = assay._literals_for(d, dataset.name ~ ': setting "empty_values"', column, column.placeholders) %}
    {%- for value in dataset.settings.empty_values if value is not none and column.type_class != 'boolean' %}
        {%- if value is boolean %}
            {%- do assay._fail(
                dataset.name ~ ': setting "empty_values"', 'YAML read a value as ' ~ value | lower ~ ': put it in quotes.'
            ) %}
        {%- endif %}
        {%- do literals.extend(assay._literals(d, column, [value | string])) %}
    {%- endfor %}
    {%- do return(literals | select | list) %}
{% endmacro %}
