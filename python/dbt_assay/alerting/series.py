"""Points as series: their order, their gaps and their recent values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dbt_assay.alerting.points import Points, first_rows
from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.model.alerts import Alert

# With the policy and the metric, these name a series.
LABELS = ("column_name", "segment", "dimension")


def in_series(points: Points) -> Points:
    """The points numbered by `series_id` from 0, in order of series and time. Of two at one time, the first is kept."""
    series, times = points.groups(LABELS), pd.factorize(points["ts"], sort=True)[0]
    # Narrow integers are sorted by radix, in linear time.
    order = np.lexsort([key.astype(np.min_scalar_type(key.max(initial=0))) for key in (times, series)])
    is_first = (np.diff(series[order], prepend=-1) != 0) | (np.diff(times[order], prepend=-1) != 0)
    return points.assign(series_id=series).take(order[is_first])


def is_labelled(points: Points, alert: Alert, labels: Sequence[str] = LABELS) -> Flags:
    """Which points have the alert's value in each of these columns."""
    flags = np.ones(len(points), dtype=bool)
    for name in labels:
        flags &= points[name].equals(getattr(alert, name))
    return flags


def gaps(points: Points, observations: Points, labels: Sequence[str]) -> Points:
    """A copy of each observation, with the `labels` of each series that began before it and has no point in it."""
    oldest = points.oldest_first()
    starts = oldest.take(first_rows(oldest.groups(labels)))
    series, rows = np.nonzero(starts["observed_at"][:, None] < observations["observed_at"])
    grid = observations.take(rows).assign(**starts.only(labels).take(series).columns)
    return grid.where(grid.find_in(points, [*labels, "observed_at"]) < 0)


def mean_of_last(values: Floats, series_ids: Ints, count: int) -> Floats:
    """For each point, the mean of the last `count` earlier values of its series that are not missing."""
    known = np.flatnonzero(~np.isnan(values))
    ends = np.searchsorted(known, np.arange(len(values)))
    counts = np.minimum(ends - ends[np.searchsorted(series_ids, series_ids)], count)
    sums = np.zeros(len(values))
    for step in range(1, counts.max(initial=0) + 1):
        sums[counts >= step] += values[known[ends[counts >= step] - step]]
    return sums / np.where(counts, counts, np.nan)
