{#
  Each alert as its last check stored it, with the decisions and mutes that people have stored since.
  `Decisions` in python/dbt_assay/model/decisions.py applies them in the same way, and a test compares the two.
#}
with
    {# An event names its dataset's last scan, which leads to the dataset's present name after a rename. #}
    events as (
        select stored_events.*, coalesce(scans.dataset, stored_events.dataset) as present_name
        from {{ ref('assay_events').render() }} as stored_events
        left join {{ ref('assay_scans').render() }} as scans on scans.scan_id = stored_events.last_scan_id
    ),

    alerts as (
        select
            *,
            row_number() over (partition by alert_id order by revision desc, recorded_at desc) as recency,
            min(checked_at) over (partition by alert_id) as raised_at
        from events
        where event = 'alert'
    ),

    {# A decision either accepts or acknowledges an alert. If there are both, accepting wins. #}
    decisions as (
        select alert_id, max(case when status = 'accepted' then 1 else 0 end) = 1 as is_accepted
        from {{ ref('assay_events').render() }}
        where event = 'decision'
        group by alert_id
    ),

    mutes as (
        select events.present_name, events.policy, events.ends_at
        from events
        left join
            {{ ref('assay_events').render() }} as lifts
            on lifts.decision_id = events.decision_id
            and lifts.event = 'lifted'
        where events.event = 'mute' and lifts.decision_id is null
    ),

    {# A mute without a dataset, or without a policy, covers all of them. #}
    muted as (
        select scopes.present_name, scopes.policy, max(mutes.ends_at) as muted_until
        from (select distinct present_name, policy from alerts) as scopes
        cross join mutes
        where
            coalesce(mutes.present_name, scopes.present_name) = scopes.present_name
            and coalesce(mutes.policy, scopes.policy) = scopes.policy
        group by scopes.present_name, scopes.policy
    )

select
    alerts.alert_id,
    alerts.incident_id,
    alerts.present_name as dataset,
    alerts.project,
    alerts.policy,
    alerts.metric,
    alerts.column_name,
    alerts.segment,
    alerts.dimension,
    alerts.period,
    alerts.observed_at,
    alerts.last_observed_at,
    alerts.value,
    alerts.expected,
    alerts.lower_bound,
    alerts.upper_bound,
    alerts.latest_value,
    alerts.priority,
    case
        when decisions.is_accepted or alerts.status = 'resolved'
        then 'resolved'
        when decisions.alert_id is not null
        then 'acknowledged'
        else 'open'
    end as status,
    case when decisions.is_accepted then 'accepted' else alerts.resolution end as resolution,
    muted.muted_until,
    alerts.message,
    alerts.raised_at
from alerts
left join decisions on decisions.alert_id = alerts.alert_id
left join muted on muted.present_name = alerts.present_name and muted.policy = alerts.policy
where alerts.recency = 1
