"""Series whose past no longer counts, because a setting has changed what they measure."""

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
class Reach:
    """The series that a setting defines. A field that is None leaves none out."""

    metric: str | None = None
    column: str | None = None  # In folded case.
    of_columns: bool | None = None  # False for the table's own figures.
    of_segments: bool | None = None

    def covers(self, points: Points) -> Flags:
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


def restarts_of(scans: Sequence[Scan], settings: Mapping[str, Settings]) -> dict[Reach, frozenset[str]]:
    """For each reach whose definition differs among the scans, those since it last changed. `settings` are by text."""
    definitions = {text: dict(_definitions(own)) for text, own in settings.items()}

    def scan_ids(reach: Reach) -> frozenset[str]:
        return scan_ids_of(since_last_change(scans, lambda scan: definitions[scan["settings"]].get(reach)))

    present = definitions[scans[-1]["settings"]]
    changed = {reach for own in definitions.values() for reach in own | present if own.get(reach) != present.get(reach)}
    return {reach: scan_ids(reach) for reach in changed}


def _definitions(settings: Settings) -> Iterator[tuple[Reach, object]]:
    """What the series of each reach depend on, besides the baseline."""
    yield Reach(of_segments=True), folded(settings.get("segment"))
    for metric in ("uniqueness", "window_uniqueness"):
        yield Reach(metric, of_columns=False), folded(settings.get("id"))
    yield Reach("table_freshness"), folded(settings.get("timestamp"))
    yield Reach("record_freshness"), (folded(settings.get("timestamp")), settings.get("fresh_within"))

    empty_values = settings.get("empty_values") or None
    own_empty_values = {
        name.casefold(): own["empty_values"]
        for name, own in (settings.get("column_settings") or {}).items()
        if own.get("empty_values")
    }
    expressions = {name.casefold(): str(sql).split() for name, sql in (settings.get("expressions") or {}).items()}
    columns = {name: (expressions.get(name), own_empty_values.get(name)) for name in expressions | own_empty_values}
    yield Reach(of_columns=True), empty_values
    yield Reach("completeness", of_columns=False), (empty_values, own_empty_values)
    yield from ((Reach(column=name), definition) for name, definition in columns.items())

    for custom in settings.get("metrics") or []:
        read = folded(custom.get("column")) + folded(custom.get("group_by"))
        inputs = [(name, columns.get(name), empty_values) for name in read]
        yield Reach(CUSTOM + custom["name"]), (custom.get("aggregate"), (custom.get("sql") or "").split(), inputs)

    readers: dict[str, set[str]] = {}
    for rule in settings.get("rules", []):
        for name in rule["columns"]:
            readers.setdefault(name.casefold(), set()).add(rule["fingerprint"])
    yield from ((Reach("correctness", name), fingerprints) for name, fingerprints in readers.items())
