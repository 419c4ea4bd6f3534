"""The sizes of a dataset's families of series (see `verdicts.FamilySizes`), which the width of a band depends on.

A chart reads only its own series, so the warehouse counts the others: that count is the census. A check counts over
all the history that it reads, and the census only over the newest observations. The difference is small, because
twice as many series widen the band by about 3%.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dbt_assay.alerting.charts.planning import Chart, ChartPlanner
from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Monitor
from dbt_assay.alerting.scoping import covers_segment, follows_column
from dbt_assay.alerting.verdicts import FamilySizes, is_in_family
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery
from dbt_assay.model.metrics import describe

_COUNTED_OBSERVATIONS = 14

Census = Sequence[dict[str, Any]]  # One dataset's rows of `read_census`.


def census_queries(planner: ChartPlanner, charts: Iterable[Chart]) -> Iterator[MetricQuery]:
    """Asks for a census only if the band of some chart depends on the size of its family."""
    widened = [
        chart.alert
        for chart in charts
        if chart.has_band and chart.monitor and is_in_family(chart.monitor)
        if chart.alert.segment is not None or chart.monitor.level != "table"
    ]
    times = planner.present_run.times if widened else []
    if times:
        metrics = frozenset(monitor.stored_metrics[0] for monitor in planner.monitors.values() if is_in_family(monitor))
        segments = None if any(alert.segment is not None for alert in widened) else TABLE_ONLY
        yield MetricQuery(planner.dataset, metrics, times[-_COUNTED_OBSERVATIONS:][0], segments=segments)


def family_sizes(planner: ChartPlanner, history: DatasetHistory, census: Census) -> FamilySizes:
    sizes: FamilySizes = Counter()
    for monitor in filter(is_in_family, planner.monitors.values()):
        for segment, count in series_counts(history, monitor, census):
            if not describe(monitor.metric).is_ratio:
                sizes[planner.dataset, segment is not None] += count
            elif segment is None:
                sizes[planner.dataset, False] += len(history.parents)
    return sizes


def series_counts(history: DatasetHistory, monitor: Monitor, census: Census) -> Iterator[tuple[str | None, int]]:
    """Yields the segment and the number of series, for each column and segment in which the monitor has any."""
    metric, census_field = monitor.stored_metrics[0], monitor.hooks.census_field
    columns = history.monitored_columns
    if metric == "correctness":
        columns = columns & history.plan.columns_with_rules
    followed = {column for column in (None, *columns) if follows_column(history, monitor, column)}
    for row in census:
        is_followed = row["metric"] == metric and row["column_name"] in followed
        if is_followed and covers_segment(monitor.settings, row["segment"]):
            count = row[census_field] if census_field else 1
            if count:
                yield row["segment"], count
