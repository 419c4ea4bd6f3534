"""`record_count_correlation` and `uniqueness_correlation`: a dataset's figure divided by that of its parent."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

import numpy as np
import pandas as pd

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.labels import Labels
from dbt_assay.alerting.monitors import Hooks, Monitor, built_in_monitors
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import NO_POINTS, Point, Points
from dbt_assay.alerting.scoping import points_in_scope
from dbt_assay.model.formatting import expected_range, figure
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery
from dbt_assay.model.metrics import describe
from dbt_assay.model.scans import Scan, lineage_of, scan_ids_of

# Scans that are further apart than this may have seen different loads.
SAME_RUN = timedelta(hours=1)


def parents_of(last_scans: Mapping[str, Scan]) -> dict[str, list[str]]:
    """Returns each dataset's parents: those that settings name, or else its nearest scanned ancestors."""
    named: dict[str, set[str]] = {name: set() for name in last_scans}
    for name, scan in last_scans.items():
        settings = json.loads(scan["settings"])
        named[name].update(settings.get("parents") or [])
        for child in settings.get("children") or []:
            named.get(child, set()).add(name)

    dataset_of_node = {scan["node_id"]: name for name, scan in last_scans.items()}
    parents = {}
    for name, scan in last_scans.items():
        ancestors = lineage_of(scan).get("ancestors", {})
        distances = {dataset_of_node[node]: distance for node, distance in ancestors.items() if node in dataset_of_node}
        nearest = {parent for parent, distance in distances.items() if distance == min(distances.values())}
        chosen = (named[name] & last_scans.keys()) or nearest
        parents[name] = sorted(chosen - {name})
    return parents


def parent_queries(plans: Iterable[Plan], parents: Mapping[str, list[str]]) -> list[MetricQuery]:
    """Asks for the figures of the parents that the planned datasets are divided by."""
    ratios = [monitor for monitor in built_in_monitors() if describe(monitor.metric).is_ratio]
    metrics = frozenset(metric for monitor in ratios for metric in monitor.reads)
    return [
        MetricQuery(parent, metrics, plan.since - SAME_RUN, segments=TABLE_ONLY, columns=TABLE_ONLY)
        for plan in plans
        for parent in parents[plan.dataset]
        if plan.since
    ]


def parent_figures(metrics: Points, scans: Sequence[Scan]) -> Points:
    """Returns a parent's complete figures for the whole table, as measured under its present baseline."""
    current = scan_ids_of(scan for scan in scans if scan["baseline"] == scans[-1]["baseline"])
    return _of_table(metrics.where(metrics["is_complete"] & metrics["scan_id"].is_in(current)))


def _of_table(points: Points) -> Points:
    return points.where(points["segment"].is_null & points["column_name"].is_null)


def _ratios(history: DatasetHistory, monitor: Monitor) -> Points:
    """Returns one series for each parent, with the parent's name as its `dimension`."""
    if not history.parents:
        return NO_POINTS
    child = _of_table(Points.concat([history.points(metric) for metric in monitor.reads]))
    ratios = []
    for parent, figures in history.parents.items():
        ratio = _divide(child, figures.where(figures["metric"].is_in(monitor.reads)), history.plan.period)
        ratios.append(ratio.assign(dimension=Labels.repeated(parent, len(ratio))))
    return points_in_scope(history, monitor, Points.concat(ratios))


def _divide(child: Points, parent: Points, period: str | None) -> Points:
    """Divides period by period if the two have periods in common, and otherwise their totals, scan by scan."""
    child_starts = child["observed_at"][child["period"].equals(period)]
    parent_starts = parent["observed_at"][parent["period"].equals(period)]
    shared_period = period if np.isin(child_starts, parent_starts).any() else None
    dividends = child.where(child["period"].equals(shared_period)).oldest_first()
    divisors = parent.where(parent["period"].equals(shared_period) & (parent["value"] > 0)).oldest_first()
    pairs = pd.merge_asof(
        pd.DataFrame({"observed_at": dividends["observed_at"]}),
        pd.DataFrame({"observed_at": divisors["observed_at"], "divisor": divisors["value"]}),
        on="observed_at",
        direction="nearest",
        tolerance=pd.Timedelta(timedelta() if shared_period else SAME_RUN),
    )
    ratio = dividends["value"] / pairs["divisor"].to_numpy()
    return dividends.assign(value=ratio).where(~np.isnan(ratio))


def _message(point: Point) -> str:
    what = "Id uniqueness" if point["metric"] == "uniqueness" else "Row count"
    return (
        f"{what} is {figure('record_count_ratio', point['value'])} times that of {point['dimension']}; "
        f"expected {expected_range('record_count_ratio', point['lower'], point['upper'])}."
    )


HOOKS = Hooks(points=_ratios, message=_message)
