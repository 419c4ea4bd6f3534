{#
  SQL: the differences between two datasets. A first pass keeps only two hashes of each row, to find the few keys that are not
  once on each side with the same values; only their rows are then compared, value by value. Of rows that share a key, equal
  ones cancel out and the rest pair up in order, so that nothing is multiplied.
#}
{% macro _differences(d, source, target, pairs) %}
    {%- set values = pairs['values'] %}
    {%- set key_names = [] %}
    {%- for key in pairs['keys'] %} {%- do key_names.append('key_' ~ loop.index) %} {%- endfor %}
    {%- set keys = key_names | join(', ') %}
    {%- set names, texts, numbers = key_names | list, [], [] %}
    {%- set cells = [[-1, assay._text(d, none), "'text'", 0, 'false'], [0, assay._text(d, none), "'text'", 0, 'false']] %}
    {%- for pair in values %}
        {%- do names.append('value_' ~ loop.index) %}
        {%- set text, number = assay._counted_value(d, pair.column, names[-1]) %}
        {%- do texts.append('when ' ~ loop.index ~ ' then ' ~ text) %}
        {%- do numbers.append('when ' ~ loop.index ~ ' then ' ~ ('number_' ~ loop.index if pair.has_numbers else number)) %}
        {%- do cells.append([
            loop.index, assay._text(d, pair.name), "'" ~ assay._spelling(pair.column) ~ "'", pair.tolerance, pair.is_sensitive | lower,
        ]) %}
    {%- endfor %}
    with
        both_sides as {{ d.inline }} (
            {%- for dataset in [source, target] %}
                {%- set side = loop.index0 %}
                {{ 'union all' if side }}
                select
                    {%- for pair in pairs['keys'] + values %}
                        {{ pair.terms[side] }} as {{ names[loop.index0] }},
                    {% endfor %}
                    {%- for pair in values %}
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
            select *, {{ assay._row_hash(d, key_names) }} as key_hash, {{ assay._row_hash(d, names) }} as row_hash
            from both_sides
        ),

        suspects as (
            select key_hash
            from hashed
            group by key_hash
            having count(*) <> 2 or sum(side) <> 1 or min(row_hash) <> max(row_hash)
        ),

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

        paired as (
            select
                *,
                row_number() over (partition by {{ keys }} order by side) = 1 as is_first_of_key,
                row_number() over (partition by {{ keys }}, is_left_over, side order by row_hash) as pair_no,
                count(*) over (partition by {{ keys }}, is_left_over)
                - count(*) over (partition by {{ keys }}, is_left_over, side) as partners
            from counted
        ),

        -- Cell -1 reports a duplicate key, cell 0 a row without a partner, and the others are the columns of a pair
        -- of rows.
        cells as (
            select
                {{ keys }},
                pair_no,
                side,
                source_rows,
                target_rows,
                cell_no,
                column_name,
                spelling,
                tolerance,
                is_sensitive,
                case cell_no {{ texts | join('\n') }} when 0 then {{ assay._text(d, none) }} end as text_value,
                case cell_no {{ numbers | join('\n') }} when 0 then cast(null as {{ d.double }}) end as number_value
            from paired
            cross join
                (
                    {{ d.constant_rows(['cell_no', 'column_name', 'spelling', 'tolerance', 'is_sensitive'], cells) }}
                ) as cell_list
            where
                case
                    when cell_no = -1
                    then is_first_of_key and greatest(source_rows, target_rows) > 1
                    when cell_no = 0
                    then is_left_over and pair_no > partners
                    else is_left_over and pair_no <= partners
                end
        ),

        compared as (
            select
                {{ keys }},
                pair_no,
                source_rows,
                target_rows,
                cell_no,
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
            from cells
            group by
                {{ keys }}, pair_no, source_rows, target_rows, cell_no, column_name, spelling, tolerance, is_sensitive
        ),

        differences as (
            select
                {%- for key in pairs['keys'] %}
                    {{ "'(masked)'" if key.is_sensitive else key_names[loop.index0] }} as {{ key.sides[1].sql }},
                {%- endfor %}
                case
                    when cell_no = -1
                    then 'duplicate'
                    when cell_no > 0
                    then 'changed'
                    when last_side = 1
                    then 'new'
                    else 'missing'
                end as diff_status,
                column_name as diff_column,
                {%- for name in ['source', 'target'] %}
                    case
                        when cell_no = -1
                        then cast({{ name }}_rows as {{ d.text }})
                        when is_sensitive
                        then '(masked)'
                        {%- for kind in ['number', 'date', 'timestamp'] if "'" ~ kind ~ "'" in cells | map(attribute=2) %}
                            when spelling = '{{ kind }}'
                            then {{ assay._spelled(d, kind, name ~ '_text', name ~ '_number') }}
                        {%- endfor %}
                        else {{ name }}_text
                    end as {{ name }}_value,
                {%- endfor %}
                cell_no > 0
                and cell_no
                = min(case when cell_no > 0 then cell_no end) over (partition by {{ keys }}, pair_no) as is_first_change
            from compared
            where cell_no <= 0 or not {{ assay._is_same_value(d) }}
            {%- for status, name, old_type, new_type in pairs.schema %}
                union all
                select
                    {{ 'null, ' * key_names | length }} '{{ status }}',
                    {{ assay._text(d, name) }},
                    {{ assay._text(d, old_type) }},
                    {{ assay._text(d, new_type) }},
                    false
            {%- endfor %}
        )

        {{ assay._without_stray_pii(d, pairs) }}
{% endmacro %}

{#
  SQL: the rows of `differences`, with each value that holds PII masked, since its column may not have been scanned yet.
  An id is not tested for card numbers: one long id in ten would pass for one.
#}
{% macro _without_stray_pii(d, pairs) %}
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

{# SQL: whether the two counted values of a row of `compared` are the same. NULL equals NULL, and NaN equals NaN. #}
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

{# SQL: a 64-bit hash of some columns. Some warehouses pass over a NULL, so each column also says whether it is one. #}
{% macro _row_hash(d, names) %}
    {%- set terms = names | list %}
    {%- for name in names if d.get('hash_skips_null') %} {%- do terms.append('(' ~ name ~ ' is null)') %} {%- endfor %}
    {%- do return(d.row_hash.format(terms | join(', '))) %}
{% endmacro %}
