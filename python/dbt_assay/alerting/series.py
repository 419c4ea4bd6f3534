"""Points as series: their order, their gaps and their recent values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dbt_assay.alerting.points import Points, first_rows
from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.model.alerts import Alert

# Together with the policy and the metric, these columns identify a series.
LABELS = ("column_name", "segment", "dimension")


def into_series(points: Points) -> Points:
    """Sorts the points by series and time, and adds `series_id`. Of two points at one time, the first is kept."""
    series, times = points.groups(LABELS), pd.factorize(points["ts"], sort=True)[0]
    # Narrow integers are sorted by radix, in linear time.
    order = np.lexsort([key.astype(np.min_scalar_type(key.max(initial=0))) for key in (times, series)])
    is_first = (np.diff(series[order], prepend=-1) != 0) | (np.diff(times[order], prepend=-1) != 0)
    return points.assign(series_id=series).take(order[is_first])


def has_labels_of(points: Points, alert: Alert, labels: Sequence[str] = LABELS) -> Flags:
    """Flags the points that have the alert's value in each of these columns."""
    flags = np.ones(len(points), dtype=bool)
    for name in labels:
        flags &= points[name].equals(getattr(alert, name))
    return flags


def missing_points(points: Points, observations: Points, labels: Sequence[str]) -> Points:
    """Returns a point for each observation that a series lacks after its first.

    It is a copy of the row in `observations`, with the series' `labels`.
    """
    oldest = points.oldest_first()
    starts = oldest.take(first_rows(oldest.groups(labels)))
    series, rows = np.nonzero(starts["observed_at"][:, None] < observations["observed_at"])
    candidates = observations.take(rows).assign(**starts.only(labels).take(series).columns)
    return candidates.where(candidates.find_in(points, [*labels, "observed_at"]) < 0)


def mean_of_last(values: Floats, series_ids: Ints, count: int) -> Floats:
    """Returns for each point the mean of the last `count` earlier values of its series that are not missing."""
    known_rows = np.flatnonzero(~np.isnan(values))
    known_before = np.searchsorted(known_rows, np.arange(len(values)))
    series_start = np.searchsorted(series_ids, series_ids)
    counts = np.minimum(known_before - known_before[series_start], count)
    sums = np.zeros(len(values))
    for step in range(1, counts.max(initial=0) + 1):
        rows = counts >= step
        sums[rows] += values[known_rows[known_before[rows] - step]]
    return sums / np.where(counts, counts, np.nan)
