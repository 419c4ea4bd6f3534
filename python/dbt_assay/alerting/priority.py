"""How urgent an anomalous point is."""

from dbt_assay.alerting.points import Point
from dbt_assay.alerting.watch import Watch
from dbt_assay.model.alerts import Priority
from dbt_assay.model.metrics import Metric

# A score of 1 is the band's edge.
SIGNIFICANT_SCORE = 2.0
# A change in a segment is large only if it touches this many rows.
MAJOR_SEGMENT_ROWS = 20
# A change is grave from twice the size of a large one, if it touches this many rows.
GRAVE_SIZE, GRAVE_ROWS = 2, 100
# A column whose values are unique less often than this, in percent, is no key: repeats in it are no duplicates.
KEY_UNIQUENESS = 95


def priority(watch: Watch, metric: Metric, point: Point) -> Priority:
    """High for a change that is grave, or both significant and large; medium for one of those two; otherwise low."""
    if watch.settings.range or watch.settings.relative:
        return "high"  # The user drew the line.
    change = point["value"] - point["expected"]
    if metric.higher_is_better and change > 0:
        return "low"
    size, rows = _size(watch, metric, point)
    is_large = size >= 1 and (point["segment"] is None or rows >= MAJOR_SEGMENT_ROWS)
    is_significant = point["score"] >= SIGNIFICANT_SCORE
    # A noisy rate has no room to lie twice as far out as its band, however much is lost.
    is_grave = size >= GRAVE_SIZE and rows >= GRAVE_ROWS and metric.unit in ("count", "percent")
    return "high" if is_grave or (is_large and is_significant) else "medium" if is_large or is_significant else "low"


def _size(watch: Watch, metric: Metric, point: Point) -> tuple[float, float]:
    """The change in multiples of a large one, and the rows that it touches."""
    if watch.policy == "uniqueness_drift" and point["expected"] < KEY_UNIQUENESS:
        return 0, 0
    change = abs(point["value"] - point["expected"])
    base = abs(point["expected"]) if metric.unit == "number" else max(point["expected"], 1)
    share = change * abs(metric.scale) if metric.kind == "rate" else change / base if base else 1
    rows = change if metric.unit == "count" else min(share, 1) * (point["row_count"] or 0)
    return share / (watch.major or metric.major), rows
