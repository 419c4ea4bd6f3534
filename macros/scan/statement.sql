{#
  SQL: the history rows of one dataset. The statement is made of parts, each of which is a macro that gives `steps` for
  the `with` clause and `records`, the selects that read those steps.
#}
{% macro _scan_sql(d, run, plan) %}
    {%- set steps, records = [], [assay._scan_records(d, run, plan)] %}
    {%- if plan.kind not in ['schema', 'lightweight'] %}
        {%- set parts = [assay._rows_part(d, run, plan), assay._profile_part(d, run, plan)] %}
        {%- if plan.clock or plan.rules or plan.settings.metrics %}
            {%- do parts.append(assay._totals_part(d, run, plan)) %}
        {%- endif %}
        {%- for part in parts %} {%- do steps.extend(part.steps) %} {%- do records.extend(part.records) %} {%- endfor %}
    {%- endif %}

    {%- set format = assay._history_format() %}
    {%- set scan_fields = {
        'format_version': format.version,
        'scan_id': assay._text(d, plan.scan_id),
        'scanned_at': assay._timestamp(d, run.now),
        'recorded_at': assay._timestamp(d, run.recorded_at),
        'dataset': assay._text(d, plan.name),
        'project': assay._text(d, plan.settings.project),
    } %}
    {%- set query %}
    {% if steps %}with
    {{ steps | join(',\n\n    ') }}
    {% endif %}
    {{ records | map('trim') | join('\n\nunion all\n') }}
    {% endset %}
    select {{ assay._typed_fields(d, format.scan_columns, scan_fields) }}, records.*
    from ({{ query }}) as records
{% endmacro %}

{# SQL: one step of a scan's `with` clause. `head` is the step's name, followed by `as`. #}
{% macro _step(head, sql) %} {% do return(head | trim ~ ' (\n        ' ~ sql | trim ~ '\n    )') %} {% endmacro %}

{#
  Data: the part of a scan that chooses its rows. It ends in the step `scanned_rows`, which has the dataset's own
  columns, `assay_period`, and the labels of `_labels_part`. A delta scan also has `periods`, the times observed.
#}
{% macro _rows_part(d, run, plan) %}
    {% set steps = [] %}
    {% if plan.window %}
        {% set rows = [] %}
        {% for period in plan.window.periods %}
            {% set local, utc = assay._timestamp(d, period.local), assay._timestamp(d, period.utc) %}
            {% do rows.append([local, utc, "'" ~ period.period ~ "'", period.is_complete | lower]) %}
        {% endfor %}
        {% set names = ['period_start', 'observed_at', 'period', 'is_complete'] %}
        {% do steps.append(assay._step('periods as', d.constant_rows(names, rows))) %}
    {% endif %}

    {% set chosen_rows %}
        select *{% if plan.window %}, {{ plan.window.period_start }} as assay_period{% endif %}
        {{ assay._from_scanned_rows(plan) }}
    {% endset %}
    {% set name = 'chosen_rows' if plan.labelled else 'scanned_rows' %}
    {% do steps.append(assay._step(name ~ ' as ' ~ d.inline, chosen_rows)) %}

    {% set labels = assay._labels_part(d, run, plan) if plan.labelled else {'steps': [], 'records': []} %}
    {% do return({'steps': steps + labels.steps, 'records': labels.records}) %}
{% endmacro %}

{# SQL: the `from` and `where` of the rows that this scan profiles. #}
{% macro _from_scanned_rows(plan) -%}
    from ({{ plan.source }}) as dataset_rows {% if plan.window %} where {{ plan.window.condition }} {% endif %}
{%- endmacro %}

{#
  Data: selects that stand for `scans`, which together are too long for one statement. They are run now, in parts, into
  dbt's temporary tables. The model still gathers all the parts, so the group is stored whole or not at all.
#}
{% macro _run_in_parts(d, scans) %}
    {% set parts = [[]] %}
    {% for scan in scans %}
        {% set length_with_scan = (parts[-1] + [scan]) | map('length') | sum %}
        {% if parts[-1] and length_with_scan > d.statement_size %} {% do parts.append([]) %} {% endif %}
        {% do parts[-1].append(scan) %}
    {% endfor %}

    {% set selects = [] %}
    {% for part in parts %}
        {% set table = make_temp_relation(this, '__assay_part_' ~ loop.index ~ '_') %}
        {% do run_query(get_create_table_as_sql(true, table, part | join('\n\nunion all\n\n'))) %}
        {% do selects.append('select * from ' ~ table.render()) %}
    {% endfor %}
    {% do return(selects) %}
{% endmacro %}
