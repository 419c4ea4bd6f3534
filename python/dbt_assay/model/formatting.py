"""Figures and times as people read them."""

import re
from collections.abc import Sequence, Sized
from datetime import datetime
from zoneinfo import ZoneInfo

from dbt_assay.model.metrics import describe

# Control codes, and the marks that break a line or reorder it.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MASKED = "(masked)"  # The macros store this in place of a value that may not be shown.
MAX_NAMES_SHOWN = 10
_MAX_QUOTED_LENGTH = 80
# A duration is shown in the first unit whose threshold it reaches: the threshold, the seconds in the unit, its name.
_TIME_UNITS = ((2 * 86400, 86400, "d"), (2 * 3600, 3600, "h"), (0, 60, "min"))


def figure(metric: str, value: float | None) -> str:
    """Formats a value in the unit of its metric."""
    if value is None:
        return "-"
    unit = describe(metric).unit
    if unit == "percent":
        rounded = round(value, 1)
        # 99.99% is not 100%, and the difference may be the very thing alerted on.
        return f"{round(value, 4) if rounded in (0, 100) else rounded:g}%"
    if unit == "seconds":
        seconds, name = next((seconds, name) for start, seconds, name in _TIME_UNITS if abs(value) >= start)
        return f"{round(value / seconds, 1):,g} {name}"
    is_whole = (unit == "count" or abs(value) >= 100_000) and abs(value) < 1e15
    return f"{value:,.0f}" if is_whole else f"{value:,.6g}"


def expected_range(metric: str, lower: float | None, upper: float | None) -> str:
    low, high = figure(metric, lower), figure(metric, upper)
    if (lower is None) != (upper is None):
        return f"at most {high}" if lower is None else f"at least {low}"
    return low if low == high else f"{low} to {high}"


def quoted(text: str) -> str:
    """Quotes a value or label for a message, and cuts it to a readable length."""
    return f'"{text}"' if len(text) <= _MAX_QUOTED_LENGTH else f'"{text[:_MAX_QUOTED_LENGTH]}..."'


def local_date(time: datetime, timezone: str | None) -> str:
    return f"{time.astimezone(ZoneInfo(timezone or 'UTC')):%Y-%m-%d}"


def observation_time(time: datetime, period: str | None, timezone: str | None) -> str:
    """Shows a period of a day or more as its date in the dataset's zone, and any other time in UTC."""
    return local_date(time, timezone) if period in ("day", "week", "month") else f"{time:%Y-%m-%d %H:%M} UTC"


def printable(text: str) -> str:
    """Spells out control codes, so that the text stays on one line and cannot affect a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def count(things: Sized, noun: str) -> str:
    """Returns, for example, "1 alert" or "1,200 alerts"."""
    return f"{len(things):,} {noun}{'' if len(things) == 1 else 's'}"


def names(given: Sequence[str]) -> str:
    """Lists the first few names, and counts the rest."""
    more = f" and {len(given) - MAX_NAMES_SHOWN:,} more" if len(given) > MAX_NAMES_SHOWN else ""
    return ", ".join(given[:MAX_NAMES_SHOWN]) + more
