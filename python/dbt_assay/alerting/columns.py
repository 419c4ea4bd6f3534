"""The columns that a scan recorded, and which of them a monitor skips."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from dbt_assay.alerting.points import Points
from dbt_assay.model.scans import folded

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID_WORDS = {"id", "ids", "key", "uuid", "guid", "pk", "fk", "sk"}
_CALENDAR_WORDS = {"year", "quarter", "month", "week", "weekday", "dow", "day", "date", "hour", "at", "timestamp"}


@dataclass(frozen=True)
class Column:
    data_type: str | None
    type_class: str | None
    role: str

    @property
    def is_monitored(self) -> bool:
        return self.role not in ("ignored", "missing")

    @property
    def is_derived(self) -> bool:
        return self.role.startswith("derived")


Schema = dict[str, Column]


def schemas_by_scan(records: Points) -> dict[str, Schema]:
    schemas: dict[str, Schema] = {}
    shared_column = cache(Column)  # Most columns are alike, so they share one object.
    columns = records.where(records["record"].equals("column"))
    fields = map(columns.values, ("scan_id", "column_name", "dimension", "metric", "detail"))
    for scan_id, name, data_type, type_class, role in zip(*fields, strict=True):
        schemas.setdefault(scan_id, {})[name] = shared_column(data_type, type_class, role)
    return schemas


def is_skipped(name: str, skips: str | None, schema: Schema, settings: Mapping[str, Any]) -> bool:
    """Whether a monitor with this `skips` leaves the column out. `settings` are the dataset's."""
    if skips == "id":
        return [name.casefold()] == folded(settings.get("id"))
    if skips == "sensitive":
        return schema[name].role.endswith("sensitive")
    return skips == "ids_and_times" and _is_id_or_time(name, schema.get(name), settings)


def _is_id_or_time(name: str, column: Column | None, settings: Mapping[str, Any]) -> bool:
    """Ids, times and parts of times move by their nature, so a drift in them means nothing."""
    if name.casefold() in [*folded(settings.get("id")), *folded(settings.get("timestamp"))]:
        return True
    if column and column.type_class == "time":
        return True
    words = _WORD.findall(name)
    return bool(words) and words[-1].lower() in _ID_WORDS | _CALENDAR_WORDS
