"""Judges the diffs. A diff fails and retires as a dataset does, under the id of its model."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime

from dbt_assay.alerting.policies.differences import DIFF_FAILED, difference_alerts
from dbt_assay.alerting.schedule import POLICY, Schedule, failure_alerts, failure_message
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.decisions import FAILED, RETIRED, Unscanned
from dbt_assay.model.diffs import Diff
from dbt_assay.model.project_state import ProjectState


def missed(diff: Diff, status: str, now: datetime) -> Unscanned:
    """Returns the event that records that a diff has failed or retired."""
    return Unscanned(dataset=diff.model_id, scan_id=diff.scan_id, status=status, observed_at=now)


def judge_diffs(project_state: ProjectState, config: Config, now: datetime) -> tuple[list[Alert], list[Unscanned]]:
    """Returns the alerts of the selected targets, and the diffs that retire now."""
    running: dict[str, list[Diff]] = {name: [] for name in project_state.diff_targets}
    retirements = []
    for diff in project_state.running_diffs:
        if diff.dataset not in running:
            continue
        failure = project_state.events.unscanned.get(diff.scan_id)
        as_scan = asdict(diff) | {"kind": "diff"}
        if Schedule([as_scan], config.timing(diff.dataset), failure, now).retirement():
            retirements.append(missed(diff, RETIRED, now))
        else:
            running[diff.dataset].append(diff)
    alerts: list[Alert] = []
    for name, diffs in running.items():
        policies = config.policies_for(project_state.subject(name, diffs[0].project if diffs else None))
        alerts += difference_alerts(diffs, project_state.alerts_of(name), policies)
        alerts += _failure_alerts(project_state, name, diffs, policies.get(POLICY))
    return alerts, retirements


def _failure_alerts(
    project_state: ProjectState, target: str, diffs: Sequence[Diff], policy: Policy | None
) -> Iterator[Alert]:
    """All of a target's failed diffs share one alert. It names no source, which may belong to another project."""
    known = [alert for alert in project_state.alerts_of(target) if alert.metric == DIFF_FAILED and alert.is_open]
    if not diffs:
        return (alert.resolved(RETIRED) for alert in known)
    events = filter(None, (project_state.events.unscanned.get(diff.scan_id) for diff in diffs))
    time = min((event.observed_at for event in events if event.status == FAILED), default=None)
    if time is None:
        return failure_alerts(None, known, policy)
    fault = Alert(
        dataset=target,
        project=diffs[0].project,
        policy=POLICY,
        metric=DIFF_FAILED,
        observed_at=time,
        last_observed_at=time,
        priority="high",
        message=failure_message("A diff", target),
    )
    return failure_alerts(fault, known, policy)
