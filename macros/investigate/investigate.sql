{#
  The operation behind `assay investigate`. It reads no row: it logs the queries for the runner, so that no value reaches
  dbt's log. Each query is SQL from `from` on. python/dbt_assay/services/investigate/live.py is the other half.
#}
{% macro _investigate(name, column_name, rule_name, start, end, value_limit, row_limit) %}
    {%- set d = assay._dialect() %}
    {%- set naming = assay._naming(d) %}
    {%- set dataset = assay._named_dataset(d, naming, name) %}
    {%- set settings, columns = dataset.settings, {} %}
    {%- do assay._decide_privacy(dataset, assay._known_privacy(d, naming, [dataset])) %}
    {%- for column in dataset.columns.all %} {%- do columns.update({column.name: column}) %} {%- endfor %}
    {%- set column = columns.get(assay._find_name(column_name, columns)) if column_name else none %}
    {%- if column_name and not column %}
        {%- do assay._fail_unknown(name, 'column', column_name, columns) %}
    {%- endif %}

    {%- set definitions = assay._rule_definitions(name, settings) %}
    {%- set chosen = definitions | selectattr('name', 'eq', rule_name) | list if rule_name else definitions %}
    {%- if rule_name and not chosen %}
        {%- do assay._fail_unknown(name, 'rule', rule_name, definitions | map(attribute='name')) %}
    {%- endif %}
    {%- set rules = [] %}
    {%- for rule in assay._compile_rules(d, dataset, chosen, assay._now(), settings.delta) if rule_name or not column or column.name in rule.reads %}
        {%- do rules.append(rule) %}
    {%- endfor %}

    {%- set window = assay._investigated_window(d, dataset, start, end) %}
    {%- do dataset.update({'source': window.source, 'clock': window.clock}) %}
    {%- set keys = [] %}
    {%- for key in settings.id + [settings.timestamp] if key %}
        {%- do keys.append(dataset.columns.named[key].name) %}
    {%- endfor %}
    {%- set described, of_values = [], [] %}
    {%- for rule in rules %}
        {%- set names = (keys + rule.reads | list + ([column.name] if column else [])) | unique(case_sensitive=true) | list %}
        {%- set shown = [] %}
        {%- for name in (columns if rule_name or not names else names) %}
            {%- do shown.append(columns[name]) %}
        {%- endfor %}
        {%- do described.append({
            'name': rule.name, 'severity': rule.severity, 'description': rule.description, 'reads': rule.reads | list,
            'shown': shown | map(attribute='name') | list,
            'query': assay._violating_rows(d, dataset, rule, shown | rejectattr('is_masked') | list, row_limit),
        }) %}
        {%- if rule_name or rule.reads | length == 1 %} {%- do of_values.append(rule) %} {%- endif %}
    {%- endfor %}

    {%- set limit, rows = settings.max_scan_rows, dataset.stats.rows if dataset.stats else none %}
    {%- do log('Assay investigation: ' ~ tojson({
        'dataset': dataset.name,
        'columns': columns | list,
        'sensitive': columns.values() | selectattr('is_masked') | map(attribute='name') | list,
        'read_from': window.read_from, 'read_to': window.read_to, 'has_timestamp': window.clock is not none,
        'before': d.before_scan,
        'max_scan_rows': limit,
        'size_query': 'from (select count(*) as row_count from (select 1 as one from (' ~ dataset.source ~ ') as dataset_rows limit '
            ~ (limit + 1) ~ ') as counted) as size' if rows is none or rows > limit else none,
        'count_query': 'from (' ~ assay._violation_counts(d, dataset, rules) ~ ') as counts' if rules
            else 'from (select count(*) as row_count from (' ~ dataset.source ~ ') as dataset_rows) as counts',
        'rules': described,
        'column': {
            'name': column.name, 'rules': of_values | map(attribute='name') | list,
            'query': assay._column_findings(d, dataset, column, of_values, value_limit),
        } if column else none,
    }), info=true) %}
{% endmacro %}

{#
  Data: the dataset of that name, opened. A name means the node that is scanned under it, or else what `ref` would
  give: the latest version, and the root project's before a package's.
#}
{% macro _named_dataset(d, naming, name) %}
    {%- set holder, spelled = naming.nodes.get(name), assay._ids_called(name) %}
    {%- set in_root, held = [], [holder] if name in naming.scans else [] %}
    {%- for id in spelled if id.split('.')[1] == project_name %} {%- do in_root.append(id) %} {%- endfor %}
    {%- if holder and (not spelled or assay._is_still_scanned(naming, name)) %}
        {%- set node = assay._graph_node(holder) %}
    {%- else %} {%- set node = assay._node_called('investigate', name, in_root or held) %}
    {%- endif %}
    {%- if node.package_name == 'assay' %}
        {%- do assay._fail(name, "it is Assay's own, and no dataset.") %}
    {%- endif %}
    {%- if node.config.get('materialized') == 'ephemeral' %}
        {%- do assay._fail(name, "an ephemeral model has no rows to read. Make it a view: config(materialized='view').") %}
    {%- endif %}

    {#- An operation depends on no node, and may read any: a rule's lookup too. It may not `ref` a private model. #}
    {%- do model.depends_on.update({'nodes': [node.unique_id] + naming.dataset_nodes | map(attribute='unique_id') | list}) %}
    {%- set relation = api.Relation.create(node.database, node.schema, node.alias) if node.get('access') == 'private' else assay._relation_of(node) %}
    {%- set dataset = assay._given_dataset(d, relation, [], naming) or assay._fail(name, relation.render() ~ ' does not exist. Build it first.') %}

    {#- Of a scan's arguments, `delta` is not passed on to other nodes. #}
    {%- set modes = [] %}
    {%- for scan in assay._scans_by_dataset([node.unique_id]).get(node.unique_id, []) if scan.is_certain and dataset.settings.timestamp %}
        {%- do modes.append(assay._settings(name, node, scan.arguments).delta) %}
    {%- endfor %}
    {%- if modes %} {%- do dataset.settings.update({'delta': true in modes}) %} {%- endif %}
    {%- do return(dataset) %}
{% endmacro %}

{#
  Data: the rows to read as `source`, with `assay_period` if the dataset has periods; its `clock`; and the UTC times
  `read_from` and `read_to`, none for no bound. Without `start`, a delta dataset goes back as far as a routine scan does.
#}
{% macro _investigated_window(d, dataset, start, end) %}
    {%- set settings, now = dataset.settings, assay._now() %}
    {%- if not settings.timestamp %}
        {%- if start or end %}
            {%- do assay._fail(dataset.name, '--from and --to need the setting "timestamp", the column that dates each row.') %}
        {%- endif %}
        {%- do return({'source': dataset.source, 'clock': none, 'read_from': none, 'read_to': none}) %}
    {%- endif %}

    {%- set clock = assay._clock(d, {'horizon': now}, dataset) %}
    {%- set lower = assay._parse_time(assay._checked('--from', start, 'time'), clock.zone).time if start else none %}
    {%- set to = assay._parse_time(assay._checked('--to', end, 'time'), clock.zone) if end else none %}
    {%- set upper = none if not to else to.time if not to.is_date
        else assay._to_utc(assay._to_local(to.time, clock.zone) + modules.datetime.timedelta(days=1, microseconds=-1), clock.zone) %}
    {%- if lower and upper and upper < lower %} {%- do assay._fail('--to', 'lies before --from.') %} {%- endif %}
    {%- set period = '' %}
    {%- if settings.delta %}
        {%- set calendar = {'period': settings.period, 'zone': clock.zone} %}
        {%- set lower = lower or assay._period_start(calendar, assay._period_number(calendar, upper or now) - 1 - settings.lookback).utc %}
        {%- set lower = [lower, assay._parse_time(settings.since, clock.zone).time] | max if settings.since else lower %}
        {%- set truncate = d.get('truncate_' ~ settings.period, d.truncate) %}
        {%- set period = ', ' ~ truncate.format(assay._local_time(d, clock, clock.zone), settings.period) ~ ' as assay_period' %}
    {%- endif %}

    {%- set condition = [
        clock.sql ~ ' >= ' ~ assay._bound(d, clock, lower) if lower, clock.sql ~ ' <= ' ~ assay._bound(d, clock, upper) if upper,
    ] | select | join(' and ') %}
    {#- A scan judges undated rows too, so they are read unless a range was asked for. #}
    {%- set undated = ' or ' ~ clock.sql ~ ' is null' if not start and not end else '' %}
    {%- do return({
        'source': 'select *' ~ period ~ ' from (' ~ dataset.source ~ ') as all_rows' ~ (' where ' ~ condition ~ undated if condition else ''),
        'clock': clock,
        'read_from': lower.isoformat() if lower else none,
        'read_to': upper.isoformat() if upper else none,
    }) %}
{% endmacro %}
