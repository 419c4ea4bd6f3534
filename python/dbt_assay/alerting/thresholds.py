"""The thresholds that learn nothing: `range` and `relative`."""

import numpy as np

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.series import LABELS, into_series, mean_of_last, missing_points
from dbt_assay.model.config.policies import Policy, Range, Relative

# With `missing: average`, the mean of this many earlier values stands in for a missing one.
_AVERAGED_POINTS = 28
# A value this near a bound, as a share of it, is on the bound: 100 + 10% is not quite 110 in binary.
_ROUNDING = 1e-12


def judge(history: DatasetHistory, policy: Policy, points: Points) -> Points:
    points = into_series(points) if policy.missing == "skip" else _fill_missing(history, policy, points)
    if policy.relative:
        points = _with_relative_band(points.where(~points["is_unusual"]), policy.relative)
    elif policy.range:
        points = _with_range(points, policy.range)
    value, lower, upper = points["value"], points["lower"], points["upper"]
    is_anomaly = (value < lower - _ROUNDING * np.abs(lower)) | (value > upper + _ROUNDING * np.abs(upper))
    return points.assign(is_anomaly=is_anomaly, score=np.full(len(points), np.nan))


def _with_range(points: Points, bounds: Range) -> Points:
    lower = np.full(len(points), -np.inf if bounds.min is None else bounds.min)
    upper = np.full(len(points), np.inf if bounds.max is None else bounds.max)
    return points.assign(expected=points["value"].clip(lower, upper), lower=lower, upper=upper)


def _with_relative_band(points: Points, change: Relative) -> Points:
    expected = mean_of_last(points["value"], points["series_id"], change.last)
    half_width = np.abs(expected) * change.percent / 100
    return points.assign(
        expected=expected,
        lower=np.where(change.direction == "up", -np.inf, expected - half_width),
        upper=np.where(change.direction == "down", np.inf, expected + half_width),
    )


def _fill_missing(history: DatasetHistory, policy: Policy, points: Points) -> Points:
    """Gives each series a value in every observation since its first, as the policy's `missing` says."""
    counts = history.points("record_count")
    observations = counts.where(counts["segment"].is_null & counts["period"].is_in(points["period"].distinct()))
    absent = missing_points(points, observations, LABELS)
    points = into_series(Points.concat([points, absent.assign(value=np.full(len(absent), np.nan))]))
    value = points["value"]
    stand_in = 0.0 if policy.missing == "zero" else mean_of_last(value, points["series_id"], _AVERAGED_POINTS)
    return points.assign(value=np.where(np.isnan(value), stand_in, value))
