"""How many series share a dataset's chance of a false alarm, counted by the warehouse instead of being read.

A check counts over all the history that it reads, and this over the newest observations. The band is slow to follow
the count: twice the series widen it by about 3%.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dbt_assay.alerting.charts.charting import Chart, Past
from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.judging import FamilySizes
from dbt_assay.alerting.scoping import has_segment, takes_column
from dbt_assay.alerting.watch import Watch
from dbt_assay.model.config.policies import BUILT_IN
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery

_COUNTED_OBSERVATIONS = 14
# The field of the census that says how many series a column has, where it is not one.
_SERIES = {"value_shift": "common", "pattern_shift": "common", "value_share": "contending"}

Census = Sequence[dict[str, Any]]  # One dataset's rows of `read_census`.


def census_needs(past: Past, charts: Iterable[Chart]) -> Iterator[MetricQuery]:
    """Nothing if no chart's band depends on the size of its family."""
    sharing = [
        chart.alert
        for chart in charts
        if chart.has_band and chart.watch and _shares(chart.watch)
        if chart.alert.segment is not None or chart.watch.level != "table"
    ]
    if sharing and past.present.times:
        metrics = frozenset(watch.stored_metrics[0] for watch in past.watches.values() if _shares(watch))
        since = past.present.times[-_COUNTED_OBSERVATIONS:][0]
        yield MetricQuery(
            past.name,
            metrics,
            since,
            segments=None if any(alert.segment is not None for alert in sharing) else TABLE_ONLY,
        )


def family_sizes(past: Past, evidence: Evidence, census: Census, parents: int) -> FamilySizes:
    sizes: FamilySizes = Counter()
    for watch in filter(_shares, past.watches.values()):
        for row, series in followed(evidence, watch, census):
            if not watch.metric.endswith("_ratio"):
                sizes[past.name, row["segment"] is not None] += series
            elif row["segment"] is None:
                sizes[past.name, False] += parents
    return sizes


def followed(evidence: Evidence, watch: Watch, census: Census) -> Iterator[tuple[dict[str, Any], int]]:
    """Each column and segment in which the watch has series, with their number."""
    metric = watch.stored_metrics[0]
    columns = evidence.monitored & evidence.plan.ruled_columns if metric == "correctness" else evidence.monitored
    taken = {column for column in (None, *columns) if takes_column(evidence, watch, column)}
    for row in census:
        if row["metric"] == metric and row["column_name"] in taken and has_segment(watch.settings, row["segment"]):
            series = row[_SERIES[watch.metric]] if watch.metric in _SERIES else 1
            if series:
                yield row, series


def _shares(watch: Watch) -> bool:
    return watch.learns and watch.policy in BUILT_IN
