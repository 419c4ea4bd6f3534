{#
  An observation is a time that a scan measured: a period, or the scan's own time if `period` is NULL. Only the newest
  measurement of each time is current. The rows before the first period, whose `period` is 'older', count as one time.
  `detail` holds the calendar, which is the length and the time zone of the periods.
#}
with
    observations as ({{ assay._named_history(['observation']) }}),

    ranked as (
        select
            *,
            row_number() over (
                partition by dataset, detail, period, case when period is null or period <> 'older' then observed_at end
                order by recorded_at desc, scan_id
            ) as recency,
            first_value(detail) over (
                partition by dataset
                order by case when period is null then 1 else 0 end, recorded_at desc
                rows between unbounded preceding and unbounded following
            ) as current_calendar,
            max(recorded_at) over (partition by dataset) as last_recorded_at,
            max(case when period is not null then recorded_at end) over (
                partition by dataset
            ) as last_period_recorded_at
        from observations
    ),

    current_observations as (
        select
            *,
            last_period_recorded_at = last_recorded_at as last_scan_has_periods,
            row_number() over (
                partition by dataset, period order by case when is_complete then 0 else 1 end, observed_at desc
            ) as newest_complete_first
        from ranked
        where recency = 1 and (period is null or detail = current_calendar)
    )

select
    dataset,
    project,
    scan_id,
    scanned_at,
    period,
    observed_at,
    is_complete,
    (period is null or (period <> 'older' and last_scan_has_periods)) and newest_complete_first = 1 as is_latest
from current_observations
