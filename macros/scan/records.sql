{# SQL: the history records that need no look at the rows: the scan, the schema, the rules, previous names, the catalog's figures and the times observed. #}
{% macro _scan_records(d, run, plan) %}
    {% set settings, window = plan.settings, plan.window %}
    {% set no_text, no_time, now = assay._text(d, none), assay._timestamp(d, none), assay._timestamp(d, run.now) %}
    {% set rows = [] %}
    {% for fact, text in {
        'kind': plan.kind,
        'period': settings.period if settings.delta else none,
        'timezone': settings.timezone,
        'scan_model': model.unique_id,
        'node_id': plan.node.unique_id,
        'relation': plan.relation.render(),
        'target_name': target.name,
        'invocation_id': invocation_id,
        'baseline': plan.state.baseline,
        'settings': tojson(assay._public_settings(plan)),
        'lineage': tojson(assay._lineage(plan, run.children)),
        'state': tojson(plan.state),
    }.items() if text is not none %}
        {% do rows.append(["'scan'", "'" ~ fact ~ "'", no_text, no_text, 'null', no_time, assay._text(d, text)]) %}
    {% endfor %}
    {% for fact in ['read_from', 'read_to'] if window and window[fact] %}
        {% do rows.append(["'scan'", "'" ~ fact ~ "'", no_text, no_text, 'null', assay._timestamp(d, window[fact]), no_text]) %}
    {% endfor %}
    {% for column in plan.columns.all %}
        {% set role = 'ignored' if not column.is_monitored
            else ('derived_sensitive' if column.is_declared else 'derived') if column.definition
            else 'sensitive' if column.is_declared else 'monitored' %}
        {% do rows.append([
            "'column'", "'" ~ column.type_class ~ "'", assay._text(d, column.name),
            assay._text(d, assay._public_type(column) if 'ENUM' in column.data_type else column.data_type), loop.index, no_time, "'" ~ role ~ "'",
        ]) if column.is_monitored or not column.definition %}
    {% endfor %}
    {% for name, reason in plan.columns.private.items() %}
        {% do rows.append(["'private'", no_text, assay._text(d, name), no_text, 'null', no_time, assay._text(d, reason)]) %}
    {% endfor %}
    {% do rows.extend(assay._declared_facts(d, plan, no_text, no_time)) if settings.previous_names or plan.rules or plan.columns.missing %}

    {% set names = ['record', 'metric', 'column_name', 'dimension', 'value', 'observed_at', 'detail'] %}
    {% set selects = [[dict(zip(names, names)), '\nfrom ({}) as facts'.format(d.constant_rows(names, rows))]] %}
    {% if plan.kind in ['full', 'lightweight'] or window and window.is_current %}
        {% for metric, value in assay._catalog_figures(run, plan).items() %}
            {% do selects.append([{
                'record': "'metric'", 'observed_at': now, 'is_complete': 'true', 'metric': "'" ~ metric ~ "'", 'value': 'null' if value is none else value,
                'is_estimate': (metric == 'total_record_count' and value is not none and not plan.stats.get('is_exact')) | lower,
            }, '']) %}
        {% endfor %}
        {% do selects.append([{'record': "'observation'", 'observed_at': now, 'is_complete': 'true'}, '']) %}
    {% endif %}
    {% do selects.append([{
        'record': "'observation'", 'period': 'period', 'observed_at': 'observed_at', 'is_complete': 'is_complete',
        'detail': assay._text(d, settings.period ~ ' ' ~ settings.timezone),
    }, '\nfrom periods']) if window %}
    {%- for fields, from in selects %}
        {{- '\n\nunion all\n' if not loop.first }}{{ 'select\n    ' ~ assay._record(d, fields) ~ from }}
    {%- endfor %}
{% endmacro %}

{# Data: the rows of `_scan_records` for previous names, rules and vanished columns. #}
{% macro _declared_facts(d, plan, no_text, no_time) %}
    {%- set rows = [] %}
    {%- for name in plan.settings.previous_names if name != plan.name %}
        {%- do rows.append(["'alias'", no_text, no_text, assay._text(d, name), 'null', no_time, no_text]) %}
    {%- endfor %}
    {%- for rule in plan.rules %}
        {%- do rows.append(["'rule'", "'" ~ rule.severity ~ "'", no_text, assay._text(d, rule.name), loop.index, no_time, assay._text(d, rule.description)]) %}
    {%- endfor %}
    {%- for name in plan.columns.missing %}
        {%- do rows.append(["'column'", no_text, assay._text(d, name), no_text, 'null', no_time, "'missing'"]) %}
    {%- endfor %}
    {%- do return(rows) %}
{% endmacro %}

{# Data: a column's type as history holds it. An enum's type lists its values, which may be private. #}
{% macro _public_type(column) %}
    {%- do return(modules.re.sub("ENUM[(]'.*'[)]", 'ENUM', column.data_type)) %}
{% endmacro %}

{# Data: the settings as history holds them: without the values that a rule, or a filter on a sensitive column, may spell out. #}
{% macro _public_settings(plan) %}
    {%- set filter = {} %}
    {%- for name, values in plan.settings.filter.items() %}
        {%- set column = plan.columns.named[name] %}
        {%- do filter.update({name: values if column and not column.is_sensitive else ['(masked)']}) %}
    {%- endfor %}
    {%- set public = {} %}
    {%- do public.update(plan.settings.items() | rejectattr(0, 'eq', 'declared_private') | list) %}
    {%- do public.update({'filter': filter, 'rules': [], 'column_settings': {}, 'private': plan.columns.private | list}) %}
    {%- for rule in plan.rules %}
        {%- do public.rules.append({
            'name': rule.name, 'severity': rule.severity, 'fingerprint': rule.fingerprint, 'columns': rule.reads | list, 'lost': rule.lost,
        }) %}
    {%- endfor %}
    {%- for name, own in plan.settings.column_settings.items() %}
        {%- do public.column_settings.update({name: dict(own.items() | rejectattr(0, 'eq', 'expect') | list)}) %}
    {%- endfor %}
    {%- if public.where and (plan.kind == 'schema' or assay._reads_sensitive(public.where, plan.columns.all)) %}
        {%- do public.update({'where': '(masked)'}) %}
    {%- endif %}
    {%- do return(public) %}
{% endmacro %}
