{#
  Data: the dialect, which says how this warehouse spells each piece of SQL. The macros pass it around as `d`.
  docs/adding-a-warehouse.md describes every entry. Most are `str.format` templates.

  A warehouse's `<adapter>__assay_dialect` gives the entries that have no default, and those in which it differs. dbt's
  dispatch falls back to a parent adapter, as from redshift to postgres, so a dialect lists the `adapters` it is for.
#}
{% macro _dialect() %}
    {% set own = adapter.dispatch('assay_dialect', 'assay')() %}
    {% set macro_name = target.type ~ '__assay_dialect' %}
    {% if own is not mapping or target.type not in own.get('adapters', []) %}
        {% do exceptions.raise_compiler_error(
            'Assay does not support the {0} adapter. It runs on duckdb, postgres, snowflake, bigquery, databricks and '
            'spark. To add it, write a macro {1} that returns a dialect with "{0}" among its `adapters`. If that macro '
            'is in a package, list the package under `dispatch` in dbt_project.yml. See docs/adding-a-warehouse.md.'
            .format(target.type, macro_name)
        ) %}
    {% endif %}

    {% set required = [
        'types', 'describe', 'table_stats', 'relation_type', 'view_definition', 'classes', 'contains', 'replace_all',
        'map_matches', 'hash', 'sketch', 'json_field', 'json_step', 'epoch', 'from_epoch', 'iso_text',
        'counts_by_column' if own.get('counts_by_column') else 'unpivot',
    ] %}
    {% set missing = required | reject('in', own) | join(', ') %}
    {% if missing %}
        {% do exceptions.raise_compiler_error(
            '{}: the dialect lacks these entries: {}. See docs/adding-a-warehouse.md.'.format(macro_name, missing)
        ) %}
    {% endif %}
    {% do return(dict(assay._dialect_defaults(), **own)) %}
{% endmacro %}

{# Data: the dialect of an adapter that has none, which `_dialect` refuses. #}
{% macro default__assay_dialect() %} {% do return(none) %} {% endmacro %}

{# Data: the entries that a dialect may leave out. #}
{% macro _dialect_defaults() %}
    {% do return({
        'identifier': {'mark': '"', 'escapes': [['"', '""']]},
        'string': {'mark': "'", 'escapes': [["'", "''"]]},
        'folds_upper': false,
        'text': 'varchar',
        'integer': 'bigint',
        'double': 'double',
        'boolean': 'boolean',
        'timestamp': 'timestamp',
        'decimal': 'decimal(38, {0})',
        'cast_types': {},

        'plain_text': 'cast({0} as varchar) collate "C"',
        'any_text': 'cast({0} as varchar)',
        'row_hash': 'hash({0})',
        'float_text': 'cast({0} as varchar)',
        'decimal_to_double': 'cast({0} as double)',
        'text_to_double': 'try_cast({0} as double)',
        'is_nan': "{0} = cast('NaN' as double)",
        'is_present': '{0} is not null',
        'is_array_present': '{0} is not null',
        'modulo': '{0} % {1}',
        'count_unless': 'sum(case when {0} then 0 else 1 end)',
        'median': 'median({0})',
        'stddev': 'stddev_samp({0})',
        'struct_field': '({0}).{1}',

        'regex_end': '$',
        'trim_zeros': "regexp_replace({0}, '[.]?0*$', '')",
        'ascii_pattern': "translate({0}, ' 0123456789etaoinsrhldcumfpgwybvkxjqzETAOINSRHLDCUMFPGWYBVKXJQZ', 'S"
            ~ 'D' * 10 ~ 'L' * 52 ~ "')",

        'date_literal': "date '{0}'",
        'naive_literal': "timestamp '{0}'",
        'zoned_literal': "timestamptz '{0}+00'",
        'zoned_to_naive': '({0} at time zone {1})',
        'naive_to_zoned': '({0} at time zone {1})',
        'text_to_naive': 'cast({0} as timestamp)',
        'text_to_zoned': 'cast({0} as timestamptz)',
        'truncate': "date_trunc('{1}', {0})",

        'constant_rows': assay._values_rows,
        'counts_by_column': false,
        'statement_size': none,
        'inline': '',
        'fence': '',
        'before_scan': [],
        'history_table': none,
        'stored_table': {'incremental_strategy': 'append'},
        'default_strategy': 'merge',
        'has_transactions': false,
        'replace_view': get_create_view_as_sql,
        'remove_clone': 'drop view {0}',
        'view_follows_rename': false,
        'documents_view_columns': false,
        'start_build': none,
        'finish_build': none,
    }) %}
{% endmacro %}
