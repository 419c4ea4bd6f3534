"""What each metric is: its name in a message, its unit, and how the detector is to see it."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

CUSTOM = "custom."


@dataclass(frozen=True)
class Metric:
    """The detector sees `offset + scale * value`, as a series of this `kind`."""

    label: str
    kind: str
    unit: Literal["count", "percent", "seconds", "number"] = "number"
    major: float = 0.5  # A large change: a share of the rows for a rate, otherwise of the expected value.
    scale: float = 1.0
    offset: float = 0.0
    floor: float = 0.0
    ceiling: float = math.inf
    higher_is_better: bool = False
    reveals_value: bool = False  # Whether it tells something of the values of a column, and not only counts them.


def _count(label: str, kind: str = "count") -> Metric:
    return Metric(label, kind, "count", major=0.25)


def _quality(label: str) -> Metric:
    """The detector watches the share of bad rows."""
    return Metric(label, "rate", "percent", major=0.2, scale=-0.01, offset=1, ceiling=100, higher_is_better=True)


def _number(label: str, kind: str = "mean") -> Metric:
    return Metric(label, kind, floor=-math.inf, reveals_value=True)


METRICS = {
    "record_count": _count("Row count"),
    "total_record_count": _count("Total row count", "total"),
    "size_bytes": _count("Size in bytes", "total"),
    "undated_count": _count("Undated rows"),
    "completeness": _quality("Completeness"),
    "correctness": _quality("Correctness"),
    "valid_records": _quality("Share of valid rows"),
    "uniqueness": _quality("Uniqueness"),
    "window_uniqueness": _quality("Uniqueness across periods"),
    "table_freshness": Metric("Time since the last change", "age", "seconds"),
    "record_freshness": Metric("Share of fresh rows", "rate", "percent", scale=0.01, ceiling=100),
    "empty_count": _count("Empty rows"),
    "distinct_count": _count("Distinct values", "distinct"),
    "unique_count": _count("Unique rows"),
    "duplicate_count": _count("Duplicate rows"),
    "zero_count": _count("Zeros"),
    "non_finite_count": _count("Non-finite values"),
    "min": _number("Minimum"),
    "max": _number("Maximum"),
    "mean": _number("Mean"),
    "sum": _number("Sum", "sum"),
    "stddev": Metric("Standard deviation", "mean", reveals_value=True),
    "min_length": Metric("Least length", "mean"),
    "max_length": Metric("Greatest length", "mean"),
    "mean_length": Metric("Mean length", "mean"),
    "mean_spaces": Metric("Mean spaces", "mean"),
    "mean_special_chars": Metric("Mean special characters", "mean"),
    "mean_tokens": Metric("Mean tokens", "mean"),
    "top_value": replace(_count("Rows with a value"), reveals_value=True),
    "compressed_pattern": _count("Rows with a pattern"),
    "expanded_pattern": _count("Rows with a pattern"),
    "pii_count": _count("Rows with PII"),
    "rule_violations": _count("Rule violations"),
}
# Worked out by a check from stored metrics, and named only in alerts.
DERIVED = {
    "diff_rows": _count("Rows that differ"),
    "record_count_ratio": Metric("Row count ratio", "mean", major=0.25),
    "uniqueness_ratio": Metric("Uniqueness ratio", "mean", major=0.25, higher_is_better=True),
    "value_shift": Metric(
        "Shift in the values", "rate", "percent", major=0.4, scale=0.01, ceiling=100, reveals_value=True
    ),
    "pattern_shift": Metric("Shift in the patterns", "rate", "percent", major=0.4, scale=0.01, ceiling=100),
    "value_share": Metric("Share", "rate", "percent", major=0.4, scale=0.01, ceiling=100, reveals_value=True),
}
_AGGREGATE_KINDS = {"sum": "sum", "count": "count", "count_distinct": "distinct"}


@cache
def describe(metric: str, aggregate: str | None = None) -> Metric:
    """A custom metric is described by its `aggregate`."""
    custom = replace(_number(metric.removeprefix(CUSTOM)), kind=_AGGREGATE_KINDS.get(aggregate or "", "mean"))
    return METRICS.get(metric) or DERIVED.get(metric) or custom
