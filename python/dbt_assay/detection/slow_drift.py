"""Catch a rate that creeps away in steps each small enough for the forecast to follow."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats

RECENT_GAIN, LONG_RUN_GAIN = 0.15, 0.01
# A rate has strayed once it is this many reaches from its long-run level, until it is back within one.
MAX_REACHES = 2


class Creep:
    """Compares the recent level with the long-run one."""

    def __init__(self, first: Floats) -> None:
        self._recent: Floats = np.median(first, axis=0)
        self._long_run = self._recent.copy()
        self._learned = np.full(first.shape[1], len(first))
        self.has_strayed: Flags = np.zeros(first.shape[1], dtype=bool)

    def correction(self, reach: Floats) -> Floats:
        """What takes the forecast back to the long-run level, where it has strayed too far; 0 elsewhere."""
        strayed = self._recent - self._long_run
        self.has_strayed = np.abs(strayed) > np.where(self.has_strayed, 1, MAX_REACHES) * reach
        return np.where(self.has_strayed, -strayed, 0)

    def learn(self, mark: Floats, where: Flags) -> None:
        self._learned += where
        self._recent += where * RECENT_GAIN * (mark - self._recent)
        self._long_run += where * np.maximum(LONG_RUN_GAIN, 1 / self._learned) * (mark - self._long_run)

    def restart(self, where: Flags, mark: Floats) -> None:
        self._recent[where] = self._long_run[where] = mark[where]
