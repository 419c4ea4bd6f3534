"""`rule_violation`: alerts on rows that break a rule."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from dbt_assay.alerting.episodes import Episode, series_alerts
from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Check
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Point, Points
from dbt_assay.model.alerts import Alert
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery

POLICY = "rule_violation"
METRIC = "rule_violations"

# A rule's name and the period's length, which is None for full scans and for the undated rows of a delta dataset.
SeriesKey = tuple[str | None, str | None]


def _queries(plan: Plan) -> Iterator[MetricQuery]:
    """A rule learns nothing from the past, so only the observations that are due are read."""
    if plan.rules and plan.due_from:
        yield MetricQuery(plan.dataset, frozenset([METRIC]), plan.due_from, segments=TABLE_ONLY)


def _find_alerts(history: DatasetHistory) -> Iterator[Alert]:
    plan, metrics = history.plan, history.metrics
    rules = {rule["name"]: rule for rule in plan.rules}
    known: dict[SeriesKey, list[Alert]] = {}
    for alert in filter(lambda alert: alert.policy == POLICY, plan.alerts):
        if alert.dimension in rules and not plan.has_restarted:
            known.setdefault((alert.dimension, alert.period), []).append(alert)
        elif alert.is_open:
            yield alert.resolved("settings changed" if plan.has_restarted else "no longer measured")
    if not rules:
        return

    points = _judge(plan, metrics.where(metrics["metric"].equals(METRIC) & metrics["dimension"].is_in(rules)))
    ever_broken = {*points["dimension"][points["is_anomaly"]].distinct(), *(name for name, _ in known)}
    series: dict[SeriesKey, list[Point]] = {}
    for point in points.where(points["dimension"].is_in(ever_broken)).records():
        series.setdefault((point["dimension"], point["period"]), []).append(point)
    for (name, period), of_series in series.items():
        yield from series_alerts(of_series, known.get((name, period), []), partial(_alert, plan, rules[name]))
    for key in known.keys() - series.keys():
        yield from (alert.resolved("restated") for alert in known[key] if alert.is_open)


def _judge(plan: Plan, violations: Points) -> Points:
    """Returns the observations that show whether a rule holds, oldest first.

    An empty or unsettled period cannot show that a rule holds, though an unsettled one can show that it is broken.
    """
    is_counted = violations["scan_id"].is_in(plan.baseline_scan_ids) & violations["segment"].is_null
    points = violations.where(is_counted & ~plan.is_excluded(violations))
    is_broken = points["value"] > 0
    is_undated = points["period"].is_null & (plan.period is not None)
    is_observation = points["period"].equals(plan.period)
    has_ended = points["is_complete"] & plan.is_settled(points)
    is_running = ~has_ended & (plan.checked.scan_id == plan.last_scan_id)
    is_conclusive = (has_ended & (points["row_count"] > 0)) | (is_running & is_broken)
    judged = points.assign(
        is_anomaly=is_broken,
        is_new=plan.is_new(points) | (points["scan_id"].is_in(plan.new_scan_ids) & (is_undated | is_running)),
        is_redundant=np.zeros(len(points), dtype=bool),
        expected=np.zeros(len(points)),
    )
    return judged.where(is_undated | (is_observation & is_conclusive)).oldest_first()


def _alert(plan: Plan, rule: dict[str, Any], episode: Episode) -> Alert:
    first, last = episode[0], episode[-1]
    if rule["lost"]:
        message = f"Rule {rule['name']} cannot be checked: its column {rule['lost']} is gone."
    else:
        rows = "undated rows" if plan.period and not first["period"] else "rows"
        message = f"Rule {rule['name']} is broken by {first['value']:,.0f} of {first['row_count']:,.0f} {rows}."
    return plan.alert(
        policy=POLICY,
        metric=METRIC,
        dimension=rule["name"],
        period=first["period"],
        observed_at=first["observed_at"],
        last_observed_at=last["observed_at"],
        value=first["value"],
        last_value=last["value"],
        expected=0.0,
        lower=0.0,
        upper=0.0,
        priority="low" if rule["severity"] == "warn" else "high",
        message=message,
    )


CHECK = Check(_find_alerts, _queries)
