"""Turns what the policies found into what a check stores and reports: alerts, grouped into incidents."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from dbt_assay.alerting import schedule
from dbt_assay.alerting.diffs import judge_diffs
from dbt_assay.alerting.findings import Findings
from dbt_assay.alerting.incidents import describe_incident, group_alerts
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.policies import differences, schema
from dbt_assay.model.alerts import Alert, Checked, Incident, by_incident, most_urgent_first
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import ACCEPTED, RETIRED
from dbt_assay.model.events import Change
from dbt_assay.model.lineage import Lineage
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import CheckResult


@dataclass(frozen=True)
class Conclusion:
    changes: list[Change]  # The `Checked` records come last, so a check that is cut short while storing is made again.
    result: CheckResult


def conclude(project_state: ProjectState, findings: Findings, config: Config, now: datetime) -> Conclusion:
    stored = {alert.alert_id: alert for alert in project_state.all_alerts}
    diff_alerts, retired_diffs = judge_diffs(project_state, config, now)
    schedule_alerts, retirements = schedule.judge_schedules(project_state, config, now)
    retired = {*filter(project_state.is_retired, project_state.datasets), *(event.dataset for event in retirements)}

    found = _without_accepted([*findings.alerts, *diff_alerts], project_state.alerts)
    alerts = {alert.alert_id: alert for alert in [*project_state.alerts, *found, *schedule_alerts]}
    for alert_id, resolution in _forced_resolutions(alerts.values(), findings.plans, retired).items():
        alert = alerts.pop(alert_id)
        if alert_id in stored:  # A new alert is dropped instead.
            alerts[alert_id] = alert.resolved(resolution)

    known = [replace(alert, incident_id=stored[key].incident_id) for key, alert in alerts.items() if key in stored]
    new = [alert for key, alert in alerts.items() if key not in stored]
    new, incidents = _group(project_state, new, findings.segments)
    current = most_urgent_first(map(project_state.decisions.applied_to, [*known, *new]))

    events = project_state.events
    changed_incidents = [incident for key, incident in incidents.items() if incident != events.incidents.get(key)]
    changed_alerts = [_without_decisions(alert) for alert in current if alert != stored.get(alert.alert_id)]
    changed_checks = [checked for checked in findings.checks if checked != events.checked.get(checked.dataset)]
    return Conclusion(
        changes=[*changed_incidents, *changed_alerts, *retirements, *retired_diffs, *changed_checks],
        result=_result(project_state, current, changed_checks, incidents, retired),
    )


def _without_accepted(found: Iterable[Alert], known: Iterable[Alert]) -> Iterator[Alert]:
    """Keeps an accepted fault from being raised again when its periods are measured again.

    A fault that goes on after it was accepted, as it can under a fixed threshold, becomes a new alert.
    """
    last_accepted = {
        (alert.dataset, alert.series): alert
        for alert in sorted(known, key=lambda alert: alert.last_observed_at)
        if alert.resolution == ACCEPTED
    }
    for alert in found:
        accepted = last_accepted.get((alert.dataset, alert.series))
        if accepted is None or alert.observed_at > accepted.last_observed_at:
            yield alert
        elif alert.last_observed_at > accepted.last_observed_at:
            yield replace(
                alert, alert_id="", incident_id="", observed_at=alert.last_observed_at, value=alert.last_value
            )


def _forced_resolutions(alerts: Iterable[Alert], plans: Iterable[Plan], retired: set[str]) -> dict[str, str]:
    """Returns the resolution, by id, of each alert that ends whatever its policy found."""
    scan_alerts = [alert for alert in alerts if not differences.is_of_diff(alert)]
    resolutions = dict.fromkeys(_excluded_alert_ids(plans, scan_alerts), "excluded")
    return resolutions | {
        alert.alert_id: RETIRED for alert in scan_alerts if alert.is_open and alert.dataset in retired
    }


def _excluded_alert_ids(plans: Iterable[Plan], alerts: Iterable[Alert]) -> Iterator[str]:
    """Yields the alerts whose first and last observations are both excluded, unless they were resolved before."""
    by_dataset: dict[str, list[Alert]] = {}
    for alert in alerts:
        if alert.policy not in (schedule.POLICY, schema.POLICY):
            by_dataset.setdefault(alert.dataset, []).append(alert)
    for plan in plans:
        if not plan.has_exclusions:
            continue
        excluded_times = set(plan.counts.where(plan.is_excluded(plan.counts)).values("observed_at"))
        resolved_before = {alert.alert_id for alert in plan.alerts if not alert.is_open}
        for alert in by_dataset.get(plan.dataset, []):
            if {alert.observed_at, alert.last_observed_at} <= excluded_times and alert.alert_id not in resolved_before:
                yield alert.alert_id


def _group(
    project_state: ProjectState, new: list[Alert], segments: Mapping[str, Points]
) -> tuple[list[Alert], dict[str, Incident]]:
    """Puts each new alert in an incident. Returns those alerts, and the incidents that have gained one."""
    if not new:
        return [], {}
    known = project_state.all_alerts
    lineage = Lineage.of(project_state.last_scans, {alert.dataset for alert in [*known, *new]})
    grouped = group_alerts(new, known, lineage, project_state.scans_of)

    members = by_incident([*known, *grouped])
    incidents = {}
    for incident_id in by_incident(grouped):
        incident = describe_incident(members[incident_id], lineage, segments)
        earlier = project_state.events.incidents.get(incident_id)
        # The segment that was found first stays, because this check may not have read the history behind it.
        if earlier and earlier.dataset == incident.dataset and earlier.segment is not None:
            incident = replace(incident, segment=earlier.segment)
        incidents[incident_id] = incident
    return grouped, incidents


def _without_decisions(alert: Alert) -> Alert:
    """Acknowledgements and mutes are stored as events of their own, so the stored alert leaves them out."""
    return replace(alert, status="open" if alert.is_open else "resolved", muted_until=None)


def _result(
    project_state: ProjectState,
    alerts: list[Alert],
    changed_checks: list[Checked],
    changed_incidents: dict[str, Incident],
    retired: set[str],
) -> CheckResult:
    known_ids = {alert.alert_id for alert in project_state.alerts}
    resolved_ids = {alert.alert_id for alert in project_state.alerts if not alert.is_open}
    open_alerts = [alert for alert in alerts if alert.is_open]
    reopened_ids = {alert.alert_id for alert in open_alerts} & resolved_ids
    raised = [alert for alert in alerts if alert.alert_id not in known_ids or alert.alert_id in reopened_ids]
    resolved = [alert for alert in alerts if not alert.is_open and alert.alert_id not in resolved_ids]
    checks = project_state.events.checked | {checked.dataset: checked for checked in changed_checks}
    incidents = project_state.events.incidents | changed_incidents
    return CheckResult(
        datasets=[checks[name] for name in project_state.datasets if name in checks and name not in retired],
        open_alerts=open_alerts,
        raised=raised,
        resolved=resolved,
        incidents=[incidents[key] for key in by_incident([*open_alerts, *resolved]) if key in incidents],
    )
