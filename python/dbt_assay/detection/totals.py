"""Judges the size of a whole table by how much it has grown since the point before."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats
from dbt_assay.detection.band import Band
from dbt_assay.detection.baseline import Baseline
from dbt_assay.detection.cycles import find_cycles
from dbt_assay.detection.grid import Grid
from dbt_assay.detection.kinds import LEARNING_POINTS
from dbt_assay.detection.levels import judge_levels

# A jump of more than this share of the table is a shift, and not one odd load.
LASTING_JUMP = 1 / 3
# A scan after less than this share of the shortest usual gap may come before the next load.
EARLY = 0.75
# A table that does not grow steadily may change by this share of its size.
STEADY_SLACK = 0.05
GROWTH_GAIN = 0.1
# A table is rebuilt if more than this share of its steps are falls.
REBUILT_FALLS = 0.2


def judge_totals(grid: Grid) -> Band:
    """A table that often shrinks is rebuilt, not appended to, and its size is judged like any count."""
    bands = _judge_growth(grid)
    falls = np.cumsum(np.diff(grid.value, axis=0, prepend=grid.value[:1]) < 0, axis=0)
    is_rebuilt = np.zeros(falls.shape, dtype=bool)
    is_rebuilt[1:] = (falls[:-1] > 1) & (falls[:-1] > REBUILT_FALLS * np.arange(len(falls) - 1)[:, None])
    is_rebuilt[:LEARNING_POINTS] = False
    # A table stays a rebuilt one, because one that freezes at a wrong size stops shrinking too.
    is_rebuilt = np.logical_or.accumulate(is_rebuilt, axis=0)
    ever_rebuilt = is_rebuilt[-1]
    if ever_rebuilt.any():
        for edge, level in zip(bands, judge_levels(grid.select(ever_rebuilt, "count")), strict=True):
            edge[:, ever_rebuilt] = np.where(is_rebuilt[:, ever_rebuilt], level, edge[:, ever_rebuilt])
    return bands


def _judge_growth(grid: Grid) -> Band:
    cycles = find_cycles(grid.seconds)
    periods = np.maximum(np.round(cycles.gap / cycles.usual_gap), 1)
    is_early = cycles.gap < EARLY * cycles.shortest_gap
    initial = np.diff(grid.value[:LEARNING_POINTS], axis=0) / periods[1:LEARNING_POINTS]
    baseline = Baseline(grid, cycles, np.vstack([np.median(initial, axis=0), initial]))
    trajectory = _Trajectory(grid.value[LEARNING_POINTS - 1], np.median(initial, axis=0))

    bands = Band.unknown(grid.value.shape)
    for step in range(LEARNING_POINTS, len(grid.value)):
        value, last, is_accepted = grid.value[step], grid.value[step - 1], grid.is_accepted[step]
        growth = (value - last) / periods[step]
        is_growing = (trajectory.growth >= 1) & ~baseline.invariants.is_signed
        is_new_growth_rate = is_growing & (value >= last) & (value - last <= LASTING_JUMP * last)
        prediction = baseline.predict(step, growth, is_accepted=is_accepted & is_new_growth_rate)

        expected, lower, upper = (edge * periods[step] for edge in prediction.band)
        slack = np.where(is_growing, -np.inf, STEADY_SLACK * np.abs(last))
        lower = np.where(is_early[step], np.minimum(lower, 0), lower)
        change = Band(expected, np.minimum(lower, -slack), np.maximum(upper, slack))
        start = np.where(is_accepted, value - expected, trajectory.start(value, last, change))
        band = Band(*(start + edge for edge in change)).widened(grid, step)
        bands.store(step, band)

        is_anomaly = band.excludes(value)
        baseline.learn(step, prediction, growth, is_anomaly, is_usable=~is_early[step] & (start == last))
        trajectory.learn(value, last, expected * is_growing, is_anomaly, is_growing)
        trajectory.growth += GROWTH_GAIN * ~is_anomaly * (prediction.band.expected - trajectory.growth)
    return bands


class _Trajectory:
    """Where each table would stand had its present run of anomalies not happened."""

    def __init__(self, size: Floats, growth: Floats) -> None:
        self._size = size
        self._is_shifted = np.zeros(len(size), dtype=bool)
        self.growth = growth

    def start(self, value: Floats, last: Floats, change: Band) -> Floats:
        """Returns what to measure growth from: the trajectory during a shift or on a jump back to it, else `last`."""
        jumps_back = change.excludes(value - last) & self._is_back(value - change.expected, last)
        return np.where(self._is_shifted | jumps_back, self._size, last)

    def learn(self, value: Floats, last: Floats, expected: Floats, is_anomaly: Flags, is_growing: Flags) -> None:
        is_away = is_anomaly & ~self._is_back(value - expected, last)
        is_jump = np.abs(value - expected - last) > LASTING_JUMP * np.abs(last)
        self._is_shifted = is_away & (self._is_shifted | is_jump | ~is_growing)
        self._size = np.where(is_away, self._size + expected, value)

    def _is_back(self, size: Floats, last: Floats) -> Flags:
        return np.abs(size - self._size) < np.abs(last - self._size) / 2
