"""Scans that did not come: `process_failure` for one that failed or is overdue, and retirement."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from dbt_assay.alerting.policies import late_rows
from dbt_assay.model.alerts import Alert, Priority
from dbt_assay.model.config import Timing
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.decisions import FAILED, RETIRED, Unscanned
from dbt_assay.model.formatting import figure, observation_time
from dbt_assay.model.scans import Scan

POLICY = late_rows.POLICY
SCAN_FAILED, SCAN_OVERDUE = "scan_failed", "scan_overdue"
_METRICS = (SCAN_FAILED, SCAN_OVERDUE)

# The wait is learned from the last gaps between scans, once there are enough and they span more than a day's trials.
GAPS_KEPT, GAPS_NEEDED, SPAN_NEEDED = 60, 5, timedelta(days=1)
# A scan is overdue after this many times the longest of those gaps.
SLACK = 1.5


@dataclass(frozen=True)
class Schedule:
    """The scans of one dataset, oldest first, as they stand at `now`."""

    scans: Sequence[Scan]
    timing: Timing
    unscanned: Unscanned | None
    now: datetime

    @property
    def last_seen(self) -> datetime:
        """A scan made with `--as-of` in the past is, to the real clock, as old as when it really ran."""
        last = self._regular[-1]
        is_replay = last["scanned_at"] + timedelta(minutes=1) < last["recorded_at"] <= self.now
        time: datetime = last["recorded_at" if is_replay else "scanned_at"]
        return time

    @property
    def expected_every(self) -> timedelta | None:
        if self.timing.expected_every is not None:
            return self.timing.expected_every or None
        times = sorted({scan["scanned_at"] for scan in self._regular})
        if len(times) <= GAPS_NEEDED or times[-1] - times[0] < SPAN_NEEDED:
            return None
        longest: timedelta = max(later - earlier for earlier, later in pairwise(times[-GAPS_KEPT - 1 :]))
        return SLACK * longest

    def retirement(self) -> Unscanned | None:
        """After `retire_after` without a scan. A dataset whose scan fails is still wanted."""
        limit, last = self.timing.retire_after, self.scans[-1]
        if self.unscanned or not limit or self.now - self.last_seen <= limit:
            return None
        return Unscanned(dataset=last["dataset"], scan_id=last["scan_id"], status=RETIRED, observed_at=self.now)

    def alerts(self, known: Sequence[Alert], policy: Policy | None) -> Iterator[Alert]:
        return failure_alerts(self._fault(), (alert for alert in known if alert.metric in _METRICS), policy)

    @property
    def _regular(self) -> Sequence[Scan]:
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
        return self._alert(
            SCAN_OVERDUE, self.last_seen + wait, "high" if self.timing.expected_every else "medium", message
        )

    def _alert(self, metric: str, time: datetime, priority: Priority, message: str) -> Alert:
        return Alert(
            **{name: self.scans[-1][name] for name in ("dataset", "project", "timezone")},
            policy=POLICY,
            metric=metric,
            observed_at=time,
            last_observed_at=time,
            priority=priority,
            message=message,
        )


def failure_alerts(fault: Alert | None, known: Iterable[Alert], policy: Policy | None) -> Iterator[Alert]:
    """Leaves at most one open: the present fault. `policy` is None where `process_failure` is switched off."""
    fault = fault if policy else None
    for alert in filter(lambda alert: alert.is_open, known):
        if fault and (alert.metric, alert.observed_at) == (fault.metric, fault.observed_at):
            fault = fault.continuing(alert)
        else:
            yield alert.resolved("changed again" if fault else "recovered" if policy else "settings changed")
    if fault and policy:
        yield replace(fault, priority=policy.priority or fault.priority, channels=policy.channels)


def failure_message(what: str, dataset: str) -> str:
    """The warehouse's own words may quote a private value, so they are not stored."""
    return f"{what} failed. See why with: assay scan --select {shlex.quote(dataset)}"


def missed_by_scan(
    scan_models: Mapping[str, str], failed_models: Collection[str], *, is_exhaustive: bool
) -> dict[str, str]:
    """FAILED or RETIRED for the datasets that a scan left out, given with the model that last scanned each.

    `is_exhaustive` says that the scan tried every dataset. Even so a failure retires none: it may have moved there.
    """
    if failed_models:
        return {dataset: FAILED for dataset, model in scan_models.items() if model in failed_models}
    return dict.fromkeys(scan_models, RETIRED) if is_exhaustive else {}
