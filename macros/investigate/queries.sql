{# SQL: a value of any type as text. #}
{% macro _any_text(d, column) %}
    {%- do return(d.any_text.format(column.sql) if column.type_class == 'other' else assay._canonical_text(d, column)) %}
{% endmacro %}

{# SQL, from `from` on: the newest rows that break a rule, with `one` and the text of each of `columns` as `cell_<n>`. #}
{% macro _violating_rows(d, dataset, rule, columns, limit) %}
    {%- set kept, cells, order = [], ['1 as one'], [] %}
    {%- for column in columns %}
        {%- do kept.append(column.sql ~ ' as assay_cell_' ~ loop.index) %}
        {%- do cells.append(assay._any_text(d, dict(column, sql='assay_cell_' ~ loop.index)) ~ ' as cell_' ~ loop.index) %}
    {%- endfor %}
    {%- set keys = [[dataset.clock.sql, ' desc']] if dataset.clock else [] %}
    {%- for name in dataset.settings.id if dataset.columns.named[name].type_class != 'other' %}
        {%- do keys.append([assay._comparable(d, dataset.columns.named[name]), '']) %}
    {%- endfor %}
    {%- for sql, direction in keys %}
        {%- set key = 'assay_order_' ~ loop.index %}
        {%- do kept.append(sql ~ ' as ' ~ key) %} {%- do cells.append(key) %} {%- do order.append(key ~ direction ~ ' nulls last') %}
    {%- endfor %}
    {%- set order = ' order by ' ~ order | join(', ') if order else '' %}
    {%- do return(
        'from (select ' ~ cells | join(', ') ~ ' from (select * from (' ~ assay._judged_rows(d, [rule], kept, '(' ~ dataset.source ~ ') as dataset_rows')
        ~ ') as judged_rows where assay_broken_1 = 1' ~ order ~ ' limit ' ~ limit ~ ') as chosen_rows) as spelled_rows' ~ order
    ) %}
{% endmacro %}

{#
  SQL, from `from` on: what is found in a column. Each row has a `row_count`, and by its `kind`:
    filled                   nothing more: it counts the rows that are not empty
    distinct                 nothing more: it counts their values
    compressed, expanded     a pattern in `item`, for the 10,000 most frequent
    value                    a value in `item`, with its `compressed_pattern`, `expanded_pattern`, `flags` and the numbers of the
                             `rules` that it breaks: the `limit` most frequent, rarest and most often violating, which may overlap
  A sensitive column gives no value, and only those patterns that a scan would store.
#}
{% macro _column_findings(d, dataset, column, rules, limit) %}
    {%- set is_other = column.type_class == 'other' %}
    {%- set kept = d.plain_text.format(assay._any_text(d, column)) if is_other else assay._without_placeholders(d, dataset, column) %}
    {%- set text = 'assay_value' if is_other else assay._canonical_text(d, dict(column, sql='assay_value')) %}
    {%- set patterns = assay._shown_patterns(d, 'shape') %}
    {%- set nothing = assay._text(d, none) %}
    {%- set no_details = ([nothing] * 4) | join(', ') %}
    {%- set broken, flags = ["''"], [] %}
    {%- for rule in rules %}
        {%- do broken.append('case when max(assay_broken_' ~ loop.index ~ ") = 1 then '" ~ loop.index0 ~ " ' else '' end") %}
    {%- endfor %}
    {%- for flag, sql in assay._value_flags(d, 'item', assay._pii_patterns() | reject('in', ['email', 'iban'])).items() %}
        {%- do flags.append('case when ' ~ sql ~ " then '" ~ flag ~ " ' else '' end") %}
    {%- endfor %}
    from
        (
            with
                value_counts as (
                    select {{ text }} as item, count(*) as row_count, {{ assay._joined(broken) }} as rules
                    from
                        (
                            {{ assay._judged_rows(d, rules, [kept ~ ' as assay_value'], '(' ~ dataset.source ~ ') as dataset_rows') }}
                        ) as judged_rows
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
                {{ nothing }} as item,
                cast(coalesce(sum(row_count), 0) as {{ d.integer }}) as row_count,
                {{ nothing }} as compressed_pattern,
                {{ nothing }} as expanded_pattern,
                {{ nothing }} as flags,
                {{ nothing }} as rules
            from filled_values
            union all
            select 'distinct', {{ nothing }}, count(*), {{ no_details }}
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
