"""The segment that explains most of a change."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dbt_assay.alerting.points import Points, first_rows, instant
from dbt_assay.alerting.series import is_labelled
from dbt_assay.model.alerts import PRIORITIES, Alert

# A segment's usual value is its median over this many earlier observations, unless an alert of its own has a better.
USUAL_OF = 14
_KEY = ("metric", "column_name", "dimension", "period")


def explaining_segment(alerts: Sequence[Alert], points: Points) -> str | None:
    """Of one dataset's alerts, the gravest decides: the segment with over half of its change, if there is one.

    `points` are those of the dataset's segments.
    """
    series = points.only(_KEY).take(first_rows(points.groups(_KEY))).records() if points else []
    keys = {tuple(label or "" for label in each.values()) for each in series}
    measured = [alert for alert in alerts if alert.segment is not None or _key(alert) in keys]
    if not measured:
        return None
    lead = min(measured, key=_gravest_first)
    own = [alert for alert in measured if (_key(alert), alert.observed_at) == (_key(lead), lead.observed_at)]
    if lead.segment is not None and len(own) == 1:
        return lead.segment
    if _key(lead) not in keys:
        return None
    changes = _changes(lead, own, points.where(is_labelled(points, lead, _KEY)))
    if lead.value is not None and lead.expected is not None and lead.value < lead.expected:
        changes = -changes
    changes = changes[changes > 0]
    return str(changes.idxmax()) if len(changes) and changes.max() > changes.sum() / 2 else None


def _changes(lead: Alert, alerts: Sequence[Alert], points: Points) -> pd.Series:
    """How far each segment lies above its usual value, weighted by its rows unless the metric adds up."""
    times, time = points["observed_at"], instant(lead.observed_at)
    figures = pd.DataFrame(points.only(["value", "row_count"]).columns, index=points.values("segment"))
    is_recent = np.isin(times, np.unique(times[times < time])[-USUAL_OF:])
    usual = figures["value"][is_recent].groupby(level=0).median()
    expected = {alert.segment: alert.expected for alert in alerts if alert.segment is not None}
    usual = pd.Series(expected, dtype=float).combine_first(usual) if expected else usual
    present: pd.DataFrame = figures[times == time].groupby(level=0).first()
    if lead.metric.endswith("_count") or lead.metric in ("sum", "rule_violations"):
        return present["value"].sub(usual, fill_value=0)
    return (present["value"] - usual) * present["row_count"]


def _key(alert: Alert) -> tuple[str, ...]:
    return tuple(getattr(alert, name) or "" for name in _KEY)


def _gravest_first(alert: Alert) -> tuple[int, bool, bool, tuple[str, ...], str]:
    """Missing rows move every other figure, so they come first."""
    is_other = alert.metric != "record_count"
    return PRIORITIES.index(alert.priority), is_other, alert.segment is not None, _key(alert), alert.segment or ""
