"""Policies on the ratio of a dataset's figure to its parent's."""

import json
from collections.abc import Mapping, Sequence
from datetime import timedelta

import numpy as np
import pandas as pd

from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.labels import Labels
from dbt_assay.alerting.points import NO_POINTS, Point, Points
from dbt_assay.alerting.scoping import in_scope
from dbt_assay.alerting.watch import Watch
from dbt_assay.model.formatting import expected_range, figure
from dbt_assay.model.scans import Scan, lineage_of, scan_ids_of

PARENT_METRICS = ("record_count", "total_record_count", "uniqueness")
# Scans further apart than this may have seen different loads.
SAME_RUN = timedelta(hours=1)


def ratio_watch(policy: str, metric: str, *reads: str) -> Watch:
    return Watch(policy, metric, "table", reads=reads, source=_ratios, message=_message)


def parents_of(last: Mapping[str, Scan]) -> dict[str, list[str]]:
    """From each dataset's last scan, those that settings name as its parents, or else its nearest scanned ancestors."""
    names = {scan["node_id"]: name for name, scan in last.items()}
    named: dict[str, set[str]] = {name: set() for name in last}
    for name, scan in last.items():
        settings = json.loads(scan["settings"])
        named[name].update(settings.get("parents") or [])
        for child in settings.get("children") or []:
            named.get(child, set()).add(name)
    parents = {}
    for name, scan in last.items():
        ancestors = lineage_of(scan).get("ancestors", {})
        distances = {names[node]: distance for node, distance in ancestors.items() if node in names}
        nearest = {parent for parent, distance in distances.items() if distance == min(distances.values())}
        parents[name] = sorted(((named[name] & last.keys()) or nearest) - {name})
    return parents


def comparable(metrics: Points, scans: Sequence[Scan]) -> Points:
    """A parent's complete figures for the whole table, as measured under its present baseline."""
    current = scan_ids_of(scan for scan in scans if scan["baseline"] == scans[-1]["baseline"])
    return _of_table(metrics.where(metrics["is_complete"] & metrics["scan_id"].is_in(current)))


def _of_table(points: Points) -> Points:
    return points.where(points["segment"].is_null & points["column_name"].is_null)


def _ratios(evidence: Evidence, watch: Watch) -> Points:
    if not evidence.parents:
        return NO_POINTS
    own = _of_table(Points.joined([evidence.points(metric) for metric in watch.reads]))
    ratios = []
    for parent, figures in evidence.parents.items():
        ratio = _ratio(own, figures.where(figures["metric"].is_in(watch.reads)), evidence.plan.period)
        ratios.append(ratio.assign(dimension=Labels.repeated(parent, len(ratio))))
    return in_scope(evidence, watch, Points.joined(ratios))


def _ratio(own: Points, parent: Points, period: str | None) -> Points:
    """Period by period where the two share their periods; otherwise the whole tables, scan by scan."""
    times, parent_times = (each["observed_at"][each["period"].equals(period)] for each in (own, parent))
    shared = period if np.isin(times, parent_times).any() else None
    own = own.where(own["period"].equals(shared)).oldest_first()
    divisors = parent.where(parent["period"].equals(shared) & (parent["value"] > 0)).oldest_first()
    pairs = pd.merge_asof(
        pd.DataFrame({"observed_at": own["observed_at"]}),
        pd.DataFrame({"observed_at": divisors["observed_at"], "divisor": divisors["value"]}),
        on="observed_at",
        direction="nearest",
        tolerance=pd.Timedelta(timedelta() if shared else SAME_RUN),
    )
    ratio = own["value"] / pairs["divisor"].to_numpy()
    return own.assign(value=ratio).where(~np.isnan(ratio))


def _message(point: Point) -> str:
    what = "Id uniqueness" if point["metric"] == "uniqueness" else "Row count"
    return (
        f"{what} is {figure('record_count_ratio', point['value'])} times that of {point['dimension']}; "
        f"expected {expected_range('record_count_ratio', point['lower'], point['upper'])}."
    )
