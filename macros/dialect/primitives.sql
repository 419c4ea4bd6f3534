{# SQL: `text` between the marks of `style`, which is the dialect's `identifier` or `string`. #}
{% macro _quoted(style, text) %}
    {%- set escaped = namespace(text=text | string) %}
    {%- for special, escape in style.escapes %}
        {%- set escaped.text = escaped.text.replace(special, escape) %}
    {%- endfor %}
    {%- do return(style.mark ~ escaped.text ~ style.mark) %}
{% endmacro %}

{# SQL: a text literal, or a NULL of that type. #}
{% macro _text(d, text) %}
    {%- do return('cast(null as ' ~ d.text ~ ')' if text is none else assay._quoted(d.string, text)) %}
{% endmacro %}

{# SQL: a list of text literals, without brackets. #}
{% macro _texts(d, texts) %}
    {%- set literals = [] %}
    {%- for text in texts %} {%- do literals.append(assay._quoted(d.string, text)) %} {%- endfor %}
    {%- do return(literals | join(', ')) %}
{% endmacro %}

{# SQL: a literal of a datetime that has no zone, or a NULL of that type. #}
{% macro _timestamp(d, time) %}
    {%- if time is none %} {%- do return('cast(null as ' ~ d.timestamp ~ ')') %} {%- endif %}
    {%- do return(d.naive_literal.format(time.isoformat(' '))) %}
{% endmacro %}

{# SQL: the seconds since 1970 of a time whose `type` is date, naive or zoned. #}
{% macro _epoch(d, type, sql) %}
    {%- do return((d.get('zoned_epoch', d.epoch) if type == 'zoned' else d.epoch).format(sql)) %}
{% endmacro %}

{# SQL: whether `pattern` occurs anywhere in the text. #}
{% macro _contains(d, sql, pattern) %}
    {%- do return(d.contains.format(sql, assay._quoted(d.string, pattern))) %}
{% endmacro %}

{# SQL: whether the whole text matches `pattern`. #}
{% macro _is_all(d, sql, pattern) %}
    {%- do return(assay._contains(d, sql, '^(' ~ pattern ~ ')' ~ d.regex_end)) %}
{% endmacro %}

{# SQL: the text with every match of `pattern` replaced by fixed text. #}
{% macro _replace_all(d, sql, pattern, replacement) %}
    {%- do return(d.replace_all.format(sql, assay._quoted(d.string, pattern), "'" ~ replacement ~ "'")) %}
{% endmacro %}

{# SQL: a select of constant rows, each a list of SQL values. #}
{% macro _values_rows(names, rows) %}
    {%- set sql -%}
        select * from (values
            {%- for row in rows %}
            ({{ row | join(', ') }}){{ ',' if not loop.last }}
            {%- endfor %}
        ) as constants ({{ names | join(', ') }})
    {%- endset %}
    {%- do return(sql) %}
{% endmacro %}

{#
  Data: which of Assay's types a warehouse type is: integer, decimal, float, float32, date, naive, zoned, text,
  boolean, json, struct, array or other. The dialect's `types` pairs a regex with each, and the first to match wins.
#}
{% macro _type_of(d, data_type) %}
    {%- for pattern, type in d.types if modules.re.match(pattern, data_type | lower) %}
        {%- do return(type) %}
    {%- endfor %}
    {%- do return('other') %}
{% endmacro %}

{# Data: the first value that a query gives, or none if it gives no row. #}
{% macro _first_value(query) %}
    {%- set rows = run_query(query).rows %} {%- do return(rows[0][0] if rows else none) %}
{% endmacro %}
