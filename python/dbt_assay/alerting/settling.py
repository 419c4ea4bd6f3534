"""How long a dataset's periods go on growing after they end."""

from datetime import timedelta

import pandas as pd

from dbt_assay.model.periods import period_ends

# The wait is learned from this many of the latest periods.
PERIODS = 14
# A period that holds this share of its final rows has settled.
SETTLED_SHARE = 0.99
# There is no wait until this many periods have been seen to grow.
_MIN_GROWN_PERIODS = 2


def learned_settle(measurements: pd.DataFrame, period: str, timezone: str | None) -> timedelta:
    """Returns how long to wait after a period's end before judging it.

    `measurements` holds every row count of one dataset's ended periods: `observed_at`, `scanned_at` and `value`.
    A period that grew has settled between two scans. Its wait is their midpoint, which leaves both of them room to run
    early or late. The result is the median wait, so that one late load does not delay every later verdict.
    """
    counts = measurements.groupby("observed_at")["value"]
    if (counts.min() < SETTLED_SHARE * counts.max()).sum() < _MIN_GROWN_PERIODS:
        return timedelta()
    ends = period_ends(measurements["observed_at"], period, timezone)
    # Backfill was first measured long after its end, and so says nothing of how it grew.
    was_seen_growing = period_ends(ends, period, timezone) > measurements["scanned_at"].min()
    aged = measurements.assign(age=measurements["scanned_at"] - ends)[was_seen_growing].sort_values("age")
    periods = aged.groupby("observed_at")
    is_short = aged["value"] < SETTLED_SHARE * periods["value"].transform("last")
    midpoints = (aged["age"] + periods["age"].shift(-1)) / 2
    waits = midpoints.where(is_short, timedelta()).groupby(aged["observed_at"]).max()
    waits = waits[periods.size() > 1].tail(PERIODS)
    if (waits > timedelta()).sum() < _MIN_GROWN_PERIODS:
        return timedelta()
    return pd.Timedelta(waits.sort_values().iloc[len(waits) // 2]).to_pytimedelta()
