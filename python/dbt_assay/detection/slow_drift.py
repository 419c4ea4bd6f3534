"""Catches a rate that drifts away in steps so small that the forecast would follow them."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats

RECENT_GAIN = 0.15
LONG_RUN_GAIN = 0.01
# A rate has drifted once it is this many half-widths from its long-run level, until it is back within one.
MAX_HALF_WIDTHS = 2


class SlowDrift:
    """Compares the recent level with the long-run one."""

    def __init__(self, initial: Floats) -> None:
        self._recent: Floats = np.median(initial, axis=0)
        self._long_run = self._recent.copy()
        self._points = np.full(initial.shape[1], len(initial))
        self.has_drifted: Flags = np.zeros(initial.shape[1], dtype=bool)

    def correction(self, half_width: Floats) -> Floats:
        """Returns what takes the forecast back to the long-run level where it has drifted too far, and 0 elsewhere."""
        drift = self._recent - self._long_run
        self.has_drifted = np.abs(drift) > np.where(self.has_drifted, 1, MAX_HALF_WIDTHS) * half_width
        return np.where(self.has_drifted, -drift, 0)

    def learn(self, observed: Floats, where: Flags) -> None:
        self._points += where
        self._recent += where * RECENT_GAIN * (observed - self._recent)
        self._long_run += where * np.maximum(LONG_RUN_GAIN, 1 / self._points) * (observed - self._long_run)

    def restart(self, where: Flags, observed: Floats) -> None:
        self._recent[where] = self._long_run[where] = observed[where]
