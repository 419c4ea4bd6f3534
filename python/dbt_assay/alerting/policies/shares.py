"""The share of a column's rows that each top value or pattern has, for `distribution` and `top_values`.

The detector learns how much each share usually moves. A chi-squared test then sets aside what sampling would explain.
"""

from typing import Any

import numpy as np

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.labels import Labels
from dbt_assay.alerting.monitors import Monitor
from dbt_assay.alerting.points import NO_POINTS, Points, first_rows, take_or_nan
from dbt_assay.alerting.scoping import points_in_scope
from dbt_assay.detection.arrays import Flags, Floats, Ints
from dbt_assay.model.formatting import figure

# A scan lists at most MAX_LISTED values of a column, and only those with at least MIN_LISTED_ROWS rows.
MAX_LISTED = 20
MIN_LISTED_ROWS = 5
# The chance that sampling alone passes the test, for all of a dataset's columns together.
_ALPHA = 1e-4
# The columns that identify one column in one observation, and one value of a column.
OBSERVATION = ("column_name", "observed_at")
VALUE = ("column_name", "dimension")


def value_counts(history: DatasetHistory, monitor: Monitor) -> Points:
    """Returns the listed values, each with its `rows` and with the non-empty rows of its column as `row_count`."""
    counts = points_in_scope(history, monitor, history.points(monitor.reads[0]))
    counts = _merge_equal_fractions(history, counts)
    completeness = history.points("completeness")
    completeness = completeness.where(completeness["segment"].is_null & (completeness["value"] > 0))
    non_empty_rows = (completeness["row_count"] * completeness["value"] / 100).round()
    matches = counts.find_in(completeness, OBSERVATION)
    return counts.assign(rows=counts["value"], row_count=take_or_nan(non_empty_rows, matches)).where(matches >= 0)


def shares_of(counts: Points, is_followed: Flags) -> Points:
    """Returns each followed value's share in every observation of its column.

    Where a value is not listed, it gets the largest share that it could have had, and no `rows`.
    """
    if not is_followed.any():
        return NO_POINTS
    groups = counts.groups(OBSERVATION)
    observations = counts.take(first_rows(groups))
    smallest_listed = np.full(len(observations), np.inf)
    np.minimum.at(smallest_listed, groups, counts["rows"])
    cut_off = np.where(np.bincount(groups) >= MAX_LISTED, smallest_listed, MIN_LISTED_ROWS - 1)
    unlisted_rows = (observations["row_count"] - np.bincount(groups, counts["rows"])).clip(0)
    most_if_unlisted = np.minimum(cut_off, unlisted_rows)

    followed = counts.where(is_followed)
    values = followed.take(first_rows(followed.groups(VALUE)))
    observation, value = _join(observations["column_name"].codes, values["column_name"].codes)
    pairs = observations.take(observation).assign(dimension=values["dimension"][value])
    rows = take_or_nan(counts["rows"], pairs.find_in(counts, [*OBSERVATION, "dimension"]))
    share = 100 * np.where(np.isnan(rows), most_if_unlisted[observation], rows) / pairs["row_count"]
    return pairs.assign(rows=rows, value=share.clip(0, 100))


def chi_squared_terms(verdicts: Points) -> Floats:
    """Divides by the mean of the observed and expected counts, which keeps the term of a new value finite."""
    mean = (verdicts["value"] + verdicts["expected"]) / 2
    squares = verdicts["row_count"] / 100 * (verdicts["value"] - verdicts["expected"]) ** 2
    terms: Floats = np.divide(squares, mean, out=np.zeros(len(mean)), where=mean > 0)
    return terms


def critical_value(degrees_of_freedom: Any, tests: int) -> Any:
    from scipy.special import chdtri  # SciPy is slow to import, and most checks never get here.

    return chdtri(degrees_of_freedom, _ALPHA / tests)


def describe_share(share: float, expected: float) -> str:
    return f"{figure('value_share', share)} of the rows; expected {figure('value_share', round(expected, 1))}."


def _merge_equal_fractions(history: DatasetHistory, counts: Points) -> Points:
    """Counts the fractions that agree to 9 digits as one value."""
    is_number = counts["column_name"].where(lambda name: history.schema[name].type_class == "number")
    is_fraction = is_number & counts["dimension"].where(lambda text: "." in text)
    if not is_fraction.any():
        return counts
    texts = np.array(counts.values("dimension"), dtype=object)
    texts[is_fraction] = [f"{float(text):.9g}" for text in texts[is_fraction]]
    counts = counts.assign(dimension=Labels.of(texts))
    groups = counts.groups([*OBSERVATION, "dimension"])
    return counts.take(first_rows(groups)).assign(value=np.bincount(groups, counts["value"]))


def _join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Returns the positions, on each side, of every pair of equal numbers."""
    order = np.argsort(right, kind="stable")
    starts = np.searchsorted(right[order], left)
    ends = np.searchsorted(right[order], left, side="right")
    left_rows = np.repeat(np.arange(len(left)), ends - starts)
    offsets = ends - np.cumsum(ends - starts)
    return left_rows, order[np.arange(len(left_rows)) + offsets[left_rows]]
