"""From the verdicts on one dataset's series to its alerts."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from dbt_assay.alerting.catalog import BUILT_IN_WATCHES
from dbt_assay.alerting.episodes import Episode, series_alerts
from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.judging import Verdicts
from dbt_assay.alerting.points import Point, first_rows
from dbt_assay.alerting.priority import priority
from dbt_assay.alerting.series import LABELS
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.alerts import PRIORITIES, Alert
from dbt_assay.model.config.policies import BUILT_IN
from dbt_assay.model.formatting import expected_range, figure, quoted

_OTHER_POLICIES = BUILT_IN.keys() - {watch.policy for watch in BUILT_IN_WATCHES}
# An anomaly of the first metric repeats one of the second that the same scan measured, in its segment or the whole.
_REPEATS = {"record_freshness": "table_freshness", "window_uniqueness": "uniqueness"}

Known = dict[tuple[Any, ...], list[Alert]]


def drift_alerts(evidence: Evidence, blocks: Sequence[Verdicts]) -> Iterator[Alert]:
    """The alerts that are new or may have changed. Of two with one id, the later holds."""
    plan = evidence.plan
    known: dict[tuple[str, str], Known] = {}
    for alert in filter(lambda alert: alert.policy not in _OTHER_POLICIES, plan.alerts):
        if not plan.has_restarted:
            known.setdefault(alert.series[:2], {}).setdefault(alert.series[2:], []).append(alert)
        elif alert.is_open:
            yield alert.resolved("settings changed")
    for block in blocks:
        if not block.watch.is_silent:
            yield from _watch_alerts(block, blocks, known.get((block.watch.policy, block.watch.metric), {}))
    unjudged = (alert for series in known.values() for alerts in series.values() for alert in alerts)
    for alert in filter(lambda alert: alert.is_open, unjudged):
        # A value is followed only while history shows it entering or leaving the top.
        is_restated = alert.metric == "value_share" and alert.column_name in evidence.monitored
        yield alert.resolved("restated" if is_restated else "no longer measured")


def _watch_alerts(block: Verdicts, blocks: Sequence[Verdicts], known: Known) -> Iterator[Alert]:
    """Takes each series that it judges out of `known`."""
    points, series_ids = block.points, block.points["series_id"]
    troubled = series_ids[points["is_anomaly"] & points["is_new"]].tolist()
    if unresolved := {key for key, alerts in known.items() if any(alert.is_open for alert in alerts)}:
        series = points.only(["series_id", *LABELS]).take(first_rows(series_ids)).records()
        troubled += [row["series_id"] for row in series if _key(row) in unresolved]
    if not troubled:
        return
    rows = np.flatnonzero(np.isin(series_ids, troubled) & ~np.isnan(points["value"]))
    # Only the faults, the points that end them and the newest say anything of an alert.
    is_last, is_anomaly = np.diff(series_ids[rows], append=-1) != 0, points["is_anomaly"][rows]
    telling = rows[is_last | is_anomaly | np.roll(is_anomaly, 1)]
    relevant = points.assign(is_echo=_echoes(block, blocks)).take(telling).records()
    for _, group in groupby(relevant, key=lambda point: point["series_id"]):
        own = list(group)
        yield from series_alerts(own, known.pop(_key(own[0]), []), partial(_alert, block))


def _key(point: Point) -> tuple[Any, ...]:
    return tuple(point[name] for name in LABELS)


def _echoes(block: Verdicts, blocks: Sequence[Verdicts]) -> Flags:
    """Anomalies that say nothing beyond another at the same time. They keep an alert open, but never open one."""
    points = block.points
    is_echo = np.zeros(len(points), dtype=bool)
    if block.watch.policy not in BUILT_IN:
        return is_echo
    tables = {other.watch.metric: other.points for other in blocks if _is_built_in_table_watch(other)}
    if (first := tables.get(_REPEATS.get(block.watch.metric, ""))) is not None:
        faults = first.where(first["is_anomaly"])
        is_echo |= points["scan_id"].is_in(faults["scan_id"][faults["segment"].is_null].distinct())
        is_echo |= points.find_in(faults, ["scan_id", "segment"]) >= 0
    is_whole, is_anomaly = points["segment"].is_null, points["is_anomaly"]
    if is_whole.all():
        return is_echo
    siblings = points.groups(["observed_at", "column_name", "dimension"])

    def any_sibling(flags: Flags) -> Flags:
        return np.bincount(siblings, flags)[siblings] > 0

    whole_is_empty = any_sibling(is_whole & (points["row_count"] == 0))
    spares_a_segment = any_sibling(~is_whole & ~np.isnan(points["expected"]) & ~is_anomaly)
    is_echo |= ~is_whole & any_sibling(is_whole & is_anomaly) & (whole_is_empty | ~spares_a_segment)
    return is_echo


def _is_built_in_table_watch(block: Verdicts) -> bool:
    return block.watch.level == "table" and block.watch.policy in BUILT_IN


def _alert(block: Verdicts, episode: Episode) -> Alert:
    watch, first, last = block.watch, episode[0], episode[-1]
    band = {name: first[name] if math.isfinite(first[name]) else None for name in ("lower", "upper")}
    return block.evidence.plan.alert(
        policy=watch.policy,
        metric=watch.metric,
        **{name: first[name] for name in (*LABELS, "period", "observed_at", "value", "expected")},
        **band,
        last_observed_at=last["observed_at"],
        last_value=last["value"],
        priority=min(map(partial(priority, watch, block.metric), episode), key=PRIORITIES.index),
        message=(watch.message or partial(_message, block))(first | band),
    )


def _message(block: Verdicts, point: Point) -> str:
    metric, column = block.watch.metric, point["column_name"]
    column = "the id" if column is None and metric.endswith("uniqueness") else column
    subject = [
        block.metric.label,
        "" if column is None else f"of {column}",
        "" if point["dimension"] is None else f"for {quoted(point['dimension'])}",
        "" if point["segment"] is None else f"in segment {point['segment']}",
    ]
    band = expected_range(metric, point["lower"], point["upper"])
    return f"{' '.join(filter(None, subject))} is {figure(metric, point['value'])}; expected {band}."
