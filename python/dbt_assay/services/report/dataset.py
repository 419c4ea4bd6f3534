"""What the Dataset, Trends and Investigator pages show of one dataset."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dbt_assay.model.frames import to_records
from dbt_assay.model.lineage import Lineage
from dbt_assay.services.report.content import Content

_SERIES = ["segment", "column_name", "metric", "dimension"]
_SCAN_FIELDS = ("scan_id", "scanned_at", "kind")
_DIFF_FIELDS = ("source", "scanned_at", "new", "missing", "changed", "columns", "changed_by_column")


def dataset_page(content: Content, name: str) -> dict[str, Any]:
    project_state = content.project_state
    observations, overrides = content.observations[name], project_state.overrides(name)
    is_excluded = observations["scan_id"].isin(overrides.excluded_scan_ids)
    for start, end in overrides.excluded_times:
        is_excluded |= observations["observed_at"].between(start, end, inclusive="left")
    since = content.whole_since.get(name)
    # An observation is whole if the page has all of its figures.
    is_whole = since is None or observations["is_latest"] | (observations["observed_at"] >= since)
    observations = observations.assign(key=observation_keys(observations), is_excluded=is_excluded, is_whole=is_whole)
    return {
        "observations": to_records(observations.drop(columns="dataset")),
        "scans": [{field: scan[field] for field in _SCAN_FIELDS} for scan in project_state.scans_of(name)],
        "exclusions": project_state.exclusions_of(name),
        "policies": project_state.policies_of(name, content.config),
        "columns": to_records(content.columns[name].drop(columns="dataset")),
        "rules": to_records(content.rules[name].drop(columns="dataset")),
        "series": packed_series(content.figures[name], observations["key"]),
        "diffs": [
            {field: getattr(diff, field) for field in _DIFF_FIELDS}
            for diff in project_state.running_diffs
            if diff.dataset == name
        ],
        "lineage": _lineage(project_state.graph, name),
        "investigations": content.investigations.get(name, []),
        "charts": {
            alert.alert_id: content.charts[alert.alert_id]
            for alert in project_state.alerts_of(name)
            if alert.alert_id in content.charts
        },
    }


def is_diff_count(figures: pd.DataFrame) -> NDArray[np.bool_]:
    """Marks the rows that are a diff's counts. They belong to no observation, and their dimension is its source."""
    diff_metrics = [metric for metric in figures["metric"].unique() if metric.startswith("diff_")]
    return figures["metric"].isin(diff_metrics).to_numpy()


def observation_keys(rows: pd.DataFrame) -> "pd.Series[str]":
    """Names each row's observation by its period and time, since a period and a scan may have the same time."""
    times: pd.Series[str] = rows["observed_at"].dt.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return rows["period"].fillna("scan").astype(str).str.cat(times.astype(str), sep="@")


def packed_series(figures: pd.DataFrame, keys: "pd.Series[str]") -> list[list[Any]]:
    """Packs each series as `[segment, column, metric, dimension, is_estimate, first_position, values]`.

    `values` has one item for each observation in `keys` from `first_position` on, with None in the gaps.
    """
    positions = _positions_in(keys, figures)
    is_kept = (positions >= 0) & ~is_diff_count(figures)
    figures, positions = figures[is_kept], positions[is_kept]
    values = _compact_values(figures["value"].to_numpy())

    # Sort the rows by series and position, so that each series is one slice of `order`.
    series_numbers = figures.groupby(_SERIES, dropna=False, sort=False).ngroup().to_numpy()
    series_names = figures[_SERIES].drop_duplicates().to_numpy().tolist()
    order = np.lexsort((positions, series_numbers))
    bounds = np.searchsorted(series_numbers[order], np.arange(len(series_names) + 1))
    has_estimate = np.bincount(series_numbers, figures["is_estimate"].to_numpy(), len(series_names)) > 0

    packed = []
    for number, name in enumerate(series_names):
        rows = order[bounds[number] : bounds[number + 1]]
        first, last = positions[rows[0]], positions[rows[-1]]
        points = np.full(last - first + 1, None)
        points[positions[rows] - first] = values[rows]
        packed.append([*name, bool(has_estimate[number]), int(first), points.tolist()])
    return packed


def _positions_in(keys: "pd.Series[str]", figures: pd.DataFrame) -> NDArray[np.intp]:
    """Finds each row's observation in `keys`, or gives -1. Making a key is slow, so each distinct one is made once."""
    times = figures[["period", "observed_at"]]
    time_numbers = times.groupby(list(times), dropna=False, sort=False).ngroup().to_numpy()
    distinct_keys = observation_keys(times.drop_duplicates())
    positions: NDArray[np.intp] = pd.Index(keys).get_indexer(pd.Index(distinct_keys))[time_numbers]
    return positions


def _compact_values(values: NDArray[np.float64]) -> NDArray[np.object_]:
    """Rounds values of ordinary size, which shortens the JSON, and puts None for those that are not finite."""
    is_ordinary = (abs(values) >= 1) & (abs(values) < 1e9)
    with np.errstate(over="ignore"):
        values = np.where(is_ordinary, values.round(6), values)
    return np.where(np.isfinite(values), values.astype(object), np.array(None))


def _lineage(lineage: Lineage, name: str) -> dict[str, list[str]]:
    """Lists the related datasets by name, nearest first, and the other models and exposures downstream by dbt id."""
    models, exposures = lineage.affected(name)
    monitored = {node["node_id"] for node in lineage.nodes.values()}
    return {
        "upstream": sorted(lineage.upstream[name], key=lambda other: (-lineage.depth(other), other)),
        "downstream": sorted(lineage.downstream[name], key=lambda other: (lineage.depth(other), other)),
        "models": [model for model in models if model not in monitored],
        "exposures": list(exposures),
    }
