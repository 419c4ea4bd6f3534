"""A scale for each kind on which noise is about the same size at every level."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Floats
from dbt_assay.detection.kinds import COUNTED

# The least change that matters: a share of the level, and for counts about one row near zero.
MIN_VOLUME_CHANGE, MIN_MEAN_CHANGE, MIN_COUNT_ROOT = 0.15, 0.2, 0.6
# For rates, as an angle: 4 points at a half, 0.16 at either end; and a little over one row in n at either end.
MIN_RATE_ANGLE, ONE_ROW_ANGLE = 0.04, 1.1
# A root would stretch noise that straddles zero, so such a series has a unit of this many typical values.
SIGNED_UNITS = 5
# Larger values count as this many units, so that errors fit in single precision.
MAX_UNITS = 1e60


class Ruler:
    """Rates are measured as angles, and the rest as square roots that straighten out within one `unit` of zero."""

    def __init__(self, kind: str, first: Floats, first_n: Floats) -> None:
        self.kind = kind
        self.unit: Floats = np.ones(first.shape[1])
        if kind in ("mean", "sum"):
            size = np.abs(first) / (np.fmax(first_n, 1) if kind == "sum" else 1)
            median, largest = np.median(size, axis=0), size.max(axis=0)
            self.unit = np.where(median > 0, median, np.where(largest > 0, largest, 1))
        if kind != "rate":
            straddles_zero = (first.min(axis=0) < 0) & (first.max(axis=0) > 0)
            straight = np.maximum(SIGNED_UNITS * np.median(np.abs(first), axis=0), self.unit)
            self.unit = np.where(straddles_zero, straight, self.unit)

    def measure(self, value: Floats) -> Floats:
        mark: Floats
        if self.kind == "rate":
            mark = np.arcsin(np.sqrt(value.clip(0, 1)))
        else:
            units = np.minimum(np.abs(value) / MAX_UNITS, self.unit) / self.unit * MAX_UNITS
            mark = np.copysign(np.sqrt(units + 1) - 1, value)
        return mark

    def value(self, mark: Floats) -> Floats:
        """The inverse of `measure`."""
        value: Floats = (
            np.sin(mark.clip(0, np.pi / 2)) ** 2 if self.kind == "rate" else self.unit * mark * (np.abs(mark) + 2)
        )
        return value

    def least_reach(self, mark: Floats, n: Floats) -> Floats:
        """The distance from `mark` within which a change is too small to matter, or is down to a few rows."""
        if self.kind == "rate":
            return np.sqrt(MIN_RATE_ANGLE**2 + np.where(n > 0, ONE_ROW_ANGLE**2 / np.fmax(n, 1), 0))
        root: Floats = np.abs(mark) + 1
        if self.kind == "mean":
            return MIN_MEAN_CHANGE / 2 * np.maximum(root**2 - 1, 1) / root
        relative = MIN_VOLUME_CHANGE / 2 * root
        return np.sqrt(relative**2 + MIN_COUNT_ROOT**2 / self.unit) if self.kind in COUNTED else relative
