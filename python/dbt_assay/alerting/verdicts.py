"""Judges the points of each monitor: gives each one a band, and says whether it is an anomaly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from dbt_assay.alerting import thresholds
from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Monitor
from dbt_assay.alerting.points import NO_POINTS, Points, first_rows
from dbt_assay.alerting.scoping import points_in_scope
from dbt_assay.alerting.series import LABELS, into_series
from dbt_assay.detection import SIGMAS, detect
from dbt_assay.model.config.policies import Learned
from dbt_assay.model.metrics import Metric

# A family of up to this many series is judged with the detector's own band. A larger one gets wider bands.
_FULL_SENSITIVITY_SERIES = 10
_VERDICT_COLUMNS = ("expected", "lower", "upper", "score", "is_anomaly")

# A dataset's series form two families, each of which shares one chance of a false alarm: the series of its segments,
# and the rest. This counts them by dataset and by whether they are of segments.
FamilySizes = Counter[tuple[str, bool]]


@dataclass(frozen=True)
class Verdicts:
    """One monitor's points in one dataset, ordered by series and time. Judging adds `_VERDICT_COLUMNS` to them."""

    history: DatasetHistory
    monitor: Monitor
    points: Points

    @property
    def metric(self) -> Metric:
        return self.history.describe(self.monitor.metric)


def judge(monitored: Sequence[tuple[DatasetHistory, Monitor]]) -> list[Verdicts]:
    """Judges the monitors of many datasets, with one call of the detector for them all."""
    prepared = (prepare(history, monitor, points_of(history, monitor)) for history, monitor in monitored)
    pending = [verdicts for verdicts in prepared if verdicts]
    return add_learned_bands(pending, _family_sizes(pending))


def points_of(history: DatasetHistory, monitor: Monitor) -> Points:
    if not any(map(history.has, monitor.stored_metrics)):
        return NO_POINTS
    if monitor.hooks.points:
        return monitor.hooks.points(history, monitor)
    return points_in_scope(history, monitor, history.points(monitor.metric))


def prepare(history: DatasetHistory, monitor: Monitor, points: Points) -> Verdicts | None:
    """Judges the points by a fixed threshold, or orders them for the detector. Returns None if there are none."""
    if not points:
        return None
    if not monitor.learns:
        return Verdicts(history, monitor, thresholds.judge(history, monitor.settings, points))
    points = into_series(points.where(~points["is_unusual"]))
    return Verdicts(history, monitor, points) if points else None


def add_learned_bands(prepared: Sequence[Verdicts], sizes: FamilySizes) -> list[Verdicts]:
    """Judges those that `prepare` has left for the detector. The order is kept."""
    detected = _detect([verdicts for verdicts in prepared if verdicts.monitor.learns], sizes)
    return [_review(next(detected)) if verdicts.monitor.learns else verdicts for verdicts in prepared]


def shared_sensitivity(series: int) -> float:
    """Returns the sensitivity at which this many series would raise no more false alarms than ten, in normal noise.

    The same factor serves every kind of series: a rate's narrower band widens in proportion.
    """
    normal = NormalDist()
    chance = normal.cdf(-SIGMAS) / max(1, series / _FULL_SENSITIVITY_SERIES)
    return SIGMAS / -normal.inv_cdf(chance)


def is_in_family(monitor: Monitor) -> bool:
    """The user's own policies are never widened, so their series belong to no family."""
    return monitor.learns and monitor.is_built_in


def _family_sizes(prepared: Sequence[Verdicts]) -> FamilySizes:
    sizes: FamilySizes = Counter()
    for verdicts in prepared:
        if is_in_family(verdicts.monitor):
            points, dataset = verdicts.points, verdicts.history.plan.dataset
            is_whole = points["segment"][first_rows(points["series_id"])].is_null
            sizes[dataset, True] += int((~is_whole).sum())
            sizes[dataset, False] += int(is_whole.sum())
    return sizes


def _detect(prepared: list[Verdicts], sizes: FamilySizes) -> Iterator[Verdicts]:
    inputs = [_detector_inputs(verdicts, number, sizes) for number, verdicts in enumerate(prepared)]
    frame = pd.DataFrame({name: np.concatenate([part[name] for part in inputs]) for name in inputs[0]}, copy=False)
    del inputs  # Frees memory for the detector.
    lengths = [len(verdicts.points) for verdicts in prepared]
    frame["kind"] = pd.Categorical(list(map(_kind, prepared))).repeat(lengths)
    frame["direction"] = pd.Categorical(list(map(_direction, prepared))).repeat(lengths)

    judged = detect(frame)
    results = {name: judged[name].to_numpy() for name in _VERDICT_COLUMNS}
    for verdicts, end, length in zip(prepared, np.cumsum(lengths), lengths, strict=True):
        columns = {name: values[end - length : end] for name, values in results.items()}
        columns |= _band_in_unit(verdicts.metric, columns)
        yield replace(verdicts, points=verdicts.points.assign(**columns))


def _detector_inputs(verdicts: Verdicts, number: int, sizes: FamilySizes) -> dict[str, np.ndarray]:
    """`number` keeps the series ids apart from those of the other monitors."""
    points, monitor, plan, metric = verdicts.points, verdicts.monitor, verdicts.history.plan, verdicts.metric
    sensitivity = np.full(len(points), (monitor.settings.ml or Learned()).sensitivity)
    if is_in_family(monitor):
        # The few series of the table itself keep the detector's band.
        of_whole = 1 if monitor.level == "table" else shared_sensitivity(sizes[plan.dataset, False])
        of_segments = shared_sensitivity(sizes[plan.dataset, True])
        sensitivity *= np.where(points["segment"].is_null, of_whole, of_segments)

    is_accepted = np.zeros(len(points), dtype=bool)
    if any(alert.policy == monitor.policy and not alert.is_open for alert in plan.alerts):
        # One alert on a shift stands for all the values of its column.
        labels = ("column_name", "segment") if monitor.is_shift else LABELS
        is_accepted = plan.is_accepted(points, monitor.metric, labels)
    return {
        "series_id": points["series_id"] + (number << 32),
        "ts": points["ts"],
        "value": metric.offset + metric.scale * points["value"],
        "n": points["row_count"],
        "sensitivity": sensitivity,
        "is_accepted": is_accepted,
    }


def _kind(verdicts: Verdicts) -> str:
    counts_whole_table = verdicts.monitor.metric == "record_count" and verdicts.history.plan.period is None
    return "total" if counts_whole_table else verdicts.metric.kind


def _direction(verdicts: Verdicts) -> str:
    """Returns the direction as the detector sees it, which is reversed where it is given the share of bad rows."""
    tuning = verdicts.monitor.settings.ml
    direction = (tuning and tuning.direction) or verdicts.monitor.direction
    if verdicts.metric.scale < 0:
        return {"up": "down", "down": "up", "both": "both"}[direction]
    return direction


def _band_in_unit(metric: Metric, judged: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    def in_unit(name: str) -> np.ndarray:
        values: np.ndarray = (judged[name] - metric.offset) / metric.scale
        return values.clip(metric.floor, metric.ceiling) + 0.0  # Adding 0.0 turns -0.0 into 0.0.

    edges = in_unit("lower"), in_unit("upper")  # A negative scale swaps them.
    return {"expected": in_unit("expected"), "lower": np.minimum(*edges), "upper": np.maximum(*edges)}


def _review(verdicts: Verdicts) -> Verdicts:
    """Applies the policy's `min_change`, and then the monitor's own review."""
    points, monitor, metric = verdicts.points, verdicts.monitor, verdicts.metric
    if monitor.settings.ml and monitor.settings.ml.min_change:
        expected = points["expected"]
        min_change = np.abs(expected) * monitor.settings.ml.min_change / 100
        points = points.assign(
            lower=np.minimum(points["lower"], (expected - min_change).clip(metric.floor)),
            upper=np.maximum(points["upper"], (expected + min_change).clip(None, metric.ceiling)),
            is_anomaly=points["is_anomaly"] & (np.abs(points["value"] - expected) > min_change),
        )
    if monitor.hooks.review:
        points = monitor.hooks.review(verdicts.history, monitor, points)
    return replace(verdicts, points=points)
