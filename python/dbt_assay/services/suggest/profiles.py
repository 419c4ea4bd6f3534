"""A dataset's stored profile: its last full scan, or all the periods of a delta dataset, added up in the warehouse."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.metrics import describe
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse

_METRICS = (
    *("record_count", "undated_count", "empty_count", "distinct_count", "unique_count", "non_finite_count"),
    *("min", "max", "min_length", "max_length", "top_value", "compressed_pattern", "expanded_pattern", "pii_count"),
)
_FIGURES: Columns = {
    "column_name": "text",
    "metric": "text",
    "dimension": "text",
    "total": "double",
    "lowest": "double",
    "highest": "double",
    "observed_rows": "double",
    "ended_total": "double",
    "ended_rows": "double",
    "estimates": "double",
    "first_at": "timestamp",
    "last_at": "timestamp",
}


@dataclass(frozen=True)
class Figure:
    """One metric over the observations. `ended_` leaves out the running period."""

    total: float
    lowest: float
    highest: float
    observed_rows: float
    ended_total: float
    ended_rows: float
    estimates: float
    first_at: datetime
    last_at: datetime


@dataclass(frozen=True)
class Column:
    name: str
    type_class: str
    figures: dict[str, Figure] = field(default_factory=dict)  # By metric.
    counts: dict[str, dict[str, Figure]] = field(default_factory=dict)  # By metric and dimension.

    @property
    def rows(self) -> int:
        return round(self.figures["empty_count"].observed_rows)

    @property
    def filled(self) -> int:
        return self.rows - round(self.figures["empty_count"].total)


@dataclass(frozen=True)
class Profile:
    scanned_at: datetime
    is_delta: bool
    rows: int
    undated: int  # Rows of a delta dataset that rules check and no period's profile holds.
    columns: list[Column]  # In the table's order: the stored ones that are monitored and not sensitive.


def read_profile(warehouse: Warehouse, scan: Mapping[str, Any], *, is_delta: bool) -> Profile:
    """`scan` is the dataset's last row of `assay_scans`."""
    # Not `assay_columns`, which shows one period, and that may have no rows.
    records = history.read_records(warehouse, {scan["dataset"]: scan["recorded_at"]}).sort_values("value")
    columns = {
        record["column_name"]: Column(record["column_name"], record["metric"])
        for record in to_records(records)
        if record["scan_id"] == scan["scan_id"] and record["detail"] == "monitored"
    }
    private = history.read_private_columns(warehouse, {scan["scan_id"]: scan["dataset"]}).get(scan["dataset"], ())
    table: dict[str, float] = {}
    for row in to_records(warehouse.select(_FIGURES, _added_up(warehouse, scan["dataset"], is_delta=is_delta))):
        name, metric, dimension = row.pop("column_name"), row.pop("metric"), row.pop("dimension")
        if name in private and describe(metric).reveals_value:
            continue  # It was stored before the column became private.
        if name is None:
            table[metric] = row["total"]
        elif name in columns and dimension is None:
            columns[name].figures[metric] = Figure(**row)
        elif name in columns:
            columns[name].counts.setdefault(metric, {})[dimension] = Figure(**row)
    return Profile(
        scan["scanned_at"],
        is_delta,
        rows=round(table.get("record_count", 0)),
        undated=round(table.get("undated_count", 0)) if is_delta else 0,
        columns=[column for column in columns.values() if "empty_count" in column.figures],
    )


def _added_up(warehouse: Warehouse, dataset: str, *, is_delta: bool) -> str:
    observations = (
        "(period is not null or is_latest and metric = 'undated_count')" if is_delta else "period is null and is_latest"
    )
    # Only counts are summed: the extremes of a column may be near the largest double.
    counted = "case when metric in ('min', 'max') then 0 else value end"
    has_ended = "is_complete or period = 'older'"
    return f"""from (
        select column_name, metric, dimension, sum({counted}) as total, min(value) as lowest, max(value) as highest,
            sum(row_count) as observed_rows,
            sum(case when {has_ended} then {counted} else 0 end) as ended_total,
            sum(case when {has_ended} then row_count else 0 end) as ended_rows,
            sum(case when is_estimate then 1 else 0 end) as estimates,
            min(observed_at) as first_at, max(observed_at) as last_at
        from {warehouse.relation("assay_metrics")}
        where dataset = {warehouse.dialect.literal(dataset)} and segment is null and value is not null
            and metric in {warehouse.dialect.list(_METRICS)} and {observations}
        group by column_name, metric, dimension
    ) as figures"""
