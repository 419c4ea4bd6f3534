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
    """Which rows are the counts of a diff. They belong to no observation, and name its source as their dimension."""
    return figures["metric"].isin([name for name in figures["metric"].unique() if name.startswith("diff_")]).to_numpy()


def observation_keys(rows: pd.DataFrame) -> "pd.Series[str]":
    """A name for each row's observation. A period and a scan may share a time."""
    times: pd.Series[str] = rows["observed_at"].dt.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return rows["period"].fillna("scan").astype(str).str.cat(times.astype(str), sep="@")


def packed_series(figures: pd.DataFrame, keys: "pd.Series[str]") -> list[list[Any]]:
    """Each as its segment, column, metric, dimension, whether estimated, first position in `keys`, and values."""
    times = figures[["period", "observed_at"]]
    numbers = times.groupby(list(times), dropna=False, sort=False).ngroup().to_numpy()
    positions = pd.Index(keys).get_indexer(pd.Index(observation_keys(times.drop_duplicates())))[numbers]
    is_kept = (positions >= 0) & ~is_diff_count(figures)
    figures, positions = figures[is_kept], positions[is_kept]
    rows = figures.groupby(_SERIES, dropna=False, sort=False).ngroup().to_numpy()
    names = figures[_SERIES].drop_duplicates().to_numpy().tolist()
    values = figures["value"].to_numpy()
    with np.errstate(over="ignore"):
        values = np.where((abs(values) >= 1) & (abs(values) < 1e9), values.round(6), values)
    plain = np.where(np.isfinite(values), values.astype(object), np.array(None))
    is_estimate = np.bincount(rows, figures["is_estimate"].to_numpy(), len(names)) > 0
    order = np.lexsort((positions, rows))
    starts = np.searchsorted(rows[order], np.arange(len(names) + 1))
    series = []
    for row, name in enumerate(names):
        own = order[starts[row] : starts[row + 1]]
        first = positions[own[0]]
        points = np.full(positions[own[-1]] - first + 1, None)
        points[positions[own] - first] = plain[own]
        series.append([*name, bool(is_estimate[row]), int(first), points.tolist()])
    return series


def _lineage(lineage: Lineage, name: str) -> dict[str, list[str]]:
    """Monitored datasets by name, nearest first, and what else depends on this one by dbt id."""
    models, exposures = lineage.affected(name)
    monitored = {node["node_id"] for node in lineage.nodes.values()}
    return {
        "upstream": sorted(lineage.upstream[name], key=lambda other: (-lineage.depth(other), other)),
        "downstream": sorted(lineage.downstream[name], key=lambda other: (lineage.depth(other), other)),
        "models": [model for model in models if model not in monitored],
        "exposures": list(exposures),
    }
