"""Judges the scans that did not come. One that failed or is overdue alerts, and a dataset left unscanned retires."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from dbt_assay.alerting.policies import late_rows
from dbt_assay.model.alerts import Alert, Priority
from dbt_assay.model.config import Config, Timing
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.decisions import FAILED, RETIRED, Unscanned
from dbt_assay.model.formatting import figure, observation_time
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.scans import Scan

POLICY = late_rows.POLICY
SCAN_FAILED, SCAN_OVERDUE = "scan_failed", "scan_overdue"
_METRICS = (SCAN_FAILED, SCAN_OVERDUE)

# The usual wait is learned from this many of the latest gaps between scans.
GAPS_KEPT = 60
# Nothing is learned from fewer gaps or a shorter span than these, which may be someone trying Assay out.
MIN_GAPS = 5
MIN_SPAN = timedelta(days=1)
# A scan is overdue after this many times the longest of the gaps.
OVERDUE_FACTOR = 1.5


def judge_schedules(project_state: ProjectState, config: Config, now: datetime) -> tuple[list[Alert], list[Unscanned]]:
    """Returns the alerts on failed and overdue scans, and the datasets that retire now."""
    alerts: list[Alert] = []
    retirements = []
    for dataset in project_state.datasets:
        scans = project_state.scans_of(dataset)[-2 * GAPS_KEPT :]
        schedule = Schedule(scans, config.timing(dataset), project_state.unscanned(dataset), now)
        if retirement := schedule.retirement():
            retirements.append(retirement)
        elif not project_state.is_retired(dataset):
            policies = config.policies_for(project_state.subject(dataset, None))
            alerts += schedule.alerts(project_state.alerts_of(dataset), policies.get(POLICY))
    return alerts, retirements


@dataclass(frozen=True)
class Schedule:
    """The scans of one dataset, oldest first, as they stand at `now`."""

    scans: Sequence[Scan]
    timing: Timing
    unscanned: Unscanned | None
    now: datetime

    @property
    def last_seen(self) -> datetime:
        """When the last scan ran. For one that was made with `--as-of` in the past, this is when it really ran."""
        last = self._regular_scans[-1]
        is_replay = last["scanned_at"] + timedelta(minutes=1) < last["recorded_at"] <= self.now
        time: datetime = last["recorded_at" if is_replay else "scanned_at"]
        return time

    @property
    def expected_every(self) -> timedelta | None:
        if self.timing.expected_every is not None:
            return self.timing.expected_every or None
        times = sorted({scan["scanned_at"] for scan in self._regular_scans})
        if len(times) <= MIN_GAPS or times[-1] - times[0] < MIN_SPAN:
            return None
        longest: timedelta = max(later - earlier for earlier, later in pairwise(times[-GAPS_KEPT - 1 :]))
        return OVERDUE_FACTOR * longest

    def retirement(self) -> Unscanned | None:
        """A dataset retires after `retire_after` without a scan, unless its scan has been failing."""
        limit, last = self.timing.retire_after, self.scans[-1]
        if self.unscanned or not limit or self.now - self.last_seen <= limit:
            return None
        return Unscanned(dataset=last["dataset"], scan_id=last["scan_id"], status=RETIRED, observed_at=self.now)

    def alerts(self, known: Sequence[Alert], policy: Policy | None) -> Iterator[Alert]:
        return failure_alerts(self._fault(), (alert for alert in known if alert.metric in _METRICS), policy)

    @property
    def _regular_scans(self) -> Sequence[Scan]:
        return [scan for scan in self.scans if scan["kind"] != "historic"] or self.scans

    def _fault(self) -> Alert | None:
        if self.unscanned and self.unscanned.status == FAILED:
            message = failure_message("The scan", self.scans[-1]["dataset"])
            return self._alert(SCAN_FAILED, self.unscanned.observed_at, "high", message)
        wait = self.expected_every
        if wait is None or self.now - self.last_seen <= wait:
            return None
        message = (
            f"No scan since {observation_time(self.last_seen, None, None)}; "
            f"one was expected within {figure('table_freshness', wait.total_seconds())}."
        )
        priority: Priority = "high" if self.timing.expected_every else "medium"
        return self._alert(SCAN_OVERDUE, self.last_seen + wait, priority, message)

    def _alert(self, metric: str, time: datetime, priority: Priority, message: str) -> Alert:
        last = self.scans[-1]
        return Alert(
            dataset=last["dataset"],
            project=last["project"],
            timezone=last["timezone"],
            policy=POLICY,
            metric=metric,
            observed_at=time,
            last_observed_at=time,
            priority=priority,
            message=message,
        )


def failure_alerts(fault: Alert | None, known: Iterable[Alert], policy: Policy | None) -> Iterator[Alert]:
    """Yields the present fault, if there is one, and resolves every other open alert.

    `policy` is None if `process_failure` is switched off.
    """
    for alert in filter(lambda alert: alert.is_open, known):
        if policy is None:
            yield alert.resolved("settings changed")
        elif fault and (alert.metric, alert.observed_at) == (fault.metric, fault.observed_at):
            fault = fault.continuing(alert)
        else:
            yield alert.resolved("changed again" if fault else "recovered")
    if fault and policy:
        yield replace(fault, priority=policy.priority or fault.priority, channels=policy.channels)


def failure_message(what: str, dataset: str) -> str:
    """The warehouse's error may quote a private value, so the message leaves it out."""
    return f"{what} failed. See why with: assay scan --select {shlex.quote(dataset)}"


def missed_by_scan(
    scan_models: Mapping[str, str], failed_models: Collection[str], *, is_exhaustive: bool
) -> dict[str, str]:
    """Returns FAILED or RETIRED for the datasets that a scan left out. `scan_models` has the last model of each.

    `is_exhaustive` says that the scan tried every dataset. Even then no dataset retires if a model failed, because
    the dataset may have moved to that model.
    """
    if failed_models:
        return {dataset: FAILED for dataset, model in scan_models.items() if model in failed_models}
    return dict.fromkeys(scan_models, RETIRED) if is_exhaustive else {}
