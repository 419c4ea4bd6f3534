"""The note that `assay forget` leaves in a dataset's last settings, so that no check takes the gap for a change."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from dbt_assay.model.alerts import digest

_COLUMNS = "forgotten_columns"
_SERIES = "forgotten_series"

Series = tuple[str, str]  # A column, or "" for the whole table, and a metric.


def note_forgotten(settings: dict[str, Any], columns: Iterable[str], series: Iterable[Series]) -> dict[str, Any]:
    """Returns the settings with these added to the note. It holds digests, as a name may be the thing to forget."""
    digests = {_COLUMNS: set(map(digest, columns)), _SERIES: {digest(column, metric) for column, metric in series}}
    return settings | {key: sorted(new.union(settings.get(key, ()))) for key, new in digests.items() if new}


def was_forgotten(column: str, settings: str) -> bool:
    """Whether a forget took the column out of the schema of the scan that has these settings."""
    return digest(column) in json.loads(settings).get(_COLUMNS, ())


def without_forgotten(metrics: pd.DataFrame, scans: pd.DataFrame) -> pd.DataFrame:
    """Drops the earlier points of each series that has lost a value. They would make that value look new."""
    with_note = [text for text in scans["settings"].dropna().unique() if _SERIES in text]
    noted_scans = scans.loc[scans["settings"].isin(with_note), ["dataset", "recorded_at", "settings"]]
    for dataset, recorded_at, settings in noted_scans.itertuples(index=False):
        digests = json.loads(settings).get(_SERIES, ())
        earlier_scans = scans.loc[(scans["dataset"] == dataset) & (scans["recorded_at"] <= recorded_at), "scan_id"]
        points = metrics[metrics["scan_id"].isin(earlier_scans)]
        series = points[["column_name", "metric"]].astype(object).fillna({"column_name": ""})
        distinct = series.drop_duplicates().itertuples(index=False, name=None)
        forgotten = [(column, metric) for column, metric in distinct if digest(column, metric) in digests]
        if forgotten:
            metrics = metrics.drop(points.index[pd.MultiIndex.from_frame(series).isin(forgotten)])
    return metrics
