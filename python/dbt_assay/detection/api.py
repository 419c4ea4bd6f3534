"""The detector's entry point."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from dbt_assay.detection.ages import judge_ages
from dbt_assay.detection.arrays import Floats
from dbt_assay.detection.band import Band
from dbt_assay.detection.grid import Grid, grids
from dbt_assay.detection.inputs import read_inputs
from dbt_assay.detection.kinds import VOLUMES
from dbt_assay.detection.levels import judge_levels, judge_rates, judge_sums
from dbt_assay.detection.totals import judge_totals

JUDGES: dict[str, Callable[[Grid], Band]] = {
    "count": judge_levels,
    "distinct": judge_levels,
    "rate": judge_rates,
    "mean": judge_levels,
    "sum": judge_sums,
    "total": judge_totals,
    "age": judge_ages,
}
# A missing load scores at least this much, even where noise has brought the band's lower edge close to zero.
EMPTY_SCORE = 3.0


def detect(
    frame: pd.DataFrame, *, sensitivity: float = 1.0, direction: str = "both", min_change: float = 0.0
) -> pd.DataFrame:
    """Judge every point of every series against the points before it.

    `frame` has the columns `series_id`, `kind`, `ts`, `value` and `n`, in any row order. It comes back, as a new
    frame, with `expected`, `lower`, `upper`, `score` and `is_anomaly`. A point is an anomaly exactly when its value
    is outside [lower, upper]. The score is 0 at the expected value, 1 at the band's edge and 2 twice as far out. A
    point that is not judged (still learning, excluded, or without a finite value) has NaN in all four numbers.

    `sensitivity` divides the band's width. `direction` is "both", "up" or "down": the side that is not watched is
    infinite. `min_change` is a share of the expected value within which nothing is an anomaly. A column of the same
    name overrides each of the three, row by row. Two more columns are optional: `is_excluded` marks a point that is
    neither judged nor learned from, and `is_accepted` one whose level is the new normal from then on.

    Raises ValueError, saying where and why, for a frame that cannot be judged.
    """
    inputs = read_inputs(frame, sensitivity, direction, min_change)
    results = {name: np.full(len(frame), np.nan) for name in (*Band._fields, "score")}
    for grid in grids(inputs):
        band = JUDGES[grid.kind](grid)
        rows = grid.row[grid.is_real]
        for result, cells in zip(results.values(), (*band, _score(grid, band)), strict=True):
            result[rows] = cells[grid.is_real]
    del inputs  # Frees memory before the result is built.

    judged = frame.copy(deep=False)
    for name in list(results):
        judged[name] = pd.Series(results.pop(name), index=frame.index, copy=False)
    judged["is_anomaly"] = judged["score"] > 1
    return judged


def _score(grid: Grid, band: Band) -> Floats:
    score = band.score(grid.value)
    if grid.kind == "age":
        return np.where(grid.value < band.expected, 0, score)
    if grid.kind not in VOLUMES:
        return score
    is_empty = grid.value == 0
    if grid.kind == "total":
        is_empty[1:] |= grid.value[1:] == grid.value[:-1]
    return np.where(is_empty & (score > 1), np.maximum(score, EMPTY_SCORE), score)
