{#
  SQL: for each value from YAML, a literal that `_comparable(column)` can be compared with, or none if the value does
  not suit the column's type. YAML reads a bare NO as false and 01234 as 668, so a text column accepts only text.
#}
{% macro _literals(d, column, values) %}
    {%- set number = '[+-]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]{1,3})?$' %}
    {%- set literals, class = [], column.type_class %}
    {%- for value in values %}
        {%- set parsed = assay._parse_time(value) if class == 'time' %}
        {%- do literals.append(
            assay._quoted(d.string, value) if class == 'text' and value is string
            else value | lower if class == 'boolean' and value | lower in ['true', 'false']
            else value | string | trim if class == 'number' and modules.re.match(number, value | string)
            else assay._time_literal(d, column.type, parsed.time) if parsed
            else none
        ) %}
    {%- endfor %}
    {%- do return(literals) %}
{% endmacro %}

{# SQL: the literals of `values` for a column, leaving out NULL. A value that does not suit the column is a fault. #}
{% macro _literals_for(d, place, column, values) %}
    {%- set given = values | reject('none') | list %}
    {%- set literals = assay._literals(d, column, given) %}
    {%- for literal in literals %}
        {%- if literal is none %}
            {%- do assay._fail_incomparable(place, column, given[loop.index0], loop.index) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(literals) %}
{% endmacro %}

{#
  Reports a value that does not suit a column. If the column is private, it gives only the value's `number` in its list.
#}
{% macro _fail_incomparable(place, column, value, number) %}
    {%- set shown = 'value ' ~ number if column.is_declared else assay._shown(value) %}
    {%- set fix = ' YAML reads it as a boolean or a number: put it in quotes.' if column.type_class == 'text' %}
    {%- do assay._fail(
        place, shown ~ ' cannot be compared with "' ~ column.name ~ '" (' ~ column.data_type ~ ').' ~ fix
    ) %}
{% endmacro %}

{#
  SQL: a datetime as a literal of a time column's own `type`. A comparison then needs no cast, and prunes partitions.
#}
{% macro _time_literal(d, type, time) %}
    {%- do return(d[type ~ '_literal'].format(time.date().isoformat() if type == 'date' else time.isoformat(' '))) %}
{% endmacro %}

{# SQL: the column as Assay compares and counts it. Text is compared by code point, whatever its type or collation. #}
{% macro _comparable(d, column) %}
    {%- set needs_cast = column.type_class == 'text' and not column.get('is_plain') %}
    {%- do return(d.plain_text.format(column.sql) if needs_cast else column.sql) %}
{% endmacro %}

{#
  SQL: the comparable column with its placeholders turned to NULL. A placeholder is a value listed in `empty_values`.
#}
{% macro _without_placeholders(d, dataset, column) %}
    {%- set sql = assay._comparable(d, column) %}
    {%- set literals = assay._placeholders(d, dataset, column)
        if column.placeholders or dataset.settings.empty_values %}
    {%- if not literals %} {%- do return(sql) %} {%- endif %}
    {%- do return('case when ' ~ sql ~ ' not in (' ~ literals | join(', ') ~ ') then ' ~ sql ~ ' end') %}
{% endmacro %}

{# SQL: the literals of a column's own placeholders, and of those of its dataset that suit its type. #}
{% macro _placeholders(d, dataset, column) %}
    {%- set place = dataset.name ~ ': setting "empty_values"' %}
    {%- set literals = assay._literals_for(d, place, column, column.placeholders) %}
    {%- for value in dataset.settings.empty_values if value is not none and column.type_class != 'boolean' %}
        {%- if value is boolean %}
            {%- do assay._fail(place, 'YAML read a value as ' ~ value | lower ~ ': put it in quotes.') %}
        {%- endif %}
        {%- do literals.extend(assay._literals(d, column, [value | string])) %}
    {%- endfor %}
    {%- do return(literals | select | list) %}
{% endmacro %}
