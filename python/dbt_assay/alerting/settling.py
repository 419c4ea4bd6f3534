"""How long a dataset's periods go on growing after they end."""

from datetime import timedelta

import pandas as pd

from dbt_assay.model.periods import period_ends

# The last periods that are learned from.
PERIODS = 14
# A period that holds this share of its final rows is as good as whole.
WHOLE = 0.99
# So many periods must have grown before any is waited for.
_GROWN_PERIODS = 2


def learned_settle(measurements: pd.DataFrame, period: str, timezone: str | None) -> timedelta:
    """`measurements` holds every row count of one dataset's ended periods: `observed_at`, `scanned_at` and `value`.

    A period that grew became whole between two scans, and counts with the middle, which leaves both room to run
    early or late. The median over periods keeps a single late load from delaying every later verdict.
    """
    counts = measurements.groupby("observed_at")["value"]
    if (counts.min() < WHOLE * counts.max()).sum() < _GROWN_PERIODS:
        return timedelta()
    ends = period_ends(measurements["observed_at"], period, timezone)
    # Backfill was first measured long after its end, and so says nothing of how it grew.
    was_watched = period_ends(ends, period, timezone) > measurements["scanned_at"].min()
    aged = measurements.assign(age=measurements["scanned_at"] - ends)[was_watched].sort_values("age")
    periods = aged.groupby("observed_at")
    is_short = aged["value"] < WHOLE * periods["value"].transform("last")
    middles = (aged["age"] + periods["age"].shift(-1)) / 2
    waits = middles.where(is_short, timedelta()).groupby(aged["observed_at"]).max()[periods.size() > 1].tail(PERIODS)
    if (waits > timedelta()).sum() < _GROWN_PERIODS:
        return timedelta()
    return pd.Timedelta(waits.sort_values().iloc[len(waits) // 2]).to_pytimedelta()
