{#
  A gate for a scan model. It fails with a row for each of these problems of the model's datasets:
    - There is no scan, or the last one is older than `max_age`.
    - A scan has waited longer than `max_age` for `assay check`, without which there would be no alerts to fail on.
    - An alert of at least `priority` is open, and is not muted.
#}
{% test no_open_alerts(model, priority='high', dataset=none, max_age='1d') %}
    {% set d = assay._dialect() if execute %}
    {% set gate = assay._gate(d, 'assay.no_open_alerts', dataset, max_age) if execute %}
    {% if not gate %} select problem from (select 1 as problem) as one_row where 1 = 0
    {% else %}
        {%- set priorities = ['high', 'medium', 'low'] %}
        {%- set lowest = assay._checked('assay.no_open_alerts: "priority"', priority, priorities) or 'high' %}
        {%- set failing_priorities = priorities[:priorities.index(lowest) + 1] %}
        with
            scans as ({{ gate.last_scans }}),

            -- For each dataset: its newest scan that is overdue for a check, and its newest scan that was checked.
            backlogs as (
                select
                    stored.dataset,
                    max(
                        case when stored.scanned_at < {{ gate.stale_before }} then stored.recorded_at end
                    ) as last_overdue,
                    max(case when checks.last_scan_id is not null then stored.recorded_at end) as last_checked
                from {{ gate.views.scans }} as stored
                inner join scans on scans.dataset = stored.dataset
                left join
                    (select distinct last_scan_id from {{ gate.views.events }} where event = 'checked') as checks
                    on checks.last_scan_id = stored.scan_id
                group by stored.dataset
            )

        select dataset, case when is_stale then 'The last scan is stale' else 'There is no scan' end as problem
        from scans
        where coalesce(is_stale, true)
        union all
        select dataset, 'Its scans are not being checked: run `assay check`'
        from backlogs
        where coalesce(last_overdue > last_checked, last_overdue is not null)
        union all
        select alerts.dataset, alerts.message
        from {{ gate.views.alerts }} as alerts
        inner join scans on scans.dataset = alerts.dataset
        where
            alerts.status = 'open'
            and alerts.priority in ({{ assay._texts(d, failing_priorities) }})
            and (alerts.muted_until is null or alerts.muted_until <= {{ assay._timestamp(d, assay._now()) }})
    {% endif %}
{% endtest %}
