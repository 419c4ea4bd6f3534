{#
  SQL: the differences between two datasets. A first pass keeps only two hashes of each row. It finds the few suspect
  keys: those that do not occur exactly once on each side with the same values. Only their rows are compared value by
  value. Among rows that share a key, equal ones cancel out and the rest pair up in order, so no join multiplies them.
  `side` is 0 for the source and 1 for the target.
#}
{% macro _differences(d, source, target, pairs) %}
    {%- set key_pairs, value_pairs = pairs['keys'], pairs['values'] %}
    {%- set no_text = assay._text(d, none) %}
    {%- set key_aliases = [] %}
    {%- for pair in key_pairs %} {%- do key_aliases.append('key_' ~ loop.index) %} {%- endfor %}
    {%- set keys = key_aliases | join(', ') %}

    {#- Each row is unpivoted into comparisons: number n for value column n, and two special ones numbered -1 and 0. #}
    {%- set comparison_columns = ['comparison', 'column_name', 'spelling', 'tolerance', 'is_sensitive'] %}
    {%- set comparisons = [[-1, no_text, "'text'", 0, 'false'], [0, no_text, "'text'", 0, 'false']] %}
    {%- set aliases, text_cases, number_cases = key_aliases | list, [], [] %}
    {%- for pair in value_pairs %}
        {%- set alias = 'value_' ~ loop.index %}
        {%- set text, number = assay._counted_value(d, pair.column, alias) %}
        {%- set when = 'when ' ~ loop.index ~ ' ' ~ assay._comment(pair.name) ~ ' then ' %}
        {%- set spelling = "'" ~ assay._spelling(pair.column) ~ "'" %}
        {%- do aliases.append(alias) %}
        {%- do text_cases.append(when ~ text) %}
        {%- do number_cases.append(when ~ ('number_' ~ loop.index if pair.has_numbers else number)) %}
        {%- do comparisons.append([
            loop.index, assay._text(d, pair.name), spelling, pair.tolerance, pair.is_sensitive | lower,
        ]) %}
    {%- endfor %}
    with
        both_sides as {{ d.inline }} (
            {%- for dataset in [source, target] %}
                {%- set side = loop.index0 %}
                {{ 'union all' if side }}
                select
                    {%- for pair in key_pairs + value_pairs %}
                        {{ pair.terms[side] }} as {{ aliases[loop.index0] }},
                    {% endfor %}
                    {%- for pair in value_pairs %}
                        {%- if pair.has_numbers %}
                            {{ assay._number_value(d, pair.sides[side], pair.sides[side].sql) }}
                            as number_{{ loop.index }},
                        {%- endif %}
                    {%- endfor %}
                    {{ side }} as side
                from ({{ dataset.source }}) as dataset_rows
            {%- endfor %}
        ),

        hashed as {{ d.inline }} (
            select *, {{ assay._row_hash(d, key_aliases) }} as key_hash, {{ assay._row_hash(d, aliases) }} as row_hash
            from both_sides
        ),

        suspects as (
            select key_hash
            from hashed
            group by key_hash
            having count(*) <> 2 or sum(side) <> 1 or min(row_hash) <> max(row_hash)
        ),

        -- A row is left over if the other side has no equal row to cancel it out.
        counted as (
            select
                hashed.*,
                sum(1 - side) over (partition by {{ keys }}) as source_rows,
                sum(side) over (partition by {{ keys }}) as target_rows,
                row_number() over (partition by {{ keys }}, row_hash, side order by side)
                > count(*) over (partition by {{ keys }}, row_hash)
                - count(*) over (partition by {{ keys }}, row_hash, side) as is_left_over
            from hashed
            inner join suspects on suspects.key_hash = hashed.key_hash
        ),

        -- `partners` counts the left-over rows of the same key on the other side.
        paired as (
            select
                *,
                row_number() over (partition by {{ keys }} order by side) = 1 as is_first_of_key,
                row_number() over (partition by {{ keys }}, is_left_over, side order by row_hash) as pair_number,
                count(*) over (partition by {{ keys }}, is_left_over)
                - count(*) over (partition by {{ keys }}, is_left_over, side) as partners
            from counted
        ),

        -- Comparison -1 reports a duplicate key, and 0 reports a row without a partner.
        -- Each of the others is one column of a pair of rows.
        unpivoted as (
            select
                {{ keys }},
                pair_number,
                side,
                source_rows,
                target_rows,
                comparison,
                column_name,
                spelling,
                tolerance,
                is_sensitive,
                case comparison {{ text_cases | join('\n') }} when 0 then {{ no_text }} end as text_value,
                case
                    comparison {{ number_cases | join('\n') }} when 0 then cast(null as {{ d.double }})
                end as number_value
            from paired
            cross join ({{ d.constant_rows(comparison_columns, comparisons) }}) as comparisons
            where
                case
                    when comparison = -1
                    then is_first_of_key and greatest(source_rows, target_rows) > 1
                    when comparison = 0
                    then is_left_over and pair_number > partners
                    else is_left_over and pair_number <= partners
                end
        ),

        compared as (
            select
                {{ keys }},
                pair_number,
                source_rows,
                target_rows,
                comparison,
                column_name,
                spelling,
                tolerance,
                is_sensitive,
                max(side) as last_side,
                {%- for name in ['source', 'target'] %}
                    max(case when side = {{ loop.index0 }} then text_value end) as {{ name }}_text,
                    max(
                        case when side = {{ loop.index0 }} then number_value end
                    ) as {{ name }}_number{{ ',' if loop.first }}
                {%- endfor %}
            from unpivoted
            group by
                {{ keys }},
                pair_number,
                source_rows,
                target_rows,
                comparison,
                column_name,
                spelling,
                tolerance,
                is_sensitive
        ),

        differences as (
            select
                {%- for key in key_pairs %}
                    {{ "'(masked)'" if key.is_sensitive else key_aliases[loop.index0] }} as {{ key.sides[1].sql }},
                {%- endfor %}
                case
                    when comparison = -1
                    then 'duplicate'
                    when comparison > 0
                    then 'changed'
                    when last_side = 1
                    then 'new'
                    else 'missing'
                end as diff_status,
                column_name as diff_column,
                {%- for name in ['source', 'target'] %}
                    case
                        when comparison = -1
                        then cast({{ name }}_rows as {{ d.text }})
                        when is_sensitive
                        then '(masked)'
                        {%- for kind in ['number', 'date', 'timestamp']
                            if "'" ~ kind ~ "'" in comparisons | map(attribute=2) %}
                            when spelling = '{{ kind }}'
                            then {{ assay._spelled(d, kind, name ~ '_text', name ~ '_number') }}
                        {%- endfor %}
                        else {{ name }}_text
                    end as {{ name }}_value,
                {%- endfor %}
                comparison > 0
                and comparison = min(case when comparison > 0 then comparison end) over (
                    partition by {{ keys }}, pair_number
                ) as is_first_change
            from compared
            where comparison <= 0 or not {{ assay._is_same_value(d) }}
            {%- for status, name, old_type, new_type in pairs.schema_changes %}
                union all
                select
                    {{ 'null, ' * key_aliases | length }} '{{ status }}',
                    {{ assay._text(d, name) }},
                    {{ assay._text(d, old_type) }},
                    {{ assay._text(d, new_type) }},
                    false
            {%- endfor %}
        )

        {{ assay._with_pii_masked(d, pairs) }}
{% endmacro %}

{#
  SQL: the rows of `differences`, with every value that holds PII masked. Its column may never have been scanned, and so
  may not be known to be private. An id is not tested for card numbers, because one long id in ten would look like one.
#}
{% macro _with_pii_masked(d, pairs) %}
    {%- set cleared = pairs['values'] | selectattr('is_cleared') | map(attribute='name') | list %}
    select
        {%- for key in pairs['keys'] %}
            {%- set id = key.sides[1].sql %}
            {%- if key.column.type_class == 'text' and not key.is_cleared %}
                case
                    when {{ assay._holds_pii(d, id, ['zip_code', 'credit_card']) }} then '(masked)' else {{ id }}
                end as {{ id }},
            {%- else %} {{ id }},
            {%- endif %}
        {%- endfor %}
        diff_status,
        diff_column,
        {%- for value in ['source_value', 'target_value'] %}
            case
                {%- if cleared %} when diff_column in ({{ assay._texts(d, cleared) }}) then {{ value }} {%- endif %}
                when {{ assay._holds_pii(d, value) }}
                then '(masked)'
                else {{ value }}
            end as {{ value }},
        {%- endfor %}
        is_first_change
    from differences
{% endmacro %}

{#
  SQL: whether the source and the target have the same value in a row of `compared`. NULL equals NULL, and NaN equals
  NaN.
#}
{% macro _is_same_value(d) %}
    coalesce(
        case
            when tolerance > 0 and abs(source_number) < 1e15 and abs(target_number) < 1e15
            -- A double is a little off, so a difference of exactly the tolerance needs some slack.
            then
                abs(source_number - target_number)
                <= tolerance + 1e-15 * greatest(abs(source_number), abs(target_number), 1)
            when source_text is not null or target_text is not null
            then source_text = target_text
            when source_number is null and target_number is null
            then true
            else
                source_number = target_number
                or ({{ d.is_nan.format('source_number') }} and {{ d.is_nan.format('target_number') }})
        end,
        false
    )
{% endmacro %}

{# SQL: a 64-bit hash of some columns. Where the warehouse's hash skips a NULL, a flag for each NULL is hashed too. #}
{% macro _row_hash(d, names) %}
    {%- set terms = names | list %}
    {%- for name in names if d.get('hash_skips_null') %} {%- do terms.append('(' ~ name ~ ' is null)') %} {%- endfor %}
    {%- do return(d.row_hash.format(terms | join(', '))) %}
{% endmacro %}
