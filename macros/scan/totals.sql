{#
  Data: the steps and records of the figures that are plain aggregates of rows: rules, custom metrics, freshness and totals.
  Each is a measure: {metric, sql}, and optionally `column_name`, `dimension`, `group` (a label column), `is_count`, `record`
  and `observed_at`. A pass takes at most 1,500 of them, since Postgres selects no more than 1,664.
#}
{% macro _totals_part(d, run, plan) %}
    {%- set window, steps, passes, records = plan.window, [], [], [] %}
    {%- set of_table = assay._freshness_measures(d, run, plan) if plan.clock else [] %}
    {%- set of_rows = (assay._custom_measures(d, plan) if plan.settings.metrics else []) + ([] if window else of_table) %}
    {%- if plan.rules %}
        {%- do steps.append(assay._step('judged_rows as', assay._judged_rows(d, plan.rules, assay._kept_beside_rules(plan, of_rows), 'scanned_rows'))) %}
        {%- do of_rows.extend(assay._violation_measures(plan) + assay._correctness_measures(d, plan)) %}
    {%- endif %}
    {%- for measures in of_rows | batch(1500) %}
        {%- do passes.append({
            'name': 'totals_' ~ loop.index, 'from': 'judged_rows' if plan.rules else 'scanned_rows', 'measures': measures,
            'by_period': window is not none, 'by_segment': plan.segment,
        }) %}
    {%- endfor %}

    {%- if window and window.is_current %}
        {%- set clock, rows = plan.clock, '(' ~ plan.source ~ ') as dataset_rows' %}
        {%- do of_table.append({'metric': 'total_record_count', 'sql': 'count(*)', 'is_count': true}) %}
        {%- for time in window.checkpoints if not plan.settings.mutable %}
            {%- do of_table.append({
                'record': 'checkpoint', 'metric': none, 'observed_at': time, 'is_count': true,
                'sql': 'count(case when {} < {} then 1 end)'.format(clock.sql, assay._bound(d, clock, time)),
            }) %}
        {%- endfor %}
        {%- do steps.append(assay._step('all_rows as ' ~ d.inline, 'select * from ' ~ rows ~ (' where ' ~ window.since if window.since else ''))) %}
        {%- do passes.append({
            'name': 'table_totals', 'measures': of_table, 'by_segment': plan.segment,
            'from': '({}) as segmented_rows'.format(assay._labelled_rows(d, [plan.segment], 'all_rows', 'left')) if plan.segment else 'all_rows',
        }) %}
        {%- if plan.rules %}
            {%- set undated = '(select *, 0 as assay_period from {} where {} is null or not {}) as undated_rows'.format(rows, clock.sql, clock.is_dated) %}
            {%- do steps.append(assay._step('judged_undated_rows as', assay._judged_rows(d, plan.rules, [], undated))) %}
            {%- do passes.append({'name': 'undated_totals', 'from': 'judged_undated_rows', 'measures': assay._violation_measures(plan)}) %}
        {%- endif %}
    {%- endif %}

    {%- for pass in passes %}
        {%- do pass.update({'groups': pass.measures | map(attribute='group') | select | unique | list}) %}
        {%- do steps.append(assay._step(pass.name ~ ' as', assay._aggregate(d, pass))) %}
        {%- do records.append(assay._without_card_numbers(d, pass.measures, assay._measure_records(d, run, pass))) %}
    {%- endfor %}
    {%- do return({'steps': steps, 'records': records}) %}
{% endmacro %}

{# Data: SQL for the columns that `measures` need of the judged rows. #}
{% macro _kept_beside_rules(plan, measures) %}
    {%- set needed = assay._mentioned(measures | map(attribute='sql') | join(' '), plan.columns.all | map(attribute='name') | list) %}
    {%- set kept = ['assay_period'] if plan.window else [] %}
    {%- for column in plan.labelled %} {%- do kept.append('assay_label_' ~ loop.index) %} {%- endfor %}
    {%- for column in plan.columns.all if column.name in needed or column.sql.startswith('assay_field_') %}
        {%- do kept.append(column.sql) %}
    {%- endfor %}
    {%- do return(kept) %}
{% endmacro %}
