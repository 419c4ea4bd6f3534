{#
  Data: BigQuery's dialect.
  - A project may set a default time zone, so every conversion names its own.
  - There is no `append` strategy, but a `merge` without a key only inserts.
  - Some doubles print with 17 digits where 16 would tell them apart, hence `float_text`.
  - `regexp_extract_all` takes one group at most, so `map_matches` turns every `(` in its regex into `(?:`.
#}
{% macro bigquery__assay_dialect() %}
    {%- set sorted = 'array_agg({0} ignore nulls order by {0})' %}
    {%- set median -%}
        ({{ sorted }}[safe_offset(div(count({0}) - 1, 2))] / 2 + {{ sorted }}[safe_offset(div(count({0}), 2))] / 2)
    {%- endset %}

    {#- A cast from text needs seconds, at most six decimals, no space before the offset, and a colon in it. #}
    {%- set with_seconds = "regexp_replace({0}, '^(.{{16}}) ?([Z+-]|$)', '\\\\1:00\\\\2')" %}
    {%- set to_micros = 'regexp_replace(' ~ with_seconds ~ ", '([.][0-9]{{6}})[0-9]* ?| ([Z+-])', '\\\\1\\\\2')" %}
    {%- set with_colon = 'regexp_replace(' ~ to_micros ~ ", '([+-][0-9]{{2}})([0-9]{{2}})$', '\\\\1:\\\\2')" %}

    {%- do return({
        'adapters': ['bigquery'],
        'types': [
            ['array', 'array'],
            ['int(64|eger)$', 'integer'],
            ['(big)?numeric', 'decimal'],
            ['float', 'float'],
            ['date$', 'date'],
            ['datetime$', 'naive'],
            ['timestamp$', 'zoned'],
            ['string', 'text'],
            ['bool', 'boolean'],
            ['json$', 'json'],
            ['struct', 'struct'],
        ],
        'describe': assay._bigquery_describe,
        'table_stats': assay._bigquery_table_stats,
        'relation_type': assay._bigquery_relation_type,
        'view_definition': assay._bigquery_view_definition,
        'finish_build': assay._bigquery_finish_build,
        'constant_rows': assay._bigquery_rows,
        'unpivot': assay._bigquery_unpivot,
        'statement_size': 800000,
        'classes': assay._unicode_properties,
        'stored_table': {
            'incremental_strategy': 'merge',
            'partition_by': {'field': 'recorded_at', 'data_type': 'datetime', 'granularity': 'month'},
            'cluster_by': ['dataset'],
        },

        'identifier': {'mark': '`', 'escapes': [['\\', '\\\\'], ['`', '\\`']]},
        'string': {'mark': "'", 'escapes': [['\\', '\\\\'], ["'", "\\'"], ['\n', '\\n'], ['\r', '\\r']]},
        'text': 'string',
        'integer': 'int64',
        'double': 'float64',
        'boolean': 'bool',
        'timestamp': 'datetime',
        'decimal': 'bignumeric',

        'plain_text': "collate(cast({0} as string), '')",
        'float_text':
            "case {0} when safe_cast(format('%.15g', {0}) as float64) then cast({0} as string)"
            " when safe_cast(format('%.16g', {0}) as float64) then format('%.16g', {0}) else cast({0} as string) end",
        'decimal_to_double': 'cast({0} as float64)',
        'text_to_double': 'safe_cast({0} as float64)',
        'is_nan': 'is_nan({0})',
        'is_array_present': 'array_length({0}) > 0',
        'modulo': 'mod({0}, {1})',
        'median': median,

        'contains': 'regexp_contains({0}, {1})',
        'replace_all': 'regexp_replace({0}, {1}, {2})',
        'map_matches':
            "(select coalesce(string_agg({3}, '' order by hit_no), '') from (select {2} as piece, hit_no from "
            "unnest(regexp_extract_all({0}, replace({1}, '(', '(?:'))) as hit with offset as hit_no))",
        'trim_zeros': "regexp_replace({0}, '([.][0-9]*[1-9])0+$|[.]0*$', '\\\\1')",
        'any_text': "nullif(to_json_string({0}), 'null')",
        'row_hash': 'farm_fingerprint(to_json_string(struct({0})))',
        'hash': '(farm_fingerprint({0}) & 9223372036854775807)',
        'sketch': 'approx_count_distinct({0})',
        'json_field': "coalesce(json_value({0}[{1}]), nullif(to_json_string({0}[{1}]), 'null'))",
        'json_step': '{0}[{1}]',

        'naive_literal': "datetime '{0}'",
        'zoned_literal': "timestamp '{0}+00'",
        'zoned_to_naive': 'datetime({0}, {1})',
        'naive_to_zoned': 'timestamp({0}, {1})',
        'text_to_naive': 'safe_cast(' ~ to_micros ~ ' as datetime)',
        'text_to_zoned': 'safe_cast(' ~ with_colon ~ ' as timestamp)',
        'truncate': 'datetime_trunc({0}, {1})',
        'truncate_week': 'datetime_trunc({0}, isoweek)',
        'epoch': "(unix_micros(timestamp({0}, 'UTC')) / 1e6)",
        'zoned_epoch': '(unix_micros({0}) / 1e6)',
        'from_epoch': "datetime(timestamp_micros(cast({0} * 1000000 as int64)), 'UTC')",
        'iso_text': "format_datetime('%E4Y-%m-%dT%H:%M:%E6S', {0})",
    }) %}
{% endmacro %}

{# The columns come from the table's metadata, which is free. Only expressions need a query. #}
{% macro _bigquery_describe(d, relation, expressions) %}
    {%- set columns = adapter.get_columns_in_relation(relation) | list %}
    {%- if not columns %} {%- do assay._fail(relation.render(), 'this table does not exist.') %} {%- endif %}

    {%- if expressions %}
        {%- set stats = assay._bigquery_table_stats(d, relation) or {} %}
        {%- set query -%}
            select {{ expressions | join(', ') }} from {{ relation.render() }} as stored_rows
            {%- if 'required_filter' in stats %} where {{ stats.required_filter }}{% endif %} limit 0
        {%- endset %}
        {%- do columns.extend(adapter.get_columns_in_select_sql(query)) %}
    {%- endif %}

    {%- set described = [] %}
    {%- for column in columns %} {%- do described.append([column.name, column.data_type]) %} {%- endfor %}
    {%- do return(described) %}
{% endmacro %}

{# The row count leaves out rows that are still being streamed in. #}
{% macro _bigquery_table_stats(d, relation) %}
    {%- set table = adapter.get_bq_table(relation) %}
    {%- if not table or table.table_type in ['VIEW', 'EXTERNAL'] %} {%- do return(none) %} {%- endif %}

    {%- set stats = {
        'rows': table.num_rows,
        'bytes': table.num_bytes,
        'changed_at': table.modified.timestamp(),
        'is_exact': not table.streaming_buffer,
    } %}
    {%- set partitioning = table.time_partitioning or table.range_partitioning %}
    {%- if partitioning and table.require_partition_filter %}
        {%- do stats.update(required_filter=assay._bigquery_every_partition(d, table, partitioning.field)) %}
    {%- endif %}
    {%- do return(stats) %}
{% endmacro %}

{#
  SQL: a partition filter that every row passes. `field` is none if the table is partitioned by the time of ingestion.
  A row that is still being streamed in has the partition NULL, like a row without a time.
#}
{% macro _bigquery_every_partition(d, table, field) %}
    {%- set column = assay._quoted(d.identifier, field) if field else '_PARTITIONTIME' %}
    {%- set type = (table.schema | selectattr('name', 'eq', field) | first).field_type if field else 'TIMESTAMP' %}
    {%- set least_values = {'INTEGER': '-9223372036854775808', 'TIMESTAMP': "'0001-01-01 00:00:00+00'"} -%}
    ({{ column }} >= {{ least_values.get(type, "'0001-01-01'") }} or {{ column }} is null)
{%- endmacro %}

{# SQL: `rows` as an unnested array of structs. The first struct names the fields. #}
{% macro _bigquery_unnest(names, rows) %}
    {%- set sql -%}
    unnest([
        struct({% for name in names %}{{ rows[0][loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %})
        {%- for row in rows[1:] %},
        struct({{ row | join(', ') }})
        {%- endfor %}
    ])
    {%- endset %}
    {%- do return(sql) %}
{% endmacro %}

{% macro _bigquery_rows(names, rows) -%} select * from {{ assay._bigquery_unnest(names, rows) }} {%- endmacro %}

{% macro _bigquery_unpivot(d, from, kept, columns) -%}
    select {{ (kept + ['assay_values.*']) | join(', ') }}
    from {{ from }}
    cross join {{ assay._bigquery_unnest(['column_no', 'text_value', 'number_value'], columns) }} as assay_values
{%- endmacro %}

{# dbt takes a dataset for empty if the role may not list its routines. Asking for one table needs no such right. #}
{% macro _bigquery_relation_type(d, relation) %}
    {%- if not adapter.get_columns_in_relation(relation) %} {%- do return(none) %} {%- endif %}
    {%- do return('view' if assay._bigquery_view_definition(d, relation) else 'table') %}
{% endmacro %}

{% macro _bigquery_view_definition(d, view) %}
    {%- set table = adapter.get_bq_table(view) %} {%- do return(table.view_query if table else none) %}
{% endmacro %}

{% macro _bigquery_finish_build(relation, started) %}
    {%- for dataset in config.get('grant_access_to') or [] if relation.is_view %}
        {%- do adapter.grant_access_to(relation, 'view', none, dataset) %}
    {%- endfor %}
{% endmacro %}
