"""The expected range of a point, and how far a value lies from it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats
from dbt_assay.detection.grid import Grid

MAX_SCORE = 1e6


class Band(NamedTuple):
    expected: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def unknown(cls, shape: tuple[int, ...]) -> Band:
        return cls(*(np.full(shape, np.nan) for _ in cls._fields))

    def store(self, step: int, band: Band) -> None:
        self.expected[step], self.lower[step], self.upper[step] = band

    def excludes(self, value: Floats) -> Flags:
        return (value < self.lower) | (value > self.upper)

    def score(self, value: Floats) -> Floats:
        """The score is 0 at the expected value, 1 at the band's edge, and above 1 exactly when the value is outside."""
        distance = np.abs(value - self.expected)
        half_width = np.where(value > self.expected, self.upper - self.expected, self.expected - self.lower)
        ratio = distance / np.maximum(half_width, np.maximum(distance / MAX_SCORE, np.finfo(float).tiny))
        return np.where(self.excludes(value), np.maximum(ratio, np.nextafter(1, 2)), np.minimum(ratio, 1))

    def replaced(self, where: Flags, other: Band) -> Band:
        return Band(*(np.where(where, new, current) for current, new in zip(self, other, strict=True)))

    def widened(self, grid: Grid, step: int | slice) -> Band:
        """Returns the band, widened by the caller's `min_change` and `direction`."""
        least = grid.min_change[step] * np.abs(self.expected)
        lower = np.minimum(self.lower, self.expected - least)
        upper = np.maximum(self.upper, self.expected + least)
        is_known = ~np.isnan(self.expected)
        return Band(
            self.expected,
            np.where(grid.ignores_fall[step] & is_known, -np.inf, lower),
            np.where(grid.ignores_rise[step] & is_known, np.inf, upper),
        )
