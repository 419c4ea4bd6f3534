"""An alert's series as a chart shows it, and the span of history that it covers."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from dbt_assay.alerting.points import Points
from dbt_assay.alerting.policies import late_rows
from dbt_assay.model.alerts import Alert
from dbt_assay.model.metrics import describe

# How many observations a chart shows before its alert, after it, and at most in all.
BEFORE = 60
AFTER = 30
MAX_POINTS = 500


@dataclass(frozen=True)
class AlertSeries:
    """The lists are oldest first. The band is None where a point was not judged, and on a side that has no bound."""

    label: str
    unit: Literal["count", "percent", "seconds", "number"]
    times: list[datetime]
    values: list[float | None]
    expected: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    is_excluded: list[bool]


class ChartPoint(NamedTuple):
    """What a chart shows at one time."""

    value: float | None
    expected: float | None = None
    lower: float | None = None
    upper: float | None = None
    is_excluded: bool = False


ChartPoints = dict[datetime, ChartPoint]


def times_shown(alert: Alert, times: Sequence[datetime]) -> Sequence[datetime]:
    """Returns the times that the alert's chart covers, given all the times in order."""
    start = max(0, bisect_left(times, alert.observed_at) - BEFORE)
    return times[start : min(bisect_right(times, alert.last_observed_at) + AFTER, start + MAX_POINTS)]


def to_chart_points(points: Points, *figures: str) -> ChartPoints:
    """`figures` names the columns that give the leading fields of a `ChartPoint`."""
    drawn = map(ChartPoint, *(points[name].tolist() for name in figures))
    return dict(zip(points.values("observed_at"), drawn, strict=True))


def to_alert_series(alert: Alert, drawn: Mapping[datetime, ChartPoint]) -> AlertSeries:
    """The alert's own point shows its stored figures, even if the data or the policy has changed since."""
    alert_time = alert.last_observed_at if alert.policy == late_rows.POLICY else alert.observed_at
    is_excluded = alert_time in drawn and drawn[alert_time].is_excluded
    drawn = {**drawn, alert_time: ChartPoint(alert.value, alert.expected, alert.lower, alert.upper, is_excluded)}
    times = list(times_shown(alert, sorted(drawn)))
    *figures, excluded = zip(*(drawn[time] for time in times), strict=True)
    values, expected, lower, upper = ([_finite(number) for number in numbers] for numbers in figures)
    metric = describe(alert.metric)
    return AlertSeries(metric.label, metric.unit, times, values, expected, lower, upper, list(excluded))


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None
