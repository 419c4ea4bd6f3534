{#
  Data: the steps and the records of the column profile. Each stage has fewer rows than the one before:
    value counts        a row for each period, segment, column and value, with the value's `frequency`
    partial aggregates  the value counts summed up, with a row left for each categorical value and each pattern
    figures             a row for each column, top value and pattern, with all that is known of it
    records             a history row for each metric

  The macros of this folder share `profile`:
    columns             the profiled columns; see `_profiled_columns`
    text_count          how many of them are text, which are numbered first
    sampled, sketched   SQL: the numbers of the columns whose patterns are sampled, and whose values are not grouped
    observation         the SQL columns that tell one period and segment from another
    key                 SQL: those and `column_no`
    is_whole            SQL: whether a row is about the whole dataset and not one segment
    pii                 the kinds of PII to look for in text
    metrics             the entries of `_metric_table` that apply to some column
    sums                the SQL that those metrics want summed over each column's rows, by the name of the sum
#}
{% macro _profile_part(d, run, plan) %}
    {% set columns = assay._profiled_columns(d, plan) %}
    {% set type_classes = columns | map(attribute='type_class') | list %}
    {% set text_count = type_classes | select('eq', 'text') | list | length %}
    {% set observation = ['period_start' if plan.window, 'segment' if plan.segment] | select | list %}
    {% set skip = plan.settings.skip %}
    {% set profile = {
        'columns': columns,
        'type_classes': type_classes | unique | list,
        'text_count': text_count,
        'sampled': columns | selectattr('is_sampled') | map(attribute='number') | join(', '),
        'sketched': columns | selectattr('is_sketched') | map(attribute='number') | join(', '),
        'by_period': plan.window is not none,
        'by_segment': plan.segment is not none,
        'observation': observation,
        'key': (observation + ['column_no']) | join(', '),
        'is_whole': "segment = '(all)'" if plan.segment else 'true',
        'has_top_values': 'top_values' not in skip,
        'has_patterns': text_count and 'patterns' not in skip,
        'pii': assay._pii_patterns() | list if text_count and 'pii' not in skip else [],
        'metrics': [],
        'sums': {},
    } %}

    {% set table = fromyaml(assay._metric_table(d, plan, profile)) %}
    {% for metric in table if metric.types | select('in', profile.type_classes) | list %}
        {% do profile.metrics.append(metric) %}
        {% if 'sum_of' in metric %} {% do profile.sums.update({metric.name ~ '_sum': metric.sum_of}) %} {% endif %}
    {% endfor %}

    {% set aggregation = (
        assay._aggregate_by_column(d, plan, profile) if d.counts_by_column else assay._aggregate_by_unpivot(d, profile)
    ) %}
    {% set records = assay._profile_records(d, run, profile) %}
    {% if plan.rules and profile.has_top_values %}
        {% set records = assay._with_broken_rules(d, plan, records) %}
    {% endif %}
    {% do return({
        'steps': [assay._column_list_step(d, columns), aggregation, assay._figure_steps(d, profile)],
        'records': [records],
    }) %}
{% endmacro %}
