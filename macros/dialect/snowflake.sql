{#
  Data: Snowflake's dialect. No entry depends on the session's time zone, first day of the week or output formats.
  In `epoch`, `dateadd` makes a timestamp of a date. History has no clustering key, because it arrives in the order in
  which it is read and reclustering is billed.
#}
{% macro snowflake__assay_dialect() %}
    {#- A plain cast prints ten digits of a double. This takes the first of 15, 16 and 17 that reads back the same. #}
    {%- set float_text =
        "case when try_to_double(to_char({0}, 'FM9.09999999999999EE')) = {0} then to_char({0}, 'FM9.09999999999999EE')"
        " when try_to_double(to_char({0}, 'FM9.099999999999999EE')) = {0} then to_char({0}, 'FM9.099999999999999EE')"
        " when try_to_double(to_char({0}, 'FM9.0999999999999999EE')) = {0} then to_char({0}, 'FM9.0999999999999999EE')"
        " else cast({0} as varchar) end" %}

    {%- do return({
        'adapters': ['snowflake'],
        'types': [
            ['number[(][0-9]+,0[)]', 'integer'],
            ['number', 'decimal'],
            ['(dec)?float', 'float'],
            ['date$', 'date'],
            ['timestamp_ntz', 'naive'],
            ['timestamp', 'zoned'],
            ['varchar|uuid$', 'text'],
            ['boolean$', 'boolean'],
            ['object[(]', 'struct'],
            ['variant$|object$|map[(]varchar', 'json'],
        ],
        'describe': assay._snowflake_describe,
        'table_stats': assay._snowflake_table_stats,
        'relation_type': assay._snowflake_relation_type,
        'view_definition': assay._snowflake_view_definition,
        'documents_view_columns': true,
        'replace_view': assay._snowflake_replace_view,
        'start_build': assay._snowflake_start_build,
        'finish_build': assay._snowflake_finish_build,
        'unpivot': assay._snowflake_unpivot,
        'statement_size': 800000,
        'classes': assay._unicode_ranges,
        'stored_table': {'incremental_strategy': 'append', 'transient': false},

        'string': {'mark': "'", 'escapes': [['\\', '\\\\'], ["'", "''"], ['\n', '\\n'], ['\r', '\\r']]},
        'folds_upper': true,
        'cast_types': {'NUMBER': 'double'},
        'timestamp': 'timestamp_ntz',
        'plain_text': "collate(cast({0} as varchar), '')",
        'float_text': float_text,
        'text_to_double': 'try_to_double({0})',
        'timestamp_key': 'cast(date_part(epoch_nanosecond, {0}) as varchar)',

        'contains': '(regexp_instr({0}, {1}) > 0)',
        'replace_all': 'regexp_replace({0}, {1}, {2})',
        'map_matches':
            "coalesce(array_to_string(transform(transform(regexp_substr_all({0}, {1}), hit varchar -> {2}), "
            "piece varchar -> {3}), ''), '')",
        'any_text': 'to_json(cast({0} as variant))',
        'hash': 'abs(hash({0}))',
        'sketch': 'approx_count_distinct({0})',
        'struct_field': '{0}:{1}',
        'json_field': 'cast(get({0}, {1}) as varchar)',
        'json_step': 'get({0}, {1})',

        'epoch': '(cast(date_part(epoch_microsecond, dateadd(second, 0, {0})) as double) / 1000000)',
        'from_epoch': 'to_timestamp_ntz(cast({0} * 1000000 as bigint), 6)',
        'iso_text': "to_char({0}, 'YYYY-MM-DD\"T\"HH24:MI:SS.FF6')",
        'naive_literal': "cast('{0}' as timestamp_ntz)",
        'zoned_literal': "cast('{0}+00:00' as timestamp_tz)",
        'zoned_to_naive': 'cast(convert_timezone({1}, {0}) as timestamp_ntz)',
        'naive_to_zoned': "to_timestamp_tz(date_part(epoch_microsecond, convert_timezone({1}, 'UTC', {0})), 6)",
        'text_to_naive': 'try_cast(cast({0} as varchar) as timestamp_ntz)',
        'text_to_zoned':
            "try_cast(regexp_replace(replace({0}, 'Z', '+00') || '00', "
            "' ?([+-][0-9][0-9]):?([0-9][0-9])(00)?$', '\\\\1:\\\\2') as timestamp_tz)",
        'truncate_week': "dateadd(day, 1 - dayofweekiso({0}), date_trunc('day', {0}))",
    }) %}
{% endmacro %}

{# The types of the expressions come from the driver, which has its own names for them and gives no size. #}
{% macro _snowflake_describe(d, relation, expressions) %}
    {%- set described = [] %}
    {%- for row in run_query('describe table ' ~ relation.render()).rows %}
        {%- do described.append([row[0], row[1]]) %}
    {%- endfor %}
    {%- if not expressions %} {%- do return(described) %} {%- endif %}

    {%- set query -%}
        select {% for sql in expressions %}{{ sql }} as assay_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ relation.render() }} limit 0
    {%- endset %}
    {%- set sql_types = {'FIXED': 'NUMBER', 'REAL': 'FLOAT', 'TEXT': 'VARCHAR'} %}
    {%- for column in adapter.get_column_schema_from_query(query) %}
        {%- do described.append([column.name, sql_types.get(column.dtype, column.dtype)]) %}
    {%- endfor %}
    {%- do return(described) %}
{% endmacro %}

{# `last_altered` also moves on DDL and on Snowflake's own maintenance. #}
{% macro _snowflake_table_stats(d, relation) %}
    {%- set query -%}
        select row_count, bytes, date_part(epoch_second, last_altered) as changed_at
        {{ assay._snowflake_catalog_entry(d, relation, 'tables') }} and table_type <> 'VIEW'
    {%- endset %}
    {%- for row in run_query(query).rows %}
        {%- do return({'rows': row[0], 'bytes': row[1], 'changed_at': row[2], 'is_exact': true}) %}
    {%- endfor %}
    {%- do return(none) %}
{% endmacro %}

{# Snowflake's own `unpivot` carries one value of one type, so the three values are packed in an array and flattened. #}
{% macro _snowflake_unpivot(d, from, kept, columns) %}
    {%- set kept_items %}{% for name in kept %}{{ name }}, {% endfor %}{% endset %}
    {%- set sql -%}
    select
        {{ kept_items }}cast(get(item.value, 0) as {{ d.integer }}) as column_no,
        cast(get(item.value, 1) as {{ d.text }}) as text_value,
        cast(get(item.value, 2) as {{ d.double }}) as number_value
    from (
        select {{ kept_items }}array_construct(
        {%- for values in columns %}
        array_construct({{ values | join(', ') }}){{ ',' if not loop.last }}
        {%- endfor %}
        ) as assay_values
        from {{ from }}
    ) as packed,
    lateral flatten(input => packed.assay_values) as item
    {%- endset %}
    {%- do return(sql) %}
{% endmacro %}

{% macro _snowflake_relation_type(d, relation) %}
    {%- set query -%}
        select iff(table_type = 'VIEW', 'view', 'table') {{ assay._snowflake_catalog_entry(d, relation, 'tables') }}
    {%- endset %}
    {%- do return(assay._first_value(query)) %}
{% endmacro %}

{% macro _snowflake_view_definition(d, view) %}
    {%- do return(assay._first_value('select view_definition ' ~ assay._snowflake_catalog_entry(d, view, 'views'))) %}
{% endmacro %}

{# SQL: the `from` and `where` that find a relation in one view of its database's information schema. #}
{% macro _snowflake_catalog_entry(d, relation, catalog_view) %}
    {%- set schema = relation.schema if relation.quote_policy.schema else relation.schema | upper %}
    {%- set name = relation.identifier if relation.quote_policy.identifier else relation.identifier | upper -%}
    from {{ relation.include(schema=false, identifier=false).render() }}.information_schema.{{ catalog_view }}
    where table_schema = {{ assay._text(d, schema) }} and table_name = {{ assay._text(d, name) }}
{%- endmacro %}

{# A replaced view loses its grants unless they are copied. #}
{% macro _snowflake_replace_view(view, select) %}
    {%- set head, tail = get_create_view_as_sql(view, select).split(select, 1) %}
    {%- if not config.get('copy_grants') %}
        {%- set head = head.rsplit('as (', 1) | join('copy grants as (') %}
    {%- endif %}
    {%- do return(head ~ select ~ tail) %}
{% endmacro %}

{% macro _snowflake_start_build() %} {%- do return(set_query_tag()) %} {% endmacro %}

{% macro _snowflake_finish_build(relation, query_tag) %} {%- do unset_query_tag(query_tag) %} {% endmacro %}
