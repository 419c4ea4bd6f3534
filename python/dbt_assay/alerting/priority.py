"""How urgent an anomalous point is. docs/policies.md gives these rules as a table."""

from dbt_assay.alerting.monitors import Monitor
from dbt_assay.alerting.points import Point
from dbt_assay.model.alerts import Priority
from dbt_assay.model.metrics import Metric

# A change is significant from this score. The band's edge has a score of 1.
SIGNIFICANT_SCORE = 2.0
# A change in a segment is large only if it touches this many rows.
LARGE_SEGMENT_ROWS = 20
# A change is severe if it is SEVERE_SIZE times a large one and touches SEVERE_ROWS rows.
SEVERE_SIZE = 2
SEVERE_ROWS = 100


def priority(monitor: Monitor, metric: Metric, point: Point) -> Priority:
    if not monitor.learns:
        return "high"  # The user has set the threshold.
    if metric.higher_is_better and point["value"] > point["expected"]:
        return "low"
    size, rows = _size(monitor, metric, point)
    is_large = size >= 1 and (point["segment"] is None or rows >= LARGE_SEGMENT_ROWS)
    is_significant = point["score"] >= SIGNIFICANT_SCORE
    # A noisy rate has no room to lie twice as far out as its band, however much is lost, so size alone must count.
    is_severe = size >= SEVERE_SIZE and rows >= SEVERE_ROWS and metric.unit in ("count", "percent")
    if is_severe or (is_large and is_significant):
        return "high"
    return "medium" if is_large or is_significant else "low"


def _size(monitor: Monitor, metric: Metric, point: Point) -> tuple[float, float]:
    """Returns the change in multiples of a large one, and the number of rows that it touches."""
    if monitor.large_only_from is not None and point["expected"] < monitor.large_only_from:
        return 0, 0
    change = abs(point["value"] - point["expected"])
    if metric.kind == "rate":
        share = change * abs(metric.scale)
    else:
        base = abs(point["expected"]) if metric.unit == "number" else max(point["expected"], 1)
        share = change / base if base else 1
    rows = change if metric.unit == "count" else min(share, 1) * (point["row_count"] or 0)
    return share / (monitor.large_change or metric.large_change), rows
