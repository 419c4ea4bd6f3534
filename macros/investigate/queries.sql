{# SQL: a value of any type as text. #}
{% macro _any_text(d, column) %}
    {%- if column.type_class == 'other' %} {%- do return(d.any_text.format(column.sql)) %} {%- endif %}
    {%- do return(assay._canonical_text(d, column)) %}
{% endmacro %}

{#
  SQL, starting at `from`: the newest `limit` rows that break a rule. The text of column number n of `columns` is
  `cell_<n>`. Values are turned into text only after the limit. There is also the constant `one`, since `columns` may be
  empty.
#}
{% macro _violating_rows(d, dataset, rule, columns, limit) %}
    {%- set kept, order = [], [] %}
    {%- for column in columns %} {%- do kept.append(column.sql ~ ' as assay_cell_' ~ loop.index) %} {%- endfor %}
    {%- if dataset.clock %}
        {%- do kept.append(dataset.clock.sql ~ ' as assay_time') %} {%- do order.append('assay_time desc nulls last') %}
    {%- endif %}
    {%- for name in dataset.settings.id if dataset.columns.named[name].type_class != 'other' %}
        {%- do kept.append(assay._comparable(d, dataset.columns.named[name]) ~ ' as assay_id_' ~ loop.index) %}
        {%- do order.append('assay_id_' ~ loop.index ~ ' nulls last') %}
    {%- endfor %}
    {%- set order_by = 'order by ' ~ order | join(', ') if order %}
    {%- set judged_rows = assay._judged_rows(d, [rule], kept, '(' ~ dataset.source ~ ') as dataset_rows') %}
    from
        (
            select
                chosen_rows.*,
                {%- for column in columns %}
                    {{ assay._comment(column.name) }}
                    {{ assay._any_text(d, dict(column, sql='assay_cell_' ~ loop.index)) }} as cell_{{ loop.index }},
                {%- endfor %}
                1 as one
            from
                (
                    select *
                    from ({{ judged_rows }}) as judged_rows
                    where assay_broken_1 = 1 {{ order_by }}
                    limit {{ limit }}
                ) as chosen_rows
        ) as rows_as_text
        {{ order_by }}
{% endmacro %}

{#
  SQL, starting at `from`: the findings about one column. Each row has a `row_count`, and its `kind` says what it
  counts:
    filled                 the rows that are not empty
    distinct               the different values in those rows
    compressed, expanded   the rows with the pattern in `item`, for the 10,000 most frequent patterns
    value                  the rows with the value in `item`. It also has its two patterns, its `flags`, and in `rules`
                           the indexes of the rules that it breaks. These values are the `limit` most frequent, the
                           `limit` rarest and the `limit` that most often break a rule, so one may come more than once.
  A sensitive column gives no values, and only those patterns that a scan would store.
#}
{% macro _column_findings(d, dataset, column, rules, limit) %}
    {%- if column.type_class == 'other' %}
        {%- set value = d.plain_text.format(assay._any_text(d, column)) %} {%- set text = 'assay_value' %}
    {%- else %}
        {%- set value = assay._without_placeholders(d, dataset, column) %}
        {%- set text = assay._canonical_text(d, dict(column, sql='assay_value')) %}
    {%- endif %}
    {%- set dataset_rows = '(' ~ dataset.source ~ ') as dataset_rows' %}
    {%- set patterns = assay._shown_patterns(d, 'shape') %}
    {%- set no_text = assay._text(d, none) %}
    {%- set no_details = ([no_text] * 4) | join(', ') %}

    {%- set broken = ["''"] %}
    {%- for rule in rules %}
        {%- do broken.append(
            'case when max(assay_broken_' ~ loop.index ~ ") = 1 then '" ~ loop.index0 ~ " ' else '' end"
        ) %}
    {%- endfor %}
    {%- set flags = [] %}
    {%- set pii_kinds = assay._pii_patterns() | reject('in', ['email', 'iban']) %}
    {%- for flag, sql in assay._value_flags(d, 'item', pii_kinds).items() %}
        {%- do flags.append('case when ' ~ sql ~ " then '" ~ flag ~ " ' else '' end") %}
    {%- endfor %}
    from
        (
            with
                value_counts as (
                    select {{ text }} as item, count(*) as row_count, {{ assay._joined(broken) }} as rules
                    from ({{ assay._judged_rows(d, rules, [value ~ ' as assay_value'], dataset_rows) }}) as judged_rows
                    where assay_value is not null
                    group by assay_value
                ),

                filled_values as (
                    select item, row_count, rules, {{ assay._expanded_pattern(d, 'item') }} as shape
                    from value_counts
                    where not {{ assay._is_blank(d, 'item') }}
                ),

                shapes as (select shape, sum(row_count) as shape_rows from filled_values group by shape)

            select
                'filled' as kind,
                {{ no_text }} as item,
                cast(coalesce(sum(row_count), 0) as {{ d.integer }}) as row_count,
                {{ no_text }} as compressed_pattern,
                {{ no_text }} as expanded_pattern,
                {{ no_text }} as flags,
                {{ no_text }} as rules
            from filled_values
            union all
            select 'distinct', {{ no_text }}, count(*), {{ no_details }}
            from filled_values
            {%- for name, sql in patterns.items() if column.type_class == 'text' or not column.is_masked %}
                union all
                select '{{ name.split("_")[0] }}', item, cast(row_count as {{ d.integer }}), {{ no_details }}
                from
                    (
                        select item, sum(shape_rows) as row_count
                        from (select {{ sql }} as item, shape_rows from shapes) as shown
                        {%- if column.is_masked %} where item like '%L%' or item like '%D%' {%- endif %}
                        group by item
                        order by 2 desc, 1
                        limit 10000
                    ) as patterns
            {%- endfor %}
            {%- if not column.is_masked %}
                union all
                select 'value', item, row_count, {{ patterns.values() | join(', ') }}, {{ assay._joined(flags) }}, rules
                from
                    (
                        {%- for choice in [
                            'order by row_count desc',
                            'inner join shapes using (shape) order by row_count, shape_rows',
                            "where rules <> '' order by row_count desc",
                        ] %}
                            {{ 'union all' if not loop.first }}
                            select *
                            from
                                (
                                    select item, row_count, rules, shape
                                    from filled_values {{ choice }}, item
                                    limit {{ limit }}
                                ) as chosen
                        {%- endfor %}
                    ) as chosen_values
            {%- endif %}
        ) as findings
{% endmacro %}
