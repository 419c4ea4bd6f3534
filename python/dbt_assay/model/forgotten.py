"""What a forget notes in the settings of a dataset's last scan, so that no check takes the gap for a change."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from dbt_assay.model.alerts import digest

_COLUMNS, _SERIES = "forgotten_columns", "forgotten_series"

Series = tuple[str, str]  # A column, or "" for the table, and a metric.


def marked(settings: dict[str, Any], columns: Iterable[str], series: Iterable[Series]) -> dict[str, Any]:
    """Only digests are noted, since a name may be what is to be forgotten."""
    marks = {_COLUMNS: set(map(digest, columns)), _SERIES: {digest(*each) for each in series}}
    return settings | {key: sorted({*settings.get(key, ()), *new}) for key, new in marks.items() if new}


def was_forgotten(column: str, settings: str) -> bool:
    """Whether a column was taken out of the schema of the scan that has these settings."""
    return digest(column) in json.loads(settings).get(_COLUMNS, ())


def without_forgotten(metrics: pd.DataFrame, scans: pd.DataFrame) -> pd.DataFrame:
    """A series that has lost a value is learned afresh: what is left of it would make that value look new."""
    texts = [text for text in scans["settings"].dropna().unique() if _SERIES in text]
    marks = scans.loc[scans["settings"].isin(texts), ["dataset", "recorded_at", "settings"]]
    for dataset, recorded_at, settings in marks.itertuples(index=False):
        earlier = scans.loc[(scans["dataset"] == dataset) & (scans["recorded_at"] <= recorded_at), "scan_id"]
        points, lost = metrics[metrics["scan_id"].isin(earlier)], json.loads(settings).get(_SERIES, ())
        series = points[["column_name", "metric"]].astype(object).fillna({"column_name": ""})
        gone = [each for each in series.drop_duplicates().itertuples(index=False, name=None) if digest(*each) in lost]
        if gone:
            metrics = metrics.drop(points.index[pd.MultiIndex.from_frame(series).isin(gone)])
    return metrics
