"""The one description of each metric: its label, its unit, how it is judged, and whether it reveals a value."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

CUSTOM = "custom."  # The prefix of the metrics that users define.


@dataclass(frozen=True)
class Metric:
    label: str
    kind: str  # The kind of series that the detector takes it for.
    unit: Literal["count", "percent", "seconds", "number"] = "number"
    reveals_value: bool = False  # Whether it tells something about a column's values, besides counting them.

    # The detector is given `offset + scale * value`, and its band is clipped to `floor` and `ceiling`.
    scale: float = 1.0
    offset: float = 0.0
    floor: float = 0.0
    ceiling: float = math.inf

    large_change: float = 0.5  # For priority: a share of the rows for a rate, and otherwise of the expected value.
    higher_is_better: bool = False
    is_additive: bool = False  # Whether the figures of the segments can be compared without weighting them by rows.
    of_table_and_columns: bool = False  # Whether the table has a figure as well as each column.
    table_subject: str | None = None  # What the table's figure measures, in a message.
    follows: str | None = None  # A metric whose anomaly in the same scan already explains an anomaly of this one.
    is_ratio: bool = False  # Whether it divides by a figure of the parent dataset that `dimension` names.
    is_shift: bool = False  # Whether it sums up the movement of all of a column's values or patterns.


_count = partial(Metric, kind="count", unit="count", large_change=0.25, is_additive=True)
_share = partial(Metric, kind="rate", unit="percent", scale=0.01, ceiling=100)
# A quality is a percentage of good rows. The detector is given the share of bad ones.
_quality = partial(_share, scale=-0.01, offset=1, large_change=0.2, higher_is_better=True)
_value = partial(Metric, kind="mean", floor=-math.inf, reveals_value=True)
_ratio = partial(Metric, kind="mean", large_change=0.25, is_ratio=True)

# The metrics that scans store.
METRICS = {
    "record_count": _count("Row count"),
    "total_record_count": _count("Total row count", kind="total"),
    "size_bytes": _count("Size in bytes", kind="total"),
    "undated_count": _count("Undated rows"),
    "completeness": _quality("Completeness", of_table_and_columns=True),
    "correctness": _quality("Correctness", of_table_and_columns=True),
    "valid_records": _quality("Share of valid rows"),
    "uniqueness": _quality("Uniqueness", of_table_and_columns=True, table_subject="the id"),
    "window_uniqueness": _quality("Uniqueness across periods", table_subject="the id", follows="uniqueness"),
    "table_freshness": Metric("Time since the last change", "age", "seconds"),
    "record_freshness": _share("Share of fresh rows", follows="table_freshness"),
    "empty_count": _count("Empty rows"),
    "distinct_count": _count("Distinct values", kind="distinct"),
    "unique_count": _count("Unique rows"),
    "duplicate_count": _count("Duplicate rows"),
    "zero_count": _count("Zeros"),
    "non_finite_count": _count("Non-finite values"),
    "min": _value("Minimum"),
    "max": _value("Maximum"),
    "mean": _value("Mean"),
    "sum": _value("Sum", kind="sum", is_additive=True),
    "stddev": _value("Standard deviation", floor=0.0),
    "min_length": Metric("Least length", "mean"),
    "max_length": Metric("Greatest length", "mean"),
    "mean_length": Metric("Mean length", "mean"),
    "mean_spaces": Metric("Mean spaces", "mean"),
    "mean_special_chars": Metric("Mean special characters", "mean"),
    "mean_tokens": Metric("Mean tokens", "mean"),
    "top_value": _count("Rows with a value", reveals_value=True),
    "compressed_pattern": _count("Rows with a pattern"),
    "expanded_pattern": _count("Rows with a pattern"),
    "pii_count": _count("Rows with PII"),
    "rule_violations": _count("Rule violations"),
}
# The metrics that a check works out from stored ones. Only alerts name them.
DERIVED = {
    "diff_rows": _count("Rows that differ"),
    "record_count_ratio": _ratio("Row count ratio"),
    "uniqueness_ratio": _ratio("Uniqueness ratio", higher_is_better=True),
    "value_shift": _share("Shift in the values", large_change=0.4, is_shift=True, reveals_value=True),
    "pattern_shift": _share("Shift in the patterns", large_change=0.4, is_shift=True),
    "value_share": _share("Share", large_change=0.4, reveals_value=True),
}
_KIND_BY_AGGREGATE = {"sum": "sum", "count": "count", "count_distinct": "distinct"}


@cache
def describe(metric: str, aggregate: str | None = None) -> Metric:
    """Any name that is not in the tables is a custom metric, whose kind depends on its `aggregate`."""
    if known := METRICS.get(metric) or DERIVED.get(metric):
        return known
    kind = _KIND_BY_AGGREGATE.get(aggregate or "", "mean")
    return _value(metric.removeprefix(CUSTOM), kind=kind, is_additive=metric.endswith("_count"))
