{#
  Data: all that must be known to write one dataset's scan, or none if there is nothing to scan. It is the dataset,
  as `_opened` gives it, with:
    scan_id     the id of this scan in history
    kind        see `_scan_kind`
    state       what this scan leaves for the next; see `_last_states`
    rules       see `_compile_rules`
    clock       see `_clock`; none without a timestamp
    window      see `_window`; none for a full scan
    segment     the segment's column, or none
    labelled    see `_labelled_columns`
    survey      see `_survey`
#}
{% macro _plan(d, run, dataset) %}
    {% set settings = dataset.settings %}
    {% set is_historic = assay._var('assay_from') or assay._var('assay_to') %}
    {% if is_historic and not settings.delta %}
        {% do log(
            'Assay: ' ~ dataset.name ~ ' is left out of this historic scan, because it has no periods (delta: true).',
            info=true
        ) %}
        {% do return(none) %}
    {% endif %}

    {% set last_state = run.states.get(dataset.name, {}) %}
    {% set plan = assay._opened(d, dataset, last_state.get('columns', [])) %}
    {% if not plan %} {% do return(none) %} {% endif %}
    {% do assay._decide_privacy(plan, run.privacy) %}
    {% do assay._refuse_too_many_columns(plan) %}

    {% set rules = assay._scan_rules(d, run, plan) %}
    {% do plan.update(
        scan_id=local_md5([invocation_id, model.unique_id, dataset.name] | join(' '))[:20],
        kind=assay._scan_kind(plan, is_historic),
        state=assay._next_state(plan, last_state),
        rules=[] if settings.lightweight else rules,
        clock=none,
        window=none,
        segment=plan.columns.named.get(settings.segment),
    ) %}
    {% if plan.kind == 'schema' %}
        {% set lost = plan.columns.missing | join(', ') %}
        {% do log('Assay: only the schema of ' ~ plan.name ~ ' is recorded. It has lost: ' ~ lost, info=true) %}
    {% endif %}
    {% if plan.kind in ['schema', 'lightweight'] %} {% do return(plan) %} {% endif %}

    {% if plan.columns.named.get(settings.timestamp) %}
        {% do plan.update(clock=assay._clock(d, run, plan)) %}
    {% endif %}
    {% if settings.delta %}
        {% do plan.update(window=assay._window(d, run, plan) if plan.clock else none) %}
        {% if not plan.window %} {% do return(none) %} {% endif %}
    {% endif %}
    {% do plan.update(labelled=assay._labelled_columns(plan) if plan.segment or settings.metrics else [], survey={}) %}

    {% if run.may_read %}
        {% do assay._refuse_too_many_rows(plan) %}
        {% do assay._refuse_too_much_history(plan) %}
        {% do plan.update(survey=assay._survey(d, plan)) %}
    {% endif %}
    {% do return(plan) %}
{% endmacro %}

{#
  Data: the kind of a scan: full, delta, historic or lightweight. It is `schema` if the table has lost a column that
  chooses its rows, so that only its schema can be recorded.
#}
{% macro _scan_kind(dataset, is_historic) %}
    {% set settings = dataset.settings %}
    {% set has_lost_timestamp = settings.delta and not dataset.columns.named[settings.timestamp] %}
    {% if not dataset.source or has_lost_timestamp %} {% do return('schema') %}
    {% elif settings.delta %} {% do return('historic' if is_historic else 'delta') %}
    {% endif %}
    {% do return('lightweight' if settings.lightweight else 'full') %}
{% endmacro %}

{# Data: a dataset's compiled rules. Vanished columns that they read join its `columns.missing`. #}
{% macro _scan_rules(d, run, dataset) %}
    {% set definitions = assay._rule_definitions(dataset.name, dataset.settings) %}
    {# Validation goes on without rules, because compiling them also logs the dataset's other SQL for the runner. #}
    {% if not definitions and not run.is_validating %} {% do return([]) %} {% endif %}

    {% set has_periods = dataset.settings.delta and not run.is_validating %}
    {% set rules = assay._compile_rules(d, dataset, definitions, run.now, has_periods) %}
    {% set lost = rules | map(attribute='lost') | select | unique %}
    {% do dataset.columns.missing.extend(lost | reject('in', dataset.columns.missing) | list) %}
    {% do return(rules) %}
{% endmacro %}
