{# Data: the history format. `scan_columns` are the same on every row of a scan; `record_columns` vary. #}
{% macro _history_format() %}
    {%- do return(fromjson('{
        "version": 1,
        "scan_columns": [
            ["format_version", "integer"], ["scan_id", "text"], ["scanned_at", "timestamp"],
            ["recorded_at", "timestamp"], ["dataset", "text"], ["project", "text"]
        ],
        "record_columns": [
            ["record", "text"], ["period", "text"], ["observed_at", "timestamp"], ["is_complete", "boolean"],
            ["is_estimate", "boolean"], ["segment", "text"], ["column_name", "text"], ["metric", "text"],
            ["dimension", "text"], ["value", "double"], ["row_count", "integer"], ["detail", "text"]
        ]
    }')) %}
{% endmacro %}

{# SQL: a select list of `columns`, typed, from `fields` (name to SQL); NULL where there is no field. #}
{% macro _typed_fields(d, columns, fields) %}
    {%- set items = [] %}
    {%- for name, type in columns %}
        {%- do items.append('cast(' ~ fields.get(name, 'null') ~ ' as ' ~ d[type] ~ ') as ' ~ name) %}
    {%- endfor %}
    {%- do return(items | join(',\n    ')) %}
{% endmacro %}

{# SQL: the select list of one kind of history record. #}
{% macro _record(d, fields) %}
    {%- do return(assay._typed_fields(d, assay._history_format().record_columns, fields)) %}
{% endmacro %}
