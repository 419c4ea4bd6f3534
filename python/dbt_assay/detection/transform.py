"""Variance-stabilising transforms: on their scale, noise is about the same size at every level."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Floats
from dbt_assay.detection.kinds import COUNTED

# The least change that matters, as a share of the level.
MIN_VOLUME_CHANGE = 0.15
MIN_MEAN_CHANGE = 0.2
# For a count near zero, the least change is this much on the transformed scale, which is about one row.
MIN_COUNT_ROOT = 0.6
# For a rate it is this angle: 4 percentage points at 50%, and 0.16 at 0% or 100%.
MIN_RATE_ANGLE = 0.04
# Divided by the square root of n, this is the angle of a little more than one row at 0% or 100%.
ONE_ROW_ANGLE = 1.1
# A square root would stretch noise that straddles zero, so such a series has a unit of this many typical values.
SIGNED_UNITS = 5
# Larger values count as this many units, so that errors fit in single precision.
MAX_UNITS = 1e60


class Transform:
    """Rates become angles (the arcsine transform). The rest become square roots that are linear near zero.

    "Near zero" means within one `unit`, which is 1 for counts and a typical value for means and sums.
    """

    def __init__(self, kind: str, initial: Floats, initial_n: Floats) -> None:
        self.kind = kind
        self.unit: Floats = np.ones(initial.shape[1])
        if kind in ("mean", "sum"):
            size = np.abs(initial) / (np.fmax(initial_n, 1) if kind == "sum" else 1)
            median, largest = np.median(size, axis=0), size.max(axis=0)
            self.unit = np.where(median > 0, median, np.where(largest > 0, largest, 1))
        if kind != "rate":
            straddles_zero = (initial.min(axis=0) < 0) & (initial.max(axis=0) > 0)
            signed_unit = np.maximum(SIGNED_UNITS * np.median(np.abs(initial), axis=0), self.unit)
            self.unit = np.where(straddles_zero, signed_unit, self.unit)

    def forward(self, value: Floats) -> Floats:
        transformed: Floats
        if self.kind == "rate":
            transformed = np.arcsin(np.sqrt(value.clip(0, 1)))
        else:
            units = np.minimum(np.abs(value) / MAX_UNITS, self.unit) / self.unit * MAX_UNITS
            transformed = np.copysign(np.sqrt(units + 1) - 1, value)
        return transformed

    def inverse(self, transformed: Floats) -> Floats:
        value: Floats
        if self.kind == "rate":
            value = np.sin(transformed.clip(0, np.pi / 2)) ** 2
        else:
            value = self.unit * transformed * (np.abs(transformed) + 2)
        return value

    def min_half_width(self, transformed: Floats, n: Floats) -> Floats:
        """Returns the distance within which a change is too small to matter, or is caused by a few rows."""
        if self.kind == "rate":
            return np.sqrt(MIN_RATE_ANGLE**2 + np.where(n > 0, ONE_ROW_ANGLE**2 / np.fmax(n, 1), 0))
        root: Floats = np.abs(transformed) + 1
        if self.kind == "mean":
            return MIN_MEAN_CHANGE / 2 * np.maximum(root**2 - 1, 1) / root
        relative = MIN_VOLUME_CHANGE / 2 * root
        return np.sqrt(relative**2 + MIN_COUNT_ROOT**2 / self.unit) if self.kind in COUNTED else relative
