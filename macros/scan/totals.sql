{#
  The metrics that are plain aggregates of rows: rules, custom metrics, freshness and totals.

  A measure is one aggregate. It has a `metric` and its `sql`, and may have:
    column_name, dimension, record, observed_at   fields of its history record
    group                                         the label column that it is grouped by
    is_count                                      whether it is 0 where there are no rows, rather than NULL

  A pass is one select of many `measures`. It has a `name`, reads `from` some rows, and may be grouped `by_period` and
  `by_segment`.
#}
{# Data: the part of a scan that makes these metrics. #}
{% macro _totals_part(d, run, plan) %}
    {% set freshness = assay._freshness_measures(d, run, plan) if plan.clock else [] %}
    {% set measures = assay._custom_measures(d, plan) if plan.settings.metrics else [] %}
    {% if not plan.window %} {% do measures.extend(freshness) %} {% endif %}

    {% set steps = [] %}
    {% if plan.rules %}
        {% set kept = assay._columns_to_keep(plan, measures) %}
        {% do steps.append(assay._step('judged_rows as', assay._judged_rows(d, plan.rules, kept, 'scanned_rows'))) %}
        {% do measures.extend(assay._violation_measures(plan) + assay._correctness_measures(d, plan)) %}
    {% endif %}

    {# Postgres selects no more than 1,664 columns. #}
    {% set passes = [] %}
    {% for batch in measures | batch(1500) %}
        {% do passes.append({
            'name': 'totals_' ~ loop.index,
            'from': 'judged_rows' if plan.rules else 'scanned_rows',
            'measures': batch,
            'by_period': plan.window is not none,
            'by_segment': plan.segment,
        }) %}
    {% endfor %}
    {% if plan.window and plan.window.is_current %}
        {% set whole_table = assay._whole_table_passes(d, plan, freshness) %}
        {% do steps.extend(whole_table.steps) %} {% do passes.extend(whole_table.passes) %}
    {% endif %}

    {% set records = [] %}
    {% for pass in passes %}
        {% do pass.update(
            names=assay._measure_names(pass.measures),
            groups=pass.measures | map(attribute='group') | select | unique | list,
        ) %}
        {% do steps.append(assay._step(pass.name ~ ' as', assay._aggregate(d, pass))) %}
        {% do records.append(assay._without_card_numbers(d, pass.measures, assay._measure_records(d, run, pass))) %}
    {% endfor %}
    {% do return({'steps': steps, 'records': records}) %}
{% endmacro %}

{#
  Data: the `passes` of a delta scan that look beyond its periods, and the `steps` that they read. One measures the
  whole table's freshness and row counts, and another the rules on the rows that are in no period.
#}
{% macro _whole_table_passes(d, plan, freshness) %}
    {% set window, clock = plan.window, plan.clock %}
    {% set measures = freshness + [{'metric': 'total_record_count', 'sql': 'count(*)', 'is_count': true}] %}
    {% for time in window.checkpoints if not plan.settings.mutable %}
        {% set count %}count(case when {{ clock.sql }} < {{ assay._bound(d, clock, time) }} then 1 end){% endset %}
        {% do measures.append(dict(record='checkpoint', metric=none, observed_at=time, is_count=true, sql=count)) %}
    {% endfor %}

    {% set all_rows %}
        select * from ({{ plan.source }}) as dataset_rows {% if window.since %}where {{ window.since }}{% endif %}
    {% endset %}
    {% set steps = [assay._step('all_rows as ' ~ d.inline, all_rows)] %}
    {% set from = 'all_rows' %}
    {% if plan.segment %}
        {% set from %}({{ assay._labelled_rows(d, [plan.segment], 'all_rows', 'left') }}) as segmented_rows{% endset %}
    {% endif %}
    {% set passes = [{'name': 'table_totals', 'from': from, 'measures': measures, 'by_segment': plan.segment}] %}

    {% if plan.rules %}
        {% set undated_rows -%}
            (select *, 0 as assay_period from ({{ plan.source }}) as dataset_rows
            where {{ clock.sql }} is null or not {{ clock.is_dated }}) as undated_rows
        {%- endset %}
        {% set judged_rows = assay._judged_rows(d, plan.rules, [], undated_rows) %}
        {% set violations = assay._violation_measures(plan) %}
        {% do steps.append(assay._step('judged_undated_rows as', judged_rows)) %}
        {% do passes.append({'name': 'undated_totals', 'from': 'judged_undated_rows', 'measures': violations}) %}
    {% endif %}
    {% do return({'steps': steps, 'passes': passes}) %}
{% endmacro %}

{# Data: SQL for the columns that the judged rows must keep, so that these other `measures` can read them too. #}
{% macro _columns_to_keep(plan, measures) %}
    {% set names = plan.columns.all | map(attribute='name') %}
    {% set needed = assay._mentioned(measures | join(' ', attribute='sql'), names) %}
    {% set kept = ['assay_period'] if plan.window else [] %}
    {% for column in plan.labelled %} {% do kept.append('assay_label_' ~ loop.index) %} {% endfor %}
    {% for column in plan.columns.all if column.name in needed or column.sql.startswith('assay_field_') %}
        {% do kept.append(column.sql) %}
    {% endfor %}
    {% do return(kept) %}
{% endmacro %}

{# Data: the measures of undated rows and of freshness. A date counts as the end of its day. #}
{% macro _freshness_measures(d, run, plan) %}
    {% set clock = plan.clock %}

    {# The microsecond keeps a day fresh when its end is exactly `fresh_within` ago. #}
    {% set max_age = modules.datetime.timedelta(
        seconds=assay._parse_age(plan.settings.fresh_within), microseconds=1 if clock.type == 'date' else 0
    ) %}
    {% set fresh_from = assay._bound(d, clock, run.now - max_age) %}
    {% set fresh %}count(case when {{ clock.sql }} >= {{ fresh_from }} and {{ clock.is_dated }} then 1 end){% endset %}
    {% set undated %}count(*) - count(case when {{ clock.is_dated }} then 1 end){% endset %}
    {% set measures = [
        {'metric': 'undated_count', 'sql': undated, 'is_count': true},
        {'metric': 'record_freshness', 'sql': assay._percent(d, fresh, 'count(*)')},
    ] %}

    {# The age of the newest row would give away a value of a private column. #}
    {% if clock.is_sensitive %} {% do return(measures) %} {% endif %}

    {% set newest %}max(case when {{ clock.is_dated }} then {{ clock.sql }} end){% endset %}
    {% if clock.type == 'date' %}
        {% set newest %}cast({{ newest }} + 1 as {{ d.timestamp }}){% endset %}
    {% endif %}
    {% if clock.type != 'zoned' and clock.zone != 'UTC' %}
        {% set newest = d.naive_to_zoned.format(newest, assay._text(d, clock.zone)) %}
    {% endif %}
    {% set now = (run.now - modules.datetime.datetime(1970, 1, 1)).total_seconds() %}
    {% set age = now ~ ' - ' ~ assay._epoch(d, clock.type if clock.zone == 'UTC' else 'zoned', newest) %}
    {% set table_freshness %}case when {{ age }} < 0 then 0 else {{ age }} end{% endset %}
    {% do return(measures + [{'metric': 'table_freshness', 'sql': table_freshness}]) %}
{% endmacro %}
