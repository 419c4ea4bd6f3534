{#
  A partial aggregate sums up the value counts that have the same period, segment, column, `frequency`, `kind`, `pii`,
  `label` and `number_value`. All its values occur equally often, so the warehouse's own stable variance needs no
  weights.

  Every value count is in a partial aggregate of one of these kinds:
    empty             NULL, blank text or a placeholder
    out_of_range      NaN, an infinity, or a number beyond 1e140 in size, whose square could overflow a sum
    ordinary          any other value; what is `measured` is the number itself, or the length of a text
  Some are also in one of these:
    value             one value of a column that may be categorical
    pattern           the expanded pattern of texts
    sampled_pattern   the same, from a sample that takes one row in `stride`

  In the macros below, `is_text` is SQL for whether a value count is of a text column, or none if no column is.
#}
{# SQL: the partial aggregates of the value counts in `from`. `fields` has the SQL of `kind` and of any other field. #}
{% macro _partial_aggregates(d, profile, fields, from) %}
    {% set optional_keys = {'pii': d.text, 'label': d.text, 'number_value': d.double} %}
    {% set sketched = profile.sketched if 'measured' in fields %}
    {% set sql -%}
        select
            {{ profile.key }}, kind, frequency,
            {%- for name, type in optional_keys.items() %}
            {% if name not in fields %}cast(null as {{ type }}) as {% endif %}{{ name }},
            {%- endfor %}
            count(*) as value_count,
            {% if sketched -%}
            case
                when column_no in ({{ sketched }}) then least({{ d.sketch.format('sketched') }}, count(*))
                else count(*)
            end
            {%- else %}count(*){% endif %} as distinct_values,
            {%- for name in profile.sums %}
            sum({{ name }}) as {{ name }},
            {%- endfor %}
            min(measured) as measured_min, max(measured) as measured_max,
            sum(measured) as measured_sum, var_pop(measured) as measured_variance
        from (
            select
            {%- for name, sql in fields.items() %}
            {{ sql }} as {{ name }},
            {%- endfor %}
            {%- for name in ['measured'] + profile.sums | list if name not in fields %}
            cast(null as {{ d.double }}) as {{ name }},
            {%- endfor %}
            {%- if sketched %}
            case
                when column_no in ({{ sketched }}) then coalesce(text_value, {{ d.float_text.format('number_value') }})
            end as sketched,
            {%- endif %}
            {{ 'frequency, ' if 'frequency' not in fields }}{{ profile.key }}
            from {{ from }}
        ) as described
        group by {{ profile.key }}, kind, frequency
            {%- for name in optional_keys if name in fields %}, {{ name }}{% endfor %}
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}

{# Data: the fields of the partial aggregate that every value count is in: `kind`, `measured`, `pii` and the sums. #}
{% macro _figure_fields(d, profile, is_text) %}
    {% set may_be_number = is_text != 'true' %}
    {% set is_in_range = 'abs(number_value) <= 1e140' %}

    {% set kind -%}
            case
                when {{ assay._is_empty_value(d, is_text) }} then 'empty'
                {%- if may_be_number %}
                when not {{ is_in_range }} then 'out_of_range'
                {%- endif %}
                else 'ordinary'
            end
    {%- endset %}
    {% set measured -%}
            case
                {%- if is_text %}
                when {{ is_text }} then cast(length(text_value) as {{ d.double }})
                {%- endif %}
                {%- if may_be_number %}
                when {{ is_in_range }} then number_value
                {%- endif %}
            end
    {%- endset %}
    {% set fields = {'kind': kind, 'measured': measured} %}

    {% set pii_branches -%}
            {%- if is_text and profile.pii %}
                when {{ is_text }} then {{ assay._pii_kinds(d, 'text_value', profile.pii + ['long_number']) }}
            {%- endif %}
            {%- if may_be_number and 'number' in profile.type_classes %}
                when number_value >= 1e12 then case
                    when {{ assay._is_card_number(d, 'number_value', 'text_value') }} then 'credit_card ' else ''
                end || 'long_number '
            {%- endif %}
    {%- endset %}
    {% if pii_branches %} {% do fields.update(pii='case' ~ pii_branches ~ '\n            end') %} {% endif %}

    {% for name, sql in profile.sums.items() %}
        {% do fields.update({name: 'cast({} as {})'.format(sql, d.double)}) %}
    {% endfor %}
    {% do return(fields) %}
{% endmacro %}

{# Data: the fields of the partial aggregate of a pattern. A sampled value stands for at least `stride` rows. #}
{% macro _pattern_fields(d) %}
    {% do return({
        'kind': "case when stride = 1 then 'pattern' else 'sampled_pattern' end",
        'frequency': 'greatest(frequency, stride)',
        'label': assay._expanded_pattern(d, 'text_value'),
    }) %}
{% endmacro %}

{# SQL: whether the value of a value count is empty. #}
{% macro _is_empty_value(d, is_text) -%}
    (
        text_value is null and number_value is null
        {%- if is_text %} or {{ is_text }} and {{ assay._is_blank(d, 'text_value') }} {%- endif %}
    )
{%- endmacro %}

{# SQL: whether a value count is in the sample for patterns. Its chance is its `frequency` divided by `stride`. #}
{% macro _is_in_sample(d, stride) -%}
    ({{ stride }} = 1 or {{ d.modulo.format(d.hash.format('text_value'), stride) }} < frequency)
{%- endmacro %}

{#
  SQL: the stride of the sample for patterns, where 1 means every row. `rows` is SQL for a column's rows in one
  observation, and `is_large` for whether it has over 100,000 values there. Such a column gives about 10,000 rows.
  A column that the scan's state marks as sampled gives about 1,000 rows in each period.
#}
{% macro _stride(d, profile, is_large, rows) %}
    {% set sql -%}
            cast(case
                {%- if profile.sampled %}
                when column_no in ({{ profile.sampled }}) then floor({{ rows }} / 1000) + 1
                {%- endif %}
                when {{ is_large }} then floor({{ rows }} / 10000)
                else 1
            end as {{ d.integer }})
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}
