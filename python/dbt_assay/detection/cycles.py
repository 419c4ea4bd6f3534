"""Places each point in the cycles of the calendar, from its own time and the times before it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dbt_assay.detection.arrays import Floats, Ints
from dbt_assay.detection.kinds import LEARNING_POINTS

HOUR = 3_600
DAY = 24 * HOUR
WEEK = 7 * DAY
SATURDAY = 5


@dataclass(frozen=True)
class Cycles:
    """Each field is a [step, series] array. Positions are numbered from 0, and are only compared for equality."""

    slot: Ints  # The weekday; or the hour, on a working day or a weekend.
    fallback: Ints  # The slot to start from when `slot` is new: for a weekend hour, that hour of a working day.
    in_week: Ints
    in_month: Ints  # The day, with all last days as one; or, for a monthly series, the month.
    gap: Floats  # Seconds since the point before.
    usual_gap: Floats
    shortest_gap: Floats  # The second shortest of the recent gaps, so that one odd gap does not count.


def weekday(seconds: Ints) -> Ints:
    """Monday is 0."""
    return (seconds // DAY + 3) % 7


def find_cycles(seconds: Ints) -> Cycles:
    """Neighbouring series mostly have the same times, which are then placed only once."""
    is_new = np.append(True, (seconds[:, 1:] != seconds[:, :-1]).any(axis=0))
    placed, column = _place_in_cycles(seconds[:, is_new]), np.cumsum(is_new) - 1
    return Cycles(**{name: cells.take(column, axis=1) for name, cells in vars(placed).items()})


def _place_in_cycles(seconds: Ints) -> Cycles:
    gap = np.diff(seconds, axis=0, prepend=2 * seconds[:1] - seconds[1:2]).astype(np.float64)
    usual_gap, shortest_gap = _recent_gaps(gap)
    is_hourly, is_daily, is_monthly = usual_gap < 18 * HOUR, usual_gap < 4 * DAY, usual_gap > 20 * DAY
    # Schedules cluster just after the hour and the half hour, so an hour is taken to start 15 minutes early.
    hour, day = (seconds + HOUR // 4) // HOUR % 24, weekday(seconds)
    # Each kind of position has its own range: 0 for no cycle, 1 to 7 for weekdays, and hours from 8 on.
    fallback = np.where(is_hourly, 8 + hour, np.where(is_daily, 1 + day, 0))
    slot, fallback = _renumber(np.stack([fallback + 24 * (is_hourly & (day >= SATURDAY)), fallback]))
    day_of_month, month = _dates(seconds // DAY)
    return Cycles(
        slot=slot,
        fallback=fallback,
        in_week=_renumber(np.where(is_hourly, 8 + 24 * day + hour, np.where(is_daily, 1 + day, 0))),
        in_month=_renumber(np.where(is_monthly, 31 + month, day_of_month + is_hourly * 43 * (1 + hour))),
        gap=gap,
        usual_gap=usual_gap,
        shortest_gap=shortest_gap,
    )


def _recent_gaps(gap: Floats) -> tuple[Floats, Floats]:
    """Returns the median and the second shortest of the gaps before each point. The learning points share one pair."""
    size = LEARNING_POINTS - 1
    usual, shortest = gap.copy(), gap.copy()
    uneven = (gap != gap[0]).any(axis=0)
    windows = np.sort(sliding_window_view(gap[1:, uneven], size, axis=0), axis=-1)
    window = np.maximum(np.arange(len(gap)) - LEARNING_POINTS, 0)
    usual[:, uneven] = (windows[window, :, (size - 1) // 2] + windows[window, :, size // 2]) / 2
    shortest[:, uneven] = windows[window, :, 1]
    return np.maximum(usual, 1), shortest


def _dates(days: Ints) -> tuple[Ints, Ints]:
    """Returns the day of the month and the month, both from 0. The last day of every month is day 30."""
    span = np.arange(days.min(), days.max() + 2).astype("datetime64[D]")
    months = span.astype("datetime64[M]")
    day = np.where(months[1:] != months[:-1], 30, (span - months).astype(np.int64)[:-1])
    at = days - days.min()
    return day[at], (months.astype(np.int64) % 12)[at]


def _renumber(positions: Ints) -> Ints:
    """Closes the holes in the numbering, so that tables indexed by it stay small."""
    numbers: Ints = np.cumsum(np.bincount(positions.ravel()) > 0) - 1
    return numbers[positions]
