"""What a series has never, or hardly ever, done. Breaking a habit is a fault however noisy the series is."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.detection.band import Band
from dbt_assay.detection.kinds import VOLUMES

RARE = 0.02
# With this many rows expected, and zeros rare, less than EMPTY_SHARE of them is a missing load.
MIN_LOAD_ROWS, EMPTY_SHARE = 6, 0.01
# After this many equal counts, a change of one row and of this share is enough.
CONSTANT_POINTS, CONSTANT_SLACK = 28, 0.1
GROSS_FACTOR = 10


class Habits:
    def __init__(self, kind: str, first: Floats, unit: Floats) -> None:
        self._kind, self._unit = kind, unit
        self._points = np.full(first.shape[1], len(first))
        self._empties = np.zeros_like(self._points)
        self._negatives: Ints = (first < 0).sum(axis=0)
        self._largest = np.abs(first).max(axis=0)
        self._last = first[-1].copy()
        self._repeats = np.cumprod(first[::-1] == self._last, axis=0).sum(axis=0)

    @property
    def is_signed(self) -> Flags:
        """Whether values below zero are normal."""
        return self._negatives > RARE * self._points

    def expects_load(self, expected: Floats) -> Flags:
        """Whether a zero would be a missing load."""
        is_reliable = (self._empties <= RARE * self._points) & ~self.is_signed
        return is_reliable & (expected > MIN_LOAD_ROWS * self._unit) & (self._kind in VOLUMES)

    def apply(self, band: Band, is_new_slot: Flags) -> Band:
        if is_new_slot.any():
            band = band.replaced(is_new_slot, self._gross(band.expected))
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
        self._empties += where & (value == 0) & (expected > MIN_LOAD_ROWS / 2 * self._unit)
        self._negatives += where & (value < 0)
        self._largest = np.maximum(self._largest, np.abs(value) * where)
        self._repeats = np.where(where, self._repeats * (value == self._last) + 1, self._repeats)
        self._last = np.where(where, value, self._last)

    def restart(self, where: Flags, value: Floats) -> None:
        self._points[where] = self._empties[where] = 0
        self._negatives[where] = value[where] < 0
        self._repeats[where] = 0

    def _gross(self, expected: Floats) -> Band:
        """The band for a point whose place in the cycle has not been seen."""
        if self._kind == "rate":
            return Band(expected, np.zeros_like(expected), np.ones_like(expected))
        upper = GROSS_FACTOR * np.maximum(np.where(self._largest > 0, self._largest, self._unit), np.abs(expected))
        return Band(expected, -upper, upper)
