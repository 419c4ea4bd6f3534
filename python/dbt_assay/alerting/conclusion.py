"""The last step of a check: from what the policies found to what is stored and reported."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from dbt_assay.alerting import schedule
from dbt_assay.alerting.diffs import judge_diffs
from dbt_assay.alerting.findings import Findings
from dbt_assay.alerting.incidents import describe, group_alerts
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.policies import differences, schema
from dbt_assay.model.alerts import Alert, Checked, Incident, by_incident, most_urgent_first
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import ACCEPTED, RETIRED, Unscanned
from dbt_assay.model.events import Change
from dbt_assay.model.lineage import Lineage
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import CheckResult


@dataclass(frozen=True)
class Conclusion:
    changes: list[Change]  # In the order to store them: a check that is cut short is made again.
    result: CheckResult


def conclude(
    project_state: ProjectState,
    plans: Sequence[Plan],
    findings: Findings,
    segments: Mapping[str, Points],
    config: Config,
    now: datetime,
) -> Conclusion:
    before = {alert.alert_id: alert for alert in project_state.all_alerts}
    alerts = {alert.alert_id: alert for alert in project_state.alerts}
    differing, retired_diffs = judge_diffs(project_state, config, now)
    alerts |= {alert.alert_id: alert for alert in _not_accepted([*findings.alerts, *differing], project_state.alerts)}
    late, retirements = _unscanned(project_state, config, now)
    alerts |= {alert.alert_id: alert for alert in late}
    retired = {*filter(project_state.is_retired, project_state.datasets), *(event.dataset for event in retirements)}
    of_scans = [alert for alert in alerts.values() if not differences.is_of_diff(alert)]
    closings = dict.fromkeys(_excluded(plans, of_scans), "excluded")
    closings |= {alert.alert_id: RETIRED for alert in of_scans if alert.is_open and alert.dataset in retired}
    for alert_id, resolution in closings.items():
        alert = alerts.pop(alert_id)
        if alert_id in before:
            alerts[alert_id] = alert.resolved(resolution)

    known = [replace(alert, incident_id=before[key].incident_id) for key, alert in alerts.items() if key in before]
    new = [alert for key, alert in alerts.items() if key not in before]
    incidents: dict[str, Incident] = {}
    if new:
        lineage = Lineage.of(project_state.last_scans, {alert.dataset for alert in [*before.values(), *new]})
        new = group_alerts(new, before.values(), lineage, project_state.scans_of)
        incidents = _incidents(project_state, new, lineage, segments)
    after = most_urgent_first(map(project_state.decisions.applied_to, [*known, *new]))

    checks = [checked for checked in findings.checks if checked != project_state.events.checked.get(checked.dataset)]
    changed = [_as_checked(alert) for alert in after if alert != before.get(alert.alert_id)]
    changed_incidents = [each for key, each in incidents.items() if each != project_state.events.incidents.get(key)]
    return Conclusion(
        [*changed_incidents, *changed, *retirements, *retired_diffs, *checks],
        _result(project_state, after, checks, incidents, retired),
    )


def _not_accepted(found: Iterable[Alert], known: Iterable[Alert]) -> Iterator[Alert]:
    """An accepted fault is not raised again when its periods are. Under a fixed threshold, what follows it is new."""
    accepted = {
        (alert.dataset, alert.series): alert
        for alert in sorted(known, key=lambda alert: alert.last_observed_at)
        if alert.resolution == ACCEPTED
    }
    for alert in found:
        earlier = accepted.get((alert.dataset, alert.series))
        if earlier is None or alert.observed_at > earlier.last_observed_at:
            yield alert
        elif alert.last_observed_at > earlier.last_observed_at:
            yield replace(
                alert, alert_id="", incident_id="", observed_at=alert.last_observed_at, value=alert.last_value
            )


def _unscanned(project_state: ProjectState, config: Config, now: datetime) -> tuple[list[Alert], list[Unscanned]]:
    alerts: list[Alert] = []
    retirements = []
    for dataset in project_state.datasets:
        scans = project_state.scans_of(dataset)[-2 * schedule.GAPS_KEPT :]
        own = schedule.Schedule(scans, config.timing(dataset), project_state.unscanned(dataset), now)
        if retirement := own.retirement():
            retirements.append(retirement)
        elif not project_state.is_retired(dataset):
            policies = config.policies_for(project_state.subject(dataset, None))
            alerts += own.alerts(project_state.alerts_of(dataset), policies.get(schedule.POLICY))
    return alerts, retirements


def _excluded(plans: Iterable[Plan], alerts: Iterable[Alert]) -> Iterator[str]:
    """The ids of the alerts that stand on excluded observations alone, however the policies would close them."""
    standing: dict[str, list[Alert]] = {}
    for alert in alerts:
        standing.setdefault(alert.dataset, []).append(alert)
    for plan in plans:
        if plan.excluded_scan_ids or plan.excluded_times:
            times = set(plan.counts.where(plan.is_excluded(plan.counts)).values("observed_at"))
            closed = {alert.alert_id for alert in plan.alerts if not alert.is_open}
            for alert in standing.get(plan.dataset, []):
                is_covered = alert.observed_at in times and alert.last_observed_at in times
                if is_covered and alert.alert_id not in closed and alert.policy not in (schedule.POLICY, schema.POLICY):
                    yield alert.alert_id


def _incidents(
    project_state: ProjectState, new: list[Alert], lineage: Lineage, segments: Mapping[str, Points]
) -> dict[str, Incident]:
    """Those that have gained an alert. The segment stays as first found, while the history for it was at hand."""
    members = by_incident([*project_state.all_alerts, *new])
    incidents = {}
    for incident_id in by_incident(new):
        incident, earlier = (
            describe(members[incident_id], lineage, segments),
            project_state.events.incidents.get(incident_id),
        )
        if earlier and earlier.dataset == incident.dataset and earlier.segment is not None:
            incident = replace(incident, segment=earlier.segment)
        incidents[incident_id] = incident
    return incidents


def _as_checked(alert: Alert) -> Alert:
    """What people decided is stored apart."""
    return replace(alert, status="open" if alert.is_open else "resolved", muted_until=None)


def _result(
    project_state: ProjectState,
    after: list[Alert],
    checks: list[Checked],
    incidents: dict[str, Incident],
    retired: set[str],
) -> CheckResult:
    was_open = {alert.alert_id: alert.is_open for alert in project_state.alerts}
    states = project_state.events.checked | {checked.dataset: checked for checked in checks}
    lasting = [alert for alert in after if alert.is_open]
    resolved = [alert for alert in after if not alert.is_open and was_open.get(alert.alert_id, True)]
    incidents = project_state.events.incidents | incidents
    return CheckResult(
        datasets=[states[name] for name in project_state.datasets if name in states and name not in retired],
        open_alerts=lasting,
        raised=[
            alert
            for alert in after
            if alert.alert_id not in was_open or (alert.is_open and not was_open[alert.alert_id])
        ],
        resolved=resolved,
        incidents=[incidents[key] for key in by_incident([*lasting, *resolved]) if key in incidents],
    )
