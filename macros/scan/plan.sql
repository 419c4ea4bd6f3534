{#
  Data: all that must be known to write one dataset's scan, or none if there is nothing to scan. It is the dataset,
  as `_opened` gives it, with:
    kind        full, delta, historic, lightweight, or schema if a column without which no row can be chosen has vanished
    state       what this scan leaves for the next; see `_last_states`
    rules       see `_compile_rules`
    clock       see `_clock`; none without a timestamp
    window      see `_window`; none for a full scan
    segment     the segment's column, or none
    labelled    see `_labelled_columns`
    survey      see `_survey`
#}
{% macro _plan(d, run, dataset) %}
    {%- set settings = dataset.settings %}
    {%- set is_historic = assay._var('assay_from') or assay._var('assay_to') %}
    {%- if is_historic and not settings.delta %}
        {%- do log('Assay: ' ~ dataset.name ~ ' is left out of this historic scan, because it has no periods (delta: true).', info=true) %}
        {%- do return(none) %}
    {%- endif %}

    {%- set last = run.states.get(dataset.name, {}) %}
    {%- set plan = assay._opened(d, dataset, last.get('columns', [])) %}
    {%- if not plan %} {%- do return(none) %} {%- endif %}
    {%- do assay._decide_privacy(plan, run.privacy) %}
    {%- set columns = plan.columns %}
    {%- set monitored = columns.all | selectattr('is_monitored') | list | length %}
    {%- if monitored > 1500 and not settings.lightweight %}
        {%- do assay._fail(plan.name, monitored ~ ' columns are monitored, and the limit is 1,500. Narrow them with "columns" or "exclude".') %}
    {%- endif %}
    {%- set definitions = assay._rule_definitions(plan.name, settings) %}
    {%- set rules = assay._compile_rules(d, plan, definitions, run.now, settings.delta and not run.is_validating) if definitions or run.is_validating else [] %}
    {%- do columns.missing.extend(rules | map(attribute='lost') | select | unique | reject('in', columns.missing) | list) %}

    {%- set state = {
        'baseline': assay._baseline(settings), 'first_period': none, 'running_period': none, 'high_cardinality': [], 'sampled': [],
    } %}
    {%- if last.get('baseline') == state.baseline %} {%- do state.update(last) %} {%- endif %}
    {%- do state.update({'columns': columns.all | map(attribute='name') | list + columns.missing}) %}
    {%- do plan.update({
        'scan_id': local_md5([invocation_id, model.unique_id, dataset.name] | join(' '))[:20],
        'kind': 'historic' if is_historic else 'delta' if settings.delta else 'lightweight' if settings.lightweight else 'full',
        'state': state, 'rules': [] if settings.lightweight else rules, 'clock': none, 'window': none,
        'segment': columns.named.get(settings.segment),
    }) %}
    {%- if not plan.source or settings.delta and not columns.named[settings.timestamp] %}
        {%- do log('Assay: only the schema of ' ~ plan.name ~ ' is recorded. It has lost: ' ~ columns.missing | join(', '), info=true) %}
        {%- do plan.update({'kind': 'schema'}) %}
    {%- endif %}
    {%- if plan.kind in ['schema', 'lightweight'] %} {%- do return(plan) %} {%- endif %}

    {%- if columns.named.get(settings.timestamp) %}
        {%- do plan.update({'clock': assay._clock(d, run, plan)}) %}
    {%- endif %}
    {%- if settings.delta %}
        {%- do plan.update({'window': assay._window(d, run, plan) if plan.clock else none}) %}
        {%- if not plan.window %} {%- do return(none) %} {%- endif %}
    {%- endif %}
    {%- do plan.update({'labelled': assay._labelled_columns(plan) if plan.segment or settings.metrics else []}) %}
    {%- do assay._refuse_oversize(plan, monitored) if run.may_read %}
    {%- do plan.update({'survey': assay._survey(d, plan) if run.may_read else {}}) %}
    {%- do return(plan) %}
{% endmacro %}

{# SQL: the `from` and `where` of the rows that this scan profiles. #}
{% macro _from_scanned_rows(plan) %}
    {%- do return('from (' ~ plan.source ~ ') as dataset_rows' ~ (' where ' ~ plan.window.condition if plan.window else '')) %}
{% endmacro %}
