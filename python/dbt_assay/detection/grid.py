"""Lays series side by side, in chunks small enough to bound memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.detection.inputs import DIRECTIONS, Inputs
from dbt_assay.detection.kinds import KINDS, LEARNING_POINTS

MAX_CELLS = 400_000
MAX_SERIES = 4_000


@dataclass(frozen=True)
class Grid:
    """Series of one kind as [step, series] arrays. A shorter series repeats its last point, with `is_real` false."""

    kind: str
    row: Ints
    is_real: Flags
    seconds: Ints
    value: Floats
    n: Floats
    is_accepted: Flags
    sensitivity: Floats
    ignores_rise: Flags
    ignores_fall: Flags
    min_change: Floats

    def select(self, series: Flags, kind: str) -> Grid:
        """Returns some of the series, to be judged as another kind."""
        return Grid(kind, *(getattr(self, field.name)[:, series] for field in fields(self)[1:]))


def grids(inputs: Inputs) -> Iterator[Grid]:
    """Yields every series that has a point to judge. Series of similar length share a grid, to save padding."""
    lengths = np.diff(inputs.starts, append=len(inputs.order))
    for code, kind in enumerate(KINDS):
        remaining = np.flatnonzero((inputs.kinds == code) & (lengths > LEARNING_POINTS))
        remaining = remaining[np.argsort(-lengths[remaining], kind="stable")]
        while len(remaining):
            width = min(MAX_SERIES, max(1, MAX_CELLS // lengths[remaining[0]]))
            chunk, remaining = remaining[:width], remaining[width:]
            yield _grid(inputs, kind, inputs.starts[chunk], lengths[chunk])


def _grid(inputs: Inputs, kind: str, starts: Ints, lengths: Ints) -> Grid:
    step = np.arange(lengths.max())[:, None]
    row = inputs.order[starts + np.minimum(step, lengths - 1)]
    direction = inputs.direction[row]
    return Grid(
        kind=kind,
        row=row,
        is_real=step < lengths,
        seconds=inputs.microseconds[row] // 1_000_000,
        value=inputs.value[row],
        n=inputs.n[row],
        is_accepted=inputs.is_accepted[row],
        sensitivity=inputs.sensitivity[row],
        ignores_rise=direction == DIRECTIONS.index("down"),
        ignores_fall=direction == DIRECTIONS.index("up"),
        min_change=inputs.min_change[row],
    )
