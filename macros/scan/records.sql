{#
  SQL: the history records that need no look at the rows: the facts of the scan and its dataset, the catalog's metrics
  and the times observed.
#}
{% macro _scan_records(d, run, plan) %}
    {%- set names = ['record', 'metric', 'column_name', 'dimension', 'value', 'observed_at', 'detail'] %}
    {%- set facts = assay._scan_facts(d, run, plan) + assay._dataset_facts(d, plan) %}
    {%- set each_period = {
        'record': "'observation'",
        'period': 'period',
        'observed_at': 'observed_at',
        'is_complete': 'is_complete',
        'detail': assay._text(d, plan.settings.period ~ ' ' ~ plan.settings.timezone),
    } %}
    select {{ assay._record(d, dict(zip(names, names))) }}
    from ({{ d.constant_rows(names, facts) }}) as facts
    {%- for fields in assay._present_records(d, run, plan) %}
        union all
        select {{ assay._record(d, fields) }}
    {%- endfor %}
    {%- if plan.window %}
        union all
        select {{ assay._record(d, each_period) }}
        from periods
    {%- endif %}
{% endmacro %}

{#
  Data: the fields of the records that describe the table as it is now: the catalog's metrics, and the observation that
  they belong to. A scan of the schema alone, or of a past range, has none.
#}
{% macro _present_records(d, run, plan) %}
    {% if plan.kind == 'schema' or (plan.window and not plan.window.is_current) %} {% do return([]) %} {% endif %}

    {% set observation = dict(record="'observation'", observed_at=assay._timestamp(d, run.now), is_complete='true') %}
    {% set records = [] %}
    {% for metric, value in assay._catalog_metrics(run, plan).items() %}
        {% set is_estimate = metric == 'total_record_count' and value is not none and not plan.stats.is_exact %}
        {% do records.append(dict(
            observation,
            record="'metric'",
            metric="'" ~ metric ~ "'",
            value='null' if value is none else value,
            is_estimate=is_estimate | lower,
        )) %}
    {% endfor %}
    {% do return(records + [observation]) %}
{% endmacro %}

{# Data: the facts of a scan. A fact is SQL for [record, metric, column_name, dimension, value, observed_at, detail]. #}
{% macro _scan_facts(d, run, plan) %}
    {% set no_text, no_time = assay._text(d, none), assay._timestamp(d, none) %}
    {% set texts = {
        'kind': plan.kind,
        'period': plan.settings.period if plan.settings.delta else none,
        'timezone': plan.settings.timezone,
        'scan_model': model.unique_id,
        'node_id': plan.node.unique_id,
        'relation': plan.relation.render(),
        'target_name': target.name,
        'invocation_id': invocation_id,
        'baseline': plan.state.baseline,
        'settings': tojson(assay._public_settings(plan)),
        'lineage': tojson(assay._lineage(plan, run.children)),
        'state': tojson(plan.state),
    } %}

    {% set facts = [] %}
    {% for name, text in texts.items() if text is not none %}
        {% do facts.append(["'scan'", "'" ~ name ~ "'", no_text, no_text, 'null', no_time, assay._text(d, text)]) %}
    {% endfor %}
    {% for name in ['read_from', 'read_to'] if plan.window and plan.window[name] %}
        {% set time = assay._timestamp(d, plan.window[name]) %}
        {% do facts.append(["'scan'", "'" ~ name ~ "'", no_text, no_text, 'null', time, no_text]) %}
    {% endfor %}
    {% do return(facts) %}
{% endmacro %}

{# Data: the facts of a dataset: its columns, private columns, previous names, rules and vanished columns. #}
{% macro _dataset_facts(d, plan) %}
    {% set no_text, no_time = assay._text(d, none), assay._timestamp(d, none) %}
    {% set facts = [] %}
    {% for column in plan.columns.all %}
        {% if not column.is_monitored %} {% set role = "'ignored'" %}
        {% elif column.definition %} {% set role = "'derived_sensitive'" if column.is_declared else "'derived'" %}
        {% else %} {% set role = "'sensitive'" if column.is_declared else "'monitored'" %}
        {% endif %}
        {% if column.is_monitored or not column.definition %}
            {% set name, class = assay._text(d, column.name), "'" ~ column.type_class ~ "'" %}
            {% set type = assay._public_type(column) if 'ENUM' in column.data_type else column.data_type %}
            {% do facts.append(["'column'", class, name, assay._text(d, type), loop.index, no_time, role]) %}
        {% endif %}
    {% endfor %}

    {% for column, reason in plan.columns.private.items() %}
        {% set name = assay._text(d, column) %}
        {% do facts.append(["'private'", no_text, name, no_text, 'null', no_time, assay._text(d, reason)]) %}
    {% endfor %}
    {% for name in plan.settings.previous_names if name != plan.name %}
        {% do facts.append(["'alias'", no_text, no_text, assay._text(d, name), 'null', no_time, no_text]) %}
    {% endfor %}
    {% for rule in plan.rules %}
        {% set name, description = assay._text(d, rule.name), assay._text(d, rule.description) %}
        {% do facts.append(["'rule'", "'" ~ rule.severity ~ "'", no_text, name, loop.index, no_time, description]) %}
    {% endfor %}
    {% for name in plan.columns.missing %}
        {% do facts.append(["'column'", no_text, assay._text(d, name), no_text, 'null', no_time, "'missing'"]) %}
    {% endfor %}
    {% do return(facts) %}
{% endmacro %}

{# Data: a column's type as history holds it. An enum's type lists its values, which may be private. #}
{% macro _public_type(column) %}
    {% do return(modules.re.sub("ENUM[(]'.*'[)]", 'ENUM', column.data_type)) %}
{% endmacro %}

{#
  Data: the settings as history holds them. Rules, expectations and filters on private columns may spell out private
  values, so those are left out or masked. So is a filter that spells out PII, since this scan may be the first to find
  that its column is private.
#}
{% macro _public_settings(plan) %}
    {% set settings = plan.settings %}
    {% set public = dict(settings.items() | rejectattr(0, 'eq', 'declared_private') | list) %}
    {% do public.update(filter={}, rules=[], column_settings={}, private=plan.columns.private | list) %}

    {% for name, values in settings.filter.items() %}
        {% set column = plan.columns.named[name] %}
        {% set is_public = column and not column.is_sensitive and not assay._may_spell_pii(values | join(', ')) %}
        {% do public.filter.update({name: values if is_public else ['(masked)']}) %}
    {% endfor %}
    {% for rule in plan.rules %}
        {% do public.rules.append({
            'name': rule.name,
            'severity': rule.severity,
            'fingerprint': rule.fingerprint,
            'columns': rule.reads | list,
            'lost': rule.lost,
        }) %}
    {% endfor %}
    {% for name, own in settings.column_settings.items() %}
        {% do public.column_settings.update({name: dict(own.items() | rejectattr(0, 'eq', 'expect') | list)}) %}
    {% endfor %}
    {% if settings.where and (
        plan.kind == 'schema'
        or assay._reads_sensitive(settings.where, plan.columns.all)
        or assay._may_spell_pii(settings.where)
    ) %}
        {% do public.update(where='(masked)') %}
    {% endif %}
    {% do return(public) %}
{% endmacro %}
