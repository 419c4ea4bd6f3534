with
    incidents as (
        select *, row_number() over (partition by incident_id order by revision desc, recorded_at desc) as recency
        from {{ ref('assay_events').render() }}
        where event = 'incident'
    ),

    alerts as (
        select
            *,
            case status when 'open' then 1 when 'acknowledged' then 2 else 3 end as status_rank,
            case priority when 'high' then 1 when 'medium' then 2 else 3 end as priority_rank
        from {{ ref('assay_alerts').render() }}
    ),

    {# An incident has the status and the priority of its most urgent alert, by status first and then by priority. #}
    members as (
        select
            incident_id,
            min(observed_at) as observed_at,
            max(last_observed_at) as last_observed_at,
            min(raised_at) as raised_at,
            count(*) as alert_count,
            count(case when status = 'open' then 1 end) as open_alert_count,
            count(distinct dataset) as dataset_count,
            min(status_rank) as status_rank,
            coalesce(
                min(case when status = 'open' then priority_rank end),
                min(case when status = 'acknowledged' then priority_rank end),
                min(priority_rank)
            ) as priority_rank
        from alerts
        group by incident_id
    )

select
    incidents.incident_id,
    coalesce(scans.dataset, incidents.dataset) as dataset,
    scans.project,
    incidents.segment,
    case members.priority_rank when 1 then 'high' when 2 then 'medium' else 'low' end as priority,
    case members.status_rank when 1 then 'open' when 2 then 'acknowledged' else 'resolved' end as status,
    members.observed_at,
    members.last_observed_at,
    members.raised_at,
    members.alert_count,
    members.open_alert_count,
    members.dataset_count,
    incidents.models as affected_models,
    incidents.exposures as affected_exposures
from incidents
inner join members on members.incident_id = incidents.incident_id
left join {{ ref('assay_scans').render() }} as scans on scans.scan_id = incidents.last_scan_id
where incidents.recency = 1
