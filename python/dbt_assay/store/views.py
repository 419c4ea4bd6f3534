"""The queries behind the report's pages. They read only the public views."""

from collections.abc import Collection, Mapping
from datetime import datetime

import pandas as pd

from dbt_assay.model.frames import Columns
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import METRICS, since_by_dataset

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
_SIZES: Columns = {"dataset": "text", "figures": "integer", "segments": "integer"}


def read_observations(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    return warehouse.select(OBSERVATIONS, f"{_of(warehouse, 'assay_observations', datasets)} order by observed_at")


def read_columns(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    return warehouse.select(COLUMNS, f"{_of(warehouse, 'assay_columns', datasets)} order by column_position")


def read_rules(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    rest = f"{_of(warehouse, 'assay_rule_results', datasets)} and is_latest and segment is null order by rule_name"
    return warehouse.select(RULES, rest).drop_duplicates(["dataset", "rule_name"])


def read_sizes(warehouse: Warehouse, datasets: Collection[str]) -> pd.DataFrame:
    """How many figures and segments each dataset has today."""
    return warehouse.select(
        _SIZES,
        f"""from (
            select dataset, count(*) as figures, count(distinct segment) as segments
            {_of(warehouse, "assay_metrics", datasets)} and is_latest group by dataset
        ) as sizes""",
    )


def read_figures(
    warehouse: Warehouse,
    datasets: Collection[str],
    whole_since: Mapping[str, datetime],
    counts_since: Mapping[str, datetime],
) -> pd.DataFrame:
    """The table's own figures for all time. The rest, and segments' row counts, from a dataset's time if it has one."""

    def bounded(since: Mapping[str, datetime]) -> str:
        listed = warehouse.dialect.list(sorted(since) or [""])
        return f"(dataset not in {listed} or {since_by_dataset(warehouse, 'observed_at', since)})"

    return warehouse.select(
        FIGURES,
        f"""{_of(warehouse, "assay_metrics", datasets)} and (
            is_latest
            or segment is null and column_name is null and dimension is null
            or metric = 'record_count' and {bounded(counts_since)}
            or {bounded(whole_since)}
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
    """`equal` gives the text of some columns, where "" stands for NULL."""
    literal = warehouse.dialect.literal
    terms = [f"{name} = {literal(text)}" if text else f"{name} is null" for name, text in equal.items()]
    terms += [f"observed_at {sign} {literal(time)}" for sign, time in ((">=", start), ("<=", end)) if time]
    rest = " and ".join([_of(warehouse, "assay_metrics", [dataset]), *terms])
    return warehouse.select(FIGURES, f"{rest} limit {limit}")


def _of(warehouse: Warehouse, view: str, datasets: Collection[str]) -> str:
    listed = warehouse.dialect.list(sorted(datasets) or [""])
    return f"from {warehouse.relation(view)} where dataset in {listed}"
