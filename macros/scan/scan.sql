{#
  SQL and config of a scan model: measures each dataset given, and appends the result to history.
  Keyword arguments are settings for all of them; `uses` lists other datasets that their rules read.
#}
{% macro scan() %}
    {%- do assay._configure_scan() %}
    {%- set arguments = kwargs %}
    {%- set relations = [] %}
    {%- for given in varargs %}
        {%- do relations.extend(given if given is sequence and given is not string and given is not mapping else [given]) %}
    {%- endfor %}
    {%- if not relations %}
        {%- do assay._fail(model.name, "assay.scan needs a dataset, such as assay.scan(ref('orders')).") %}
    {%- endif %}
    {%- do assay._publish_arguments(arguments, relations | length) %}
    {%- if not execute %} {%- do return('') %} {%- endif %}

    {%- set datasets, parents = {}, assay._parents() %}
    {%- for relation in relations %}
        {%- set node = assay._node_of(relation, datasets, parents) %}
        {%- if node %} {%- do datasets.update({node.unique_id: {'node': node, 'relation': relation}}) %} {%- endif %}
    {%- endfor %}
    {%- do return(assay._scan_group(datasets.values() | list, arguments)) %}
{% endmacro %}

{# SQL and config of a scan model for every table of a source. Keyword arguments are settings for all of them. #}
{% macro scan_source(source_name) %}
    {%- do assay._configure_scan() %}
    {%- set arguments = kwargs %}
    {%- do assay._publish_arguments(arguments, source_name) %}
    {%- if not execute %} {%- do return('') %} {%- endif %}

    {%- set datasets = [] %}
    {%- for node in graph.sources.values() if node.source_name == source_name %}
        {%- do datasets.append({'node': node, 'relation': assay._source_relation(node)}) %}
    {%- endfor %}
    {%- if not datasets %}
        {%- do assay._fail_unknown(model.name, 'source', source_name, graph.sources.values() | map(attribute='source_name')) %}
    {%- endif %}
    {%- do return(assay._scan_group(datasets, arguments)) %}
{% endmacro %}

{% macro _configure_scan() %}
    {#- The views are for the tests that may go on a scan model; see `_gate`. #}
    {%- for name in ['assay_history', 'assay_metrics', 'assay_scans', 'assay_alerts'] %}
        {%- do ref('assay', name) %}
    {%- endfor %}
    {%- do config(
        materialized='table',
        tags=['assay'],
        pre_hook=assay._dialect().before_scan,
        post_hook='{' ~ '{ assay._append_scan() }' ~ '}',
    ) %}
    {%- if execute and model.config.materialized != 'table' %}
        {%- do assay._fail(model.name, 'a scan model must be a table. Remove its own `materialized` config.') %}
    {%- endif %}
{% endmacro %}

{# Data: why this dbt call must read and store nothing, or none. #}
{% macro _why_not_scanning() %}
    {%- set targets = var('assay_targets', none) %}
    {%- if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
        {%- do return('dbt was given --empty or --sample') %}
    {%- elif targets is not none and target.name not in assay._checked('var assay_targets', targets, 'texts') %}
        {%- do return('target ' ~ target.name ~ ' is not in the var assay_targets') %}
    {%- endif %}
    {%- do return(none) %}
{% endmacro %}

{# SQL: the history rows of every dataset in a scan model. #}
{% macro _scan_group(datasets, arguments) %}
    {%- set d = assay._dialect() %}
    {%- set arguments = dict(arguments.items() | rejectattr(0, 'eq', 'uses') | list) %}
    {%- set selected = [] %}
    {%- set scans_by_dataset = assay._scans_by_dataset(datasets | map(attribute='node.unique_id') | list) %}
    {%- set selects_all = not assay._var('assay_select') %}
    {%- set reason = assay._why_not_scanning() if not assay._is_validating() %}
    {%- set naming = assay._naming(d) if not reason %}
    {%- set names = assay._dataset_names(naming, datasets | map(attribute='node.unique_id') | list) if naming %}
    {%- for dataset in datasets %}
        {%- set name = names[dataset.node.unique_id] if naming else assay._spellings(dataset.node)[0] %}
        {%- if selects_all or assay._is_selected(name) %}
            {%- do selected.append(dict(dataset, name=name, ancestors=assay._ancestors(dataset.node.unique_id), settings=assay._settings(name, dataset.node, arguments, scans_by_dataset))) %}
        {%- endif %}
    {%- endfor %}

    {%- set scans = [] %}
    {%- if reason %}
        {%- do log('Assay: ' ~ model.name ~ ' reads and stores nothing, because ' ~ reason ~ '.', info=true) %}
    {%- elif selected %}
        {%- for dataset in selected if dataset.settings.previous_names %}
            {%- do dataset.settings.update(previous_names=assay._own_previous_names(naming, dataset)) %}
        {%- endfor %}
        {%- set run = assay._run(d, naming, selected) %}
        {%- for dataset in selected %}
            {%- do assay._refuse_other_table(naming, dataset) if run.may_read or run.is_validating %}
            {%- set plan = assay._plan(d, run, dataset) %}
            {%- if plan and not run.may_read and assay._var('assay_dry_run') %} {%- do assay._log_estimate(plan) %}
            {%- elif plan %} {%- do scans.append(assay._scan_sql(d, run, plan)) %}
            {%- endif %}
        {%- endfor %}
        {%- if scans[1:] and run.may_read and d.statement_size and scans | map('length') | sum > d.statement_size %}
            {%- set scans = assay._staged(d, scans) %}
        {%- endif %}
    {%- endif %}
    {%- set format = assay._history_format() %}
    {%- do return(scans | join('\n\nunion all\n\n') or assay._no_rows(d, format.scan_columns + format.record_columns)) %}
{% endmacro %}

{#
  Data: what the scans of one model share. `horizon` is the time after which a row lies in the future: on the real
  clock it allows for rows that land while the scan starts. 
#}
{% macro _run(d, naming, datasets) %}
    {%- set clock = assay._utc_clock() %}
    {%- set as_of = assay._time_var('assay_as_of') %}
    {%- set history = naming.history %}
    {%- do return({
        'now': as_of.time if as_of else clock,
        'horizon': as_of.time if as_of else clock + modules.datetime.timedelta(minutes=5),
        'recorded_at': clock,
        'may_read': assay._may_read(),
        'is_validating': assay._is_validating(),
        'history': history,
        'states': assay._last_states(d, history, datasets),
        'privacy': assay._known_privacy(d, naming, datasets),
        'children': assay._children(),
    }) %}
{% endmacro %}

{# SQL: the history rows of one dataset. #}
{% macro _scan_sql(d, run, plan) %}
    {%- set steps, records = [], [assay._scan_records(d, run, plan)] %}
    {%- set has_totals = plan.clock or plan.rules or plan.settings.metrics %}
    {%- for part in [assay._rows_part, assay._profile_part] + ([assay._totals_part] if has_totals else []) if plan.kind not in ['schema', 'lightweight'] %}
        {%- set built = part(d, run, plan) %} {%- do steps.extend(built.steps) %} {%- do records.extend(built.records) %}
    {%- endfor %}
    {%- set format = assay._history_format() %}
    {%- set stamp = assay._typed_fields(d, format.scan_columns, {
        'format_version': format.version,
        'scan_id': assay._text(d, plan.scan_id),
        'scanned_at': assay._timestamp(d, run.now),
        'recorded_at': assay._timestamp(d, run.recorded_at),
        'dataset': assay._text(d, plan.name),
        'project': assay._text(d, plan.settings.project),
    }) %}
    {%- do return('select\n    {},\n    records.*\nfrom (\n\n{}{}\n\n) as records'.format(
        stamp, 'with\n    {}\n\n'.format(steps | join(',\n\n    ')) if steps else '', records | map('trim') | join('\n\nunion all\n')
    )) %}
{% endmacro %}

{# SQL: one step of a scan's `with`. `head` is its name and `as`. #}
{% macro _step(head, sql) %} {%- do return(head | trim ~ ' (\n        ' ~ sql | trim ~ '\n    )') %} {% endmacro %}
