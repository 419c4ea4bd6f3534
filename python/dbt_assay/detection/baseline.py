"""The learned normal of each series: it gives a band for the next point, then learns from that point."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats
from dbt_assay.detection.band import Band
from dbt_assay.detection.cycles import Cycles
from dbt_assay.detection.forecast import Forecaster
from dbt_assay.detection.grid import Grid
from dbt_assay.detection.invariants import Habits
from dbt_assay.detection.kinds import LEARNING_POINTS, VOLUMES
from dbt_assay.detection.noise import Noise
from dbt_assay.detection.recurrence import Recurrence
from dbt_assay.detection.slow_drift import Creep
from dbt_assay.detection.transform import Ruler

# The band reaches this many deviations from the forecast; fewer for a rate, which is bounded and has lighter tails.
SIGMAS, RATE_SIGMAS = 4.1, 3.9
# Noisy volumes come in bursts: the reach above grows by this much of its own share of the level.
BURSTINESS = 0.7
# In reaches: an error past SURPRISE teaches no more than one at it, and an anomaly past HOLD teaches nothing.
SURPRISE, HOLD = 0.8, 1.5
# On a quiet series, whose reach is mostly the least change that matters, this many times the noise's part also holds.
HOLD_NOISE = 3
# An incident goes on until the error falls below this many reaches.
RETURN = 0.6
# A rate or mean over fewer rows than usual is noisier, by this power of the shortfall: half that of pure sampling.
THIN_POWER = 0.25
USUAL_N_GAIN = 0.1
# A recurring surprise is known from very few points, and may be off by this share.
RECURRENCE_DOUBT = 0.25


@dataclass(frozen=True)
class Outlook:
    """What the baseline held of one point before learning from it. All but `band` is on the ruler's scale."""

    band: Band
    plain: Floats  # The forecast without recurring surprises.
    forecast: Floats
    error: Floats
    reach: Floats  # From the forecast to the band's edge, on the error's side, at the default sensitivity.
    noise_reach: Floats  # The part of it that noise accounts for.
    thinness: Floats
    is_new_slot: Flags


class Baseline:
    """Each step calls `outlook`, then `learn`. All arrays hold one entry a series."""

    def __init__(self, grid: Grid, cycles: Cycles, first: Floats) -> None:
        """`first` holds the learning points, in the terms in which later ones will be given."""
        self._grid, self._cycles = grid, cycles
        self._ruler = Ruler(grid.kind, first, grid.n[:LEARNING_POINTS])
        marks = self._ruler.measure(first)
        slots = cycles.slot[:LEARNING_POINTS].copy()
        if grid.kind == "total":
            slots[0] = -1  # The growth before the first point is a guess.
        slot_count = int(max(cycles.slot.max(), cycles.fallback.max())) + 1
        self._forecaster = Forecaster(marks, slots, slot_count, is_proportional=grid.kind in VOLUMES)
        self._noise = Noise(marks, len(grid.value))
        self._weekly, self._monthly = Recurrence(cycles.in_week, repeats=3), Recurrence(cycles.in_month, repeats=2)
        self._creep = Creep(marks)
        self.habits = Habits(grid.kind, first, self._ruler.unit)
        self._usual_n = np.median(np.fmax(grid.n[:LEARNING_POINTS], 1), axis=0)
        self._held_side = self._anomaly_side = np.zeros(first.shape[1])

    def outlook(self, step: int, value: Floats, accepts: Flags) -> Outlook:
        """`value` only chooses between forecasts that history cannot yet tell apart, or is accepted as the level."""
        grid, cycles, ruler = self._grid, self._cycles, self._ruler
        mark = ruler.measure(value)
        periods = cycles.gap[step] / cycles.usual_gap[step]
        plain = self._forecaster.predict(cycles.slot[step], cycles.fallback[step], periods, mark)
        weekly = self._weekly.effect(step, mark - plain)
        forecast = plain + np.where(weekly != 0, weekly, self._monthly.effect(step, mark - plain))
        if accepts.any():
            self._accept(step, accepts, mark, forecast)
            plain, forecast = np.where(accepts, plain + mark - forecast, plain), np.where(accepts, mark, forecast)

        thinness = np.ones_like(plain)
        if grid.kind not in VOLUMES:
            thinness = np.fmax(self._usual_n / np.maximum(grid.n[step], 1), 1) ** THIN_POWER
        sigmas = RATE_SIGMAS if grid.kind == "rate" else SIGMAS
        below, above = (sigmas * thinness * side for side in self._noise.deviations())
        if grid.kind in VOLUMES:
            above *= 1 + BURSTINESS * np.minimum(above / (np.abs(forecast) + 1), 1)
        noise_reach = np.where(mark > forecast, above, below)
        floor = ruler.least_reach(forecast, grid.n[step]) + RECURRENCE_DOUBT * np.abs(forecast - plain)
        below, above = np.sqrt(below**2 + floor**2), np.sqrt(above**2 + floor**2)
        if grid.kind == "rate":
            correction = self._creep.correction((below + above) / 2)
            plain, forecast = plain + correction, forecast + correction

        sensitivity = grid.sensitivity[step]
        band = Band(*map(ruler.value, (forecast, forecast - below / sensitivity, forecast + above / sensitivity)))
        is_new_slot = (self._forecaster.visits == 0) & (self._held_side == 0)
        band = self.habits.apply(band, is_new_slot)
        reach = np.where(mark > forecast, above, below)
        return Outlook(band, plain, forecast, mark - forecast, reach, noise_reach, thinness, is_new_slot)

    def learn(self, step: int, outlook: Outlook, value: Floats, is_anomaly: Flags, is_usable: Flags) -> None:
        error, reach = outlook.error, outlook.reach
        was_held = self._held_side != 0
        is_held = self._hold(outlook, value, is_anomaly)
        learns = is_usable & ~is_held

        limit = np.where(outlook.is_new_slot & ~is_anomaly, np.inf, SURPRISE * reach)
        lesson = outlook.plain + error.clip(-limit, limit)
        self._forecaster.learn(lesson, learns, reach)
        self._creep.learn(lesson, learns)
        noise = error.clip(-HOLD * reach, HOLD * reach) / outlook.thinness
        self._noise.learn(noise, learns & ~outlook.is_new_slot, is_incident=is_held & ~was_held)
        plain_error = error + outlook.forecast - outlook.plain
        surprise = plain_error * ((np.abs(plain_error) > SURPRISE * reach) & ~outlook.is_new_slot)
        self._weekly.learn(step, surprise)
        self._monthly.learn(step, surprise)
        self.habits.learn(value, outlook.band.expected, learns)
        n = self._grid.n[step]
        self._usual_n += np.where(learns & (n > 0), USUAL_N_GAIN * (n - self._usual_n), 0)

    def _hold(self, outlook: Outlook, value: Floats, is_anomaly: Flags) -> Flags:
        """Whether the point is part of an incident, during which the baseline stands still."""
        size, side = np.abs(outlook.error), np.sign(outlook.error)
        is_clear = size > np.minimum(HOLD * outlook.reach, HOLD_NOISE * outlook.noise_reach)
        is_empty = (value == 0) & self.habits.expects_load(outlook.band.expected)
        begins = is_anomaly & (is_clear | is_empty | self._creep.has_strayed | (self._anomaly_side * side > 0))
        # A shift may slip inside the band for a point or two, as on a quiet weekend, without having ended.
        goes_on = np.where(is_anomaly, self._held_side != 0, self._held_side * outlook.error > RETURN * outlook.reach)
        is_held: Flags = (begins | goes_on) & ~outlook.is_new_slot
        self._held_side, self._anomaly_side = side * is_held, side * (is_anomaly & ~outlook.is_new_slot)
        return is_held

    def _accept(self, step: int, where: Flags, mark: Floats, forecast: Floats) -> None:
        """Keep the cycle, scaled to the accepted level, and learn the noise afresh."""
        is_scaled = where & (forecast > 0) & (mark >= 0) & (self._grid.kind in VOLUMES)
        factor = np.where(is_scaled, (mark + 1) / (np.abs(forecast) + 1), 1)
        self._forecaster.rebase(where, factor, mark - factor * forecast)
        least = self._ruler.least_reach(mark, self._grid.n[step]) / 2
        self._noise.restart(where, np.maximum(factor, 1), least)
        self._creep.restart(where, mark)
        self.habits.restart(where, self._ruler.value(mark))
