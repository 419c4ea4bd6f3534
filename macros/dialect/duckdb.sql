{#
  Data: DuckDB's dialect. Its `translate` builds a table anew for every row, so `ascii_pattern` is a chain of `replace`.
  The time to plan a statement grows with the square of its size, hence the small `statement_size`.
#}
{% macro duckdb__assay_dialect() %}
    {%- set ascii_pattern -%}
        {{ 'replace(' * 11 }}regexp_replace({0}, '[A-Za-z]', 'L', 'g'), ' ', 'S')
        {%- for digit in range(10) %}, '{{ digit }}', 'D'){% endfor %}
    {%- endset %}
    {%- set has_digit_or_sign -%}
        {% for character in '0123456789@:' %}{{ ' or ' if not loop.first }}contains({0}, '{{ character }}'){% endfor %}
    {%- endset %}

    {%- do return({
        'adapters': ['duckdb'],
        'types': [
            ['.*]$', 'other'],
            ['u?(tiny|small|big|huge)?int(eger)?$', 'integer'],
            ['decimal', 'decimal'],
            ['double$', 'float'],
            ['float$', 'float32'],
            ['date$', 'date'],
            ['timestamp.*with time zone$', 'zoned'],
            ['timestamp', 'naive'],
            ['varchar|uuid$|enum', 'text'],
            ['boolean$', 'boolean'],
            ['json$', 'json'],
            ['struct', 'struct'],
        ],
        'describe': assay._duckdb_describe,
        'table_stats': assay._duckdb_table_stats,
        'relation_type': assay._duckdb_relation_type,
        'view_definition': assay._duckdb_view_definition,
        'replace_view': assay._duckdb_replace_view,
        'has_transactions': true,
        'counts_by_column': true,
        'statement_size': 250000,
        'inline': 'not materialized',
        'classes': assay._unicode_properties,

        'contains': 'regexp_matches({0}, {1})',
        'replace_all': "regexp_replace({0}, {1}, {2}, 'g')",
        'map_matches':
            "coalesce(array_to_string([{3} for piece in [{2} for hit in regexp_extract_all({0}, {1})]], ''), '')",
        'ascii_pattern': ascii_pattern,
        'has_digit_or_sign': has_digit_or_sign,
        'hash': 'cast(hash({0}) >> 1 as bigint)',
        'sketch': '16 * count(distinct case when {0} is not null and hash({0}) % 16 = 0 then hash({0}) end)',
        'json_field': '({0} ->> {1})',
        'json_step': '({0} -> {1})',

        'epoch': "case when isfinite({0}) then epoch({0}) else cast(cast({0} as varchar) as double) end",
        'from_epoch': 'make_timestamp(cast({0} * 1000000 as bigint))',
        'iso_text': "strftime({0}, '%Y-%m-%dT%H:%M:%S.%f')",
        'text_to_zoned':
            "cast(regexp_replace(regexp_replace({0}, '^(.{{16}}) ?([Z+-])', '\\1:00\\2'), "
            "' ([Z+-])', '\\1') as timestamptz)",
    }) %}
{% endmacro %}

{% macro _duckdb_describe(d, relation, expressions) %}
    {%- set query %}describe select {{ (['*'] + expressions) | join(', ') }} from {{ relation.render() }}{% endset %}
    {%- do return(run_query(query).rows) %}
{% endmacro %}

{% macro _duckdb_table_stats(d, relation) %}
    {%- set query %}
        select estimated_size
        from duckdb_tables()
        where
            database_name = {{ assay._text(d, relation.database) }}
            and lower(schema_name) = {{ assay._text(d, relation.schema | lower) }}
            and lower(table_name) = {{ assay._text(d, relation.identifier | lower) }}
    {%- endset %}
    {%- set found = run_query(query).rows %}
    {%- do return({'rows': found[0][0], 'bytes': none, 'changed_at': none} if found else none) %}
{% endmacro %}

{% macro _duckdb_relation_type(d, relation) %}
    {%- set query %}
        select case table_type when 'VIEW' then 'view' else 'table' end
        from system.information_schema.tables
        where
            lower(table_catalog) = {{ assay._text(d, relation.database | lower) }}
            and lower(table_schema) = {{ assay._text(d, relation.schema | lower) }}
            and lower(table_name) = {{ assay._text(d, relation.identifier | lower) }}
    {%- endset %}
    {%- do return(assay._first_value(query)) %}
{% endmacro %}

{% macro _duckdb_view_definition(d, view) %}
    {%- set query %}
        select sql
        from duckdb_views()
        where
            lower(database_name) = {{ assay._text(d, view.database | lower) }}
            and lower(schema_name) = {{ assay._text(d, view.schema | lower) }}
            and lower(view_name) = {{ assay._text(d, view.identifier | lower) }}
    {%- endset %}
    {%- do return(assay._first_value(query)) %}
{% endmacro %}

{% macro _duckdb_replace_view(view, select) %}
    {%- do return(get_create_view_as_sql(view, select).replace('create view ', 'create or replace view ', 1)) %}
{% endmacro %}
