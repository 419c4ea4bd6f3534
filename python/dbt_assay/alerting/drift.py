"""Turns the verdicts on one dataset's series into its alerts."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from dbt_assay.alerting.episodes import Episode, series_alerts
from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.points import Point, first_rows
from dbt_assay.alerting.priority import priority
from dbt_assay.alerting.series import LABELS
from dbt_assay.alerting.verdicts import Verdicts
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.alerts import PRIORITIES, Alert
from dbt_assay.model.formatting import expected_range, figure, quoted
from dbt_assay.model.policies import BUILT_IN

_POLICIES_WITHOUT_MONITORS = {name for name, policy in BUILT_IN.items() if not policy.monitors}

# One monitor's earlier alerts, by the `LABELS` of their series.
AlertsBySeries = dict[tuple[Any, ...], list[Alert]]


def drift_alerts(history: DatasetHistory, judged: Sequence[Verdicts]) -> Iterator[Alert]:
    """Yields the alerts that are new or may have changed. Of two with the same id, the later one holds."""
    known: dict[tuple[str, str], AlertsBySeries] = {}
    for alert in history.plan.alerts:
        if alert.policy in _POLICIES_WITHOUT_MONITORS:
            continue
        if not history.plan.has_restarted:
            labels = (alert.column_name, alert.segment, alert.dimension)
            known.setdefault((alert.policy, alert.metric), {}).setdefault(labels, []).append(alert)
        elif alert.is_open:
            yield alert.resolved("settings changed")

    for verdicts in judged:
        monitor = verdicts.monitor
        if not monitor.is_silent:
            yield from _monitor_alerts(verdicts, judged, known.get((monitor.policy, monitor.metric), {}))

    # The open alerts that are left in `known` have no series any more.
    left_over = (alert for by_series in known.values() for alerts in by_series.values() for alert in alerts)
    for alert in left_over:
        if alert.is_open:
            # A value is followed only while history shows it entering or leaving the top.
            is_restated = alert.metric == "value_share" and alert.column_name in history.monitored_columns
            yield alert.resolved("restated" if is_restated else "no longer measured")


def _monitor_alerts(verdicts: Verdicts, judged: Sequence[Verdicts], known: AlertsBySeries) -> Iterator[Alert]:
    """Yields one monitor's alerts, and removes from `known` each series that it looks at."""
    points, series_ids = verdicts.points, verdicts.points["series_id"]
    faulty_ids = series_ids[points["is_anomaly"] & points["is_new"]].tolist()
    with_open_alert = {labels for labels, alerts in known.items() if any(alert.is_open for alert in alerts)}
    if with_open_alert:
        series = points.only(["series_id", *LABELS]).take(first_rows(series_ids)).records()
        faulty_ids += [row["series_id"] for row in series if _labels(row) in with_open_alert]
    if not faulty_ids:
        return

    # Only the anomalies, the points just after them and the newest point affect a series' alerts.
    rows = np.flatnonzero(np.isin(series_ids, faulty_ids) & ~np.isnan(points["value"]))
    is_anomaly = points["is_anomaly"][rows]
    is_newest = np.diff(series_ids[rows], append=-1) != 0
    rows = rows[is_anomaly | np.roll(is_anomaly, 1) | is_newest]

    relevant = points.assign(is_redundant=_is_redundant(verdicts, judged)).take(rows).records()
    for _, group in groupby(relevant, key=lambda point: point["series_id"]):
        series = list(group)
        yield from series_alerts(series, known.pop(_labels(series[0]), []), partial(_alert, verdicts))


def _labels(point: Point) -> tuple[Any, ...]:
    return tuple(point[name] for name in LABELS)


def _is_redundant(verdicts: Verdicts, judged: Sequence[Verdicts]) -> Flags:
    """Flags the anomalies that another at the same time explains. They keep an alert open, but never open one."""
    if not verdicts.monitor.is_built_in:
        return np.zeros(len(verdicts.points), dtype=bool)
    return _follows_other_metric(verdicts, judged) | _follows_whole_dataset(verdicts)


def _follows_other_metric(verdicts: Verdicts, judged: Sequence[Verdicts]) -> Flags:
    """Flags the points whose scan has an anomaly of the metric that this one follows, in their segment or the whole."""
    points = verdicts.points
    flags = np.zeros(len(points), dtype=bool)
    for other in judged:
        monitor = other.monitor
        if monitor.metric == verdicts.metric.follows and monitor.is_built_in and monitor.level == "table":
            causes = other.points.where(other.points["is_anomaly"])
            flags |= points["scan_id"].is_in(causes["scan_id"][causes["segment"].is_null].distinct())
            flags |= points.find_in(causes, ["scan_id", "segment"]) >= 0
    return flags


def _follows_whole_dataset(verdicts: Verdicts) -> Flags:
    """Flags the points of segments where the whole is anomalous, and either is empty or has no normal segment."""
    points = verdicts.points
    is_whole, is_anomaly = points["segment"].is_null, points["is_anomaly"]
    if is_whole.all():
        return np.zeros(len(points), dtype=bool)
    observation = points.groups(["observed_at", "column_name", "dimension"])

    def any_in_observation(flags: Flags) -> Flags:
        return np.bincount(observation, flags)[observation] > 0

    whole_is_anomalous = any_in_observation(is_whole & is_anomaly)
    whole_is_empty = any_in_observation(is_whole & (points["row_count"] == 0))
    has_normal_segment = any_in_observation(~is_whole & ~np.isnan(points["expected"]) & ~is_anomaly)
    flags: Flags = ~is_whole & whole_is_anomalous & (whole_is_empty | ~has_normal_segment)
    return flags


def _alert(verdicts: Verdicts, episode: Episode) -> Alert:
    monitor, first, last = verdicts.monitor, episode[0], episode[-1]
    first = first | {edge: None for edge in ("lower", "upper") if not math.isfinite(first[edge])}
    priorities = [priority(monitor, verdicts.metric, point) for point in episode]
    return verdicts.history.plan.alert(
        policy=monitor.policy,
        metric=monitor.metric,
        **{name: first[name] for name in (*LABELS, "period", "observed_at", "value", "expected", "lower", "upper")},
        last_observed_at=last["observed_at"],
        last_value=last["value"],
        priority=min(priorities, key=PRIORITIES.index),
        message=monitor.hooks.message(first) if monitor.hooks.message else _message(verdicts, first),
    )


def _message(verdicts: Verdicts, point: Point) -> str:
    subject = verdicts.metric.label
    column = verdicts.metric.table_subject if point["column_name"] is None else point["column_name"]
    if column is not None:
        subject += f" of {column}"
    if point["dimension"] is not None:
        subject += f" for {quoted(point['dimension'])}"
    if point["segment"] is not None:
        subject += f" in segment {point['segment']}"
    metric = verdicts.monitor.metric
    band = expected_range(metric, point["lower"], point["upper"])
    return f"{subject} is {figure(metric, point['value'])}; expected {band}."
