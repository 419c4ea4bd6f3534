{#
  SQL and config of a scan model: measures each dataset given, and appends the result to history.
  Keyword arguments are settings for all of them; `uses` lists other datasets that their rules read.
#}
{% macro scan() %}
    {% do assay._configure_scan() %}
    {% set arguments = kwargs %}
    {% set relations = [] %}
    {% for given in varargs %} {% do relations.extend(given if assay._is_list(given) else [given]) %} {% endfor %}
    {% if not relations %}
        {% do assay._fail(model.name, "assay.scan needs a dataset, such as assay.scan(ref('orders')).") %}
    {% endif %}
    {% do assay._publish_arguments(arguments, relations | length) %}
    {% if not execute %} {% do return('') %} {% endif %}

    {% set datasets, parents = {}, assay._parents() %}
    {% for relation in relations %}
        {% set node = assay._node_of(relation, datasets, parents) %}
        {% if node %} {% do datasets.update({node.unique_id: {'node': node, 'relation': relation}}) %} {% endif %}
    {% endfor %}
    {% do return(assay._scan_model_sql(datasets.values() | list, arguments)) %}
{% endmacro %}

{# SQL and config of a scan model for every table of a source. Keyword arguments are settings for all of them. #}
{% macro scan_source(source_name) %}
    {% do assay._configure_scan() %}
    {% set arguments = kwargs %}
    {% do assay._publish_arguments(arguments, source_name) %}
    {% if not execute %} {% do return('') %} {% endif %}

    {% set datasets = [] %}
    {% for node in graph.sources.values() if node.source_name == source_name %}
        {% do datasets.append({'node': node, 'relation': assay._source_relation(node)}) %}
    {% endfor %}
    {% if not datasets %}
        {% set source_names = graph.sources.values() | map(attribute='source_name') %}
        {% do assay._fail_unknown(model.name, 'source', source_name, source_names) %}
    {% endif %}
    {% do return(assay._scan_model_sql(datasets, arguments)) %}
{% endmacro %}

{# Gives a scan model its dependencies, its materialization and the hook that stores its rows. #}
{% macro _configure_scan() %}
    {# The views are for the tests that may go on a scan model; see `_gate`. #}
    {% for name in ['assay_history', 'assay_metrics', 'assay_scans', 'assay_alerts'] %}
        {% do ref('assay', name) %}
    {% endfor %}
    {% do config(
        materialized='table',
        tags=['assay'],
        pre_hook=assay._dialect().before_scan,
        post_hook='{' ~ '{ assay._append_scan() }' ~ '}',
    ) %}
    {% if execute and model.config.materialized != 'table' %}
        {% do assay._fail(model.name, 'a scan model must be a table. Remove its own `materialized` config.') %}
    {% endif %}
{% endmacro %}

{# SQL: the history rows of every dataset in a scan model. Each of `given` has a `node` and a `relation`. #}
{% macro _scan_model_sql(given, arguments) %}
    {% set d = assay._dialect() %}
    {% set reason_to_skip = assay._why_not_scanning() if not assay._is_validating() %}
    {% set naming = assay._naming(d) if not reason_to_skip %}
    {% set datasets = assay._selected_datasets(naming, given, arguments) %}

    {% if reason_to_skip %}
        {% do log('Assay: ' ~ model.name ~ ' reads and stores nothing, because ' ~ reason_to_skip ~ '.', info=true) %}
    {% endif %}
    {% set scans = assay._dataset_scans(d, naming, datasets) if datasets and not reason_to_skip else [] %}
    {% do return(scans | join('\n\nunion all\n\n') or assay._no_rows(d, assay._history_columns())) %}
{% endmacro %}

{#
  Data: the given datasets that the var `assay_select` lets through, each with its `name` and checked `settings`.
  Without a `naming` the names are only for messages, and plain spellings do.
#}
{% macro _selected_datasets(naming, given, arguments) %}
    {% set ids = given | map(attribute='node.unique_id') | list %}
    {% set names = assay._dataset_names(naming, ids) if naming %}
    {% set scans_by_dataset = assay._scans_by_dataset(ids) %}
    {% set arguments = dict(arguments.items() | rejectattr(0, 'eq', 'uses') | list) %}
    {% set selects_all = not assay._var('assay_select') %}

    {% set selected = [] %}
    {% for dataset in given %}
        {% set name = names[dataset.node.unique_id] if naming else assay._spellings(dataset.node)[0] %}
        {% if selects_all or assay._is_selected(name) %}
            {% set settings = assay._settings(name, dataset.node, arguments, scans_by_dataset) %}
            {% do selected.append(dict(dataset, name=name, settings=settings)) %}
        {% endif %}
    {% endfor %}
    {% do return(selected) %}
{% endmacro %}

{# Data: selects that together give the history rows of these datasets. A dry run logs estimates, and has none. #}
{% macro _dataset_scans(d, naming, datasets) %}
    {% for dataset in datasets %}
        {% do dataset.update(ancestors=assay._ancestors(dataset.node.unique_id)) %}
        {% if dataset.settings.previous_names %}
            {% do dataset.settings.update(previous_names=assay._own_previous_names(naming, dataset)) %}
        {% endif %}
    {% endfor %}

    {% set run = assay._scan_run(d, naming, datasets) %}
    {% set is_dry_run = not run.may_read and assay._var('assay_dry_run') %}
    {% set scans = [] %}
    {% for dataset in datasets %}
        {% if run.may_read or run.is_validating %} {% do assay._refuse_other_table(naming, dataset) %} {% endif %}
        {% set plan = assay._plan(d, run, dataset) %}
        {% if plan and is_dry_run %} {% do assay._log_estimate(plan) %}
        {% elif plan %} {% do scans.append(assay._scan_sql(d, run, plan)) %}
        {% endif %}
    {% endfor %}

    {% set is_too_long = d.statement_size and scans | map('length') | sum > d.statement_size %}
    {% do return(assay._run_in_parts(d, scans) if is_too_long and scans | length > 1 and run.may_read else scans) %}
{% endmacro %}

{#
  Data: what the scans of one model share.
    now           the time that they stand for, which the var `assay_as_of` can set
    horizon       rows after this time lie in the future. On the real clock it allows for rows that land meanwhile
    recorded_at   the real time
    history       the history table as SQL, or none
    states        see `_last_states`
    privacy       see `_known_privacy`
    children      see `_children`
#}
{% macro _scan_run(d, naming, datasets) %}
    {% set clock = assay._utc_clock() %}
    {% set as_of = assay._time_var('assay_as_of') %}
    {% do return({
        'now': as_of.time if as_of else clock,
        'horizon': as_of.time if as_of else clock + modules.datetime.timedelta(minutes=5),
        'recorded_at': clock,
        'may_read': assay._may_read(),
        'is_validating': assay._is_validating(),
        'history': naming.history,
        'states': assay._last_states(d, naming.history, datasets),
        'privacy': assay._known_privacy(d, naming, datasets),
        'children': assay._children(),
    }) %}
{% endmacro %}
