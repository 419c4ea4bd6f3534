"""`rule_violation`: rows that break a rule."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from dbt_assay.alerting.episodes import Episode, series_alerts
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Point, Points
from dbt_assay.model.alerts import Alert

POLICY = "rule_violation"
METRIC = "rule_violations"

# A rule's name, and the period's length: None for full scans, and for the undated rows of a delta dataset.
Key = tuple[str | None, str | None]


def rule_alerts(plan: Plan, metrics: Points) -> Iterator[Alert]:
    """The alerts that are new or may have changed. Of two with one id, the later holds."""
    rules = {rule["name"]: rule for rule in plan.rules}
    known: dict[Key, list[Alert]] = {}
    for alert in filter(lambda alert: alert.policy == POLICY, plan.alerts):
        if alert.dimension in rules and not plan.has_restarted:
            known.setdefault((alert.dimension, alert.period), []).append(alert)
        elif alert.is_open:
            yield alert.resolved("settings changed" if plan.has_restarted else "no longer measured")
    if not rules:
        return

    points = _points(plan, metrics.where(metrics["metric"].equals(METRIC) & metrics["dimension"].is_in(rules)))
    troubled = {*points["dimension"][points["is_anomaly"]].distinct(), *(name for name, _ in known)}
    series: dict[Key, list[Point]] = {}
    for point in points.where(points["dimension"].is_in(troubled)).records():
        series.setdefault((point["dimension"], point["period"]), []).append(point)
    for key, own in series.items():
        yield from series_alerts(own, known.get(key, []), partial(_alert, plan, rules[key[0]]))
    for key in known.keys() - series.keys():
        yield from (alert.resolved("restated") for alert in known[key] if alert.is_open)


def _points(plan: Plan, violations: Points) -> Points:
    """The observations that say if a rule holds, oldest first. An empty or unsettled period cannot show it does."""
    is_counted = violations["scan_id"].is_in(plan.baseline_scan_ids) & violations["segment"].is_null
    points = violations.where(is_counted & ~plan.is_excluded(violations))
    is_broken = points["value"] > 0
    is_undated = points["period"].is_null & (plan.period is not None)
    is_observation = points["period"].equals(plan.period)
    has_ended = points["is_complete"] & plan.has_reached(points)
    is_running = ~has_ended & (plan.checked.scan_id == plan.recent_scans[-1]["scan_id"])
    is_telling = (has_ended & (points["row_count"] > 0)) | (is_running & is_broken)
    is_new = plan.is_new(points) | (points["scan_id"].is_in(plan.new_scan_ids) & (is_undated | is_running))
    nothing = np.zeros(len(points))
    judged = points.assign(is_anomaly=is_broken, is_new=is_new, is_echo=nothing.astype(bool), expected=nothing)
    return judged.where(is_undated | (is_observation & is_telling)).oldest_first()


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
        **{name: first[name] for name in ("period", "observed_at", "value")},
        **dict.fromkeys(("expected", "lower", "upper"), 0.0),
        last_observed_at=last["observed_at"],
        last_value=last["value"],
        priority="low" if rule["severity"] == "warn" else "high",
        message=message,
    )
