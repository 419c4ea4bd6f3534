"""Where a check leaves a dataset's series: how many are in each state, and the Accuracy of its columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dbt_assay.alerting.evidence import Evidence, custom_metrics
from dbt_assay.alerting.judging import Verdicts
from dbt_assay.alerting.points import Points, first_rows
from dbt_assay.model.alerts import Checked


def with_states(evidence: Evidence, blocks: Sequence[Verdicts]) -> Checked:
    """Counts the series by the state of their newest point. One that the newest observation lacks has no data."""
    blocks = [block for block in blocks if block.points]
    newest: dict[bool, np.datetime64] = {}
    for block in blocks:
        time = block.points["observed_at"].max()
        newest[_is_of_scans(block)] = max(time, newest.get(_is_of_scans(block), time))
    counts: Counter[str] = Counter()
    custom: dict[str, list[Points]] = {metric: [] for metric in custom_metrics(evidence.plan)}
    for block in blocks:
        points = block.points
        current = points.where((points["observed_at"] == newest[_is_of_scans(block)]) & ~np.isnan(points["value"]))
        anomalous, learning = int(current["is_anomaly"].sum()), int(np.isnan(current["expected"]).sum())
        counts.update(anomalous_series=anomalous, learning_series=learning)
        counts.update(ok_series=len(current) - anomalous - learning)
        counts.update(no_data_series=len(first_rows(points["series_id"])) - len(current))
        if block.watch.metric in custom:
            custom[block.watch.metric].append(current.where(current["segment"].is_null))
    return replace(evidence.plan.checked, **counts, accuracy=_accuracy(evidence, custom))  # type: ignore[arg-type]


def _is_of_scans(block: Verdicts) -> bool:
    return bool(block.points["period"][:1].is_null[0])


def _accuracy(evidence: Evidence, newest: dict[str, list[Points]]) -> dict[str, float]:
    """For each column, the percent of a custom metric's groups with no drift: the lowest over its metrics."""
    columns = {name.casefold(): name for name in evidence.schema}
    accuracy: dict[str, float] = {}
    for metric, definition in custom_metrics(evidence.plan).items():
        column = columns.get((definition.get("column") or definition.get("group_by") or "").casefold())
        if column and any(map(len, newest[metric])):
            points = Points.joined(newest[metric])
            drifts = np.bincount(points.groups(["dimension"]), points["is_anomaly"])
            accuracy[column] = min(accuracy.get(column, 100.0), 100 * float((drifts == 0).mean()))
    return accuracy
