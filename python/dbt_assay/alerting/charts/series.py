"""An alert's series as a chart shows it, and the stretch of history that it covers."""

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

# In observations: before an alert, after it, and in all.
BEFORE, AFTER, LONGEST = 60, 30, 500


@dataclass(frozen=True)
class AlertSeries:
    """Oldest first. The band is None where a point was not judged, and on a side that has no bound."""

    label: str
    unit: Literal["count", "percent", "seconds", "number"]
    times: list[datetime]
    values: list[float | None]
    expected: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    is_excluded: list[bool]


class Mark(NamedTuple):
    """What a chart shows at one time."""

    value: float | None
    expected: float | None = None
    lower: float | None = None
    upper: float | None = None
    is_excluded: bool = False


Marks = dict[datetime, Mark]


def shown(alert: Alert, times: Sequence[datetime]) -> Sequence[datetime]:
    """Those of the times, which are in order, that the alert's chart covers."""
    start = max(0, bisect_left(times, alert.observed_at) - BEFORE)
    return times[start : min(bisect_right(times, alert.last_observed_at) + AFTER, start + LONGEST)]


def to_marks(points: Points, *figures: str) -> Marks:
    """By time. `figures` are the leading fields of a mark."""
    marks = map(Mark, *(points[name].tolist() for name in figures))
    return dict(zip(points.values("observed_at"), marks, strict=True))


def series_of(alert: Alert, marks: Mapping[datetime, Mark]) -> AlertSeries:
    """The alert's own point has its stored figures, whatever was restated or set since."""
    own_time = alert.last_observed_at if alert.policy == late_rows.POLICY else alert.observed_at
    is_excluded = own_time in marks and marks[own_time].is_excluded
    marks = {**marks, own_time: Mark(alert.value, alert.expected, alert.lower, alert.upper, is_excluded)}
    times = list(shown(alert, sorted(marks)))
    *figures, excluded = zip(*(marks[time] for time in times), strict=True)
    values, expected, lower, upper = ([_finite(number) for number in numbers] for numbers in figures)
    metric = describe(alert.metric)
    return AlertSeries(metric.label, metric.unit, times, values, expected, lower, upper, list(excluded))


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None
