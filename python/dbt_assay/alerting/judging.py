"""Verdicts: each point of each watch, with the band that it is held to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from dbt_assay.alerting import thresholds
from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.points import NO_POINTS, Points, first_rows
from dbt_assay.alerting.scoping import in_scope
from dbt_assay.alerting.series import LABELS, in_series
from dbt_assay.alerting.watch import Watch
from dbt_assay.detection import SIGMAS, detect
from dbt_assay.model.config.policies import BUILT_IN, Learned
from dbt_assay.model.metrics import Metric

# So many series of one family are judged at the detector's own band. More share their chance of a false alarm.
_FULL_SENSITIVITY_SERIES = 10

# How many series a dataset's families have: those of its segments (True), and the rest.
FamilySizes = Counter[tuple[str, bool]]


@dataclass(frozen=True)
class Verdicts:
    """`points` are in order of series and time. Once judged they have the five columns that `detect` adds."""

    evidence: Evidence
    watch: Watch
    points: Points

    @property
    def metric(self) -> Metric:
        return self.evidence.describe(self.watch.metric)


def judge(watched: Sequence[tuple[Evidence, Watch]]) -> list[Verdicts]:
    """The learned bands of all datasets are found in one pass."""
    blocks = [block for evidence, watch in watched if (block := prepared(evidence, watch, points_of(evidence, watch)))]
    return with_bands(blocks, _family_sizes(blocks))


def points_of(evidence: Evidence, watch: Watch) -> Points:
    if not any(map(evidence.has, watch.stored_metrics)):
        return NO_POINTS
    return watch.source(evidence, watch) if watch.source else in_scope(evidence, watch, evidence.points(watch.metric))


def prepared(evidence: Evidence, watch: Watch, points: Points) -> Verdicts | None:
    """Judged if the watch learns nothing, and otherwise ready for the detector. None if there is nothing to judge."""
    if not points:
        return None
    if not watch.learns:
        return Verdicts(evidence, watch, thresholds.judge(evidence, watch.settings, points))
    points = in_series(points.where(~points["is_unusual"]))
    return Verdicts(evidence, watch, points) if points else None


def with_bands(blocks: Sequence[Verdicts], sizes: FamilySizes) -> list[Verdicts]:
    """The prepared blocks, judged, in their order."""
    learned = map(_reviewed, _detected([block for block in blocks if block.watch.learns], sizes))
    return [next(learned) if block.watch.learns else block for block in blocks]


def shared_sensitivity(series: int) -> float:
    """Widens the band so that, were noise normal, many series would raise no more false alarms than a few.

    It is one factor for every kind: a rate's shorter reach allows for its lighter tails, and widens in proportion.
    """
    normal = NormalDist()
    chance = normal.cdf(-SIGMAS) / max(1, series / _FULL_SENSITIVITY_SERIES)
    return SIGMAS / -normal.inv_cdf(chance)


def _family_sizes(blocks: Sequence[Verdicts]) -> FamilySizes:
    sizes: FamilySizes = Counter()
    for block in filter(lambda block: block.watch.learns and block.watch.policy in BUILT_IN, blocks):
        is_whole = block.points["segment"][first_rows(block.points["series_id"])].is_null
        sizes[block.evidence.plan.dataset, True] += int((~is_whole).sum())
        sizes[block.evidence.plan.dataset, False] += int(is_whole.sum())
    return sizes


def _detected(blocks: list[Verdicts], sizes: FamilySizes) -> Iterator[Verdicts]:
    if not blocks:
        return
    inputs = [_inputs(block, number, sizes) for number, block in enumerate(blocks)]
    lengths = [len(block.points) for block in blocks]
    frame = pd.DataFrame({name: np.concatenate([own[name] for own in inputs]) for name in inputs[0]}, copy=False)
    del inputs
    for name, labels in (("kind", map(_kind, blocks)), ("direction", map(_direction, blocks))):
        frame[name] = pd.Categorical(list(labels)).repeat(lengths)
    judged = detect(frame)
    results = {name: judged[name].to_numpy() for name in ("expected", "lower", "upper", "score", "is_anomaly")}
    for block, end, length in zip(blocks, np.cumsum(lengths), lengths, strict=True):
        own = {name: values[end - length : end] for name, values in results.items()}
        yield replace(block, points=block.points.assign(**own | _band(block.metric, own)))


def _inputs(block: Verdicts, number: int, sizes: FamilySizes) -> dict[str, np.ndarray]:
    points, watch, plan, metric = block.points, block.watch, block.evidence.plan, block.metric
    tuning = watch.settings.ml or Learned()
    sensitivity = np.full(len(points), tuning.sensitivity)
    if watch.policy in BUILT_IN:
        # The table's few series keep the detector's band.
        whole = 1 if watch.level == "table" else shared_sensitivity(sizes[plan.dataset, False])
        sensitivity *= np.where(points["segment"].is_null, whole, shared_sensitivity(sizes[plan.dataset, True]))
    is_accepted = np.zeros(len(points), dtype=bool)
    if any(alert.policy == watch.policy and not alert.is_open for alert in plan.alerts):
        # A shift is one alert for all the values of its column.
        is_accepted = plan.is_accepted(points, watch.metric, ("column_name", "segment") if watch.is_shift else LABELS)
    return {
        "series_id": points["series_id"] + (number << 32),
        "ts": points["ts"],
        "value": metric.offset + metric.scale * points["value"],
        "n": points["row_count"],
        "sensitivity": sensitivity,
        "is_accepted": is_accepted,
    }


def _kind(block: Verdicts) -> str:
    is_whole_table = block.watch.metric == "record_count" and block.evidence.plan.period is None
    return "total" if is_whole_table else block.metric.kind


def _direction(block: Verdicts) -> str:
    """As the detector sees it: upside down where it watches the share of bad rows."""
    direction = (block.watch.settings.ml and block.watch.settings.ml.direction) or block.watch.direction
    return {"up": "down", "down": "up"}.get(direction, direction) if block.metric.scale < 0 else direction


def _band(metric: Metric, judged: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """In the metric's own unit."""
    expected, one_edge, other_edge = (
        ((judged[name] - metric.offset) / metric.scale).clip(metric.floor, metric.ceiling) + 0.0  # Never -0.0.
        for name in ("expected", "lower", "upper")
    )
    return {"expected": expected, "lower": np.minimum(one_edge, other_edge), "upper": np.maximum(one_edge, other_edge)}


def _reviewed(block: Verdicts) -> Verdicts:
    points, watch = block.points, block.watch
    if watch.settings.ml and watch.settings.ml.min_change:
        least = np.abs(points["expected"]) * watch.settings.ml.min_change / 100
        points = points.assign(
            lower=np.minimum(points["lower"], (points["expected"] - least).clip(block.metric.floor)),
            upper=np.maximum(points["upper"], (points["expected"] + least).clip(None, block.metric.ceiling)),
            is_anomaly=points["is_anomaly"] & (np.abs(points["value"] - points["expected"]) > least),
        )
    return replace(block, points=watch.review(block.evidence, watch, points) if watch.review else points)
