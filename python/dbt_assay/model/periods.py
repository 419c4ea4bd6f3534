"""Where periods end, in the dataset's own zone."""

from datetime import datetime

import pandas as pd

Span = tuple[datetime, datetime]  # From its start up to, but without, its end.

_LENGTHS = {"day": pd.DateOffset(days=1), "week": pd.DateOffset(weeks=1), "month": pd.DateOffset(months=1)}


def period_ends(starts: pd.Series, period: str, timezone: str | None) -> pd.Series:
    ends: pd.Series
    if period == "hour":
        ends = starts + pd.Timedelta(hours=1)
        return ends
    midnights = starts.dt.tz_convert(timezone or "UTC").dt.tz_localize(None).dt.normalize()
    local = (midnights + _LENGTHS[period]).dt.tz_localize(
        timezone or "UTC", ambiguous=True, nonexistent="shift_forward"
    )
    ends = local.dt.tz_convert("UTC")
    return ends


def period_span(start: datetime, period: str, timezone: str | None) -> Span:
    return start, period_ends(pd.Series([start]), period, timezone).iloc[0].to_pydatetime()
