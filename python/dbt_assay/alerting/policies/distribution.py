"""Alerts once for a column whose values or patterns have shifted: `distribution_drift`, and part of `format_drift`.

The shift is the percentage of rows that would have to change for every value to have its expected share again.
"""

import numpy as np

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.labels import Labels
from dbt_assay.alerting.monitors import Hooks, Monitor
from dbt_assay.alerting.points import NO_POINTS, Point, Points, first_rows
from dbt_assay.alerting.policies import shares
from dbt_assay.model.formatting import figure, quoted

# The least shift that alerts, and the least share that is followed, in percent of the non-empty rows.
MIN_SHIFT = 10.0
MIN_SHARE = 2.0


def _common_shares(history: DatasetHistory, monitor: Monitor) -> Points:
    if not history.has(monitor.reads[0]):
        return NO_POINTS
    counts = shares.value_counts(history, monitor)
    return shares.shares_of(counts, 100 * counts["rows"] >= MIN_SHARE * counts["row_count"])


def _shifts(history: DatasetHistory, monitor: Monitor, verdicts: Points) -> Points:
    """Reduces the verdicts on a column's values to one verdict on its shift, in each observation."""
    # In each observation the value that moved most is sorted first, and is the one that the message names.
    movement = np.abs(verdicts["value"] - verdicts["expected"])
    values = verdicts.take(np.lexsort((-movement, verdicts["observed_at"], verdicts["column_name"].codes)))
    groups = values.groups(shares.OBSERVATION)
    starts = first_rows(groups)
    leaders = values.take(starts)

    change = values["value"] - values["expected"]
    rise = np.bincount(groups, np.fmax(change, 0))
    fall = np.bincount(groups, np.fmax(-change, 0))
    shift = np.where(np.isnan(change[starts]), np.nan, np.maximum(rise, fall).clip(0, 100))

    # The score is the least of three, so it passes 1 only if a share is anomalous, the shift is large, and sampling
    # does not explain it.
    share_scores = np.where(values["is_anomaly"], values["score"], np.minimum(values["score"], 1))
    sensitivity = monitor.settings.ml.sensitivity if monitor.settings.ml else 1
    score = np.minimum(np.fmax.reduceat(share_scores, starts), sensitivity * shift / MIN_SHIFT)
    if (score > 1).any():
        tests = monitor.column_count or len(leaders["column_name"].distinct())
        critical = shares.critical_value(np.maximum(np.bincount(groups) - 1, 1), tests)
        score = np.minimum(score, np.sqrt(np.bincount(groups, shares.chi_squared_terms(values)) / critical))

    with np.errstate(divide="ignore", invalid="ignore"):
        upper = np.minimum(shift / score, 100)
    zero_if_judged = shift * 0  # It stays NaN while the shares are still being learned.
    return leaders.assign(
        leader=leaders["dimension"],
        leader_share=leaders["value"],
        leader_expected=leaders["expected"],
        series_id=leaders.groups(["column_name"]),
        dimension=Labels.repeated(None, len(leaders)),
        value=np.nan_to_num(shift),
        expected=zero_if_judged,
        lower=zero_if_judged,
        upper=upper,
        score=score,
        is_anomaly=score > 1,
    )


def _message(point: Point) -> str:
    what = "values" if point["metric"] == "top_value" else "patterns"
    return (
        f"The {what} of {point['column_name']} shifted by {figure('value_shift', point['value'])}. "
        f"{quoted(point['leader'])} has {shares.describe_share(point['leader_share'], point['leader_expected'])}"
    )


HOOKS = Hooks(points=_common_shares, review=_shifts, message=_message, census_field="common")
