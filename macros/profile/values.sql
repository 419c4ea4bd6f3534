{#
  So that columns of all types can be counted together, a value becomes a pair:
    number_value  a double, for numbers and for times, which are in seconds since 1970
    text_value    for text and booleans, and for a number or a time that a double would round
  Most numbers therefore never become text.
#}
{# Data: SQL for the `text_value` and the `number_value` of a column whose value is `sql`. #}
{% macro _counted_value(d, column, sql) %}
    {% do return([
        assay._text_value(d, column, sql) or 'cast(null as ' ~ d.text ~ ')',
        assay._number_value(d, column, sql) or 'cast(null as ' ~ d.double ~ ')',
    ]) %}
{% endmacro %}

{# SQL: the `number_value` of a column whose value is `sql`, or none if its type has none. #}
{% macro _number_value(d, column, sql) %}
    {%- if column.type_class == 'time' -%} {{ assay._epoch(d, column.type, sql) }}
    {#- By way of its text, a 32-bit 0.1 stays 0.1 and does not become 0.10000000149. #}
    {%- elif column.type == 'float32' -%} cast(cast({{ sql }} as {{ d.text }}) as {{ d.double }})
    {%- elif column.type == 'decimal' and not assay._fits_double(column) -%} {{ d.decimal_to_double.format(sql) }}
    {%- elif column.type_class == 'number' -%} cast({{ sql }} as {{ d.double }})
    {%- else %} {%- do return(none) %}
    {%- endif %}
{%- endmacro %}

{# SQL: the `text_value` of a column whose value is `sql`, or none if its type has none. #}
{% macro _text_value(d, column, sql) %}
    {%- if column.type == 'text' -%} {{ sql }}
    {%- elif column.type == 'boolean' -%} case when {{ sql }} then 'true' when not {{ sql }} then 'false' end
    {%- elif column.type == 'integer' -%}
        case when {{ sql }} not between -999999999999999 and 999999999999999 then cast({{ sql }} as {{ d.text }}) end
    {%- elif column.type in ['naive', 'zoned'] %}
        {#- A double holds microseconds only within 4e9 seconds of 1970. #}
        {%- set utc = d.zoned_to_naive.format(sql, "'UTC'") if column.type == 'zoned' else sql -%}
        case when abs({{ assay._epoch(d, column.type, sql) }}) > 4e9 then {{ d.iso_text.format(utc) }} end
    {%- elif column.type == 'decimal' and not assay._fits_double(column) -%} cast({{ sql }} as {{ d.text }})
    {%- else %} {%- do return(none) %}
    {%- endif %}
{%- endmacro %}

{# Data: whether a double is sure to hold every digit of a decimal column. #}
{% macro _fits_double(column) %}
    {% set size = modules.re.search('[(]([0-9]+), ?([0-9]+)[)]', column.data_type) %}
    {% do return(size and size.group(1) | int <= 15 and size.group(2) | int <= 6) %}
{% endmacro %}

{# SQL: a column's value, or NULL where it is blank or a placeholder. #}
{% macro _filled_value(d, dataset, column) %}
    {%- set sql = assay._without_placeholders(d, dataset, column) %}
    {%- if column.type_class != 'text' %} {%- do return(sql) %} {%- endif -%}
    case when not {{ assay._is_blank(d, sql) }} then {{ sql }} end
{%- endmacro %}

{#
  SQL: a text that no other value of the column has. Its length comes first, so that the parts of a key can be joined
  and (a, bc) still differs from (ab, c).
#}
{% macro _key_part(d, column) %}
    {%- if column.type == 'float' %} {%- set template = d.float_text %}
    {%- elif column.type_class == 'other' %} {%- set template = d.any_text %}
    {%- elif column.type in ['naive', 'zoned'] %} {%- set template = d.get('timestamp_key', d.plain_text) %}
    {%- else %} {%- set template = d.plain_text %}
    {%- endif %}
    {%- set text = template.format(column.sql) -%}
    cast(length({{ text }}) as {{ d.text }}) || ':' || {{ text }}
{%- endmacro %}

{# SQL: many texts joined into one. They are bracketed in batches, because parsers recurse once for each `||`. #}
{% macro _joined(texts) -%} ({{ texts | batch(30) | map('join', ' || ') | join(') || (') }}) {%- endmacro %}

{# SQL: whether a column has a value at all, whatever its type. #}
{% macro _is_present(d, column) %}
    {% set templates = {'array': d.is_array_present, 'struct': d.is_present} %}
    {% do return(templates.get(column.type, '{0} is not null').format(column.sql)) %}
{% endmacro %}

{# SQL: whether a double is neither NaN nor infinite. NaN either sorts above every number or compares as false. #}
{% macro _is_finite(sql) -%} abs({{ sql }}) <= 1.7976931348623157e308 {%- endmacro %}

{# SQL: the share of `part` in `whole`, from 0 to 100. It is NULL when there is nothing to divide by. #}
{% macro _percent(d, part, whole) -%} 100 * cast({{ part }} as {{ d.double }}) / nullif({{ whole }}, 0) {%- endmacro %}
