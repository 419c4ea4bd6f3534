{# The figures of the current observations, and then the counts of the diffs, which belong to no observation. #}
select
    observations.dataset,
    observations.project,
    observations.scan_id,
    observations.scanned_at,
    observations.period,
    observations.observed_at,
    observations.is_complete,
    observations.is_latest,
    history.is_estimate,
    history.segment,
    history.column_name,
    history.metric,
    history.dimension,
    history.value,
    history.row_count
from {{ assay._observations_with_records() }}
where history.record = 'metric'
union all
select
    dataset,
    project,
    scan_id,
    scanned_at,
    period,
    observed_at,
    is_complete,
    observed_at = newest_at as is_latest,
    is_estimate,
    segment,
    column_name,
    metric,
    dimension,
    value,
    row_count
from
    (
        select
            *,
            rank() over (partition by dataset, dimension, observed_at order by recorded_at desc, scan_id) as recency,
            max(observed_at) over (partition by dataset, dimension) as newest_at
        from ({{ assay._named_history(['diff']) }}) as counts
    ) as diffs
where recency = 1
