"""Judges the series whose points are levels, and not running totals: counts, rates, means and sums."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dbt_assay.detection.band import Band
from dbt_assay.detection.baseline import Baseline
from dbt_assay.detection.cycles import find_cycles
from dbt_assay.detection.grid import Grid
from dbt_assay.detection.kinds import LEARNING_POINTS


def judge_levels(grid: Grid) -> Band:
    baseline = Baseline(grid, find_cycles(grid.seconds), grid.value[:LEARNING_POINTS])
    bands = Band.unknown(grid.value.shape)
    for step in range(LEARNING_POINTS, len(grid.value)):
        value = grid.value[step]
        prediction = baseline.predict(step, value, grid.is_accepted[step])
        band = prediction.band.widened(grid, step)
        baseline.learn(step, prediction, value, band.excludes(value), grid.is_real[step])
        bands.store(step, band)
    return bands


def judge_rates(grid: Grid) -> Band:
    """A band that ends at 0 or 1 also includes a rate that rounding has put just beyond it."""
    expected, lower, upper = judge_levels(grid)
    lower = np.where(lower == 0, np.minimum(grid.value, 0), lower)
    return Band(expected, lower, np.where(upper == 1, np.maximum(grid.value, 1), upper))


def judge_sums(grid: Grid) -> Band:
    """Judges a sum as a volume, and then per row, which shows a change of unit that a noisy volume would hide."""
    bands = judge_levels(grid)
    has_rows = grid.n > 0
    step = np.arange(len(grid.value))[:, None]
    last_with_rows = np.maximum.accumulate(np.where(has_rows, step, 0), axis=0)
    per_row = np.take_along_axis(grid.value / np.fmax(grid.n, 1), last_with_rows, axis=0)
    means = judge_levels(replace(grid, kind="mean", value=per_row, is_real=grid.is_real & has_rows))
    scaled = Band(*(edge * np.fmax(grid.n, 1) for edge in means))
    is_learned = has_rows[:LEARNING_POINTS].sum(axis=0) > LEARNING_POINTS // 2
    only_mean_is_off = scaled.excludes(grid.value) & ~bands.excludes(grid.value)
    return bands.replaced(is_learned & has_rows & only_mean_is_off, scaled)
