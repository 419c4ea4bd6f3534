"""What a check has to judge in one dataset, and how much history that takes."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from dbt_assay.alerting.points import Points, instant
from dbt_assay.alerting.restarts import Reach, restarts_of
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.alerts import Alert, Checked
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import ACCEPTED, Overrides
from dbt_assay.model.periods import Span, period_ends
from dbt_assay.model.scans import Scan, scan_ids_of, since_last_change

# Observations to learn from, before the first that is judged. None stands for full scans.
LEARNED_FROM = {"hour": 6 * 7 * 24, "day": 16 * 7, "week": 104, "month": 60, None: 4 * 7 * 24}


@dataclass(frozen=True)
class Plan:
    dataset: str
    project: str | None
    period: str | None
    timezone: str | None
    settings: dict[str, Any]
    alerts: list[Alert]  # All that the dataset has had.
    recent_scans: Sequence[Scan]  # The scans not yet checked, after the one before them.
    new_scan_ids: frozenset[str]
    baseline_scan_ids: frozenset[str]  # The scans since the measured rows or periods last changed.
    restarts: dict[Reach, frozenset[str]]  # For series that a setting has redefined, those of them since.
    counts: Points  # The dataset's row counts, from those scans.
    has_restarted: bool
    judged_before: datetime | None
    due_from: datetime | None  # The first observation that is to be judged, or that an open alert covers.
    since: datetime | None  # Where the history that is needed begins.
    checked: Checked  # Where this check will leave off.
    excluded_scan_ids: frozenset[str] = frozenset()
    excluded_times: tuple[Span, ...] = ()

    @property
    def rules(self) -> list[dict[str, Any]]:
        """The rules of the last scan, each with its `name`, `severity`, `fingerprint`, `columns` and `lost`."""
        return list(self.settings.get("rules", []))

    @property
    def ruled_columns(self) -> set[str]:
        """Those that the rules read."""
        return {column for rule in self.rules for column in rule["columns"]}

    def is_comparable(self, points: Points) -> Flags:
        """Which points were measured as their series is now."""
        flags: Flags = points["scan_id"].is_in(self.baseline_scan_ids)
        for reach, scan_ids in self.restarts.items():
            flags &= points["scan_id"].is_in(scan_ids) | ~reach.covers(points)
        return flags

    def has_reached(self, points: Points) -> Flags:
        """Which points stand no later than the newest complete observation; none while there is no such."""
        flags: Flags = points["observed_at"] <= instant(self.checked.last_judged_at)
        return flags

    def is_new(self, points: Points) -> Flags:
        """Which points no check has judged as they now stand. Backfill is never new."""
        times = points["observed_at"]
        if self.checked.last_judged_at is None:
            return np.zeros(len(points), dtype=bool)
        is_later = (times > instant(self.judged_before)) & self.has_reached(points)
        flags: Flags = points["scan_id"].is_in(self.new_scan_ids) | is_later
        flags &= times >= instant(self.checked.first_judged_at)
        return flags

    def is_excluded(self, points: Points) -> Flags:
        """Which points a person has ruled out: they are neither judged nor learned from."""
        flags: Flags = points["scan_id"].is_in(self.excluded_scan_ids)
        for start, end in self.excluded_times:
            flags |= (points["observed_at"] >= instant(start)) & (points["observed_at"] < instant(end))
        return flags

    def is_accepted(self, points: Points, metric: str, labels: Sequence[str]) -> Flags:
        """The last point of each accepted alert on the metric, matched by these labels: its level is the new normal."""
        ends = {
            (alert.last_observed_at, *(getattr(alert, name) for name in labels))
            for alert in self.alerts
            if alert.resolution == ACCEPTED and alert.metric == metric
        }
        flags = np.zeros(len(points), dtype=bool)
        if ends:
            rows = np.flatnonzero(np.isin(points["observed_at"], [instant(time) for time in {end[0] for end in ends}]))
            keys = map(points.take(rows).values, ("observed_at", *labels))
            flags[rows] = [key in ends for key in zip(*keys, strict=True)]
        return flags

    def alert(self, **fields: Any) -> Alert:
        return Alert(dataset=self.dataset, project=self.project, timezone=self.timezone, **fields)

    def open_alerts(self, policy: str) -> list[Alert]:
        return [alert for alert in self.alerts if alert.is_open and alert.policy == policy]


def plan_check(
    scans: Sequence[Scan],
    counts: Points,
    checked: Checked | None,
    alerts: list[Alert],
    as_of: datetime | None,
    config: Config | None = None,
    overrides: Overrides | None = None,
) -> Plan:
    """`scans` and `counts` are one dataset's, the scans oldest first."""
    latest = scans[-1]
    overrides = overrides or Overrides()
    baseline_scans = since_last_change(scans, lambda scan: scan["baseline"])
    settings = {text: json.loads(text) for text in {scan["settings"] for scan in baseline_scans}}
    counts = counts.where(counts["scan_id"].is_in(scan_ids_of(baseline_scans)))

    scan_ids = [scan["scan_id"] for scan in scans]
    first_new = scan_ids.index(checked.scan_id) + 1 if checked and checked.scan_id in scan_ids else len(scans) - 1
    new_scan_ids = frozenset(scan_ids[first_new:])
    previous = checked if checked and checked.baseline == latest["baseline"] else None
    judged_before = previous.last_judged_at if previous else None

    complete = complete_observations(counts, latest["period"])
    settle = config.timing(latest["dataset"]).settle if config else None
    complete = _settled(complete, scans, overrides.settle if settle is None else settle, judged_before)
    visible = _ended_by(complete, scans, as_of, judged_before)
    times = visible.values("observed_at")
    last = times[-1] if times else None
    first = (previous.first_judged_at if previous else None) or last
    since = None
    if last:
        is_due = visible["scan_id"].is_in(new_scan_ids) | (visible["observed_at"] > instant(judged_before))
        due = visible.where(is_due & (visible["observed_at"] >= instant(first))).values("observed_at")
        earliest = min([last, *due, *(alert.observed_at for alert in alerts if alert.is_open)])
        since = learning_start(times, earliest, latest["period"])
    else:
        earliest = min(counts.values("observed_at"), default=None)

    return Plan(
        dataset=latest["dataset"],
        project=latest["project"],
        period=latest["period"],
        timezone=latest["timezone"],
        settings=settings[latest["settings"]],
        alerts=alerts,
        recent_scans=scans[max(0, first_new - 1) :],
        new_scan_ids=new_scan_ids,
        baseline_scan_ids=scan_ids_of(baseline_scans),
        restarts=restarts_of(baseline_scans, settings),
        counts=counts,
        has_restarted=checked is not None and previous is None,
        judged_before=judged_before,
        due_from=earliest,
        since=since,
        checked=Checked(
            dataset=latest["dataset"],
            scan_id=latest["scan_id"] if len(visible) == len(complete) else checked.scan_id if checked else None,
            baseline=latest["baseline"],
            first_judged_at=first,
            last_judged_at=last,
            exclusions=overrides.fingerprint,
        ),
        excluded_scan_ids=overrides.excluded_scan_ids,
        excluded_times=overrides.excluded_times,
    )


def learning_start(times: Iterable[datetime], first_judged: datetime, period: str | None) -> datetime:
    """Of the observations at these times, which are in order, the first that is learned from."""
    ordered = list(times)
    return ordered[max(0, bisect_left(ordered, first_judged) - LEARNED_FROM[period])]


def complete_observations(counts: Points, period: str | None) -> Points:
    is_observation = counts["metric"].equals("record_count") & counts["period"].equals(period)
    observations = counts.where(is_observation & counts["is_complete"]).oldest_first()
    # One stray old row puts a run of empty periods before the real start, and they are nothing to learn from.
    has_begun = np.nancumsum(observations["value"]) > 0
    return observations.where(has_begun) if period and has_begun.any() else observations


def _settled(observations: Points, scans: Sequence[Scan], settle: timedelta, judged_before: datetime | None) -> Points:
    """The periods that had ended `settle` before a scan, and those that were judged already."""
    if not (settle and scans[-1]["period"]):
        return observations
    has_settled = _ends(observations, scans[-1]) <= instant(max(scan["scanned_at"] for scan in scans) - settle)
    return observations.where(has_settled | (observations["observed_at"] <= instant(judged_before)))


def _ended_by(
    observations: Points, scans: Sequence[Scan], as_of: datetime | None, judged_before: datetime | None
) -> Points:
    """The observations that a replay can see. What was judged once stays in sight, so no alert resolves by it."""
    if as_of is None:
        return observations
    is_seen = observations["scan_id"].is_in(scan_ids_of(scan for scan in scans if scan["scanned_at"] <= as_of))
    is_seen |= observations["observed_at"] <= instant(judged_before)
    if not is_seen.all():
        is_seen |= _ends(observations, scans[-1]) <= instant(as_of)
    return observations.where(is_seen)


def _ends(observations: Points, scan: Scan) -> np.ndarray:
    starts = pd.Series(observations["observed_at"]).dt.tz_localize("UTC")
    ends = period_ends(starts, scan["period"], scan["timezone"]) if scan["period"] else starts
    return ends.to_numpy("datetime64[us]")
