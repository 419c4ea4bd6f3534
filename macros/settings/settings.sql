{# Data: the schema of a dataset's settings: [shape, default] for each. See `_checked` for the shapes. #}
{% macro _dataset_schema() %}
    {%- do return(fromjson('{
        "project": ["text", null],
        "previous_names": ["texts", []],
        "id": ["texts", []],
        "timestamp": ["text", null],
        "delta": ["flag", false],
        "period": [["hour", "day", "week", "month"], "day"],
        "lookback": ["count", 3],
        "since": ["time", null],
        "timezone": ["timezone", "UTC"],
        "mutable": ["flag", false],
        "lightweight": ["flag", false],
        "max_scan_rows": ["positive", 250000000],
        "filter": ["value_lists", {}],
        "where": ["text", null],
        "segment": ["text", null],
        "max_segments": ["positive", 100],
        "columns": ["texts", []],
        "exclude": ["texts", []],
        "sensitive": ["texts", []],
        "expressions": ["named_sql", {}],
        "empty_values": ["values", []],
        "metrics": ["metrics", []],
        "rules": ["list", []],
        "fresh_within": ["age", "1d"],
        "parents": ["texts", []],
        "children": ["texts", []],
        "approximate": ["flag", false],
        "skip": ["texts", []]
    }')) %}
{% endmacro %}

{#
  Data: a dataset's checked settings. Each of these layers overrides the ones before it: the defaults, the var
  `assay_defaults`, the scan's arguments, the `meta` of its source, and its own `meta`. There are two more keys:
    column_settings    the `meta.assay` of each column that has one
    declared_private   the columns that any layer, folder, scan or marker of dbt's calls private. These add up
                       instead of overriding each other, and need not exist in this dataset.
  A scan passes its own `arguments`, and `scans` from `_scans_by_dataset`. Any other caller passes neither.
#}
{% macro _settings(name, node, arguments=none, scans=none) %}
    {%- set schema = assay._dataset_schema() %}
    {%- set scans = (assay._scans_by_dataset([node.unique_id]) if scans is none else scans).get(node.unique_id, []) %}
    {%- set of_project = assay._checked_keys(name ~ ': var assay_defaults', var('assay_defaults', none), schema) %}
    {%- set source_meta = assay._as_written(node.source_meta.assay) if node.source_meta else none %}
    {%- set of_source = assay._checked_keys(name, source_meta, schema) if source_meta is not none else {} %}

    {%- set folder_metas = assay._folder_metas(node) %}
    {%- do assay._refuse_misspelt_meta(name, folder_metas + [node.source_meta or {}] + assay._metas(node)) %}
    {%- set meta = assay._meta(node) %}
    {%- set own_meta = assay._as_written(meta) if meta and node.resource_type == 'source' else meta %}
    {%- set own = assay._checked_keys(name, own_meta, schema) %}

    {%- if arguments is none %}
        {%- set of_scan = assay._merged_arguments(name, scans, dict(of_source, **own)) if scans else {} %}
        {%- for scan in scans if not scan.is_certain %} {%- do assay._refuse_uncertain_scan(name, scan) %} {%- endfor %}
    {%- else %} {%- set of_scan = assay._checked_keys(name ~ ': arguments of the scan', arguments, schema) %}
    {%- endif %}

    {%- set settings = assay._defaults(schema) %}
    {%- for layer in [of_project, of_scan, of_source, own] %} {%- do settings.update(layer) %} {%- endfor %}
    {%- do settings.update(
        declared_private=assay._declared_private(node, [of_scan] + scans | map(attribute='arguments') | list),
        column_settings=assay._column_settings(name, node) if node.columns else {},
    ) %}

    {#- The lists of the project, a folder or a source are for many datasets, and this one may lack their columns. #}
    {%- set is_inherited = own == of_source or meta in folder_metas | map(attribute='assay') %}
    {%- do settings.update(sensitive=(own.sensitive if not is_inherited) or of_scan.sensitive or []) %}
    {%- if settings.lightweight or settings.delta or settings.skip %}
        {%- do assay._check_scan_settings(name, settings) %}
    {%- endif %}
    {%- do return(settings) %}
{% endmacro %}

{# Data: the checked `meta.assay` of each column that has one, by the column's name. #}
{% macro _column_settings(name, node) %}
    {%- set schema = {'sensitive': ['flag', none], 'empty_values': ['values', []], 'expect': ['mapping', {}]} %}
    {%- set by_column = {} %}
    {%- for column in node.columns.values() if column.meta or column.config and column.config.meta %}
        {%- set place = name ~ ': column "' ~ column.name ~ '"' %}
        {%- do assay._refuse_misspelt_meta(place, assay._metas(column)) %}
        {%- set own = assay._checked_keys(place, assay._meta(column), schema) %}
        {%- if own %} {%- do by_column.update({column.name: own}) %} {%- endif %}
    {%- endfor %}
    {%- do return(by_column) %}
{% endmacro %}

{# Reports settings that cannot go together, and turns `delta` off where it cannot apply. #}
{% macro _check_scan_settings(name, settings) %}
    {%- if settings.lightweight and (settings.filter or settings.where) %}
        {%- do assay._fail(
            name ~ ': setting "lightweight"',
            'the catalog describes the whole table, so "filter" and "where" cannot apply.'
        ) %}
    {%- elif settings.lightweight %} {%- do settings.update(delta=false) %}
    {%- elif settings.delta and not settings.timestamp %}
        {%- do assay._fail(
            name ~ ': setting "delta"', 'needs the setting "timestamp", the column that dates each row.'
        ) %}
        {%- do settings.update(delta=false) %}
    {%- endif %}
    {%- for family in settings.skip %}
        {%- do assay._checked(name ~ ': setting "skip"', family, ['top_values', 'patterns', 'pii']) %}
    {%- endfor %}
{% endmacro %}
