"""The learned normal of each series. It predicts a band for the next point, and then learns from that point.

A band's half-width is the distance from the forecast to one of its edges, on the transformed scale.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dbt_assay.detection.arrays import Flags, Floats
from dbt_assay.detection.band import Band
from dbt_assay.detection.cycles import Cycles
from dbt_assay.detection.forecast import Forecaster
from dbt_assay.detection.grid import Grid
from dbt_assay.detection.invariants import Invariants
from dbt_assay.detection.kinds import LEARNING_POINTS, VOLUMES
from dbt_assay.detection.noise import Noise
from dbt_assay.detection.recurrence import Recurrence
from dbt_assay.detection.slow_drift import SlowDrift
from dbt_assay.detection.transform import Transform

# The half-width in standard deviations. A rate needs fewer, because it is bounded and has lighter tails.
SIGMAS = 4.1
RATE_SIGMAS = 3.9
# Noisy volumes come in bursts, so the upper half-width grows by this factor times its own share of the level.
BURSTINESS = 0.7
# An error of more than this many half-widths is a surprise. The forecast learns from it as if it were this large.
SURPRISE = 0.8
# An anomaly of more than this many half-widths starts an incident, during which nothing is learned.
INCIDENT_START = 1.5
# A quiet series' band is mostly the least change that matters. There, this many times the noise is enough to start one.
INCIDENT_START_NOISE = 3
# An incident goes on until the error falls below this many half-widths.
INCIDENT_END = 0.6
# A rate or mean over fewer rows than usual is noisier, by this power of the shortfall: half that of pure sampling.
SMALL_SAMPLE_POWER = 0.25
USUAL_N_GAIN = 0.1
# A recurring surprise is estimated from very few points, and may be off by this share.
RECURRENCE_UNCERTAINTY = 0.25


@dataclass(frozen=True)
class Prediction:
    """What the baseline expected of one point. Everything but `band` is on the transformed scale."""

    band: Band
    base_forecast: Floats  # The forecast without recurring surprises.
    forecast: Floats
    error: Floats
    half_width: Floats  # On the side of the error, at the default sensitivity.
    noise_half_width: Floats  # The part of `half_width` that noise accounts for.
    small_sample_factor: Floats
    is_new_slot: Flags  # Whether this is the first point on its weekday, or at its hour.


class Baseline:
    """Each step calls `predict` and then `learn`. Every array holds one entry for each series."""

    def __init__(self, grid: Grid, cycles: Cycles, initial: Floats) -> None:
        """`initial` holds the learning points, as levels or as growth, whichever the later points will be."""
        self._grid = grid
        self._cycles = cycles
        self._transform = Transform(grid.kind, initial, grid.n[:LEARNING_POINTS])
        transformed = self._transform.forward(initial)
        slots = cycles.slot[:LEARNING_POINTS].copy()
        if grid.kind == "total":
            slots[0] = -1  # The growth before the first point is only a guess.
        slot_count = int(max(cycles.slot.max(), cycles.fallback.max())) + 1
        self._forecaster = Forecaster(transformed, slots, slot_count, is_proportional=grid.kind in VOLUMES)
        self._noise = Noise(transformed, len(grid.value))
        self._weekly = Recurrence(cycles.in_week, repeats=3)
        self._monthly = Recurrence(cycles.in_month, repeats=2)
        self._slow_drift = SlowDrift(transformed)
        self.invariants = Invariants(grid.kind, initial, self._transform.unit)
        self._usual_n = np.median(np.fmax(grid.n[:LEARNING_POINTS], 1), axis=0)
        # The sign of the last error, where the last point was part of an incident or was an anomaly. Otherwise 0.
        self._incident_side = self._anomaly_side = np.zeros(initial.shape[1])

    def predict(self, step: int, value: Floats, is_accepted: Flags) -> Prediction:
        """`value` only chooses between forecasts that history cannot yet tell apart, or sets an accepted level."""
        grid = self._grid
        observed = self._transform.forward(value)
        base_forecast, forecast = self._forecast(step, observed, is_accepted)
        is_above = observed > forecast

        small_sample_factor = np.ones_like(forecast)
        if grid.kind not in VOLUMES:
            small_sample_factor = np.fmax(self._usual_n / np.maximum(grid.n[step], 1), 1) ** SMALL_SAMPLE_POWER
        noise_below, noise_above = self._noise_half_widths(forecast, small_sample_factor)
        floor = self._transform.min_half_width(forecast, grid.n[step])
        floor = floor + RECURRENCE_UNCERTAINTY * np.abs(forecast - base_forecast)
        below = np.sqrt(noise_below**2 + floor**2)
        above = np.sqrt(noise_above**2 + floor**2)
        if grid.kind == "rate":
            correction = self._slow_drift.correction((below + above) / 2)
            base_forecast, forecast = base_forecast + correction, forecast + correction

        sensitivity = grid.sensitivity[step]
        edges = (forecast, forecast - below / sensitivity, forecast + above / sensitivity)
        is_new_slot = (self._forecaster.visits == 0) & (self._incident_side == 0)
        return Prediction(
            band=self.invariants.apply(Band(*map(self._transform.inverse, edges)), is_new_slot),
            base_forecast=base_forecast,
            forecast=forecast,
            error=observed - forecast,
            half_width=np.where(observed > forecast, above, below),
            noise_half_width=np.where(is_above, noise_above, noise_below),
            small_sample_factor=small_sample_factor,
            is_new_slot=is_new_slot,
        )

    def learn(self, step: int, prediction: Prediction, value: Floats, is_anomaly: Flags, is_usable: Flags) -> None:
        error, half_width, is_new_slot = prediction.error, prediction.half_width, prediction.is_new_slot
        was_in_incident = self._incident_side != 0
        is_in_incident = self._track_incidents(prediction, value, is_anomaly)
        learns = is_usable & ~is_in_incident

        limit = np.where(is_new_slot & ~is_anomaly, np.inf, SURPRISE * half_width)
        clipped = prediction.base_forecast + error.clip(-limit, limit)
        self._forecaster.learn(clipped, learns, half_width)
        self._slow_drift.learn(clipped, learns)

        noise = error.clip(-INCIDENT_START * half_width, INCIDENT_START * half_width) / prediction.small_sample_factor
        self._noise.learn(noise, learns & ~is_new_slot, starts_incident=is_in_incident & ~was_in_incident)

        base_error = error + prediction.forecast - prediction.base_forecast
        surprise = base_error * ((np.abs(base_error) > SURPRISE * half_width) & ~is_new_slot)
        self._weekly.learn(step, surprise)
        self._monthly.learn(step, surprise)

        self.invariants.learn(value, prediction.band.expected, learns)
        n = self._grid.n[step]
        self._usual_n += np.where(learns & (n > 0), USUAL_N_GAIN * (n - self._usual_n), 0)

    def _forecast(self, step: int, observed: Floats, is_accepted: Flags) -> tuple[Floats, Floats]:
        """Returns the forecast without recurring surprises, and the forecast with them."""
        cycles = self._cycles
        periods = cycles.gap[step] / cycles.usual_gap[step]
        base = self._forecaster.predict(cycles.slot[step], cycles.fallback[step], periods, observed)
        weekly = self._weekly.effect(step, observed - base)
        monthly = self._monthly.effect(step, observed - base)
        forecast = base + np.where(weekly != 0, weekly, monthly)
        if not is_accepted.any():
            return base, forecast
        self._accept(step, is_accepted, observed, forecast)
        return np.where(is_accepted, base + observed - forecast, base), np.where(is_accepted, observed, forecast)

    def _noise_half_widths(self, forecast: Floats, small_sample_factor: Floats) -> tuple[Floats, Floats]:
        """Returns how far noise alone may take a point below the forecast, and above it."""
        sigmas = RATE_SIGMAS if self._grid.kind == "rate" else SIGMAS
        below, above = (sigmas * small_sample_factor * deviation for deviation in self._noise.deviations())
        if self._grid.kind in VOLUMES:
            above *= 1 + BURSTINESS * np.minimum(above / (np.abs(forecast) + 1), 1)
        return below, above

    def _track_incidents(self, prediction: Prediction, value: Floats, is_anomaly: Flags) -> Flags:
        """Returns whether each point is part of an incident, and remembers that for the next step."""
        size, side = np.abs(prediction.error), np.sign(prediction.error)
        clear_size = np.minimum(
            INCIDENT_START * prediction.half_width, INCIDENT_START_NOISE * prediction.noise_half_width
        )
        is_missing_load = (value == 0) & self.invariants.expects_load(prediction.band.expected)
        is_second_in_a_row = self._anomaly_side * side > 0
        begins = is_anomaly & (
            (size > clear_size) | is_missing_load | self._slow_drift.has_drifted | is_second_in_a_row
        )
        # A shift may slip inside the band for a point or two, as on a quiet weekend, without having ended.
        is_still_off = self._incident_side * prediction.error > INCIDENT_END * prediction.half_width
        goes_on = np.where(is_anomaly, self._incident_side != 0, is_still_off)

        is_in_incident: Flags = (begins | goes_on) & ~prediction.is_new_slot
        self._incident_side = side * is_in_incident
        self._anomaly_side = side * (is_anomaly & ~prediction.is_new_slot)
        return is_in_incident

    def _accept(self, step: int, where: Flags, observed: Floats, forecast: Floats) -> None:
        """Keeps the cycle, scaled to the accepted level, and starts to learn the noise again."""
        is_scaled = where & (forecast > 0) & (observed >= 0) & (self._grid.kind in VOLUMES)
        factor = np.where(is_scaled, (observed + 1) / (np.abs(forecast) + 1), 1)
        self._forecaster.rebase(where, factor, observed - factor * forecast)
        min_deviation = self._transform.min_half_width(observed, self._grid.n[step]) / 2
        self._noise.restart(where, np.maximum(factor, 1), min_deviation)
        self._slow_drift.restart(where, observed)
        self.invariants.restart(where, self._transform.inverse(observed))
