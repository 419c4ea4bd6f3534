"""Reads a dataset's profile for `assay suggest`. The warehouse adds up the periods of a delta dataset."""

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.metrics import describe
from dbt_assay.model.profiles import Column, Figure, Profile
from dbt_assay.model.scans import Scan
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse

_METRICS = (
    *("record_count", "undated_count", "empty_count", "distinct_count", "unique_count", "non_finite_count"),
    *("min", "max", "min_length", "max_length", "top_value", "compressed_pattern", "expanded_pattern", "pii_count"),
)
_FIGURES: Columns = {
    **dict.fromkeys(("column_name", "metric", "dimension"), "text"),
    **dict.fromkeys(
        ("total", "lowest", "highest", "observed_rows", "ended_total", "ended_rows", "estimates"), "double"
    ),
    **dict.fromkeys(("first_at", "last_at"), "timestamp"),
}


def read_profile(warehouse: Warehouse, last_scan: Scan, *, is_delta: bool) -> Profile:
    """The last scan decided which columns are private. Nothing that reveals a value of one is returned."""
    dataset, scan_id = last_scan["dataset"], last_scan["scan_id"]
    # The view `assay_columns` will not do: it shows one period, and that may have no rows.
    schema = history.read_columns(warehouse, [scan_id]).sort_values("value")
    columns = {
        record["column_name"]: Column(record["column_name"], type_class=record["metric"])
        for record in to_records(schema)
        if record["detail"] == "monitored"
    }
    private = history.read_private_columns(warehouse, {scan_id: dataset}).get(dataset, ())

    table_totals: dict[str, float] = {}
    for row in to_records(warehouse.select(_FIGURES, _figures_query(warehouse, dataset, is_delta=is_delta))):
        name, metric, dimension = row.pop("column_name"), row.pop("metric"), row.pop("dimension")
        if name in private and describe(metric).reveals_value:
            continue  # It was stored before the column became private.
        if name is None:
            table_totals[metric] = row["total"]
        elif name in columns and dimension is None:
            columns[name].figures[metric] = Figure(**row)
        elif name in columns:
            columns[name].counts.setdefault(metric, {})[dimension] = Figure(**row)
    return Profile(
        last_scan["scanned_at"],
        is_delta,
        rows=round(table_totals.get("record_count", 0)),
        undated=round(table_totals.get("undated_count", 0)) if is_delta else 0,
        columns=[column for column in columns.values() if "empty_count" in column.figures],
    )


def _figures_query(warehouse: Warehouse, dataset: str, *, is_delta: bool) -> str:
    if is_delta:
        in_profile = "(period is not null or is_latest and metric = 'undated_count')"
    else:
        in_profile = "period is null and is_latest"
    # Only counts are summed, because a sum of extremes could overflow.
    count = "case when metric in ('min', 'max') then 0 else value end"
    has_ended = "is_complete or period = 'older'"
    return f"""from (
        select column_name, metric, dimension, sum({count}) as total, min(value) as lowest, max(value) as highest,
            sum(row_count) as observed_rows,
            sum(case when {has_ended} then {count} else 0 end) as ended_total,
            sum(case when {has_ended} then row_count else 0 end) as ended_rows,
            sum(case when is_estimate then 1 else 0 end) as estimates,
            min(observed_at) as first_at, max(observed_at) as last_at
        from {warehouse.relation("assay_metrics")}
        where dataset = {warehouse.dialect.literal(dataset)} and segment is null and value is not null
            and metric in {warehouse.dialect.list(_METRICS)} and {in_profile}
        group by column_name, metric, dimension
    ) as figures"""
