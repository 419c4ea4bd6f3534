{# Data: the dialect of Databricks, which is Spark's with tags and liquid clustering. #}
{% macro databricks__assay_dialect() %}
    {%- do return(dict(
        assay.spark__assay_dialect(),
        adapters=['databricks'],
        default_strategy='merge',
        finish_build=assay._databricks_finish_build,
        stored_table={'liquid_clustered_by': ['dataset', 'recorded_at'], 'incremental_strategy': 'append'}
    )) %}
{% endmacro %}

{#
  Data: Spark's dialect.
  - Spark's own functions pass a time without a zone through the connection's zone, in which some hours do not exist.
    Times are therefore reckoned as intervals from 1970.
  - A branch on `typeof` costs nothing, because it is chosen while planning.
  - `plain_text` drops a collation by a cast through binary, which also works on runtimes that have no `collate`.
  - Spark would substitute `${name}` in a string, so that is escaped.
#}
{% macro spark__assay_dialect() %}
    {%- set origin = "timestamp_ntz '1970-01-01 00:00:00'" %}
    {%- set zoned_to_naive -%}
        convert_timezone('UTC', {1}, {{ origin }} + unix_micros({0}) * interval '0.000001' second)
    {%- endset %}
    {%- set seconds %}double(cast(cast({0} as timestamp_ntz) - {{ origin }} as decimal(18, 6))){% endset %}

    {%- do return({
        'adapters': ['spark'],
        'identifier': {'mark': '`', 'escapes': [['`', '``']]},
        'string': {'mark': "'", 'escapes': [['\\', '\\\\'], ["'", "\\'"], ['${', '$\\{']]},
        'types': [
            ['(tiny|small|big)?int$', 'integer'],
            ['decimal', 'decimal'],
            ['double$', 'float'],
            ['float$', 'float32'],
            ['date$', 'date'],
            ['timestamp$', 'zoned'],
            ['timestamp_ntz$', 'naive'],
            ['string|(var)?char', 'text'],
            ['boolean$', 'boolean'],
            ['variant$', 'json'],
            ['struct', 'struct'],
        ],
        'describe': assay._spark_describe,
        'table_stats': assay._spark_table_stats,
        'relation_type': assay._spark_relation_type,
        'view_definition': assay._spark_view_definition,
        'documents_view_columns': true,
        'unpivot': assay._spark_unpivot,
        'classes': assay._unicode_properties,
        'default_strategy': 'append',

        'text': 'string',
        'timestamp': 'timestamp_ntz',
        'plain_text': 'string(binary(string({0})))',
        'float_text': 'cast({0} as string)',

        'regex_end': '\\z',
        'contains': '({0} rlike {1})',
        'replace_all': 'regexp_replace({0}, {1}, {2})',
        'map_matches':
            "array_join(transform(transform(regexp_extract_all({0}, {1}, 0), hit -> {2}), piece -> {3}), '')",
        'any_text': "if(typeof({0}) = 'binary', hex(string({0})), string({0}))",
        'has_digit_or_sign': "{0} rlike '[0-:@]'",
        'row_hash': 'xxhash64({0})',
        'hash_skips_null': true,
        'hash': 'shiftrightunsigned(xxhash64({0}), 1)',
        'sketch': 'approx_count_distinct({0}, 0.02)',
        'json_field': "try_variant_get({0}, '$[\"' {1} '\"]', 'string')",
        'json_step': "try_variant_get({0}, '$[\"' {1} '\"]', 'variant')",

        'naive_literal': "timestamp_ntz '{0}'",
        'zoned_literal': "timestamp '{0}Z'",
        'zoned_to_naive': zoned_to_naive,
        'naive_to_zoned': "cast(cast({0} as string) || ' ' || {1} as timestamp)",
        'text_to_naive': 'cast({0} as timestamp_ntz)',
        'text_to_zoned': "cast(regexp_replace({0}, '^(.{{16}}) ?([Z+-])', '$1:00$2') as timestamp)",
        'truncate': "cast(trunc(date({0}), '{1}') as timestamp_ntz)",
        'truncate_day': 'cast(date({0}) as timestamp_ntz)',
        'truncate_hour': '(cast(date({0}) as timestamp_ntz) + make_dt_interval(0, hour({0})))',
        'epoch': "if(typeof({0}) = 'date', unix_date(date({0})) * 86400d, " ~ seconds ~ ')',
        'zoned_epoch': 'cast({0} as double)',
        'from_epoch': '(' ~ origin ~ ' + make_dt_interval(0, 0, 0, cast({0} as decimal(18, 6))))',
        'iso_text': "rpad(regexp_replace(cast({0} as string), ' (.{{8}})[.]?', 'T$1.'), 26, '0')",
    }) %}
{% endmacro %}

{% macro _spark_describe(d, relation, expressions) %}
    {%- set query -%}
        describe query select {{ (['*'] + expressions) | join(', ') }} from {{ relation.render() }}
    {%- endset %}
    {%- do return(run_query(query).rows) %}
{% endmacro %}

{#
  Only a Delta table has statistics to trust: its log has its size, and answers a bare count. Those of other tables are
  as old as the last ANALYZE.
#}
{% macro _spark_table_stats(d, relation) %}
    {%- set facts = {} %}
    {%- for row in run_query('describe table extended ' ~ relation.render()).rows %}
        {%- do facts.update({row[0]: row[1] | lower}) %}
    {%- endfor %}
    {%- if facts.get('Provider') != 'delta' or facts.get('Type') not in ['managed', 'external'] %}
        {%- do return(none) %}
    {%- endif %}

    {%- set detail = run_query('describe detail ' ~ relation.render()).rows[0] %}
    {%- do return({
        'rows': run_query('select count(*) from ' ~ relation.render()).rows[0][0],
        'is_exact': true,
        'bytes': detail['sizeInBytes'],
        'changed_at': detail['lastModified'].timestamp(),
    }) %}
{% endmacro %}

{% macro _spark_unpivot(d, from, kept, columns) %}
    {%- set kept_items %}{% for name in kept %}{{ name }}, {% endfor %}{% endset %}
    {%- set sql -%}
    select {{ kept_items }}int(column_label) as column_no, text_value, number_value
    from (
        select {{ kept_items }}
        {%- for number, text_value, number_value in columns %}
        {{ text_value }} as text_{{ number }}, {{ number_value }} as number_{{ number }}{{ ',' if not loop.last }}
        {%- endfor %}
        from {{ from }}
    )
    unpivot include nulls ((text_value, number_value) for column_label in (
        {%- for number in columns | map('first') -%}
        (text_{{ number }}, number_{{ number }}) as `{{ number }}`{{ ', ' if not loop.last }}
        {%- endfor -%}
    ))
    {%- endset %}
    {%- do return(sql) %}
{% endmacro %}

{#
  The adapters' own listings take some errors for an empty schema, so this asks by itself. It compares the names here,
  because `show ... like` would read some of their characters as wildcards.
#}
{% macro _spark_relation_type(d, relation) %}
    {%- set catalog = ' in ' ~ assay._quoted(d.identifier, relation.database) if relation.database else '' %}
    {%- set schemas = run_query('show schemas' ~ catalog).rows | map('first') | map('trim', '`') | map('lower') %}
    {%- if relation.schema | lower not in schemas %} {%- do return(none) %} {%- endif %}

    {%- set tables = run_query('show tables in ' ~ relation.without_identifier().render()).rows %}
    {%- if relation.identifier | lower not in tables | map(attribute=1) | map('lower') %}
        {%- do return(none) %}
    {%- endif %}
    {%- do return('view' if assay._spark_view_definition(d, relation) else 'table') %}
{% endmacro %}

{% macro _spark_view_definition(d, view) %}
    {%- for row in run_query('describe table extended ' ~ view.render()).rows if row[0] == 'View Text' %}
        {%- do return(row[1]) %}
    {%- endfor %}
    {%- do return(none) %}
{% endmacro %}

{# Databricks clusters a table's rows only when `optimize` runs. #}
{% macro _databricks_finish_build(relation, started) %}
    {%- do apply_tags(relation, config.get('databricks_tags')) %}
    {%- if not relation.is_view %} {%- do optimize(relation) %} {%- endif %}
{% endmacro %}
