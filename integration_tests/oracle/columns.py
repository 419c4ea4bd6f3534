"""The figures of one column over one set of rows. Sums and deviations are exact until the last step."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from fractions import Fraction
from typing import Any

from integration_tests.oracle import pii, text

MAX_CATEGORIES = 200
MAX_TOP_ITEMS = 20
LARGEST_NUMBER = 1e140
SMALLEST_DEVIATION = 1e-150
MIN_ROWS_TO_STORE = 5
TYPE_CLASSES = {
    "number": ("int", "bigint", "float", "double", "decimal"),
    "time": ("date", "timestamp", "timestamptz"),
    "text": ("text", "collated", "ascii_collated", "uuid", "enum"),
    "boolean": ("boolean",),
    "other": ("json", "array", "struct", "binary"),
}

# The keys are a metric and its dimension.
ColumnFigures = dict[tuple[str, str | None], float | None]


def type_class(kind: str) -> str:
    return next(name for name, kinds in TYPE_CLASSES.items() if kind.partition("(")[0] in kinds)


@dataclass(frozen=True)
class Column:
    name: str
    type_class: str
    placeholders: frozenset[str] = frozenset()
    sensitive: bool = False
    skip: frozenset[str] = frozenset()

    def count(self, values: Sequence[Any]) -> Counter[Any]:
        """Counts the rows of each non-empty value."""
        # NaN differs from itself, so one object must stand for them all.
        counts = Counter(value if value == value else math.nan for value in values if value is not None)
        for value in list(counts):
            label = text.canonical(value)
            if not label.strip() or label in self.placeholders:
                del counts[value]
        return counts


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def rows_with_pii(counts: Counter[Any]) -> int:
    return sum(rows for value, rows in counts.items() if pii.is_private(text.canonical(value)))


def is_private_by_values(column: Column, values: Sequence[Any]) -> bool:
    """PII makes a column private, unless it is categorical text with PII in under 1% of its rows."""
    if column.type_class not in ("text", "number") or (column.type_class == "text" and "pii" in column.skip):
        return False
    counts = column.count(values)
    found = rows_with_pii(counts)
    is_category = column.type_class == "text" and len(counts) <= MAX_CATEGORIES
    return found > 0 and not (is_category and 100 * found < counts.total())


def column_figures(column: Column, values: Sequence[Any]) -> ColumnFigures:
    """Every figure of the column but its top values and patterns."""
    if column.type_class == "other":
        filled = sum(value is not None for value in values)
        return {("completeness", None): percent(filled, len(values)), ("empty_count", None): len(values) - filled}
    counts = column.count(values)
    filled = counts.total()
    unique = sum(rows == 1 for rows in counts.values())
    figures = {
        "completeness": percent(filled, len(values)),
        "empty_count": len(values) - filled,
        "distinct_count": len(counts),
        "unique_count": unique,
        "duplicate_count": filled - unique,
        "uniqueness": percent(unique, filled),
    }
    pii_counts: ColumnFigures = {}
    if column.type_class == "number":
        figures |= number_figures(counts, column.sensitive)
        if column.sensitive:
            pii_counts["pii_count", "credit_card"] = rows_with_pii(counts)
    if column.type_class == "time" and not column.sensitive:
        seconds = [epoch(value) for value in counts]
        figures |= {"min": min(seconds, default=None), "max": max(seconds, default=None)}
    if column.type_class == "text":
        texts = Counter({str(value): rows for value, rows in counts.items()})
        figures |= text_figures(texts, "patterns" not in column.skip)
        if "pii" not in column.skip:
            for kind in pii.KINDS:
                pii_counts["pii_count", kind] = sum(
                    rows for value, rows in texts.items() if kind in pii.kinds_in(value)
                )
    return {(metric, None): value for metric, value in figures.items()} | pii_counts


def epoch(value: date) -> float:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def number_figures(counts: Counter[Any], sensitive: bool) -> dict[str, float | None]:
    # NaN fails this comparison too.
    in_range = {
        value if isinstance(value, int) else Fraction(value): rows
        for value, rows in counts.items()
        if abs(float(value)) <= LARGEST_NUMBER
    }
    size = sum(in_range.values())
    figures: dict[str, float | None] = {"zero_count": in_range.get(0, 0), "non_finite_count": counts.total() - size}
    if sensitive:
        return figures
    if not size:
        return figures | dict.fromkeys(["min", "max", "sum", "mean", "stddev"])

    total = sum(value * rows for value, rows in in_range.items())
    squares = sum(value * value * rows for value, rows in in_range.items())
    return figures | {
        "min": float(min(in_range)),
        "max": float(max(in_range)),
        "sum": float(total),
        "mean": float(Fraction(total, size)),
        "stddev": sample_deviation(size, total, squares),
    }


def sample_deviation(size: int, total: Fraction | int, squares: Fraction | int) -> float | None:
    if size < 2:
        return None
    variance = Fraction(size * squares - total * total, size * (size - 1))
    deviation = float((Decimal(variance.numerator) / variance.denominator).sqrt())
    return deviation if deviation >= SMALLEST_DEVIATION else 0


def text_figures(counts: Counter[str], with_format: bool) -> dict[str, float | None]:
    def mean(measure: Callable[[str], int]) -> float | None:
        return sum(measure(value) * rows for value, rows in counts.items()) / counts.total() if counts else None

    figures = {
        "min_length": min(map(len, counts), default=None),
        "max_length": max(map(len, counts), default=None),
        "mean_length": mean(len),
    }
    if with_format:
        figures |= {
            "mean_spaces": mean(text.spaces),
            "mean_special_chars": mean(text.special_chars),
            "mean_tokens": mean(text.tokens),
        }
    return figures


def most_frequent(counts: Counter[Any], label: Callable[[str], str]) -> list[tuple[str, int]]:
    labelled: Counter[str] = Counter()
    for value, rows in counts.items():
        labelled[label(text.canonical(value))] += rows
    return sorted(labelled.items(), key=lambda item: (-item[1], item[0]))[:MAX_TOP_ITEMS]


def may_store_pattern(column: Column, pattern: str, rows: int) -> bool:
    """A pattern without a letter or a digit spells out its value, so it needs a public column and enough rows."""
    return "L" in pattern or "D" in pattern or (rows >= MIN_ROWS_TO_STORE and not column.sensitive)


def ranked_figures(column: Column, values: Sequence[Any], is_categorical: bool) -> ColumnFigures:
    """The top values that may be stored, and the top patterns."""
    if column.type_class == "other":
        return {}
    counts = column.count(values)
    figures: ColumnFigures = {}
    if is_categorical and not column.sensitive and "top_values" not in column.skip:
        for value, rows in most_frequent(counts, str):
            if rows >= MIN_ROWS_TO_STORE and not (column.type_class == "text" and pii.is_private(value)):
                figures["top_value", value] = rows
    if column.type_class == "text" and "patterns" not in column.skip:
        for pattern, rows in most_frequent(counts, text.compressed):
            if may_store_pattern(column, pattern, rows):
                figures["compressed_pattern", pattern] = rows
        for pattern, rows in most_frequent(counts, text.symbols):
            if may_store_pattern(column, pattern, rows):
                figures["expanded_pattern", text.shortened(pattern)] = rows
    return figures
