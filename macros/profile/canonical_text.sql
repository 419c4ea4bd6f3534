{# SQL: the canonical text of a column's value, which is the same on every warehouse: 1.5, 1e30, 2024-01-31T10:00:00. #}
{% macro _canonical_text(d, column) %}
    {% set sql = assay._comparable(d, column) %}
    {% if column.type == 'integer' %} {% do return('cast({} as {})'.format(sql, d.text)) %} {% endif %}

    {% set spelling = assay._spelling(column) %}
    {% set text, number = assay._counted_value(d, column, sql) %}
    {% do return(text if spelling == 'text' else assay._spelled(d, spelling, text, number)) %}
{% endmacro %}

{# Data: how a column's values are spelled: as a `number`, a `date` or a `timestamp`, or as the `text` that they are. #}
{% macro _spelling(column) %}
    {% if column.type_class == 'time' %} {% do return('date' if column.type == 'date' else 'timestamp') %} {% endif %}
    {% do return('number' if column.type_class == 'number' else 'text') %}
{% endmacro %}

{# SQL: the canonical text of a number, date or timestamp, from its `text_value` and its `number_value`. #}
{% macro _spelled(d, spelling, text, number) %}
    {% if spelling == 'number' %}
        {% set printed = d.float_text.format(number) %}
        {% set with_exponent = assay._replace_all(d, 'lower(' ~ printed ~ ')', '([.]0)?e[+]?', 'e') %}
        {# A cast to a decimal writes out the exponent that a warehouse may print. #}
        {% set in_full -%}
                    coalesce({{ text }}, case
                        when abs({{ number }}) < 1e15
                        then cast(cast({{ printed }} as {{ d.decimal.format(23) }}) as {{ d.text }})
                        else cast(cast({{ printed }} as {{ d.decimal.format(2) }}) as {{ d.text }})
                    end)
        {%- endset %}
    {% else %}
        {% set iso %}coalesce({{ text }}, {{ d.iso_text.format(d.from_epoch.format(number)) }}){% endset %}
    {% endif %}

    {% set sql -%}
                case
                    when {{ d.is_nan.format(number) }} then 'NaN'
                    when not {{ assay._is_finite(number) }}
                    then case when {{ number }} > 0 then 'Infinity' else '-Infinity' end
                    {%- if spelling == 'number' %}
                    when {{ text }} is null and {{ number }} <> 0
                        and (abs({{ number }}) < 1e-6 or abs({{ number }}) >= 1e30)
                    then replace({{ with_exponent }}, 'e-0', 'e-')
                    when {{ text }} not like '%.%' then {{ text }}
                    when {{ number }} = 0 and {{ text }} is null then '0'
                    else {{ d.trim_zeros.format(in_full) }}
                    {%- elif spelling == 'date' %}
                    else {{ assay._replace_all(d, iso, 'T.*', '') }}
                    {%- else %}
                    else {{ d.trim_zeros.format(iso) }}
                    {%- endif %}
                end
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}

{# SQL: the value of a column whose canonical text is `text`. It is NULL for a time that ISO 8601 cannot spell. #}
{% macro _from_canonical_text(d, column, text) %}
    {%- if column.type_class == 'number' -%}
        cast({{ text }} as {{ d.cast_types.get(column.data_type, column.data_type) }})
    {%- elif column.type_class == 'time' %}
        {%- set iso = assay._iso_patterns() %}
        {%- set is_iso = assay._is_all(d, text, iso.date ~ iso.time ~ '?') %}
        {%- set time %}case when {{ is_iso }} then {{ text }} end{% endset %}
        {%- if column.type == 'date' -%} cast({{ time }} as date)
        {%- elif column.type == 'naive' -%} {{ d.text_to_naive.format(time) }}
        {%- else -%} {{ d.text_to_zoned.format("({} || 'Z')".format(time)) }}
        {%- endif %}
    {%- elif column.type == 'boolean' -%} ({{ text }} = 'true')
    {%- else -%} {{ text }}
    {%- endif %}
{%- endmacro %}
