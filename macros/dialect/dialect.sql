{#
  Data: how this warehouse spells each primitive. Fetched once per scan and passed around as `d`. The defaults stand
  below, and each warehouse's file lists where it differs. Most entries are `str.format` templates of SQL.

  Every warehouse must give:
    types           [regex of a type's name, Assay's type]; see `_type_of`
    describe        macro (d, relation, expressions): [name, type] of each column, then of each expression
    table_stats     macro (d, relation): none for a view, else `rows`, `bytes` and `changed_at` (epoch seconds), each none
                    if unknown; `is_exact` if `rows` is no estimate; `required_filter` if a query needs one: SQL that all rows pass
    relation_type   macro (d, relation): 'table', 'view', or none if it does not exist; never from dbt's cache
    view_definition macro (d, view): a text that has the view's SQL in it, or none if that cannot be had
    classes         macro (): Unicode's letters, marks and digits in a regex
    contains        text, regex: whether the regex occurs in the text
    replace_all     text, regex, replacement
    map_matches     text, regex, SQL over `hit`, SQL over `piece`: for each match in order, `hit` is the match and `piece`
                    the first SQL's result; the second SQL's results are joined into one text, empty if there is no match
    hash            text: a deterministic integer, not negative
    sketch          text: an aggregate that estimates how many distinct values there are
    json_field, json_step   JSON, key as a literal: the member as text, and as JSON
    epoch           date or timestamp: seconds as a double; one without a zone is read as UTC
                    (`zoned_epoch`, if given, is used for one with a zone)
    from_epoch      seconds: a timestamp without a zone
    iso_text        timestamp without a zone: text with a T and six decimals
  A warehouse may give:
    has_digit_or_sign   text: whether it has a digit, @ or colon, where that is faster to tell than by a regex
    statement_size  how many characters of scans one statement takes; see `_staged`
    history_table   config of `assay_history` beyond `stored_table`, which is that of every stored table
    has_transactions    whether dbt builds a model in one transaction, which must be open to be committed
    replace_view    macro (view, select): the statement that changes a view and keeps what depends on it
    remove_clone    view, a spare name: frees the name of a view that `dbt clone` made, and drops nothing else
    view_follows_rename whether a user's view stays bound to a relation that is renamed, and is dropped with it
    documents_view_columns  whether the statement that creates a view already has its columns' descriptions
    start_build, finish_build   macro () and macro (relation, what the first returned): what the adapter's own
                    materializations do before and after the statement
    hash_skips_null whether `row_hash`, a hash of several values, passes over those that are NULL
    cast_types      a type as `describe` names it, to the type that a cast must name to lose no digit
    fence           ends a subquery whose columns the planner would otherwise compute once for every use
    is_decimal_nan  decimal: whether it is NaN, where decimals can be
    truncate_week   timestamp: the Monday on or before it, where `truncate` follows a setting
    timestamp_key   timestamp: a text that no other time has, where `plain_text` drops decimals
  A warehouse without `counts_by_column` also gives:
    unpivot         macro (d, from, kept, cells): a select of the `kept` columns with `column_no`, `text_value` and
                    `number_value`, a row for each row of `from` and each of `cells`, which are lists of those three as SQL
#}
{% macro _dialect() %}
    {%- set name = 'databricks' if target.type == 'spark' else target.type %}
    {%- set known = ['duckdb', 'postgres', 'snowflake', 'bigquery', 'databricks'] %}
    {%- if name not in known %}
        {%- do exceptions.raise_compiler_error(
            'Assay does not support the ' ~ target.type ~ ' adapter. It runs on: ' ~ known | join(', ') ~ '.'
        ) %}
    {%- endif %}
    {%- set dialect = {
        'identifier': {'mark': '"', 'escapes': [['"', '""']]},
        'string': {'mark': "'", 'escapes': [["'", "''"]]},
        'folds_upper': false,
        'text': 'varchar',
        'integer': 'bigint',
        'double': 'double',
        'boolean': 'boolean',
        'timestamp': 'timestamp',
        'decimal': 'decimal(38, {0})',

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
        'median': 'median({0})',
        'stddev': 'stddev_samp({0})',
        'struct_field': '({0}).{1}',

        'regex_end': '$',
        'trim_zeros': "regexp_replace({0}, '[.]?0*$', '')",
        'ascii_pattern': "translate({0}, ' 0123456789etaoinsrhldcumfpgwybvkxjqzETAOINSRHLDCUMFPGWYBVKXJQZ', 'S" ~ 'D' * 10 ~ 'L' * 52 ~ "')",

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
        'has_transactions': false,
        'replace_view': get_create_view_as_sql,
        'remove_clone': 'drop view {0}',
        'view_follows_rename': false,
        'documents_view_columns': false,
        'start_build': none,
        'finish_build': none,
    } %}
    {%- do dialect.update(assay['_' ~ name ~ '_dialect']()) %}
    {%- do return(dialect) %}
{% endmacro %}
