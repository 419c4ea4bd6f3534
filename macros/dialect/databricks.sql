{#
  Spark's own functions take a time without a zone through the connection's zone, which has hours that do not exist,
  so times are reckoned as intervals from 1970. The branch on `typeof` is chosen while planning.
  A cast through binary drops a collation, also on runtimes that have no `collate`. `${name}` would be substituted.
#}
{% macro _databricks_dialect() %}
    {%- set origin = "timestamp_ntz '1970-01-01 00:00:00'" %}
    {%- set member = "try_variant_get({0}, '$[\"' {1} '\"]'" %}
    {%- do return({
        'identifier': {'mark': '`', 'escapes': [['`', '``']]},
        'string': {'mark': "'", 'escapes': [['\\', '\\\\'], ["'", "\\'"], ['${', '$\\{']]},
        'types': fromjson('[
            ["(tiny|small|big)?int$", "integer"],
            ["decimal", "decimal"],
            ["double$", "float"],
            ["float$", "float32"],
            ["date$", "date"],
            ["timestamp$", "zoned"],
            ["timestamp_ntz$", "naive"],
            ["string|(var)?char", "text"],
            ["boolean$", "boolean"],
            ["variant$", "json"],
            ["struct", "struct"]
        ]'),
        'describe': assay._databricks_describe,
        'table_stats': assay._databricks_table_stats,
        'relation_type': assay._databricks_relation_type,
        'view_definition': assay._databricks_view_definition,
        'documents_view_columns': true,
        'finish_build': assay._databricks_finish_build if target.type == 'databricks' else none,
        'unpivot': assay._databricks_unpivot,
        'classes': assay._unicode_properties,
        'stored_table': dict(
            {'liquid_clustered_by': ['dataset', 'recorded_at']} if target.type == 'databricks' else {}, incremental_strategy='append'
        ),

        'text': 'string',
        'timestamp': 'timestamp_ntz',
        'plain_text': 'string(binary(string({0})))',
        'float_text': 'cast({0} as string)',

        'regex_end': '\\z',
        'contains': '({0} rlike {1})',
        'replace_all': 'regexp_replace({0}, {1}, {2})',
        'map_matches': "array_join(transform(transform(regexp_extract_all({0}, {1}, 0), hit -> {2}), piece -> {3}), '')",
        'any_text': "if(typeof({0}) = 'binary', hex(string({0})), string({0}))",
        'has_digit_or_sign': "{0} rlike '[0-:@]'",
        'row_hash': 'xxhash64({0})',
        'hash_skips_null': true,
        'hash': 'shiftrightunsigned(xxhash64({0}), 1)',
        'sketch': 'approx_count_distinct({0}, 0.02)',
        'json_field': member ~ ", 'string')",
        'json_step': member ~ ", 'variant')",

        'naive_literal': "timestamp_ntz '{0}'",
        'zoned_literal': "timestamp '{0}Z'",
        'zoned_to_naive': "convert_timezone('UTC', {1}, " ~ origin ~ " + unix_micros({0}) * interval '0.000001' second)",
        'naive_to_zoned': "cast(cast({0} as string) || ' ' || {1} as timestamp)",
        'text_to_naive': 'cast({0} as timestamp_ntz)',
        'text_to_zoned': "cast(regexp_replace({0}, '^(.{{16}}) ?([Z+-])', '$1:00$2') as timestamp)",
        'truncate': "cast(trunc(date({0}), '{1}') as timestamp_ntz)",
        'truncate_day': 'cast(date({0}) as timestamp_ntz)',
        'truncate_hour': '(cast(date({0}) as timestamp_ntz) + make_dt_interval(0, hour({0})))',
        'epoch': "if(typeof({0}) = 'date', unix_date(date({0})) * 86400d, double(cast(cast({0} as timestamp_ntz) - " ~ origin ~ ' as decimal(18, 6))))',
        'zoned_epoch': 'cast({0} as double)',
        'from_epoch': '(' ~ origin ~ ' + make_dt_interval(0, 0, 0, cast({0} as decimal(18, 6))))',
        'iso_text': "rpad(regexp_replace(cast({0} as string), ' (.{{8}})[.]?', 'T$1.'), 26, '0')",
    }) %}
{% endmacro %}

{% macro _databricks_describe(d, relation, expressions) %}
    {%- do return(run_query('describe query select ' ~ (['*'] + expressions) | join(', ') ~ ' from ' ~ relation.render()).rows) %}
{% endmacro %}

{# Only a Delta table is known: its log has its size, and answers a bare count. Other statistics are as old as the last ANALYZE. #}
{% macro _databricks_table_stats(d, relation) %}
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

{% macro _databricks_unpivot(d, from, kept, cells) %}
    {%- set items, pairs = kept | list, [] %}
    {%- for number, text, value in cells %}
        {%- do items.append('{1} as t{0}, {2} as n{0}'.format(number, text, value)) %}
        {%- do pairs.append('(t{0}, n{0}) as `{0}`'.format(number)) %}
    {%- endfor %}
    {%- do return(
        'select ' ~ (kept + ['int(cell_no) as column_no, text_value, number_value']) | join(', ')
        ~ '\n    from (select\n        ' ~ items | join(',\n        ') ~ '\n    from ' ~ from ~ ')'
        ~ '\n    unpivot include nulls ((text_value, number_value) for cell_no in (' ~ pairs | join(', ') ~ '))'
    ) %}
{% endmacro %}

{# The adapters take some errors for an empty schema. `like` has wildcards of its own, so names are compared here. #}
{% macro _databricks_relation_type(d, relation) %}
    {%- set catalog = ' in ' ~ assay._quoted(d.identifier, relation.database) if relation.database else '' %}
    {%- set schemas = run_query('show schemas' ~ catalog).rows | map('first') | map('trim', '`') | map('lower') %}
    {%- if relation.schema | lower not in schemas %} {%- do return(none) %} {%- endif %}
    {%- set tables = run_query('show tables in ' ~ relation.without_identifier().render()).rows %}
    {%- if relation.identifier | lower not in tables | map(attribute=1) | map('lower') %}
        {%- do return(none) %}
    {%- endif %}
    {%- do return('view' if assay._databricks_view_definition(d, relation) else 'table') %}
{% endmacro %}

{% macro _databricks_view_definition(d, view) %}
    {%- for row in run_query('describe table extended ' ~ view.render()).rows if row[0] == 'View Text' %}
        {%- do return(row[1]) %}
    {%- endfor %}
    {%- do return(none) %}
{% endmacro %}

{# Rows are clustered only by `optimize`. #}
{% macro _databricks_finish_build(relation, started) %}
    {%- do apply_tags(relation, config.get('databricks_tags')) %} {%- do optimize(relation) if not relation.is_view %}
{% endmacro %}
