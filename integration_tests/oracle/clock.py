"""Timestamps, ages and periods. Every moment that leaves this module is UTC without a zone, as in the views."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

# A step of this length from a period's start lands inside the next period, whatever the month or the clock change.
STRIDES = {"hour": timedelta(hours=1), "day": timedelta(hours=26), "week": timedelta(days=8), "month": timedelta(32)}


def duration(text: str) -> timedelta:
    return timedelta(**{{"h": "hours", "d": "days", "w": "weeks"}[text[-1]]: int(text[:-1])})


def parse(value: Any) -> date | None:
    if not isinstance(value, str):
        return value
    try:
        return date.fromisoformat(value) if len(value) == len("2024-01-31") else datetime.fromisoformat(value)
    except ValueError:
        return None


@dataclass(frozen=True)
class Clock:
    now: datetime
    zone: ZoneInfo
    period: str

    def instant(self, value: Any) -> datetime | None:
        """The value as a moment in UTC, or None if it is NULL or is not a time."""
        moment = parse(value)
        if moment is None:
            return None
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC).replace(tzinfo=None)

    def dated(self, value: Any) -> datetime | None:
        """Like `instant`, but a moment in the future is None too."""
        moment = self.instant(value)
        return moment if moment and moment <= self.now else None

    def age(self, value: Any) -> timedelta | None:
        """A date is as old as the end of its day."""
        if self.dated(value) is None:
            return None
        end = value + timedelta(days=1) if type(value) is date else value
        return max(self.now - self.instant(end), timedelta())

    def start(self, moment: datetime) -> datetime:
        """The start of the period that the moment is in."""
        local = moment.replace(tzinfo=UTC).astimezone(self.zone)
        if self.period == "hour":
            return moment - timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)
        days_in = {"day": 0, "week": local.weekday(), "month": local.day - 1}[self.period]
        return self.instant(local.date() - timedelta(days=days_in))

    def after(self, start: datetime) -> datetime:
        """The start of the next period."""
        return self.start(start + STRIDES[self.period])

    def before(self, start: datetime) -> datetime:
        """The start of the previous period."""
        return self.start(start - timedelta(seconds=1))
