{#
  A tally sums up value counts that are alike: the same period, segment and column, the same number of rows `n`, and the
  same `kind`, `pii`, `label` and `number_value`. The kinds:
    empty, plain, zero, huge, non_finite   each value count is in one of these; `x` (the number, or a text's length) is aggregated
    value                                  a value of a column that may be categorical
    pattern, sampled_pattern               the expanded pattern of a text, in a sample of the values if `stride` is over 1
  Because all values of a tally have the same `n`, the warehouse's own stable variance needs no weights. Huge numbers
  are tallied in units of 1e180, so that no sum or square overflows.
#}
{# SQL: whether a value count is empty. `is_text` is SQL: whether it is of a text column; none if no column is. #}
{% macro _is_empty_count(d, is_text) %}
    {%- do return(
        '(text_value is null and number_value is null{})'.format(' or {} and {}'.format(is_text, assay._is_blank(d, 'text_value')) if is_text else '')
    ) %}
{% endmacro %}

{# Data: SQL for the `kind`, `x` and `pii` of the tally that every value count is in. #}
{% macro _figure_fields(d, profile, is_text) %}
    {% set has_numbers = is_text != 'true' %}
    {% set is_finite = assay._is_finite('number_value') %}
    {% set kind -%}
            case
                when {{ assay._is_empty_count(d, is_text) }} then 'empty'
                {%- if has_numbers %}
                when number_value = 0 then 'zero'
                when not {{ is_finite }} then 'non_finite'
                when abs(number_value) > 1e140 then 'huge'
                {%- endif %}
                else 'plain'
            end
    {%- endset %}
    {% set x -%}
            case
                {%- if is_text %}
                when {{ is_text }} then cast(length(text_value) as {{ d.double }})
                {%- endif %}
                {%- if has_numbers %}
                when abs(number_value) <= 1e140 then number_value
                when {{ is_finite }} then number_value / 1e180
                {%- endif %}
            end
    {%- endset %}
    {% set fields = {'kind': kind, 'x': x} %}
    {% set pii -%}
            {%- if is_text and profile.pii %}
                when {{ is_text }} then {{ assay._pii_kinds(d, 'text_value', profile.pii + ['long_number']) }}
            {%- endif %}
            {%- if has_numbers and profile.has_numbers %}
                when number_value >= 1e12
                then case when {{ assay._is_card_number(d, 'number_value', 'text_value') }} then 'credit_card ' else '' end || 'long_number '
            {%- endif %}
    {%- endset %}
    {% if pii %} {% do fields.update(pii='case' ~ pii ~ '\n            end') %} {% endif %}
    {% do return(fields) %}
{% endmacro %}

{# Data: SQL for the fields of a text's pattern tally. #}
{% macro _pattern_fields(d) %}
    {%- do return({
        'kind': "case when stride = 1 then 'pattern' else 'sampled_pattern' end",
        'n': 'greatest(n, stride)',
        'label': assay._expanded_pattern(d, 'text_value'),
    }) %}
{% endmacro %}

{# SQL: whether a value count is sampled. One of n rows has a chance of n in `stride`, and then stands for `stride` rows. #}
{% macro _is_in_sample(d, stride) %}
    {%- do return('({0} = 1 or {1} < n)'.format(stride, d.modulo.format(d.hash.format('text_value'), stride))) %}
{% endmacro %}

{# SQL: one in how many rows is sampled for patterns, given a column's rows in an observation and whether it has over 100,000 values there. #}
{% macro _stride(d, profile, is_large, rows) %}
    {%- set known = 'when column_no in ({}) then floor({} / 1000) + 1 '.format(profile.sampled, rows) if profile.sampled %}
    {%- do return('cast(case {}when {} then floor({} / 10000) else 1 end as {})'.format(known or '', is_large, rows, d.integer)) %}
{% endmacro %}

{# SQL: the tallies of the rows of `from`. `fields` gives SQL for `kind`, and for those of the other columns that it has. #}
{% macro _tally(d, profile, fields, from) %}
    {% set sketched = profile.sketched if 'x' in fields %}
    {% set optional = {'pii': d.text, 'label': d.text, 'number_value': d.double} %}
    {% set sql -%}
        select
            {{ profile.key }}, kind, n,
            {%- for name in optional %} {{ name if name in fields else 'cast(null as {}) as {}'.format(optional[name], name) }},{% endfor %}
            count(*) as value_count,
            {% if sketched -%}
            case when column_no in ({{ sketched }}) then least({{ d.sketch.format('sketched') }}, count(*)) else count(*) end
            {%- else %}count(*){% endif %} as distinct_values,
            min(x) as x_min, max(x) as x_max, sum(x) as x_sum, var_pop(x) as x_variance
        from (
            select
            {%- for name, sql in dict({'n': 'n', 'x': 'cast(null as ' ~ d.double ~ ')'}, **fields).items() %}
            {{ sql }} as {{ name }},
            {%- endfor %}
            {%- if sketched %}
            case when column_no in ({{ sketched }}) then coalesce(text_value, {{ d.float_text.format('number_value') }}) end as sketched,
            {%- endif %}
            {{ profile.key }}
            from {{ from }}
        ) as described
        group by {{ profile.key }}, kind, n{% for name in optional if name in fields %}, {{ name }}{% endfor %}
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}
