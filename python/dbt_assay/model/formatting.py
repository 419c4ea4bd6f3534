"""Figures and times as people read them."""

import re
from collections.abc import Sequence, Sized
from datetime import datetime
from zoneinfo import ZoneInfo

from dbt_assay.model.metrics import describe

# Control codes, and the marks that break a line or reorder it.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MASKED = "(masked)"  # As the macros write a value that may not be shown.
MAX_NAMES_SHOWN = 10
_LONGEST_QUOTE = 80
_TIME_UNITS = ((2 * 86400, 86400, "d"), (2 * 3600, 3600, "h"), (0, 60, "min"))


def figure(metric: str, value: float | None) -> str:
    if value is None:
        return "-"
    unit = describe(metric).unit
    if unit == "percent":
        rounded = round(value, 1)
        # 99.99% is not 100%, and the difference may be the very thing alerted on.
        return f"{round(value, 4) if rounded in (0, 100) else rounded:g}%"
    if unit == "seconds":
        seconds, name = next((seconds, name) for least, seconds, name in _TIME_UNITS if abs(value) >= least)
        return f"{round(value / seconds, 1):,g} {name}"
    is_whole = (unit == "count" or abs(value) >= 100_000) and abs(value) < 1e15
    return f"{value:,.0f}" if is_whole else f"{value:,.6g}"


def expected_range(metric: str, lower: float | None, upper: float | None) -> str:
    low, high = figure(metric, lower), figure(metric, upper)
    if (lower is None) != (upper is None):
        return f"at most {high}" if lower is None else f"at least {low}"
    return low if low == high else f"{low} to {high}"


def quoted(text: str) -> str:
    """A value or label in a message, cut to a length that can be read."""
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}..."'


def local_date(time: datetime, timezone: str | None) -> str:
    return f"{time.astimezone(ZoneInfo(timezone or 'UTC')):%Y-%m-%d}"


def observation_time(time: datetime, period: str | None, timezone: str | None) -> str:
    """A period of a day or more by its date in the dataset's zone; any other time in UTC."""
    return local_date(time, timezone) if period in ("day", "week", "month") else f"{time:%Y-%m-%d %H:%M} UTC"


def printable(text: str) -> str:
    """On one line, with control codes spelled out."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def count(things: Sized, noun: str) -> str:
    return f"{len(things):,} {noun}{'' if len(things) == 1 else 's'}"


def names(given: Sequence[str]) -> str:
    more = f" and {len(given) - MAX_NAMES_SHOWN:,} more" if len(given) > MAX_NAMES_SHOWN else ""
    return ", ".join(given[:MAX_NAMES_SHOWN]) + more
