"""Learns a surprise that recurs by the calendar, such as a peak on every month's last day."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Floats, Ints

# A surprise recurs only if at most this share of the points since its last time were surprises too.
MAX_SURPRISED_SHARE = 0.35
# Two surprises are alike if they have the same sign and differ by less than this factor.
MAX_MISMATCH = 2


class Recurrence:
    """After `repeats` similar surprises at one place in a cycle, the next is allowed. After one more it is expected."""

    def __init__(self, positions: Ints, repeats: int) -> None:
        width = positions.shape[1]
        size = (int(positions.max()) + 1) * width
        self._repeats = repeats
        self._cells = positions * width + np.arange(width)
        self._size = np.zeros(size)
        self._surprises = np.zeros(width, dtype=np.int32)
        self._streak, self._last_step, self._surprises_by_then = np.zeros((3, size), dtype=np.int32)

    def effect(self, step: int, error: Floats) -> Floats:
        """Returns what to add to the base forecast. An effect that is only allowed is added if it lessens `error`."""
        size, streak = self._size[self._cells[step]], self._streak[self._cells[step]]
        is_nearer = np.abs(error - size) < np.abs(error)
        return np.where(streak + is_nearer > self._repeats, size, 0)

    def learn(self, step: int, surprise: Floats) -> None:
        """`surprise` is the error of the base forecast where it was large, and 0 elsewhere."""
        cell = self._cells[step]
        size = self._size[cell]
        self._surprises += surprise != 0
        # A lasting shift also repeats at every position, but then most points in between are surprises too.
        since = self._surprises - self._surprises_by_then[cell]
        is_rare = since <= MAX_SURPRISED_SHARE * (step - self._last_step[cell])
        agrees = np.abs(size - surprise) * (MAX_MISMATCH + 1) < np.abs(size + surprise) * (MAX_MISMATCH - 1)
        continues = is_rare & agrees
        self._streak[cell] = np.where(continues, self._streak[cell] + 1, surprise != 0)
        self._size[cell] = np.where(continues, (size + surprise) / 2, surprise)
        self._last_step[cell], self._surprises_by_then[cell] = step, self._surprises
