"""Forecasts the next point with several exponential smoothers, weighted by their past errors."""

from __future__ import annotations

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats, Ints

# Each row is one smoother: the share of an error that goes to its level, its cycle and its slope.
GAINS = np.array(
    [
        (0.03, 0.0, 0.0),
        (0.2, 0.0, 0.0),
        (0.7, 0.0, 0.0),
        (0.4, 0.0, 0.08),
        (0.03, 0.08, 0.0),
        (0.2, 0.08, 0.0),
        (0.6, 0.08, 0.0),
        (0.05, 0.4, 0.0),
        (0.3, 0.3, 0.0),
        (0.2, 0.15, 0.02),
    ]
)
LEVEL_GAIN, CYCLE_GAIN, SLOPE_GAIN = GAINS.T[:, :, None]
HAS_CYCLE, HAS_SLOPE = CYCLE_GAIN > 0, SLOPE_GAIN > 0
# A smoother's loss is the sum of its absolute errors, each fading by this factor a step. Its weight is 1 / loss ** 4.
LOSS_MEMORY = 0.97


class Forecaster:
    """The state is held in [smoother, series] arrays. Each step calls `predict` and then `learn`.

    A slot is a place in the cycle, such as a weekday, and `visits` counts the points that have been learned in it.
    """

    def __init__(self, initial: Floats, slots: Ints, slot_count: int, is_proportional: bool) -> None:
        """Starts from the learning points. A point with a negative slot does not count towards the cycle."""
        length, width = initial.shape
        steps = np.diff(initial, axis=0)
        is_steady = (steps > 0).all(axis=0) | (steps < 0).all(axis=0)
        slope = np.where(is_steady, np.median(steps, axis=0), 0)
        detrended = initial + slope * np.arange(length)[::-1, None]
        level = np.median(detrended, axis=0)

        self._series = np.arange(width)
        self._level = np.tile(level, (len(GAINS), 1))
        self._slope = HAS_SLOPE * slope
        self._loss = np.zeros_like(self._level)
        self._points = np.full(width, float(length))
        self._visits = np.zeros(slot_count * width)
        offsets = np.zeros(slot_count * width)
        for values, slot in zip(detrended, slots, strict=True):
            cell = (slot * width + self._series)[slot >= 0]
            self._visits[cell] += 1
            offsets[cell] += ((values - level)[slot >= 0] - offsets[cell]) / self._visits[cell]
        self._cycle = HAS_CYCLE * offsets
        self._is_proportional = is_proportional
        self._cycle_scale = np.ones(width)
        self._last_level = np.abs(level)
        self._amplitude = 1 + np.abs(offsets).reshape(slot_count, width).max(axis=0)

    def predict(self, slot: Ints, fallback: Ints, periods: Floats, observed: Floats) -> Floats:
        """Returns the forecast for a point in `slot` that comes `periods` after the last one.

        One visit cannot tell a cycle from an accident. So on the second visit the forecast is either the flat one or
        the cyclic one, whichever is nearer to `observed`.
        """
        width = len(self._series)
        self._cell = slot * width + self._series
        self.visits = self._visits[self._cell]
        self._offset = self._cycle.take(np.where(self.visits > 0, self._cell, fallback * width + self._series), axis=1)
        self._level += self._slope * periods
        self._forecasts = self._level + self._offset * self._cycle_scale
        loss = self._loss + 1e-12
        weight = np.square(np.square(loss.min(axis=0) / loss))
        forecast: Floats = (weight * self._forecasts).sum(axis=0) / weight.sum(axis=0)
        if (self.visits == 1).any():
            flat, cyclic = (self._forecasts[rows[:, 0]].mean(axis=0) for rows in (~HAS_CYCLE, HAS_CYCLE))
            nearer = np.where(np.abs(observed - flat) < np.abs(observed - cyclic), flat, cyclic)
            forecast = np.where(self.visits == 1, nearer, forecast)
        return forecast

    def learn(self, observed: Floats, where: Flags, half_width: Floats) -> None:
        """Moves towards `observed`. A slot's first point, or a second one far from it, changes only that slot."""
        error = (observed - self._forecasts) * where
        clipped = np.minimum(np.maximum(error, -half_width), half_width)
        self._points += where
        level_gain = np.maximum(LEVEL_GAIN, 1 / self._points)
        cycle_gain = np.maximum(CYCLE_GAIN, 1 / (self.visits + 1)) * (1 - level_gain)
        step = error
        if (self.visits < 2).any():
            starts_slot = HAS_CYCLE & ((self.visits == 0) | ((self.visits == 1) & (np.abs(error) > half_width)))
            step = np.where(self.visits == 0, clipped, error) * ~starts_slot
            cycle_gain = np.where(starts_slot, 1, cycle_gain)
        self._level += level_gain * step
        self._slope += SLOPE_GAIN * step
        self._cycle[:, self._cell] = self._offset + cycle_gain * HAS_CYCLE * error / self._cycle_scale
        self._loss += (np.abs(clipped) - (1 - LOSS_MEMORY) * self._loss) * (where & (self.visits > 0))
        self._visits[self._cell] += where
        if self._is_proportional:
            self._stretch_cycle(observed, where)

    def _stretch_cycle(self, observed: Floats, where: Flags) -> None:
        """Lets the cycle grow with the level. Adding the amplitude keeps the ratio stable at a level near zero."""
        level = np.abs(self._level[HAS_CYCLE[:, 0]].mean(axis=0))
        self._amplitude = np.maximum(self._amplitude, np.abs(observed - level) * where)
        self._cycle_scale *= (level + self._amplitude) / (self._last_level + self._amplitude)
        self._last_level = level

    def rebase(self, where: Flags, factor: Floats, shift: Floats) -> None:
        """Carries what was learned to a new level: each forecast is multiplied by `factor` and moved by `shift`."""
        factor, shift = np.where(where, factor, 1), np.where(where, shift, 0)
        self._level = self._level * factor + shift
        self._forecasts = self._forecasts * factor + shift
        self._slope *= factor
        self._cycle_scale *= factor
        self._amplitude *= factor
        self._last_level = np.where(where, np.abs(self._level[HAS_CYCLE[:, 0]].mean(axis=0)), self._last_level)
        self._points[where] = 1
