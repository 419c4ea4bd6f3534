"""How far below and above its forecast a series usually falls."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from dbt_assay.detection.arrays import Flags, Floats, Ints

WINDOW = 200
# A normal distribution has its TAIL quantile at TAIL_SIGMAS standard deviations.
TAIL = 0.96
TAIL_SIGMAS = 1.75
# The weight of a side's own tail in its deviation. The rest is the mean of the two tails.
SIDE_SHARE = 0.8
# The gain of the moving average of recent errors, and its weight in the deviation.
RECENT_GAIN = 0.1
RECENT_SHARE = 0.3
# The first guess, from the steps between the learning points, weighs as much as this many errors.
PRIOR_POINTS = 3
MIN_ERRORS_FOR_INCIDENTS = 20
# A deviation that is estimated from this many errors is doubled.
SHORT_HISTORY = 10
# The mean absolute error of a normal distribution, in standard deviations.
MEAN_ABSOLUTE_SIGMAS = 0.8


class Noise:
    """Estimates deviations from the tails of the last `WINDOW` forecast errors, with more weight on the last few."""

    def __init__(self, initial: Floats, steps: int) -> None:
        width = initial.shape[1]
        self._series = np.arange(width)
        self._errors = np.full((width, min(steps, WINDOW)), np.inf, dtype=np.float32)
        self._count = np.zeros(width, dtype=np.int64)
        self._prior: Floats = np.median(np.abs(np.diff(initial, axis=0)), axis=0)
        self._recent, self._mean_deviation = self._prior.copy(), self._prior.copy()

    def deviations(self) -> tuple[Floats, Floats]:
        """Returns the standard deviations below and above the forecast."""
        kept = np.minimum(self._count, WINDOW)
        ordered = np.sort(self._errors[:, : max(kept.max(), 1)], axis=1)
        sides = np.maximum([-self._quantile(ordered, kept, 1 - TAIL), self._quantile(ordered, kept, TAIL)], 0)
        sides = (kept * sides / TAIL_SIGMAS + PRIOR_POINTS * self._prior) / (kept + PRIOR_POINTS)
        self._mean_deviation = sides.mean(axis=0)
        sides = SIDE_SHARE * sides + (1 - SIDE_SHARE) * self._mean_deviation
        sides += RECENT_SHARE * (self._recent - sides)
        # Like Student's t: a deviation estimated from few errors may be far too small.
        sides *= 1 + SHORT_HISTORY / (kept + PRIOR_POINTS)
        return sides[0], sides[1]

    def learn(self, error: Floats, where: Flags, starts_incident: Flags) -> None:
        """An incident's first error counts only among so many others that it barely moves a tail."""
        kept = where | (starts_incident & (self._count >= MIN_ERRORS_FOR_INCIDENTS))
        self._errors[self._series[kept], self._count[kept] % WINDOW] = error[kept]
        self._count += kept
        self._recent += RECENT_GAIN * where * (np.abs(error) / MEAN_ABSOLUTE_SIGMAS - self._recent)

    def restart(self, where: Flags, factor: Floats, min_deviation: Floats) -> None:
        """Forgets the errors, and starts again from the present deviation times `factor`."""
        deviation = np.maximum(self._mean_deviation * factor, min_deviation)
        self._errors[where] = np.inf
        self._count[where] = 0
        self._prior[where] = self._recent[where] = deviation[where]

    def _quantile(self, ordered: NDArray[np.float32], kept: Ints, share: float) -> Floats:
        position = share * np.maximum(kept - 1, 0)
        whole, starts = np.floor(position), self._series * ordered.shape[1]
        below, above = (
            np.where(kept > 0, ordered.take(starts + at.astype(np.int64)), 0) for at in (whole, np.ceil(position))
        )
        quantile: Floats = below + (above - below) * (position - whole)
        return quantile
