{#
  The operation behind `assay investigate`. It reads no rows. It logs the queries for the runner to run, so that no
  value reaches dbt's log. Each query starts at its `from`, and the runner puts the select list before it.
  python/dbt_assay/services/investigate/live.py is the other half.
#}
{% macro _investigate(name, column_name, rule_name, start, end, value_limit, row_limit) %}
    {%- set d = assay._dialect() %}
    {%- set naming = assay._naming(d) %}
    {%- set dataset = assay._named_dataset(d, naming, name) %}
    {%- set settings = dataset.settings %}
    {%- do assay._decide_privacy(dataset, assay._known_privacy(d, naming, [dataset])) %}

    {%- set columns = assay._columns_by_name(dataset) %}
    {%- set column = columns.get(assay._find_name(column_name, columns)) if column_name else none %}
    {%- if column_name and not column %}
        {%- do assay._fail_unknown(name, 'column', column_name, columns) %}
    {%- endif %}

    {#- The rules are the one that was asked for, or else those that read the column, or else all. #}
    {%- set definitions = assay._rule_definitions(name, settings) %}
    {%- set chosen = assay._rules_named(name, definitions, [rule_name]) if rule_name else definitions %}
    {%- set rules = [] %}
    {%- for rule in assay._compile_rules(d, dataset, chosen, assay._now(), settings.delta)
        if rule_name or not column or column.name in rule.reads %}
        {%- do rules.append(rule) %}
    {%- endfor %}

    {%- set window = assay._investigated_window(d, dataset, start, end) %}
    {%- do dataset.update(source=window.source, clock=window.clock) %}

    {%- set key_names = [] %}
    {%- for key in settings.id + [settings.timestamp] if key %}
        {%- do key_names.append(dataset.columns.named[key].name) %}
    {%- endfor %}
    {%- set rule_plans, rules_of_values = [], [] %}
    {%- for rule in rules %}
        {#- A rule that was asked for by name shows whole rows. Any other shows only the columns that matter to it. #}
        {%- set relevant = key_names + rule.reads | list + ([column.name] if column else []) %}
        {%- set shown = (columns if rule_name or not relevant else relevant) | unique(case_sensitive=true) | list %}
        {%- set readable = [] %}
        {%- for name in shown if not columns[name].is_masked %} {%- do readable.append(columns[name]) %} {%- endfor %}
        {%- do rule_plans.append({
            'name': rule.name,
            'severity': rule.severity,
            'description': rule.description,
            'reads': rule.reads | list,
            'shown': shown,
            'query': assay._violating_rows(d, dataset, rule, readable, row_limit),
        }) %}
        {%- if rule_name or rule.reads | length == 1 %} {%- do rules_of_values.append(rule) %} {%- endif %}
    {%- endfor %}

    {%- set max_rows = settings.max_scan_rows %}
    {%- set known_rows = dataset.stats.rows if dataset.stats else none %}
    {%- set size_query %}
        from
            (
                select count(*) as row_count
                from (select 1 as one from ({{ dataset.source }}) as dataset_rows limit {{ max_rows + 1 }}) as counted
            ) as size
    {%- endset %}

    {%- do log('Assay investigation: ' ~ tojson({
        'dataset': dataset.name,
        'columns': columns | list,
        'sensitive': columns.values() | selectattr('is_masked') | map(attribute='name') | list,
        'read_from': window.read_from,
        'read_to': window.read_to,
        'has_timestamp': window.clock is not none,
        'before': d.before_scan,
        'max_scan_rows': max_rows,
        'size_query': size_query if known_rows is none or known_rows > max_rows else none,
        'count_query': 'from (' ~ assay._violation_counts(d, dataset, rules) ~ ') as counts',
        'rules': rule_plans,
        'column': {
            'name': column.name,
            'rules': rules_of_values | map(attribute='name') | list,
            'query': assay._column_findings(d, dataset, column, rules_of_values, value_limit),
        } if column else none,
    }), info=true) %}
{% endmacro %}

{#
  Data: the opened dataset of that name. A name means the node that is scanned under it. If none is, it means what `ref`
  would give: the latest version, and the root project's node before a package's.
#}
{% macro _named_dataset(d, naming, name) %}
    {%- set named_id = naming.nodes.get(name) %}
    {%- set spelled_ids = assay._ids_called(name) %}
    {%- if named_id and (not spelled_ids or assay._is_still_scanned(naming, name)) %}
        {%- set node = assay._graph_node(named_id) %}
    {%- else %}
        {%- set in_root = [] %}
        {%- for id in spelled_ids if id.split('.')[1] == project_name %} {%- do in_root.append(id) %}
        {%- endfor %}
        {%- set once_scanned = [named_id] if name in naming.scans else [] %}
        {%- set node = assay._node_called('investigate', name, in_root or once_scanned) %}
    {%- endif %}

    {%- if node.package_name == 'assay' %} {%- do assay._fail(name, "it is Assay's own model, not a dataset.") %}
    {%- elif node.config.get('materialized') == 'ephemeral' %}
        {%- do assay._fail(
            name, "an ephemeral model has no rows to read. Make it a view: config(materialized='view')."
        ) %}
    {%- endif %}

    {#- dbt does not let an operation `ref` a private model. #}
    {%- set relation = api.Relation.create(node.database, node.schema, node.alias) if node.get('access') == 'private'
        else assay._relation_of(node) %}
    {%- set dataset_name = assay._dataset_names(naming, [node.unique_id])[node.unique_id] %}
    {%- set settings = assay._settings(dataset_name, node) %}
    {%- set dataset = assay._opened(d, {
        'name': dataset_name, 'node': node, 'relation': relation, 'settings': settings,
    }) %}
    {%- if not dataset %}
        {%- do assay._fail(name, relation.render() ~ ' does not exist. Build it first.') %}
    {%- endif %}

    {#- `_settings` does not pass a scan's `delta` on to other nodes, but an investigation reads as the scans do. #}
    {%- set scans = assay._scans_by_dataset([node.unique_id]).get(node.unique_id, []) %}
    {%- set deltas = [] %}
    {%- for scan in scans if scan.is_certain and settings.timestamp %}
        {%- do deltas.append(assay._settings(name, node, scan.arguments).delta) %}
    {%- endfor %}
    {%- if deltas %} {%- do settings.update(delta=true in deltas) %} {%- endif %}
    {%- do return(dataset) %}
{% endmacro %}

{#
  Data: which rows to investigate. Without `start`, a delta dataset goes back as far as a routine scan does.
    source               SQL: a select of the rows, with `assay_period` for a delta dataset
    clock                see `_clock`. None if the dataset has no timestamp.
    read_from, read_to   the bounds as UTC times, or none for an open end
#}
{% macro _investigated_window(d, dataset, start, end) %}
    {%- set settings, now = dataset.settings, assay._now() %}
    {%- if not settings.timestamp %}
        {%- if start or end %}
            {%- do assay._fail(
                dataset.name, '--from and --to need the setting "timestamp", the column that dates each row.'
            ) %}
        {%- endif %}
        {%- do return({'source': dataset.source, 'clock': none, 'read_from': none, 'read_to': none}) %}
    {%- endif %}

    {%- set clock = assay._clock(d, {'horizon': now}, dataset) %}
    {%- set lower = assay._parse_time(assay._checked('--from', start, 'time'), clock.zone).time if start %}
    {%- set to = assay._parse_time(assay._checked('--to', end, 'time'), clock.zone) if end %}
    {%- set upper = assay._upper_bound(to, clock.zone) if to %}
    {%- if lower and upper and upper < lower %} {%- do assay._fail('--to', 'lies before --from.') %} {%- endif %}

    {%- if settings.delta %}
        {%- set calendar = {'period': settings.period, 'zone': clock.zone} %}
        {%- set last_complete = assay._period_number(calendar, upper or now) - 1 %}
        {%- set lower = lower or assay._period_start(calendar, last_complete - settings.lookback).utc %}
        {%- if settings.since %}
            {%- set lower = [lower, assay._parse_time(settings.since, clock.zone).time] | max %}
        {%- endif %}
        {%- set truncate = d.get('truncate_' ~ settings.period, d.truncate) %}
        {%- set period = truncate.format(assay._local_time(d, clock, clock.zone), settings.period) %}
    {%- endif %}

    {%- set source %}
        select * {%- if settings.delta %}, {{ period }} as assay_period {%- endif %}
        from ({{ dataset.source }}) as all_rows
        where
            true
            {%- if lower %} and {{ clock.sql }} >= {{ assay._bound(d, clock, lower) }} {%- endif %}
            {%- if upper %} and {{ clock.sql }} <= {{ assay._bound(d, clock, upper) }} {%- endif %}
            {#- A scan judges rows without a time too, so they are read unless the user asked for a range. #}
            {%- if lower and not start and not end %} or {{ clock.sql }} is null {%- endif %}
    {%- endset %}
    {%- do return({
        'source': source,
        'clock': clock,
        'read_from': lower.isoformat() if lower else none,
        'read_to': upper.isoformat() if upper else none,
    }) %}
{% endmacro %}
