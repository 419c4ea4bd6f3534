"""Finds the segment that explains most of a change."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from dbt_assay.alerting.points import Points, first_rows, to_datetime64
from dbt_assay.alerting.series import has_labels_of
from dbt_assay.model.alerts import PRIORITIES, Alert
from dbt_assay.model.metrics import describe

# Unless an alert gives its expected value, a segment's usual value is its median over this many observations.
USUAL_OBSERVATIONS = 14
# These columns name a figure, in whichever segment it is measured.
_FIGURE = ("metric", "column_name", "dimension", "period")


def segment_points(alerts: Sequence[Alert], metrics: Mapping[str, Points]) -> dict[str, Points]:
    """Picks out the points that `explaining_segment` may need, so that the rest of the history can be freed."""
    metric_names = {"record_count", *(alert.metric for alert in alerts)}
    columns = {None, *(alert.column_name for alert in alerts)}
    kept = {}
    for dataset in {alert.dataset for alert in alerts}:
        points = metrics[dataset]
        is_alerted = points["metric"].is_in(metric_names) & points["column_name"].is_in(columns)
        kept[dataset] = points.where(is_alerted & ~points["segment"].is_null)
    return kept


def explaining_segment(alerts: Sequence[Alert], points: Points) -> str | None:
    """Returns the segment that holds over half of the change behind a dataset's most severe alert, if one does."""
    rows = points.only(_FIGURE).take(first_rows(points.groups(_FIGURE))).records() if points else []
    segmented_figures = {tuple(label or "" for label in row.values()) for row in rows}
    candidates = [alert for alert in alerts if alert.segment is not None or _figure(alert) in segmented_figures]
    if not candidates:
        return None
    lead = min(candidates, key=_most_severe_first)
    peers = [alert for alert in candidates if _figure(alert) == _figure(lead) and alert.observed_at == lead.observed_at]
    if lead.segment is not None and len(peers) == 1:
        return lead.segment
    if _figure(lead) not in segmented_figures:
        return None

    changes = _changes_by_segment(lead, peers, points.where(has_labels_of(points, lead, _FIGURE)))
    has_fallen = lead.value is not None and lead.expected is not None and lead.value < lead.expected
    changes = -changes if has_fallen else changes
    changes = changes[changes > 0]
    return str(changes.idxmax()) if len(changes) and changes.max() > changes.sum() / 2 else None


def _changes_by_segment(lead: Alert, peers: Sequence[Alert], points: Points) -> pd.Series:
    """Returns how far each segment lies above its usual value, weighted by its rows unless the metric is additive."""
    times, time = points["observed_at"], to_datetime64(lead.observed_at)
    figures = pd.DataFrame(points.only(["value", "row_count"]).columns, index=points.values("segment"))
    is_recent = np.isin(times, np.unique(times[times < time])[-USUAL_OBSERVATIONS:])
    usual = figures["value"][is_recent].groupby(level=0).median()
    if expected := {alert.segment: alert.expected for alert in peers if alert.segment is not None}:
        usual = pd.Series(expected, dtype=float).combine_first(usual)
    current: pd.DataFrame = figures[times == time].groupby(level=0).first()
    if describe(lead.metric).is_additive:
        return current["value"].sub(usual, fill_value=0)
    return (current["value"] - usual) * current["row_count"]


def _figure(alert: Alert) -> tuple[str, ...]:
    return tuple(getattr(alert, name) or "" for name in _FIGURE)


def _most_severe_first(alert: Alert) -> tuple[int, bool, bool, tuple[str, ...], str]:
    """Missing rows move every other figure, so a row count comes first within its priority."""
    return (
        PRIORITIES.index(alert.priority),
        alert.metric != "record_count",
        alert.segment is not None,
        _figure(alert),
        alert.segment or "",
    )
