"""All that the runner computes about periods.

A scan decides which period a row is in and whether that period is complete, and stores both with the period's start.
It does not store the period's end, and it never sees the times that users give to commands. This module covers those.
"""

from datetime import UTC, datetime, timedelta

import pandas as pd

Span = tuple[datetime, datetime]  # The start is included and the end is not.

# How long a period can be, leaving aside changes of the clock.
MAX_LENGTH = {
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=31),
}
_CALENDAR_STEPS = {"day": pd.DateOffset(days=1), "week": pd.DateOffset(weeks=1), "month": pd.DateOffset(months=1)}


def period_ends(starts: pd.Series, period: str, timezone: str | None) -> pd.Series:
    """Returns the end of each period in UTC. Days, weeks and months end at midnight in the dataset's zone."""
    ends: pd.Series
    if period == "hour":
        ends = starts + pd.Timedelta(hours=1)
        return ends
    zone = timezone or "UTC"
    local_starts = starts.dt.tz_convert(zone).dt.tz_localize(None).dt.normalize()
    local_ends = local_starts + _CALENDAR_STEPS[period]
    ends = local_ends.dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward").dt.tz_convert("UTC")
    return ends


def period_span(start: datetime, period: str, timezone: str | None) -> Span:
    return start, period_ends(pd.Series([start]), period, timezone).iloc[0].to_pydatetime()


def period_containing(local_time: datetime, period: str, timezone: str | None) -> Span:
    """Returns the period that holds a time, which is given in the dataset's zone. Weeks start on Monday."""
    start = local_time.replace(minute=0, second=0, microsecond=0)
    if period != "hour":
        days_since_start = {"day": 0, "week": start.weekday(), "month": start.day - 1}[period]
        start = start.replace(hour=0) - timedelta(days=days_since_start)
    return period_span(start.astimezone(UTC), period, timezone)
