{#
  Data: Postgres's dialect. `before_scan` changes two settings, for the scan's transaction only. Compiling a scan's many
  expressions to machine code takes longer than running them, and at the default `work_mem` every value count spills to
  disk. `decimal_to_double` avoids the error that Postgres raises for a decimal beyond a double's range.
#}
{% macro postgres__assay_dialect() %}
    {%- do return({
        'adapters': ['postgres'],
        'types': [
            ['.*]$', 'other'],
            ['(smallint|integer|bigint)$', 'integer'],
            ['numeric', 'decimal'],
            ['double precision$', 'float'],
            ['real$', 'float32'],
            ['date$', 'date'],
            ['timestamp.* with time zone$', 'zoned'],
            ['timestamp', 'naive'],
            ['character|(text|bpchar|name|uuid|enum|inet|cidr|macaddr|(.*[.])?citext)$', 'text'],
            ['boolean$', 'boolean'],
            ['jsonb?$', 'json'],
            ['composite$', 'struct'],
        ],
        'describe': assay._postgres_describe,
        'table_stats': assay._postgres_table_stats,
        'relation_type': assay._postgres_relation_type,
        'view_definition': assay._postgres_view_definition,
        'replace_view': assay._postgres_replace_view,
        'remove_clone': 'do $assay$ begin drop view {0}; '
            'exception when dependent_objects_still_exist then alter view {0} rename to "{1}"; end $assay$',
        'view_follows_rename': true,
        'has_transactions': true,
        'counts_by_column': true,
        'inline': 'not materialized',
        'classes': assay._unicode_ranges,
        'history_table': {'indexes': [{'columns': ['dataset', 'record', 'metric']}]},
        'before_scan': [
            "select set_config('jit', 'off', true), "
            "set_config('work_mem', cast(greatest(cast(setting as bigint), 65536) as text), true) "
            "from pg_settings where name = 'work_mem'"
        ],

        'text': 'text',
        'double': 'float8',
        'plain_text': 'cast({0} as text) collate "C"',
        'decimal_to_double': "case when abs({0}) > 1e308 then cast(sign({0}) as float8) * cast('Infinity' as float8)"
            ' when abs({0}) < 1e-307 then 0 else cast({0} as float8) end',
        'text_to_double': 'cast({0} as float8)',
        'is_decimal_nan': "{0} = 'NaN'",
        'fence': 'offset 0',
        'is_nan': "{0} = cast('NaN' as float8)",
        'is_present': 'num_nonnulls({0}) = 1',
        'count_unless': 'count(*) filter (where ({0}) is not true)',
        'median': 'percentile_cont(0.5) within group (order by {0})',

        'contains': '({0} ~ {1})',
        'replace_all': "regexp_replace({0}, {1}, {2}, 'g')",
        'map_matches':
            "(select coalesce(string_agg({3}, '' order by hit_no), '') from (select {2} as piece, hit_no from "
            "(select parts[1] as hit, hit_no from regexp_matches({0}, '(' || {1} || ')', 'g') "
            'with ordinality as matches (parts, hit_no)) as hits offset 0) as pieces)',
        'has_digit_or_sign': "{0} ~ '[0-9@:]'",
        'row_hash': 'hashtextextended(cast(row({0}) as text), 0)',
        'hash': '(hashtextextended({0}, 0) & 9223372036854775807)',
        'sketch': '16 * count(distinct case when hashtext(cast({0} as text)) % 16 = 0 then {0} end)',
        'json_field': '({0} ->> {1})',
        'json_step': '({0} -> {1})',

        'epoch': "date_part('epoch', {0})",
        'from_epoch': "(to_timestamp({0}) at time zone 'UTC')",
        'iso_text': "to_char({0}, 'YYYY-MM-DD\"T\"HH24:MI:SS.US')",
    }) %}
{% endmacro %}

{# The type of a domain is its base type. An expression gets its type from `pg_typeof` on a row of NULLs. #}
{% macro _postgres_describe(d, relation, expressions) %}
    {% set query %}
        with
            described as (
                select
                    cast(attnum as integer) as place, cast(attname as text) as name,
                    atttypid as type_id, atttypmod as size
                from pg_attribute
                where attrelid = cast({{ assay._text(d, relation.render()) }} as regclass)
                    and attnum > 0 and not attisdropped
                {%- for sql in expressions %}
                    union all
                    select {{ 10000 + loop.index }}, '', cast(pg_typeof({{ sql }}) as oid), -1
                    from (select) as one_row
                    left join (select * from {{ relation.render() }} limit 0) as no_rows on true
                {%- endfor %}
            )
        select
            described.name,
            case
                pg_type.typtype
                when 'e' then 'enum'
                when 'c' then 'composite'
                when 'd' then format_type(pg_type.typbasetype, pg_type.typtypmod)
                else format_type(described.type_id, described.size)
            end as data_type
        from described
        inner join pg_type on pg_type.oid = described.type_id
        order by described.place
    {% endset %}
    {% do return(run_query(query).rows) %}
{% endmacro %}

{# `reltuples` is as old as the last ANALYZE, so it is scaled by the table's growth since, as the planner does. #}
{% macro _postgres_table_stats(d, relation) %}
    {% set query %}
        select
            case
                when reltuples >= 0 and relpages > 0
                then round(
                    reltuples / relpages * pg_relation_size(oid) / cast(current_setting('block_size') as integer)
                )
            end as row_estimate,
            pg_table_size(oid) as size_bytes
        from pg_class
        where oid = cast({{ assay._text(d, relation.render()) }} as regclass) and relkind in ('r', 'm')
    {% endset %}
    {% set found = run_query(query).rows %}
    {% do return({'rows': found[0][0], 'bytes': found[0][1], 'changed_at': none} if found else none) %}
{% endmacro %}

{% macro _postgres_relation_type(d, relation) %}
    {%- set query %}
        select case relkind when 'v' then 'view' else 'table' end
        from pg_class
        where oid = to_regclass({{ assay._text(d, relation.render()) }})
    {%- endset %}
    {%- do return(assay._first_value(query)) %}
{% endmacro %}

{% macro _postgres_view_definition(d, view) %}
    {%- set query %}select pg_get_viewdef(to_regclass({{ assay._text(d, view.render()) }})){% endset %}
    {%- do return(assay._first_value(query)) %}
{% endmacro %}

{#
  Postgres can add columns to a view only at its end, so the present ones keep their order. It cannot drop a column or
  change its type, and then the user is told what to do.
#}
{% macro _postgres_replace_view(view, select) %}
    {%- set present = adapter.get_columns_in_relation(view) | map(attribute='name') | list %}
    {%- set wanted = get_columns_in_query(select) %}
    {%- set columns = [] %}
    {%- for name in (present + wanted) | unique if name in wanted %}
        {%- do columns.append(adapter.quote(name)) %}
    {%- endfor %}
    {%- set reordered %}select {{ columns | join(', ') }} from ({{ select }}) as reordered{% endset %}
    {%- set statement = get_create_view_as_sql(view, reordered) %}
    {%- set name = assay._text(assay._dialect(), view.render()) %}
    do $assay$
    begin
        {{ statement.replace('create view ', 'create or replace view ', 1) }}
    exception when invalid_table_definition then
        raise exception using message = 'Postgres cannot change ' || {{ name }} || ' in place (' || sqlerrm
            || '), so Assay has left it as it was. Save the definitions of your own views that read it, '
            || 'run `drop view ' || {{ name }}
            || ' cascade` and `dbt run --select package:assay`, and create yours again.';
    end
    $assay$
{% endmacro %}
