"""Finds the series whose past no longer counts, because a setting has changed what they measure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dbt_assay.alerting.points import Points
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.metrics import CUSTOM
from dbt_assay.model.scans import Scan, folded, scan_ids_of, since_last_change

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class SeriesFilter:
    """Selects the series that a setting affects. A field that is None matches every series."""

    metric: str | None = None
    column: str | None = None  # In folded case.
    of_columns: bool | None = None  # True selects the figures of columns, and False those of the table.
    of_segments: bool | None = None

    def matches(self, points: Points) -> Flags:
        flags = np.ones(len(points), dtype=bool)
        if self.metric is not None:
            flags &= points["metric"].equals(self.metric)
        if self.column is not None:
            flags &= points["column_name"].where(lambda name: name is not None and name.casefold() == self.column)
        if self.of_columns is not None:
            flags &= points["column_name"].is_null != self.of_columns
        if self.of_segments is not None:
            flags &= points["segment"].is_null != self.of_segments
        return flags


def find_restarts(scans: Sequence[Scan], parsed_settings: Mapping[str, Settings]) -> dict[SeriesFilter, frozenset[str]]:
    """Returns the series whose definition differs among the scans, each with the scans since it last changed.

    `parsed_settings` maps the JSON text of each scan's settings to its content.
    """
    definitions = {text: dict(_definitions(settings)) for text, settings in parsed_settings.items()}

    def scans_since_change(series: SeriesFilter) -> frozenset[str]:
        return scan_ids_of(since_last_change(scans, lambda scan: definitions[scan["settings"]].get(series)))

    present = definitions[scans[-1]["settings"]]
    changed = {
        series for past in definitions.values() for series in past | present if past.get(series) != present.get(series)
    }
    return {series: scans_since_change(series) for series in changed}


def _definitions(settings: Settings) -> Iterator[tuple[SeriesFilter, object]]:
    """Yields groups of series, each with the settings that define it. docs/policies.md lists these."""
    yield SeriesFilter(of_segments=True), folded(settings.get("segment"))
    for metric in ("uniqueness", "window_uniqueness"):
        yield SeriesFilter(metric, of_columns=False), folded(settings.get("id"))
    yield SeriesFilter("table_freshness"), folded(settings.get("timestamp"))
    yield SeriesFilter("record_freshness"), (folded(settings.get("timestamp")), settings.get("fresh_within"))

    empty_values = settings.get("empty_values") or None
    column_empty_values = {
        name.casefold(): column["empty_values"]
        for name, column in (settings.get("column_settings") or {}).items()
        if column.get("empty_values")
    }
    yield SeriesFilter(of_columns=True), empty_values
    yield SeriesFilter("completeness", of_columns=False), (empty_values, column_empty_values)

    # SQL is split into words, so that a change of white space restarts nothing.
    expressions = {name.casefold(): str(sql).split() for name, sql in (settings.get("expressions") or {}).items()}
    columns = {
        name: (expressions.get(name), column_empty_values.get(name)) for name in expressions | column_empty_values
    }
    for name, definition in columns.items():
        yield SeriesFilter(column=name), definition

    for custom in settings.get("metrics") or []:
        names = folded(custom.get("column")) + folded(custom.get("group_by"))
        inputs = [(name, columns.get(name), empty_values) for name in names]
        sql = (custom.get("sql") or "").split()
        yield SeriesFilter(CUSTOM + custom["name"]), (custom.get("aggregate"), sql, inputs)

    rules_by_column: dict[str, set[str]] = {}
    for rule in settings.get("rules", []):
        for name in rule["columns"]:
            rules_by_column.setdefault(name.casefold(), set()).add(rule["fingerprint"])
    for name, fingerprints in rules_by_column.items():
        yield SeriesFilter("correctness", name), fingerprints
