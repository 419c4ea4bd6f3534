"""The queries behind the report's pages. They read only the public views."""

from collections.abc import Collection, Mapping
from datetime import datetime

import pandas as pd

from dbt_assay.model.frames import Columns
from dbt_assay.store.conditions import since_by_dataset
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import METRICS

OBSERVATIONS: Columns = {
    "dataset": "text",
    "scan_id": "text",
    "period": "text",
    "observed_at": "timestamp",
    "is_complete": "boolean",
    "is_latest": "boolean",
}
FIGURES: Columns = {**METRICS, "is_estimate": "boolean"}
COLUMNS: Columns = {
    "dataset": "text",
    "column_name": "text",
    "data_type": "text",
    "type_class": "text",
    "is_sensitive": "boolean",
    "cardinality": "text",
    "accuracy": "double",
}
RULES: Columns = {"dataset": "text", "rule_name": "text", "description": "text", "severity": "text"}


def read_observations(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    return warehouse.select(
        OBSERVATIONS,
        f"""from {warehouse.relation("assay_observations")}
        where dataset in {_names(warehouse, datasets)} order by observed_at""",
    )


def read_columns(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    return warehouse.select(
        COLUMNS,
        f"""from {warehouse.relation("assay_columns")}
        where dataset in {_names(warehouse, datasets)} order by column_position""",
    )


def read_rules(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    results = warehouse.select(
        RULES,
        f"""from {warehouse.relation("assay_rule_results")}
        where dataset in {_names(warehouse, datasets)} and is_latest and segment is null order by rule_name""",
    )
    return results.drop_duplicates(["dataset", "rule_name"])


def read_sizes(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    """How many figures and segments each dataset has in its latest observation."""
    return warehouse.select(
        {"dataset": "text", "figures": "integer", "segments": "integer"},
        f"""from (
            select dataset, count(*) as figures, count(distinct segment) as segments
            from {warehouse.relation("assay_metrics")}
            where dataset in {_names(warehouse, datasets)} and is_latest
            group by dataset
        ) as sizes""",
    )


def read_figures(
    warehouse: Warehouse,
    datasets: Collection[str],
    whole_since: Mapping[str, datetime],
    counts_since: Mapping[str, datetime],
) -> pd.DataFrame:
    """The latest figures, the figures of the table as a whole for all time, and a limited history of the others.

    For a dataset that they name, `counts_since` limits the segments' row counts and `whole_since` all other figures.
    """

    def is_recent(since: Mapping[str, datetime]) -> str:
        is_unlimited = f"dataset not in {_names(warehouse, since)}"
        return f"({is_unlimited} or {since_by_dataset(warehouse.dialect, 'observed_at', since)})"

    return warehouse.select(
        FIGURES,
        f"""from {warehouse.relation("assay_metrics")}
        where dataset in {_names(warehouse, datasets)} and (
            is_latest
            or segment is null and column_name is null and dimension is null
            or metric = 'record_count' and {is_recent(counts_since)}
            or {is_recent(whole_since)}
        )""",
    )


def read_matching(
    warehouse: Warehouse,
    dataset: str,
    start: datetime | None,
    end: datetime | None,
    equal: Mapping[str, str],
    limit: int,
) -> pd.DataFrame:
    """A dataset's figures between two times. `equal` gives the text that some columns must have, with "" for NULL."""
    literal = warehouse.dialect.literal
    conditions = [f"dataset = {literal(dataset)}"]
    conditions += [f"{name} = {literal(text)}" if text else f"{name} is null" for name, text in equal.items()]
    if start:
        conditions.append(f"observed_at >= {literal(start)}")
    if end:
        conditions.append(f"observed_at <= {literal(end)}")
    return warehouse.select(
        FIGURES, f"from {warehouse.relation('assay_metrics')} where {' and '.join(conditions)} limit {limit}"
    )


def _names(warehouse: Warehouse, datasets: Collection[str]) -> str:
    """SQL has no empty list, so that becomes a name which no dataset has."""
    return warehouse.dialect.list(sorted(datasets) or [""])
