"""The queries on history, each as narrow as its use allows. docs/history.md describes the tables and views."""

from collections.abc import Collection, Mapping
from datetime import datetime

import pandas as pd

from dbt_assay.model.errors import NoHistoryError
from dbt_assay.model.frames import Columns, to_frame
from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.store.conditions import matches_any, since_by_dataset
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
    """The number of rows in history and the newest one's time. The pair changes whenever rows are added or deleted."""
    extent = warehouse.select(
        {"row_count": "integer", "last_recorded_at": "timestamp"},
        f"""from (
            select count(*) as row_count, max(recorded_at) as last_recorded_at
            from {warehouse.relation("assay_history")}
        ) as extent""",
    )
    return tuple(extent.iloc[0])


def read_scanned(warehouse: Warehouse, invocation_id: str | None) -> list[str]:
    """The datasets that one dbt invocation scanned."""
    scans = warehouse.select(
        {"dataset": "text"},
        f"from {warehouse.relation('assay_scans')} where invocation_id = {warehouse.dialect.literal(invocation_id)}",
    )
    return sorted(set(scans["dataset"]))


def read_scans(warehouse: Warehouse) -> pd.DataFrame:
    """Every scan, oldest first.

    Settings and lineage are large and seldom change. The query gives NULL where they equal those of the dataset's
    previous scan, and they are filled in again here.
    """
    order = "recorded_at, scan_id desc"
    large_columns = ["settings", "lineage"]
    select_list = {name: name for name in SCANS}
    for name in large_columns:
        select_list[name] = f"nullif({name}, lag({name}) over (partition by dataset order by {order})) as {name}"
    scans = warehouse.select(
        SCANS,
        f"""from (select {", ".join(select_list.values())} from {warehouse.relation("assay_scans")}) as scans
        order by {order}""",
    )
    scans[large_columns] = scans.groupby("dataset")[large_columns].ffill()
    return scans


def read_private_columns(warehouse: Warehouse, dataset_by_scan: Mapping[str, str]) -> dict[str, set[str]]:
    """The columns that the given scans recorded as private, by dataset."""
    if not dataset_by_scan:
        return {}
    rows = warehouse.select(
        {"scan_id": "text", "column_name": "text"},
        f"""from {warehouse.relation("assay_history")}
        where dataset in {warehouse.dialect.list(dataset_by_scan.values())}
            and scan_id in {warehouse.dialect.list(dataset_by_scan)}
            and record in ('private', 'column') and (record = 'private' or detail like '%sensitive')""",
    )
    private: dict[str, set[str]] = {}
    for scan_id, column in rows.itertuples(index=False):
        private.setdefault(dataset_by_scan[scan_id], set()).add(column)
    return private


def read_counts(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    """The row counts of whole datasets at every time. They also tell which observations there are."""
    return warehouse.select(
        _LABELLED_METRICS,
        f"""from {warehouse.relation("assay_metrics")}
        where dataset in {warehouse.dialect.list(datasets)} and segment is null and column_name is null
            and metric in ('record_count', 'total_record_count', 'undated_count')""",
    )


def read_metrics(warehouse: Warehouse, queries: Collection[MetricQuery]) -> pd.DataFrame:
    if not queries:
        return to_frame([], _LABELLED_METRICS)
    return warehouse.select(
        _LABELLED_METRICS, f"from {warehouse.relation('assay_metrics')} where {matches_any(warehouse.dialect, queries)}"
    )


def count_metrics(warehouse: Warehouse, queries: Collection[MetricQuery]) -> dict[str, int]:
    """How many rows `read_metrics` would give for each dataset."""
    counts = warehouse.select(
        {"dataset": "text", "points": "integer"},
        f"""from (
            select dataset, count(*) as points
            from {warehouse.relation("assay_metrics")}
            where {matches_any(warehouse.dialect, queries)}
            group by dataset
        ) as counts""",
    )
    return dict(zip(counts["dataset"], counts["points"], strict=True))


def read_census(warehouse: Warehouse, queries: Collection[MetricQuery], top: int, min_share: float) -> pd.DataFrame:
    """Counts the series that `read_metrics` would give, without reading them: a row per metric, column and segment.

    Each row counts its dimensions, such as a column's values, in two ways. `common` counts those that ever had
    `min_share` percent of the rows. `contending` counts those that were ever among the `top` most frequent, and is 0
    if the top never changed.
    """
    group = "dataset, metric, column_name, segment"
    return warehouse.select(
        CENSUS,
        f"""from (
            select
                {group},
                sum(is_common) as common,
                case
                    when min(nullif(times_in_top, 0)) < max(times_seen) then count(nullif(times_in_top, 0)) else 0
                end as contending
            from (
                select
                    {group},
                    count(*) as times_seen,
                    max(case when 100 * value >= {min_share} * row_count then 1 else 0 end) as is_common,
                    sum(case when value_rank <= {top} then 1 else 0 end) as times_in_top
                from (
                    select
                        {group}, dimension, value, row_count,
                        rank() over (partition by {group}, observed_at order by value desc) as value_rank
                    from {warehouse.relation("assay_metrics")}
                    where {matches_any(warehouse.dialect, queries)} and is_complete
                ) as points
                group by {group}, dimension
            ) as dimensions
            group by {group}
        ) as census""",
    )


def read_columns(warehouse: Warehouse, scan_ids: Collection[str]) -> pd.DataFrame:
    """The columns that these scans recorded. `dataset` is the name that the dataset had at the time."""
    return warehouse.select(
        RECORDS,
        f"""from {warehouse.relation("assay_history")}
        where record = 'column' and scan_id in {warehouse.dialect.list(sorted(scan_ids))}""",
    )


def read_records(warehouse: Warehouse, since: Mapping[str, datetime]) -> pd.DataFrame:
    """The columns and checkpoints that were recorded for each dataset in `since`, from its time on."""
    return warehouse.select(
        RECORDS,
        f"""from (
            select {", ".join(name for name in RECORDS if name != "dataset")}
            from {warehouse.relation("assay_history")}
            where record in ('column', 'checkpoint') and recorded_at >= {warehouse.dialect.literal(min(since.values()))}
        ) as records
        inner join (
            select dataset, scan_id from {warehouse.relation("assay_scans")}
            where {since_by_dataset(warehouse.dialect, "recorded_at", since)}
        ) as scans using (scan_id)""",
    )


def read_health(warehouse: Warehouse) -> pd.DataFrame:
    return warehouse.select(HEALTH, f"from {warehouse.relation('assay_health')} order by dataset")
