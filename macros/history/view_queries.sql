{#
  SQL: each previous dataset name with the datasets that have claimed it. The latest claim has `age` 1. `renamed_at` is
  when the name was first claimed: only scans from before then move to the new name, so that the old one can be reused.
#}
{% macro _renames(history) %}
    select
        dimension as previous_name,
        dataset,
        min(min(recorded_at)) over (partition by dimension) as renamed_at,
        row_number() over (partition by dimension order by max(recorded_at) desc, dataset) as age
    from {{ history }}
    where record = 'alias'
    group by dimension, dataset
{% endmacro %}

{# SQL: the history records of the given kinds, with `dataset` as the dataset is called today. #}
{% macro _named_history(records) %}
    {%- set history = ref('assay_history').render() %}
    select
        coalesce(renames.dataset, history.dataset) as dataset,
        {%- for name, type in assay._history_columns() if name != 'dataset' %}
            history.{{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ history }} as history
    left join
        ({{ assay._renames(history) }}) as renames
        on renames.previous_name = history.dataset
        and renames.renamed_at > history.recorded_at
        and renames.age = 1
    where history.record in ('{{ records | join("', '") }}')
{% endmacro %}

{# SQL: the `dataset`, `column_name` and `accuracy` of each column that got an accuracy in its dataset's last check. #}
{% macro _column_accuracy() %}
    select dataset, column_name, value as accuracy
    from
        (
            select
                scans.dataset,
                verdicts.event,
                verdicts.column_name,
                verdicts.value,
                rank() over (
                    partition by scans.dataset order by verdicts.revision desc, verdicts.recorded_at desc
                ) as recency
            from {{ ref('assay_events').render() }} as verdicts
            inner join {{ ref('assay_scans').render() }} as scans on scans.scan_id = verdicts.last_scan_id
            where verdicts.event in ('checked', 'accuracy')
        ) as ranked
    where recency = 1 and event = 'accuracy'
{% endmacro %}

{#
  SQL: a join for a `from` clause. It pairs each current observation, as `observations`, with the records that its
  scan stored for that time, as `history`.
#}
{% macro _observations_with_records() %}
    {{ ref('assay_observations').render() }} as observations
    inner join
        {{ ref('assay_history').render() }} as history
        on history.scan_id = observations.scan_id
        and history.observed_at = observations.observed_at
        and coalesce(history.period, '') = coalesce(observations.period, '')
{% endmacro %}
