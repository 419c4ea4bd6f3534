"""Every figure that a first scan of a dataset should store, per observation and segment."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from integration_tests.harness.table import Row, Table
from integration_tests.oracle import pii
from integration_tests.oracle.clock import Clock, duration
from integration_tests.oracle.columns import (
    MAX_CATEGORIES,
    MIN_ROWS_TO_STORE,
    Column,
    column_figures,
    is_private_by_values,
    percent,
    ranked_figures,
    type_class,
)
from integration_tests.oracle.text import canonical

MAX_COMPLETE_PERIODS = 400
# The column names in these tests that make a column private. test_private_columns.py tries the other such names.
PRIVATE_NAMES = {"email", "phone", "salary", "diagnosis"}
AGGREGATES: dict[str, Callable[[list[Any]], Any]] = {
    "sum": lambda values: sum(values) if values else None,
    "avg": lambda values: statistics.fmean(values) if values else None,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
    "count": len,
    "count_distinct": lambda values: len(set(values)),
    "median": lambda values: statistics.median(values) if values else None,
    "stddev": lambda values: statistics.stdev(values) if len(values) > 1 else None,
}


class Key(NamedTuple):
    period: str | None
    observed_at: datetime
    segment: str | None
    column_name: str | None
    metric: str
    dimension: str | None


class Figure(NamedTuple):
    value: float | None
    row_count: int | None
    is_complete: bool


# A column's name, a metric, its dimension, its value, and the number of rows that it was measured on.
Measured = tuple[str | None, str, str | None, Any, int]


def grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


class Dataset:
    """`table` holds the rows that pass the filters, with any expression as a column: the oracle runs no SQL."""

    def __init__(self, table: Table, settings: dict[str, Any], columns: dict[str, dict[str, Any]], now: datetime):
        self.settings = settings
        self.clock = Clock(now, ZoneInfo(settings.get("timezone", "UTC")), settings.get("period", "day"))
        self.timestamp = settings.get("timestamp")
        self.rows = table.records
        if since := self.clock.instant(settings.get("since")):
            self.rows = [row for row in self.rows if (self.clock.instant(row[self.timestamp]) or since) >= since]
        self.sensitive = {name for name, own in columns.items() if own.get("sensitive")}
        self.sensitive |= PRIVATE_NAMES & table.types.keys()
        monitored = [name for name in settings.get("columns", table.types) if name not in settings.get("exclude", [])]
        self.columns = [self.column(name, table.types[name], columns.get(name, {})) for name in monitored]
        self.categorical = {
            column.name
            for column in self.columns
            if column.type_class != "other"
            and len(column.count([row[column.name] for row in self.rows])) <= MAX_CATEGORIES
        }
        label_columns = {settings.get("segment"), *(metric.get("group_by") for metric in settings.get("metrics", []))}
        self.labellers = {name: self.labeller(name) for name in label_columns if name}

    def column(self, name: str, data_type: str, own_settings: dict[str, Any]) -> Column:
        empty_values = [*self.settings.get("empty_values", []), *own_settings.get("empty_values", [])]
        column = Column(
            name,
            type_class(data_type),
            placeholders=frozenset(map(canonical, empty_values)),
            skip=frozenset(self.settings.get("skip", [])),
        )
        values = [row[name] for row in self.rows]
        return replace(column, sensitive=name in self.sensitive or is_private_by_values(column, values))

    def labeller(self, column: str) -> Callable[[Row], str]:
        """Returns a function that gives a row's segment or group. Small and surplus groups become "(other)"."""

        def label(value: Any) -> str:
            if column in self.sensitive:
                return "(masked)"
            if value is None:
                return "(null)"
            return "(masked)" if pii.is_private(canonical(value)) else canonical(value)

        sizes = Counter(label(row[column]) for row in self.rows)
        ranked = sorted(sizes.keys() - {"(null)", "(masked)"}, key=lambda name: (-sizes[name], name))
        folded = set(ranked[self.settings.get("max_segments", 100) :])
        folded |= {name for name in ranked if sizes[name] < MIN_ROWS_TO_STORE}
        return lambda row: "(other)" if label(row[column]) in folded else label(row[column])

    def figures(self) -> dict[Key, Figure]:
        now = self.clock.now
        if not self.settings.get("delta"):
            return self.observe(None, now, self.rows, is_complete=True)
        figures = self.totals()
        by_period = grouped(self.rows, self.period_of)
        by_period.pop(None, None)

        # Periods are observed from the running one backwards. The rows before them all are one more observation.
        start, starts = self.clock.start(now), []
        while by_period and start >= min(by_period) and len(starts) <= MAX_COMPLETE_PERIODS:
            starts.append(start)
            start = self.clock.before(start)
        for period_start in starts:
            rows = by_period.pop(period_start, [])
            figures |= self.observe(self.clock.period, period_start, rows, self.clock.after(period_start) <= now)
        if by_period:
            figures |= self.observe("older", start, [row for rows in by_period.values() for row in rows], False)
        return figures

    def totals(self) -> dict[Key, Figure]:
        """The figures of a delta scan itself. A segment with no row in any period has no label of its own."""
        segments: dict[str | None, list[Row]] = {None: self.rows}
        if segment := self.settings.get("segment"):
            label = self.labellers[segment]
            known = {row[segment] for row in self.rows if self.period_of(row)}
            is_masked = segment in self.sensitive
            segments |= grouped(self.rows, lambda row: label(row) if is_masked or row[segment] in known else "(other)")
        return {
            Key(None, self.clock.now, name, *key): Figure(value, None, True)
            for name, rows in segments.items()
            for *key, value, _ in [(None, "total_record_count", None, len(rows), 0), *self.freshness(rows)]
        }

    def period_of(self, row: Row) -> datetime | None:
        moment = self.clock.dated(row[self.timestamp])
        return moment and self.clock.start(moment)

    def observe(self, period: str | None, at: datetime, rows: list[Row], is_complete: bool) -> dict[Key, Figure]:
        segment = self.settings.get("segment")
        segments = {None: rows} | (grouped(rows, self.labellers[segment]) if segment else {})
        figures = {}
        for label, members in segments.items():
            measured = [*self.profile(members, with_top_items=label is None), *self.custom(members)]
            if period is None and self.timestamp:
                measured += self.freshness(members)
            for *key, value, row_count in measured:
                figures[Key(period, at, label, *key)] = Figure(value, row_count, is_complete)
        return figures

    def profile(self, rows: list[Row], with_top_items: bool) -> Iterator[Measured]:
        size = len(rows)
        correctness = percent(size, size)  # These datasets have no rules, so every row passes.
        completeness = []
        for column in self.columns:
            values = [row[column.name] for row in rows]
            figures = column_figures(column, values)
            if with_top_items:
                figures |= ranked_figures(column, values, column.name in self.categorical)
            figures["correctness", None] = correctness
            completeness.append(figures["completeness", None])
            yield from ((column.name, *key, value, size) for key, value in figures.items())
        yield None, "record_count", None, size, size
        yield None, "completeness", None, statistics.fmean(completeness) if size else None, size
        yield None, "correctness", None, correctness, size
        yield None, "valid_records", None, correctness, size
        if key := self.settings.get("id"):
            ids = Counter(tuple(row[name] for name in ([key] if isinstance(key, str) else key)) for row in rows)
            unique = sum(times == 1 and None not in value for value, times in ids.items())
            yield None, "uniqueness", None, percent(unique, size), size

    def freshness(self, rows: list[Row]) -> Iterator[Measured]:
        ages = [age for row in rows if (age := self.clock.age(row[self.timestamp])) is not None]
        limit = duration(self.settings.get("fresh_within", "1d"))
        yield None, "undated_count", None, len(rows) - len(ages), len(rows)
        yield None, "record_freshness", None, percent(sum(age <= limit for age in ages), len(rows)), len(rows)
        yield None, "table_freshness", None, min(ages).total_seconds() if ages else None, len(rows)

    def custom(self, rows: list[Row]) -> Iterator[Measured]:
        for metric in self.settings.get("metrics", []):
            column, aggregate = metric["column"], metric["aggregate"]
            if column in self.sensitive and aggregate in ("min", "max", "median"):
                continue
            groups = grouped(rows, self.labellers[metric["group_by"]]) if "group_by" in metric else {None: rows}
            for group, members in groups.items():
                value = AGGREGATES[aggregate]([row[column] for row in members if row[column] is not None])
                yield None, f"custom.{metric['name']}", group, None if value is None else float(value), len(members)
