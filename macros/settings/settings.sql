{# Data: every dataset setting, as [shape, default]. A shape that is a list is the choice of words allowed. #}
{% macro _dataset_settings() %}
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
  Data: a dataset's checked settings: the defaults, then `assay_defaults`, the scan's arguments and its own `meta`. A scan gives
  its own `arguments`, and `scans` from `_scans_by_dataset`; all others give neither. Privacy adds up: `declared_private` has
  what any of these, a folder, any other scan or a marker of dbt's calls private. Those columns need not exist here.
#}
{% macro _settings(name, node, arguments=none, scans=none) %}
    {%- set table = assay._dataset_settings() %}
    {%- set scans = (assay._scans_by_dataset([node.unique_id]) if scans is none else scans).get(node.unique_id, []) %}
    {%- set defaults = assay._checked_keys(name ~ ': var assay_defaults', var('assay_defaults', none), table) %}
    {%- set shared = assay._checked_keys(name, assay._source_meta(node.source_meta.assay), table) if node.source_meta else {} %}
    {%- do assay._refuse_misspelt_meta(name, assay._folder_metas(node) + [node.source_meta or {}] + assay._metas(node)) %}
    {%- set own = assay._meta(node) %}
    {%- set own = assay._checked_keys(name, assay._source_meta(own) if own and node.resource_type == 'source' else own, table) %}
    {%- set given = assay._checked_keys(name ~ ': arguments of the scan', arguments, table) if arguments is not none
        else assay._agreed_arguments(name, scans, dict(shared, **own)) if scans else {} %}
    {%- for scan in scans if arguments is none and not scan.is_certain %}
        {%- do assay._check_uncertain_scan(name, scan) %}
    {%- endfor %}

    {%- set settings = assay._defaults(table) %}
    {%- for layer in [defaults, given, shared, own] %} {%- do settings.update(layer) %} {%- endfor %}
    {%- do settings.update(
        declared_private=assay._declared_private(node, [given] + scans | map(attribute='arguments') | list),
        column_settings=assay._column_settings(name, node) if node.columns else {},
    ) %}
    {#- A folder's list is for all its datasets, and not each has every column. #}
    {%- if settings.sensitive and assay._meta(node) in assay._folder_metas(node) | map(attribute='assay') %}
        {%- do settings.update(sensitive=[]) %}
    {%- endif %}
    {%- if settings.lightweight or settings.delta or settings.skip %}
        {%- do assay._check_scan_settings(name, settings) %}
    {%- endif %}
    {%- do return(settings) %}
{% endmacro %}

{# Data: a source's `meta.assay` as it was written. On BigQuery, dbt turns the key `project` into `database` anywhere in its YAML. #}
{% macro _source_meta(given) %}
    {%- set is_renamed = given is mapping and 'database' in given and 'project' not in given %}
    {%- do return(dict(given.items() | rejectattr(0, 'eq', 'database') | list, project=given.database) if is_renamed else given | default(none)) %}
{% endmacro %}

{# Data: by name, the checked `meta.assay` of each column that has one. #}
{% macro _column_settings(name, node) %}
    {%- set table = fromjson('{"sensitive": ["flag", null], "empty_values": ["values", []], "expect": ["mapping", {}]}') %}
    {%- set found = {} %}
    {%- for column in node.columns.values() if column.meta or column.config and column.config.meta %}
        {%- set place = name ~ ': column "' ~ column.name ~ '"' %}
        {%- do assay._refuse_misspelt_meta(place, assay._metas(column)) %}
        {%- set own = assay._checked_keys(place, assay._meta(column), table) %}
        {%- if own %} {%- do found.update({column.name: own}) %} {%- endif %}
    {%- endfor %}
    {%- do return(found) %}
{% endmacro %}

{# Stops on settings of a scan that cannot go together, and turns `delta` off where it cannot apply. #}
{% macro _check_scan_settings(name, settings) %}
    {%- if settings.lightweight and (settings.filter or settings.where) %}
        {%- do assay._fail(name ~ ': setting "lightweight"', 'the catalog describes the whole table, so "filter" and "where" cannot apply.') %}
    {%- elif settings.lightweight %} {%- do settings.update(delta=false) %}
    {%- elif settings.delta and not settings.timestamp %}
        {%- do assay._fail(name ~ ': setting "delta"', 'needs the setting "timestamp", the column that dates each row.') %}
        {%- do settings.update(delta=false) %}
    {%- endif %}
    {%- for family in settings.skip %}
        {%- do assay._checked(name ~ ': setting "skip"', family, ['top_values', 'patterns', 'pii']) %}
    {%- endfor %}
{% endmacro %}

{# Data: what a node or column has under `meta.assay`, inside `config` or beside it. #}
{% macro _meta(node) %}
    {%- set inside = (node.get('config') or {}).get('meta') or {} %}
    {%- do return(inside['assay'] if 'assay' in inside else (node.get('meta') or {}).get('assay')) %}
{% endmacro %}

{# Data: the `meta` of a node or column, both inside `config` and beside it. #}
{% macro _metas(node) %}
    {%- do return([(node.get('config') or {}).get('meta'), node.get('meta')] | select('mapping') | list) %}
{% endmacro %}

{# Stops dbt on a key such as `Assay`, whose settings, `sensitive` among them, would be passed over. #}
{% macro _refuse_misspelt_meta(place, metas) %}
    {%- for meta in metas %}
        {%- for key in meta if key != 'assay' and modules.re.match('[+]?assay($|[.])', key | trim | lower) %}
            {%- do assay._fail(place, 'unknown key "' ~ key ~ '" under meta. Put Assay\'s settings under the key "assay".') %}
        {%- endfor %}
    {%- endfor %}
{% endmacro %}

{% macro _defaults(table) %}
    {%- set defaults = {} %}
    {%- for key, entry in table.items() %} {%- do defaults.update({key: entry[1]}) %} {%- endfor %}
    {%- do return(defaults) %}
{% endmacro %}

{# Data: the keys of `given`, checked against a table of [shape, default]. A null stands for the default. #}
{% macro _checked_keys(place, given, table) %}
    {%- if given is none %} {%- do return({}) %} {%- endif %}
    {%- if given is not mapping %}
        {%- do return(assay._fail(place, 'expected settings as `key: value` pairs, not ' ~ assay._shown(given) ~ '.') or {}) %}
    {%- endif %}
    {%- set checked = {} %}
    {%- for key, value in given.items() %}
        {%- if key not in table %} {%- do assay._fail_unknown(place, 'setting', key, table) %}
        {%- else %}
            {%- set found = none if value is none else assay._checked(place ~ ': setting "' ~ key ~ '"', value, table[key][0]) %}
            {%- do checked.update({key: table[key][1] if found is none else found}) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(checked) %}
{% endmacro %}
