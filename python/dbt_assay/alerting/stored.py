"""Stored metrics as the policies take them."""

from collections.abc import Mapping

import pandas as pd

from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.model.forgotten import without_forgotten


def stored_points(metrics: pd.DataFrame, scans: pd.DataFrame) -> Mapping[str, Points]:
    """By dataset. `scans` holds at least those that measured the metrics."""
    return by_dataset(without_forgotten(_with_catalog_counts(metrics, scans), scans))


def _with_catalog_counts(metrics: pd.DataFrame, scans: pd.DataFrame) -> pd.DataFrame:
    """A lightweight scan observes the whole table, so its total stands for its row count."""
    lightweight = scans.loc[scans["kind"] == "lightweight", "scan_id"]
    if lightweight.empty:
        return metrics
    is_count = metrics["scan_id"].isin(lightweight) & (metrics["metric"] == "total_record_count")
    return metrics.assign(metric=metrics["metric"].astype(object).mask(is_count, "record_count"))
