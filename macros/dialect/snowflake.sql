{#
  No entry leans on the session's time zone, first day of the week or output formats. A plain cast prints ten digits of
  a double, so `float_text` takes the first of 15, 16 and 17 that reads back the same. `dateadd` makes a timestamp of a date.
  History has no clustering key: it arrives in the order it is read, and reclustering is billed.
#}
{% macro _snowflake_dialect() %}
    {%- set digits = [] %}
    {%- for nines in [13, 14, 15] %}
        {%- set text = "to_char({0}, 'FM9.0" ~ '9' * nines ~ "EE')" %}
        {%- do digits.append('when try_to_double(' ~ text ~ ') = {0} then ' ~ text) %}
    {%- endfor %}
    {%- do return({
        'types': fromjson('[
            ["number[(][0-9]+,0[)]", "integer"],
            ["number", "decimal"],
            ["(dec)?float", "float"],
            ["date$", "date"],
            ["timestamp_ntz", "naive"],
            ["timestamp", "zoned"],
            ["varchar|uuid$", "text"],
            ["boolean$", "boolean"],
            ["object[(]", "struct"],
            ["variant$|object$|map[(]varchar", "json"]
        ]'),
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
        'float_text': 'case ' ~ digits | join(' ') ~ ' else cast({0} as varchar) end',
        'text_to_double': 'try_to_double({0})',
        'timestamp_key': 'cast(date_part(epoch_nanosecond, {0}) as varchar)',

        'contains': '(regexp_instr({0}, {1}) > 0)',
        'replace_all': 'regexp_replace({0}, {1}, {2})',
        'map_matches': "coalesce(array_to_string(transform(transform(regexp_substr_all({0}, {1}), hit varchar -> {2}), piece varchar -> {3}), ''), '')",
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
        'text_to_zoned': "try_cast(regexp_replace(replace({0}, 'Z', '+00') || '00', ' ?([+-][0-9][0-9]):?([0-9][0-9])(00)?$', '\\\\1:\\\\2') as timestamp_tz)",
        'truncate_week': "dateadd(day, 1 - dayofweekiso({0}), date_trunc('day', {0}))",
    }) %}
{% endmacro %}

{# Data: [name, type] of each column, then of each of `expressions`, whose types come from the driver without a size. #}
{% macro _snowflake_describe(d, relation, expressions) %}
    {%- set described = [] %}
    {%- for row in run_query('describe table ' ~ relation.render()).rows %}
        {%- do described.append([row[0], row[1]]) %}
    {%- endfor %}
    {%- set items = [] %}
    {%- for sql in expressions %} {%- do items.append(sql ~ ' as assay_' ~ loop.index) %} {%- endfor %}
    {%- set query = 'select ' ~ items | join(', ') ~ ' from ' ~ relation.render() ~ ' limit 0' %}
    {%- for column in (adapter.get_column_schema_from_query(query) if items else []) %}
        {%- do described.append([column.name, {'FIXED': 'NUMBER', 'REAL': 'FLOAT', 'TEXT': 'VARCHAR'}.get(column.dtype, column.dtype)]) %}
    {%- endfor %}
    {%- do return(described) %}
{% endmacro %}

{# Data: what the catalog knows of a table. `last_altered` also moves on DDL and on Snowflake's own maintenance. #}
{% macro _snowflake_table_stats(d, relation) %}
    {%- set found = run_query(
        'select row_count, bytes, date_part(epoch_second, last_altered) as changed_at '
        ~ assay._snowflake_catalog_entry(d, relation, 'tables') ~ " and table_type <> 'VIEW'"
    ).rows %}
    {%- do return({'rows': found[0][0], 'bytes': found[0][1], 'changed_at': found[0][2], 'is_exact': true} if found else none) %}
{% endmacro %}

{# SQL: the cells as rows. `unpivot` carries one value of one type, so each cell is an array of its three. #}
{% macro _snowflake_unpivot(d, from, kept, cells) %}
    {%- set arrays = [] %}
    {%- for cell in cells %} {%- do arrays.append('array_construct(' ~ cell | join(', ') ~ ')') %} {%- endfor %}
    {%- set items = [] %}
    {%- for name, type in [['column_no', d.integer], ['text_value', d.text], ['number_value', d.double]] %}
        {%- do items.append('cast(get(cell.value, ' ~ loop.index0 ~ ') as ' ~ type ~ ') as ' ~ name) %}
    {%- endfor %}
    {%- do return(
        'select ' ~ (kept + items) | join(', ') ~ '\n    from (select '
        ~ (kept + ['array_construct(\n        ' ~ arrays | join(',\n        ') ~ '\n    ) as assay_cells']) | join(', ')
        ~ ' from ' ~ from ~ ') as packed,\n    lateral flatten(input => packed.assay_cells) as cell'
    ) %}
{% endmacro %}

{% macro _snowflake_relation_type(d, relation) %}
    {%- do return(assay._first_value(
        "select iff(table_type = 'VIEW', 'view', 'table') " ~ assay._snowflake_catalog_entry(d, relation, 'tables')
    )) %}
{% endmacro %}

{% macro _snowflake_view_definition(d, view) %}
    {%- do return(assay._first_value('select view_definition ' ~ assay._snowflake_catalog_entry(d, view, 'views'))) %}
{% endmacro %}

{# SQL: the `from` and `where` that find a relation in one view of its database's information schema. #}
{% macro _snowflake_catalog_entry(d, relation, catalog_view) %}
    {%- set names = [] %}
    {%- for part in ['schema', 'identifier'] %}
        {%- set name = relation[part] if relation.quote_policy[part] else relation[part] | upper %}
        {%- do names.append(assay._text(d, name)) %}
    {%- endfor %}
    {%- do return(
        'from ' ~ relation.include(schema=false, identifier=false).render() ~ '.information_schema.' ~ catalog_view
        ~ ' where table_schema = ' ~ names[0] ~ ' and table_name = ' ~ names[1]
    ) %}
{% endmacro %}

{# A replaced view loses its grants unless they are copied. #}
{% macro _snowflake_replace_view(view, select) %}
    {%- set head, tail = get_create_view_as_sql(view, select).split(select, 1) %}
    {%- set copying = head if config.get('copy_grants') else head.rsplit('as (', 1) | join('copy grants as (') %}
    {%- do return(copying ~ select ~ tail) %}
{% endmacro %}

{% macro _snowflake_start_build() %} {%- do return(set_query_tag()) %} {% endmacro %}

{% macro _snowflake_finish_build(relation, query_tag) %} {%- do unset_query_tag(query_tag) %} {% endmacro %}
