"""The queries on history, each as narrow as its use allows. docs/history.md describes what they read."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime

import pandas as pd

from dbt_assay.model.errors import NoHistoryError
from dbt_assay.model.frames import Columns, to_frame
from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.location import JOBS

FORMAT_VERSION = 1

SCANS: Columns = {
    "dataset": "text",
    "project": "text",
    "scan_id": "text",
    "scanned_at": "timestamp",
    "recorded_at": "timestamp",
    "kind": "text",
    "period": "text",
    "timezone": "text",
    "baseline": "text",
    "node_id": "text",
    "settings": "text",
    "lineage": "text",
}
METRICS: Columns = {
    "dataset": "text",
    "scan_id": "text",
    "period": "text",
    "observed_at": "timestamp",
    "is_complete": "boolean",
    "segment": "text",
    "column_name": "text",
    "metric": "text",
    "dimension": "text",
    "value": "double",
    "row_count": "double",
}
_LABELLED_METRICS: Columns = {name: "label" if kind == "text" else kind for name, kind in METRICS.items()}
RECORDS: Columns = {
    "dataset": "text",
    "scan_id": "text",
    "record": "text",
    "observed_at": "timestamp",
    "column_name": "text",
    "metric": "text",
    "dimension": "text",
    "value": "double",
    "detail": "text",
}
CENSUS: Columns = {
    "dataset": "text",
    "metric": "text",
    "column_name": "text",
    "segment": "text",
    "common": "integer",
    "contending": "integer",
}
HEALTH: Columns = {
    "dataset": "text",
    "project": "text",
    "scan_id": "text",
    "scanned_at": "timestamp",
    "observed_at": "timestamp",
    "status": "text",
    "record_count": "double",
    "total_record_count": "double",
    "completeness": "double",
    "correctness": "double",
    "accuracy": "double",
    "valid_records": "double",
    "uniqueness": "double",
    "record_freshness": "double",
    "table_freshness": "double",
    "size_bytes": "double",
    "undated_count": "double",
    "mean_empty_count": "double",
    "mean_distinct_count": "double",
    "mean_unique_count": "double",
    "mean_duplicate_count": "double",
}


def require_readable(warehouse: Warehouse) -> None:
    """Refuses a target that has no history."""
    for model in warehouse.locations:
        if model != JOBS and not warehouse.exists(model):
            raise NoHistoryError(
                f'The target "{warehouse.adapter.config.target_name}" has no history to read: '
                f"{warehouse.relation(model)} does not exist. Run `assay scan` first."
            )


def read_extent(warehouse: Warehouse) -> tuple[object, ...]:
    """Changes whenever rows are added to history or deleted from it."""
    counted = f"select count(*) as row_count, max(recorded_at) as last_at from {warehouse.relation('assay_history')}"
    return tuple(
        warehouse.select({"row_count": "integer", "last_at": "timestamp"}, f"from ({counted}) as extent").iloc[0]
    )


def read_scanned(warehouse: Warehouse, invocation_id: str | None) -> list[str]:
    """The datasets that one dbt invocation scanned."""
    rest = f"from {warehouse.relation('assay_scans')} where invocation_id = {warehouse.dialect.literal(invocation_id)}"
    return sorted(set(warehouse.select({"dataset": "text"}, rest)["dataset"]))


def read_scans(warehouse: Warehouse) -> pd.DataFrame:
    """Every scan, oldest first. Settings and lineage are large and seldom change, so only the changes travel."""
    order, large = "recorded_at, scan_id desc", ["settings", "lineage"]
    columns = (
        f"nullif({name}, lag({name}) over (partition by dataset order by {order})) as {name}" if name in large else name
        for name in SCANS
    )
    scans = warehouse.select(
        SCANS, f"from (select {', '.join(columns)} from {warehouse.relation('assay_scans')}) as scans order by {order}"
    )
    scans[large] = scans.groupby("dataset")[large].ffill()
    return scans


def read_private_columns(warehouse: Warehouse, datasets: Mapping[str, str]) -> dict[str, set[str]]:
    """By dataset, the columns that some scans hold private. `datasets` gives the dataset of each, by the scan's id."""
    if not datasets:
        return {}
    rest = f"""from {warehouse.relation("assay_history")}
        where dataset in {warehouse.dialect.list(datasets.values())} and scan_id in {warehouse.dialect.list(datasets)}
            and record in ('private', 'column') and (record = 'private' or detail like '%sensitive')"""
    private: dict[str, set[str]] = {}
    for scan_id, column in warehouse.select({"scan_id": "text", "column_name": "text"}, rest).itertuples(index=False):
        private.setdefault(datasets[scan_id], set()).add(column)
    return private


def read_counts(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    """The row counts of whole datasets at every time: an index of their observations."""
    return warehouse.select(
        _LABELLED_METRICS,
        f"""from {warehouse.relation("assay_metrics")}
        where dataset in {warehouse.dialect.list(datasets)} and segment is null and column_name is null
            and metric in ('record_count', 'total_record_count', 'undated_count')""",
    )


def read_metrics(warehouse: Warehouse, needs: Collection[MetricQuery]) -> pd.DataFrame:
    if not needs:
        return to_frame([], _LABELLED_METRICS)
    return warehouse.select(_LABELLED_METRICS, _needed(warehouse, needs))


def count_metrics(warehouse: Warehouse, needs: Collection[MetricQuery]) -> dict[str, int]:
    """How many rows `read_metrics` would give for each dataset."""
    rest = f"from (select dataset, count(*) as points {_needed(warehouse, needs)} group by dataset) as counted"
    counts = warehouse.select({"dataset": "text", "points": "integer"}, rest)
    return dict(zip(counts["dataset"], counts["points"], strict=True))


def read_census(warehouse: Warehouse, needs: Collection[MetricQuery], top: int, min_share: float) -> pd.DataFrame:
    """The series among the rows of `read_metrics`, by column and segment.

    Of their dimensions, `common` counts those that ever had `min_share` percent of the rows, and `contending` those
    that were ever in the `top`, unless it was always the same.
    """
    series = "dataset, metric, column_name, segment"
    return warehouse.select(
        CENSUS,
        f"""from (
            select
                {series},
                sum(is_common) as common,
                case when min(nullif(in_top, 0)) < max(times) then count(nullif(in_top, 0)) else 0 end as contending
            from (
                select
                    {series},
                    count(*) as times,
                    max(case when 100 * value >= {min_share} * row_count then 1 else 0 end) as is_common,
                    sum(case when place <= {top} then 1 else 0 end) as in_top
                from (
                    select
                        {series}, dimension, value, row_count,
                        rank() over (partition by {series}, observed_at order by value desc) as place
                    {_needed(warehouse, needs)} and is_complete
                ) as points
                group by {series}, dimension
            ) as dimensions
            group by {series}
        ) as census""",
    )


def read_columns(warehouse: Warehouse, scan_ids: Collection[str]) -> pd.DataFrame:
    """The columns that these scans recorded, each under the name that its dataset had then."""
    rest = f"where record = 'column' and scan_id in {warehouse.dialect.list(sorted(scan_ids))}"
    return warehouse.select(RECORDS, f"from {warehouse.relation('assay_history')} {rest}")


def read_records(warehouse: Warehouse, since: Mapping[str, datetime]) -> pd.DataFrame:
    """The columns and checkpoints recorded for each dataset in `since`, from its time on."""
    return warehouse.select(
        RECORDS,
        f"""from (
            select {", ".join(name for name in RECORDS if name != "dataset")}
            from {warehouse.relation("assay_history")}
            where record in ('column', 'checkpoint') and recorded_at >= {warehouse.dialect.literal(min(since.values()))}
        ) as records
        inner join (
            select dataset, scan_id from {warehouse.relation("assay_scans")}
            where {since_by_dataset(warehouse, "recorded_at", since)}
        ) as scans using (scan_id)""",
    )


def read_health(warehouse: Warehouse) -> pd.DataFrame:
    return warehouse.select(HEALTH, f"from {warehouse.relation('assay_health')} order by dataset")


def since_by_dataset(warehouse: Warehouse, column: str, since: Mapping[str, datetime]) -> str:
    """A condition that `column` is at or after each dataset's own time. Datasets with the same time share a term."""
    datasets_by_time: dict[datetime, set[str]] = {}
    for dataset, time in since.items():
        datasets_by_time.setdefault(time, set()).add(dataset)
    terms = (
        f"dataset in {warehouse.dialect.list(sorted(datasets))} and {column} >= {warehouse.dialect.literal(time)}"
        for time, datasets in datasets_by_time.items()
    )
    return f"({' or '.join(terms) or '1 = 0'})"


def _needed(warehouse: Warehouse, needs: Collection[MetricQuery]) -> str:
    """`from` and `where`. Datasets that need the same share a term."""
    metrics = set[str]().union(*(need.metrics for need in needs))
    alike: dict[str, dict[str, datetime]] = {}
    for need in _merged(needs):
        fewer = "" if need.metrics == metrics else f" and metric in {warehouse.dialect.list(sorted(need.metrics))}"
        since = alike.setdefault(fewer + _narrowed(warehouse, [need]), {})
        since[need.dataset] = min(need.since, since.get(need.dataset, need.since))
    terms = [since_by_dataset(warehouse, "observed_at", since) + narrowed for narrowed, since in alike.items()]
    # Stated apart as well, since a warehouse may not push an `or` over both sides of the view's join.
    return f"""from {warehouse.relation("assay_metrics")}
        where metric in {warehouse.dialect.list(sorted(metrics))}
            and dataset in {warehouse.dialect.list(sorted({need.dataset for need in needs}))}
            and observed_at >= {warehouse.dialect.literal(min(need.since for need in needs))}
            {_narrowed(warehouse, needs)}
            and ({" or ".join(terms)})"""


def _merged(needs: Collection[MetricQuery]) -> list[MetricQuery]:
    """One for those that differ only in their columns, since the warehouse tries every term on every row."""
    columns: dict[MetricQuery, set[str]] = {}
    for need in needs:
        if need.columns is not None:
            columns.setdefault(replace(need, columns=None), set()).update(need.columns)
    merged = (replace(need, columns=frozenset(names)) for need, names in columns.items())
    return [*(need for need in needs if need.columns is None), *merged]


def _narrowed(warehouse: Warehouse, needs: Collection[MetricQuery]) -> str:
    """Conditions on the end, segment and column that hold for all the needs."""
    ends = [need.until for need in needs if need.until]
    conditions = f" and observed_at <= {warehouse.dialect.literal(max(ends))}" if len(ends) == len(needs) else ""
    for column, field in (("segment", "segments"), ("column_name", "columns")):
        wanted = [getattr(need, field) for need in needs]
        if None not in wanted:
            names = sorted(set[str]().union(*wanted))
            conditions += (
                f" and ({column} is null{f' or {column} in {warehouse.dialect.list(names)}' if names else ''})"
            )
    return conditions
