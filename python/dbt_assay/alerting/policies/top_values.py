"""`top_values_drift`: alerts on each value that enters or leaves a column's top ten."""

import numpy as np
import pandas as pd

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Hooks, Monitor
from dbt_assay.alerting.points import NO_POINTS, Point, Points, first_rows
from dbt_assay.alerting.policies import shares
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.formatting import quoted

TOP = 10


def _top_shares(history: DatasetHistory, monitor: Monitor) -> Points:
    """Returns the shares of the values that have ever been in the top, for the columns whose top has changed."""
    if not history.has(monitor.reads[0]):
        return NO_POINTS
    counts = shares.value_counts(history, monitor)
    is_top = _is_top(counts, by="rows")
    top = counts.where(is_top)
    columns, values = top.groups(["column_name"]), top.groups(shares.VALUE)
    times_observed = np.bincount(columns[first_rows(top.groups(shares.OBSERVATION))])[columns]
    times_in_top = np.bincount(values)[values]
    changing_columns = set(top["column_name"][times_in_top < times_observed].distinct())
    return shares.shares_of(counts, is_top & counts["column_name"].is_in(changing_columns))


def _is_top(points: Points, by: str) -> Flags:
    """Flags the values in the top of their observation. Values that tie share the better place."""
    ranks = pd.Series(points[by]).groupby(points.groups(shares.OBSERVATION)).rank(method="min", ascending=False)
    return ranks.to_numpy() <= TOP


def _only_crossings(history: DatasetHistory, monitor: Monitor, verdicts: Points) -> Points:
    """Keeps an anomaly only if its value has crossed into or out of the top, by more than sampling explains."""
    if not verdicts["is_anomaly"].any():
        return verdicts
    is_top = ~np.isnan(verdicts["rows"]) & _is_top(verdicts, by="value")
    is_usually_listed = verdicts["expected"] * verdicts["row_count"] >= 100 * shares.MIN_LISTED_ROWS
    is_usually_top = is_usually_listed & _is_top(verdicts, by="expected")
    has_risen = verdicts["value"] > verdicts["expected"]
    has_crossed = (is_top != is_usually_top) & (is_top == has_risen)
    critical = shares.critical_value(1, tests=len(first_rows(verdicts["series_id"])))
    is_beyond_sampling = shares.chi_squared_terms(verdicts) > critical
    return verdicts.assign(is_anomaly=verdicts["is_anomaly"] & has_crossed & is_beyond_sampling)


def _message(point: Point) -> str:
    verb = "entered" if point["value"] > point["expected"] else "left"
    at_most = "at most " if point["rows"] is None else ""
    return (
        f"{quoted(point['dimension'])} {verb} the top {TOP} of {point['column_name']}, "
        f"with {at_most}{shares.describe_share(point['value'], point['expected'])}"
    )


HOOKS = Hooks(points=_top_shares, review=_only_crossings, message=_message, census_field="contending")
