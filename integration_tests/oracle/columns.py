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
TOP = 20
SMALLEST_DEVIATION = 1e-150
MIN_ROWS_TO_STORE = 5
CLASSES = {
    "number": ("int", "bigint", "float", "double", "decimal"),
    "time": ("date", "timestamp", "timestamptz"),
    "text": ("text", "collated", "ascii_collated", "uuid", "enum"),
    "boolean": ("boolean",),
    "other": ("json", "array", "struct", "binary"),
}

# By metric and dimension.
ColumnFigures = dict[tuple[str, str | None], float | None]


def type_class(kind: str) -> str:
    return next(name for name, kinds in CLASSES.items() if kind.partition("(")[0] in kinds)


@dataclass(frozen=True)
class Column:
    name: str
    type_class: str
    placeholders: frozenset[str] = frozenset()
    sensitive: bool = False
    skip: frozenset[str] = frozenset()

    def count(self, values: Sequence[Any]) -> Counter[Any]:
        """Rows for each non-empty value."""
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
    if column.type_class not in ("text", "number") or (column.type_class == "text" and "pii" in column.skip):
        return False
    counts = column.count(values)
    found = rows_with_pii(counts)
    is_category = column.type_class == "text" and len(counts) <= MAX_CATEGORIES
    return found > 0 and not (is_category and 100 * found < counts.total())


def column_figures(column: Column, values: Sequence[Any]) -> ColumnFigures:
    """All but the top values and patterns."""
    if column.type_class == "other":
        filled = sum(value is not None for value in values)
        return {("completeness", None): percent(filled, len(values)), ("empty_count", None): len(values) - filled}
    counts = column.count(values)
    filled = counts.total()
    unique = sum(rows == 1 for rows in counts.values())
    plain = {
        "completeness": percent(filled, len(values)),
        "empty_count": len(values) - filled,
        "distinct_count": len(counts),
        "unique_count": unique,
        "duplicate_count": filled - unique,
        "uniqueness": percent(unique, filled),
    }
    by_kind: ColumnFigures = {}
    if column.type_class == "number":
        plain |= number_figures(counts, column.sensitive)
        if column.sensitive:
            by_kind["pii_count", "credit_card"] = rows_with_pii(counts)
    if column.type_class == "time" and not column.sensitive:
        seconds = [epoch(value) for value in counts]
        plain |= {"min": min(seconds, default=None), "max": max(seconds, default=None)}
    if column.type_class == "text":
        texts = Counter({str(value): rows for value, rows in counts.items()})
        plain |= text_figures(texts, "patterns" not in column.skip)
        if "pii" not in column.skip:
            for kind in pii.KINDS:
                by_kind["pii_count", kind] = sum(rows for value, rows in texts.items() if kind in pii.kinds_in(value))
    return {(metric, None): value for metric, value in plain.items()} | by_kind


def epoch(value: date) -> float:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def to_float(exact: Fraction | int) -> float | None:
    """None for what no double can hold."""
    try:
        return float(exact)
    except OverflowError:
        return None


def number_figures(counts: Counter[Any], sensitive: bool) -> dict[str, float | None]:
    finite = {
        value if isinstance(value, int) else Fraction(value): rows
        for value, rows in counts.items()
        if math.isfinite(value)
    }
    size = sum(finite.values())
    figures: dict[str, float | None] = {"zero_count": finite.get(0, 0), "non_finite_count": counts.total() - size}
    if not sensitive:
        figures |= {"min": float(min(finite)) if size else None, "max": float(max(finite)) if size else None}
        total = sum(value * rows for value, rows in finite.items())
        squares = sum(value * value * rows for value, rows in finite.items())
        figures |= {"sum": to_float(total) if size else None, "mean": float(Fraction(total, size)) if size else None}
        figures["stddev"] = None
        if size > 1:
            variance = Fraction(size * squares - total * total, size * (size - 1))
            deviation = float((Decimal(variance.numerator) / variance.denominator).sqrt())
            figures["stddev"] = deviation if deviation >= SMALLEST_DEVIATION else 0
    return figures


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
    return sorted(labelled.items(), key=lambda item: (-item[1], item[0]))[:TOP]


def may_store(column: Column, pattern: str, rows: int) -> bool:
    """A pattern without a letter or a digit spells out its value."""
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
            if may_store(column, pattern, rows):
                figures["compressed_pattern", pattern] = rows
        for pattern, rows in most_frequent(counts, text.symbols):
            if may_store(column, pattern, rows):
                figures["expanded_pattern", text.shortened(pattern)] = rows
    return figures
