"""Judges the time since a table last changed. A wait is the time from one change to the next."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.detection.band import Band
from dbt_assay.detection.cycles import DAY, HOUR, WEEK, weekday
from dbt_assay.detection.grid import Grid
from dbt_assay.detection.kinds import LEARNING_POINTS

WINDOW = 400
# A table may be late by MARGIN times its longest comparable wait, plus GRACE.
MARGIN = 0.5
GRACE = HOUR
# Scans within SAME_TIME of one time of day are peers. MIN_PEERS of them are enough to compare with.
SAME_TIME = HOUR
MIN_PEERS = 3
# Clocks and rounding move the time of the last change by less than this many seconds.
CLOCK_SLACK = 60


def judge_ages(grid: Grid) -> Band:
    """A wait is learned from only once it has ended, or else a stale table would widen its own band each scan."""
    age, seconds = grid.value, grid.seconds
    advance = np.diff(seconds - age, axis=0, prepend=(seconds - age)[:1])
    wait_number = np.cumsum((advance > CLOCK_SLACK) | grid.is_accepted, axis=0)
    is_midweek = (weekday(seconds) >= 1) & (weekday(seconds) <= 4)
    was_late = np.zeros(age.shape, dtype=bool)
    accepted = np.zeros(age.shape[1])
    usual = np.full(age.shape[1], np.nan)

    bands = Band.unknown(age.shape)
    for step in range(1, len(age)):
        accepted = np.where(grid.is_accepted[step], age[step], accepted)
        if step < LEARNING_POINTS:
            continue
        past = slice(max(0, step - WINDOW), step)
        ago = seconds[step] - seconds[past]
        has_ended = wait_number[past] < wait_number[step]
        is_normal = has_ended & ~was_late[past]
        # Only Tuesday to Friday are sure to be clear of a weekend's pause.
        is_peer = is_normal & _in_phase(ago, DAY) & (is_midweek[past] | ~is_midweek[step])
        # At an unfamiliar time, the age may be anything up to a whole interval between changes.
        interval = advance[past.start + 1 : step + 1]
        longest = np.where(
            is_peer.sum(axis=0) >= MIN_PEERS,
            _longest(age[past], is_peer),
            _longest(np.maximum(age[past], interval), is_normal),
        )
        if was_late[past].any():
            longest = np.maximum(longest, _weekly_pause(age[past], ago, has_ended))
        usual = np.where(is_normal.any(axis=0), longest, usual)

        expected = np.maximum(usual, accepted)
        upper = expected + (MARGIN * expected + GRACE) / grid.sensitivity[step]
        band = Band(expected, np.minimum(0 * expected, age[step]), upper).widened(grid, step)
        bands.store(step, band)
        so_far = slice(past.start, step + 1)
        was_late[so_far] |= band.excludes(age[step]) & (wait_number[so_far] == wait_number[step])
    return bands


def _in_phase(ago: Ints, cycle: int) -> Flags:
    return (ago + SAME_TIME) % cycle <= 2 * SAME_TIME


def _longest(age: Floats, where: Flags) -> Floats:
    longest: Floats = (age * where).max(axis=0, initial=0)
    return longest


def _weekly_pause(age: Floats, ago: Ints, has_ended: Flags) -> Floats:
    """Returns the age that was reached at this time in both of the last two weeks, unless one wait spanned both."""
    last_week, week_before = (_longest(age, has_ended & (np.abs(ago - weeks * WEEK) <= SAME_TIME)) for weeks in (1, 2))
    return np.where(last_week < WEEK, np.minimum(last_week, week_before), 0)
