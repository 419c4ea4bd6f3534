{#
  Data: the history format. Each column is [name, type]. `scan_columns` are the same on every row of a scan, and
  `record_columns` vary.
#}
{% macro _history_format() %}
    {% do return({
        'version': 1,
        'scan_columns': [
            ['format_version', 'integer'], ['scan_id', 'text'], ['scanned_at', 'timestamp'],
            ['recorded_at', 'timestamp'], ['dataset', 'text'], ['project', 'text'],
        ],
        'record_columns': [
            ['record', 'text'], ['period', 'text'], ['observed_at', 'timestamp'], ['is_complete', 'boolean'],
            ['is_estimate', 'boolean'], ['segment', 'text'], ['column_name', 'text'], ['metric', 'text'],
            ['dimension', 'text'], ['value', 'double'], ['row_count', 'integer'], ['detail', 'text'],
        ],
    }) %}
{% endmacro %}

{# Data: all the columns of the history table, each as [name, type]. #}
{% macro _history_columns() %}
    {% set format = assay._history_format() %} {% do return(format.scan_columns + format.record_columns) %}
{% endmacro %}

{# SQL: a select list of typed `columns`. `fields` maps a column's name to its SQL, and the other columns are NULL. #}
{% macro _typed_fields(d, columns, fields) -%}
    {% for name, type in columns -%}
        cast({{ fields.get(name, 'null') }} as {{ d[type] }}) as {{ name }}{{ ',\n    ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{# SQL: the select list of one kind of history record. #}
{% macro _record(d, fields) %}
    {% do return(assay._typed_fields(d, assay._history_format().record_columns, fields)) %}
{% endmacro %}

{# SQL: a select of typed `columns` that has no rows. #}
{% macro _no_rows(d, columns) -%}
    select {{ assay._typed_fields(d, columns, {}) }} from (select 1 as one) as one_row where 1 = 0
{%- endmacro %}
