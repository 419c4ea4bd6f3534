"""Where a check leaves a dataset's series: how many are in each state, and the Accuracy of its columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.points import Points, first_rows
from dbt_assay.alerting.verdicts import Verdicts
from dbt_assay.model.alerts import Checked


def with_series_states(history: DatasetHistory, judged: Sequence[Verdicts]) -> Checked:
    """Counts the series by the state of their newest point. One that the newest observation lacks has no data."""
    judged = [verdicts for verdicts in judged if verdicts.points]
    # The figures of scans and those of periods each have their own newest time.
    newest: dict[bool, np.datetime64] = {}
    for verdicts in judged:
        time, of_scans = verdicts.points["observed_at"].max(), _is_of_scans(verdicts)
        newest[of_scans] = max(time, newest.get(of_scans, time))

    total = with_data = anomalous = learning = 0
    custom: dict[str, list[Points]] = {metric: [] for metric in history.plan.custom_metrics}
    for verdicts in judged:
        points = verdicts.points
        current = points.where((points["observed_at"] == newest[_is_of_scans(verdicts)]) & ~np.isnan(points["value"]))
        total += len(first_rows(points["series_id"]))
        with_data += len(current)
        anomalous += int(current["is_anomaly"].sum())
        learning += int(np.isnan(current["expected"]).sum())
        if verdicts.monitor.metric in custom:
            custom[verdicts.monitor.metric].append(current.where(current["segment"].is_null))
    return replace(
        history.plan.checked,
        ok_series=with_data - anomalous - learning,
        anomalous_series=anomalous,
        learning_series=learning,
        no_data_series=total - with_data,
        accuracy=_accuracy(history, custom),
    )


def _is_of_scans(verdicts: Verdicts) -> bool:
    return bool(verdicts.points["period"][:1].is_null[0])


def _accuracy(history: DatasetHistory, newest: dict[str, list[Points]]) -> dict[str, float]:
    """A column's Accuracy is the percentage of a custom metric's groups that have no drift, for its worst metric."""
    columns = {name.casefold(): name for name in history.schema}
    accuracy: dict[str, float] = {}
    for metric, definition in history.plan.custom_metrics.items():
        column = columns.get((definition.get("column") or definition.get("group_by") or "").casefold())
        if column and any(map(len, newest[metric])):
            points = Points.concat(newest[metric])
            anomalies_by_group = np.bincount(points.groups(["dimension"]), points["is_anomaly"])
            percent = 100 * float((anomalies_by_group == 0).mean())
            accuracy[column] = min(accuracy.get(column, 100.0), percent)
    return accuracy
