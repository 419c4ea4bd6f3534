"""What has always held for a series: it is never empty, never negative, or constant.

A point that breaks such an invariant is an anomaly, however noisy the series is.
"""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.detection.band import Band
from dbt_assay.detection.kinds import VOLUMES

# Something is rare if it happens at no more than this share of the points.
RARE_SHARE = 0.02
# Where zeros are rare and over MIN_LOAD_ROWS rows are expected, less than EMPTY_SHARE of them is a missing load.
MIN_LOAD_ROWS = 6
EMPTY_SHARE = 0.01
# After CONSTANT_POINTS equal counts, any change of more than CONSTANT_SLACK of the count is an anomaly.
CONSTANT_POINTS = 28
CONSTANT_SLACK = 0.1
# The first point on a weekday, or at an hour, is an anomaly only at this many times the largest value so far.
NEW_SLOT_FACTOR = 10


class Invariants:
    def __init__(self, kind: str, initial: Floats, unit: Floats) -> None:
        self._kind, self._unit = kind, unit
        self._points = np.full(initial.shape[1], len(initial))
        self._zeros = np.zeros_like(self._points)
        self._negatives: Ints = (initial < 0).sum(axis=0)
        self._largest = np.abs(initial).max(axis=0)
        self._last = initial[-1].copy()
        self._repeats = np.cumprod(initial[::-1] == self._last, axis=0).sum(axis=0)

    @property
    def is_signed(self) -> Flags:
        """Whether values below zero are normal."""
        return self._negatives > RARE_SHARE * self._points

    def expects_load(self, expected: Floats) -> Flags:
        """Whether a zero would be a missing load."""
        is_reliable = (self._zeros <= RARE_SHARE * self._points) & ~self.is_signed
        return is_reliable & (expected > MIN_LOAD_ROWS * self._unit) & (self._kind in VOLUMES)

    def apply(self, band: Band, is_new_slot: Flags) -> Band:
        """Returns the band, narrowed by the invariants that hold, or widened for a new slot."""
        if is_new_slot.any():
            band = band.replaced(is_new_slot, self._widest_band(band.expected))
        if self._kind in ("count", "distinct", "total"):
            least = np.where(self.is_signed, -np.inf, 0)
            band = Band(*(np.maximum(edge, least) for edge in band))
        needs_rows = self.expects_load(band.expected) & ~is_new_slot
        band = band._replace(lower=np.maximum(band.lower, np.where(needs_rows, EMPTY_SHARE * band.expected, -np.inf)))
        if self._kind in ("count", "distinct"):
            is_constant = (self._repeats >= CONSTANT_POINTS) & ~is_new_slot
            slack = np.maximum(0.5, CONSTANT_SLACK * np.abs(self._last))
            band = band.replaced(is_constant, Band(self._last, self._last - slack, self._last + slack))
        return band

    def learn(self, value: Floats, expected: Floats, where: Flags) -> None:
        self._points += where
        self._zeros += where & (value == 0) & (expected > MIN_LOAD_ROWS / 2 * self._unit)
        self._negatives += where & (value < 0)
        self._largest = np.maximum(self._largest, np.abs(value) * where)
        self._repeats = np.where(where, self._repeats * (value == self._last) + 1, self._repeats)
        self._last = np.where(where, value, self._last)

    def restart(self, where: Flags, value: Floats) -> None:
        self._points[where] = self._zeros[where] = 0
        self._negatives[where] = value[where] < 0
        self._repeats[where] = 0

    def _widest_band(self, expected: Floats) -> Band:
        """Returns the band for a point whose place in the cycle has not been seen."""
        if self._kind == "rate":
            return Band(expected, np.zeros_like(expected), np.ones_like(expected))
        upper = NEW_SLOT_FACTOR * np.maximum(np.where(self._largest > 0, self._largest, self._unit), np.abs(expected))
        return Band(expected, -upper, upper)
