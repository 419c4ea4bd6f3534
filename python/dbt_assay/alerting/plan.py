"""What a check has to judge in one dataset, and how much history that takes.

An observation is one period of a delta dataset, or one scan of a full one. A baseline is a run of scans that measured
the same rows in the same periods, so that their figures can be compared.
"""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dbt_assay.alerting.points import Points, to_datetime64
from dbt_assay.alerting.restarts import SeriesFilter, find_restarts
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.alerts import Alert, Checked
from dbt_assay.model.config import Config
from dbt_assay.model.config.scope import Subject
from dbt_assay.model.decisions import ACCEPTED, Overrides
from dbt_assay.model.metrics import CUSTOM
from dbt_assay.model.periods import Span, period_ends
from dbt_assay.model.scans import Scan, scan_ids_of, since_last_change, subject_of

# How many observations are learned from, before the first one that is judged. None stands for full scans.
LEARNED_FROM = {"hour": 6 * 7 * 24, "day": 16 * 7, "week": 104, "month": 60, None: 4 * 7 * 24}


@dataclass(frozen=True)
class Plan:
    dataset: str
    project: str | None
    period: str | None
    timezone: str | None
    settings: dict[str, Any]  # Those of the last scan.
    alerts: list[Alert]  # Every alert that the dataset has had.
    recent_scans: Sequence[Scan]  # The last scan that was checked, and those after it.
    new_scan_ids: frozenset[str]
    baseline_scan_ids: frozenset[str]  # The scans of the present baseline.
    restarts: dict[SeriesFilter, frozenset[str]]  # The scans since a setting changed what some series measure.
    counts: Points  # The dataset's row counts in the present baseline.
    has_restarted: bool  # Whether the baseline has changed since the last check.
    previously_judged_at: datetime | None  # The newest observation that an earlier check judged.
    due_from: datetime | None  # The first observation that is to be judged, or that an open alert covers.
    since: datetime | None  # The first observation that is learned from. None if no observation is complete.
    checked: Checked  # Where this check will leave off.
    excluded_scan_ids: frozenset[str] = frozenset()
    excluded_times: tuple[Span, ...] = ()

    @property
    def last_scan_id(self) -> str:
        return str(self.recent_scans[-1]["scan_id"])

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.recent_scans[-1])

    @property
    def has_exclusions(self) -> bool:
        return bool(self.excluded_scan_ids or self.excluded_times)

    @property
    def rules(self) -> list[dict[str, Any]]:
        """The rules of the last scan, each with its `name`, `severity`, `fingerprint`, `columns` and `lost`."""
        return list(self.settings.get("rules", []))

    @property
    def columns_with_rules(self) -> set[str]:
        return {column for rule in self.rules for column in rule["columns"]}

    @property
    def custom_metrics(self) -> dict[str, dict[str, str]]:
        """The definition of each custom metric, under its name in history."""
        return {CUSTOM + metric["name"]: metric for metric in self.settings.get("metrics") or []}

    def is_comparable(self, points: Points) -> Flags:
        """Flags the points that were measured in the way that their series is measured now."""
        flags: Flags = points["scan_id"].is_in(self.baseline_scan_ids)
        for series, scan_ids in self.restarts.items():
            flags &= points["scan_id"].is_in(scan_ids) | ~series.matches(points)
        return flags

    def is_settled(self, points: Points) -> Flags:
        """Flags the points up to the newest observation that this check judges. If it judges none, none is flagged."""
        flags: Flags = points["observed_at"] <= to_datetime64(self.checked.last_judged_at)
        return flags

    def is_new(self, points: Points) -> Flags:
        """Flags the points that no check has judged as they now stand. Backfill is never new."""
        if self.checked.last_judged_at is None:
            return np.zeros(len(points), dtype=bool)
        times = points["observed_at"]
        is_newly_settled = (times > to_datetime64(self.previously_judged_at)) & self.is_settled(points)
        flags: Flags = points["scan_id"].is_in(self.new_scan_ids) | is_newly_settled
        flags &= times >= to_datetime64(self.checked.first_judged_at)
        return flags

    def is_excluded(self, points: Points) -> Flags:
        """Flags the points that a person has excluded. They are neither judged nor learned from."""
        flags: Flags = points["scan_id"].is_in(self.excluded_scan_ids)
        for start, end in self.excluded_times:
            flags |= (points["observed_at"] >= to_datetime64(start)) & (points["observed_at"] < to_datetime64(end))
        return flags

    def is_accepted(self, points: Points, metric: str, labels: Sequence[str]) -> Flags:
        """Flags the last point of each accepted alert, whose level is the new normal. `labels` identify its series."""
        accepted = [alert for alert in self.alerts if alert.resolution == ACCEPTED and alert.metric == metric]
        flags = np.zeros(len(points), dtype=bool)
        if accepted:
            last_points = {(alert.last_observed_at, *(getattr(alert, name) for name in labels)) for alert in accepted}
            times = [to_datetime64(time) for time in {alert.last_observed_at for alert in accepted}]
            rows = np.flatnonzero(np.isin(points["observed_at"], times))
            columns = map(points.take(rows).values, ("observed_at", *labels))
            flags[rows] = [point in last_points for point in zip(*columns, strict=True)]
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
    config: Config,
    overrides: Overrides,
) -> Plan:
    """Plans the check of one dataset. `scans` are oldest first, and `checked` is where the last check left off."""
    latest = scans[-1]
    baseline_scans = since_last_change(scans, lambda scan: scan["baseline"])
    baseline_scan_ids = scan_ids_of(baseline_scans)
    parsed_settings = {text: json.loads(text) for text in {scan["settings"] for scan in baseline_scans}}
    counts = counts.where(counts["scan_id"].is_in(baseline_scan_ids))

    # Which scans are new? To a first check, only the last one.
    scan_ids = [scan["scan_id"] for scan in scans]
    checked_scan_id = checked.scan_id if checked else None
    first_new = scan_ids.index(checked_scan_id) + 1 if checked_scan_id in scan_ids else len(scans) - 1
    new_scan_ids = frozenset(scan_ids[first_new:])
    previous = checked if checked and checked.baseline == latest["baseline"] else None
    previously_judged_at = previous.last_judged_at if previous else None

    # Which observations can be judged?
    configured_settle = config.timing(latest["dataset"]).settle
    settle = overrides.settle if configured_settle is None else configured_settle
    settled = _settled(complete_observations(counts, latest["period"]), scans, settle, previously_judged_at)
    visible = _visible_as_of(settled, scans, as_of, previously_judged_at)
    times = visible.values("observed_at")
    last_judged_at = times[-1] if times else None
    first_judged_at = (previous.first_judged_at if previous else None) or last_judged_at

    # How far back must history be read?
    if last_judged_at:
        is_due = visible["scan_id"].is_in(new_scan_ids) | (visible["observed_at"] > to_datetime64(previously_judged_at))
        due = visible.where(is_due & (visible["observed_at"] >= to_datetime64(first_judged_at))).values("observed_at")
        due_from = min([last_judged_at, *due, *(alert.observed_at for alert in alerts if alert.is_open)])
        since = learning_start(times, due_from, latest["period"])
    else:
        due_from, since = min(counts.values("observed_at"), default=None), None

    return Plan(
        dataset=latest["dataset"],
        project=latest["project"],
        period=latest["period"],
        timezone=latest["timezone"],
        settings=parsed_settings[latest["settings"]],
        alerts=alerts,
        recent_scans=scans[max(0, first_new - 1) :],
        new_scan_ids=new_scan_ids,
        baseline_scan_ids=baseline_scan_ids,
        restarts=find_restarts(baseline_scans, parsed_settings),
        counts=counts,
        has_restarted=checked is not None and previous is None,
        previously_judged_at=previously_judged_at,
        due_from=due_from,
        since=since,
        checked=Checked(
            dataset=latest["dataset"],
            # While `--as-of` hides some of its observations, the last scan is not checked to its end.
            scan_id=latest["scan_id"] if len(visible) == len(settled) else checked_scan_id,
            baseline=latest["baseline"],
            first_judged_at=first_judged_at,
            last_judged_at=last_judged_at,
            exclusions=overrides.fingerprint,
        ),
        excluded_scan_ids=overrides.excluded_scan_ids,
        excluded_times=overrides.excluded_times,
    )


def learning_start(times: Iterable[datetime], first_judged: datetime, period: str | None) -> datetime:
    """Returns the first observation that is learned from, given the times of them all in order."""
    ordered = list(times)
    return ordered[max(0, bisect_left(ordered, first_judged) - LEARNED_FROM[period])]


def complete_observations(counts: Points, period: str | None) -> Points:
    """Returns the row count of each observation that its scan stored as complete, oldest first."""
    is_observation = counts["metric"].equals("record_count") & counts["period"].equals(period)
    observations = counts.where(is_observation & counts["is_complete"]).oldest_first()
    # One stray old row puts a run of empty periods before the real start, and they are nothing to learn from.
    has_begun = np.nancumsum(observations["value"]) > 0
    return observations.where(has_begun) if period and has_begun.any() else observations


def _settled(observations: Points, scans: Sequence[Scan], settle: timedelta, judged_at: datetime | None) -> Points:
    """Keeps the periods that had ended at least `settle` before a scan, and those that were judged already."""
    if not (settle and scans[-1]["period"]):
        return observations
    last_scanned_at = max(scan["scanned_at"] for scan in scans)
    has_settled = _ends(observations, scans[-1]) <= to_datetime64(last_scanned_at - settle)
    return observations.where(has_settled | (observations["observed_at"] <= to_datetime64(judged_at)))


def _visible_as_of(
    observations: Points, scans: Sequence[Scan], as_of: datetime | None, judged_at: datetime | None
) -> Points:
    """Keeps the observations that had been scanned, or had ended, by `as_of`.

    Those that were judged already stay too, so that going back in time resolves no alert.
    """
    if as_of is None:
        return observations
    is_visible = observations["scan_id"].is_in(scan_ids_of(scan for scan in scans if scan["scanned_at"] <= as_of))
    is_visible |= observations["observed_at"] <= to_datetime64(judged_at)
    if not is_visible.all():
        is_visible |= _ends(observations, scans[-1]) <= to_datetime64(as_of)
    return observations.where(is_visible)


def _ends(observations: Points, scan: Scan) -> np.ndarray:
    starts = pd.Series(observations["observed_at"]).dt.tz_localize("UTC")
    ends = period_ends(starts, scan["period"], scan["timezone"]) if scan["period"] else starts
    return ends.to_numpy("datetime64[us]")
