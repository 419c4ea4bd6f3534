"""Policies on the shares of a column's top values or patterns.

The detector learns each share's usual movement. A chi-squared test then sets aside what sampling would explain.
"""

from typing import Any

import numpy as np
import pandas as pd

from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.labels import Labels
from dbt_assay.alerting.points import NO_POINTS, Point, Points, first_rows, looked_up
from dbt_assay.alerting.scoping import in_scope
from dbt_assay.alerting.watch import Watch, is_measurement
from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.model.formatting import figure, quoted

TOP = 10
# History lists this many values of an observation, each held by at least so many rows.
_LISTED, _LEAST_ROWS = 20, 5
# In percent of the non-empty rows: the least that must change value, and the least share worth following.
MIN_SHIFT, MIN_SHARE = 10.0, 2.0
# The chance that sampling alone passes a test, for all of a dataset's columns together.
_ALPHA = 1e-4
_OBSERVATION, _VALUE = ("column_name", "observed_at"), ("column_name", "dimension")


def shift_watch(policy: str, metric: str, counted: str) -> Watch:
    """Alerts once a column, on the share of rows that would have to change to restore the expected shares."""
    reads = (counted, "completeness")
    return Watch(
        policy, metric, reads=reads, source=_followed, review=_shifts, suits=is_measurement, message=_shift_message
    )


def entries_watch(policy: str) -> Watch:
    """Alerts on each value that enters or leaves the top."""
    return Watch(
        policy,
        "value_share",
        reads=("top_value", "completeness"),
        source=_contenders,
        review=_entries,
        suits=is_measurement,
        message=_entry_message,
    )


def _counts(evidence: Evidence, watch: Watch) -> Points:
    """The listed values with their `rows`, and the non-empty rows of their column as `row_count`."""
    counts = _without_rounding(evidence, in_scope(evidence, watch, evidence.points(watch.reads[0])))
    filled = evidence.points("completeness")
    filled = filled.where(filled["segment"].is_null & (filled["value"] > 0))
    rows = counts.find_in(filled, _OBSERVATION)
    row_count = looked_up((filled["row_count"] * filled["value"] / 100).round(), rows)
    return counts.assign(rows=counts["value"], row_count=row_count).where(rows >= 0)


def _without_rounding(evidence: Evidence, counts: Points) -> Points:
    """Fractions that agree to 9 digits are one value."""
    is_number = counts["column_name"].where(lambda name: evidence.schema[name].type_class == "number")
    is_fraction = is_number & counts["dimension"].where(lambda text: "." in text)
    if not is_fraction.any():
        return counts
    texts = np.array(counts.values("dimension"), dtype=object)
    texts[is_fraction] = [f"{float(text):.9g}" for text in texts[is_fraction]]
    counts = counts.assign(dimension=Labels.of(texts))
    groups = counts.groups([*_OBSERVATION, "dimension"])
    return counts.take(first_rows(groups)).assign(value=np.bincount(groups, counts["value"]))


def _shares(counts: Points, is_followed: Flags) -> Points:
    """Each followed value's share in every observation of its column. One not listed gets the most that it could be."""
    if not is_followed.any():
        return NO_POINTS
    groups = counts.groups(_OBSERVATION)
    observations = counts.take(first_rows(groups))
    least = np.full(len(observations), np.inf)
    np.minimum.at(least, groups, counts["rows"])
    cut_off = np.where(np.bincount(groups) >= _LISTED, least, _LEAST_ROWS - 1)
    unlisted = np.minimum(cut_off, (observations["row_count"] - np.bincount(groups, counts["rows"])).clip(0))

    followed = counts.where(is_followed)
    values = followed.take(first_rows(followed.groups(_VALUE)))
    observation, value = _equal_pairs(observations["column_name"].codes, values["column_name"].codes)
    grid = observations.take(observation).assign(dimension=values["dimension"][value])
    rows = looked_up(counts["rows"], grid.find_in(counts, [*_OBSERVATION, "dimension"]))
    share = 100 * np.where(np.isnan(rows), unlisted[observation], rows) / grid["row_count"]
    return grid.assign(rows=rows, value=share.clip(0, 100))


def _equal_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The positions on each side of every pair of equal numbers, as in a join."""
    order = np.argsort(right, kind="stable")
    starts, ends = np.searchsorted(right[order], left), np.searchsorted(right[order], left, side="right")
    lefts = np.repeat(np.arange(len(left)), ends - starts)
    return lefts, order[np.arange(len(lefts)) + (ends - np.cumsum(ends - starts))[lefts]]


def _followed(evidence: Evidence, watch: Watch) -> Points:
    if not evidence.has(watch.reads[0]):
        return NO_POINTS
    counts = _counts(evidence, watch)
    return _shares(counts, 100 * counts["rows"] >= MIN_SHARE * counts["row_count"])


def _contenders(evidence: Evidence, watch: Watch) -> Points:
    """The values that have been in the top, of the columns whose top has not always been the same."""
    if not evidence.has(watch.reads[0]):
        return NO_POINTS
    counts = _counts(evidence, watch)
    is_top = _is_top(counts, "rows")
    top = counts.where(is_top)
    columns, values = top.groups(["column_name"]), top.groups(_VALUE)
    times = np.bincount(columns[first_rows(top.groups(_OBSERVATION))])
    contested = top["column_name"][np.bincount(values)[values] < times[columns]].distinct()
    return _shares(counts, is_top & counts["column_name"].is_in(set(contested)))


def _is_top(points: Points, by: str) -> Flags:
    """Within its observation. Values that tie share the better place."""
    ranks = pd.Series(points[by]).groupby(points.groups(_OBSERVATION)).rank(method="min", ascending=False)
    return ranks.to_numpy() <= TOP


def _chi_squared(verdicts: Points) -> Floats:
    """Each value's term. Dividing by the mean of the two counts keeps it finite for a value never seen before."""
    mean = (verdicts["value"] + verdicts["expected"]) / 2
    squares = verdicts["row_count"] / 100 * (verdicts["value"] - verdicts["expected"]) ** 2
    terms: Floats = np.divide(squares, mean, out=np.zeros(len(mean)), where=mean > 0)
    return terms


def _critical(degrees: Any, tests: int) -> Any:
    from scipy.special import chdtri

    return chdtri(degrees, _ALPHA / tests)


def _shifts(evidence: Evidence, watch: Watch, verdicts: Points) -> Points:
    # The value that moved most comes first, and stands for its observation.
    size = np.abs(verdicts["value"] - verdicts["expected"])
    terms = verdicts.take(np.lexsort((-size, verdicts["observed_at"], verdicts["column_name"].codes)))
    groups = terms.groups(_OBSERVATION)
    points = terms.take(starts := first_rows(groups))
    change = terms["value"] - terms["expected"]
    rise, fall = np.bincount(groups, np.fmax(change, 0)), np.bincount(groups, np.fmax(-change, 0))
    shift = np.where(np.isnan(change[starts]), np.nan, np.maximum(rise, fall).clip(0, 100))
    scores = np.where(terms["is_anomaly"], terms["score"], np.minimum(terms["score"], 1))
    sensitivity = watch.settings.ml.sensitivity if watch.settings.ml else 1
    score = np.minimum(np.fmax.reduceat(scores, starts), sensitivity * shift / MIN_SHIFT)
    if (score > 1).any():
        columns = watch.columns or len(points["column_name"].distinct())
        critical = _critical(np.maximum(np.bincount(groups) - 1, 1), columns)
        score = np.minimum(score, np.sqrt(np.bincount(groups, _chi_squared(terms)) / critical))
    with np.errstate(divide="ignore", invalid="ignore"):
        upper = np.minimum(shift / score, 100)
    return points.assign(
        mover=points["dimension"],
        share=points["value"],
        usual_share=points["expected"],
        series_id=points.groups(["column_name"]),
        dimension=Labels.repeated(None, len(points)),
        value=np.nan_to_num(shift),
        expected=shift * 0,
        lower=shift * 0,
        upper=upper,
        score=score,
        is_anomaly=score > 1,
    )


def _entries(evidence: Evidence, watch: Watch, verdicts: Points) -> Points:
    if not verdicts["is_anomaly"].any():
        return verdicts
    is_top = ~np.isnan(verdicts["rows"]) & _is_top(verdicts, "value")
    was_top = (verdicts["expected"] * verdicts["row_count"] >= 100 * _LEAST_ROWS) & _is_top(verdicts, "expected")
    has_risen = verdicts["value"] > verdicts["expected"]
    is_beyond_sampling = _chi_squared(verdicts) > _critical(1, len(first_rows(verdicts["series_id"])))
    has_crossed = (is_top != was_top) & (is_top == has_risen)
    return verdicts.assign(is_anomaly=verdicts["is_anomaly"] & has_crossed & is_beyond_sampling)


def _movement(share: float, usual: float) -> str:
    return f"{figure('value_share', share)} of the rows; expected {figure('value_share', round(usual, 1))}."


def _shift_message(point: Point) -> str:
    what = "values" if point["metric"] == "top_value" else "patterns"
    return (
        f"The {what} of {point['column_name']} shifted by {figure('value_shift', point['value'])}. "
        f"{quoted(point['mover'])} has {_movement(point['share'], point['usual_share'])}"
    )


def _entry_message(point: Point) -> str:
    verb = "entered" if point["value"] > point["expected"] else "left"
    return (
        f"{quoted(point['dimension'])} {verb} the top {TOP} of {point['column_name']}, "
        f"with {'at most ' if point['rows'] is None else ''}{_movement(point['value'], point['expected'])}"
    )
