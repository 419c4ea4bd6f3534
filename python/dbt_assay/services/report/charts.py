"""Reads the series of many alerts together, in batches that bound memory and the size of a query."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from dbt_assay.alerting.charts.drawing import DIFF_METRICS, DatasetCharts, draw, draw_diff
from dbt_assay.alerting.charts.families import census_queries
from dbt_assay.alerting.charts.planning import ChartPlanner
from dbt_assay.alerting.charts.series import AlertSeries, ChartPoints, to_alert_series
from dbt_assay.alerting.columns import Schema, schemas_by_scan
from dbt_assay.alerting.history import stored_points
from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.alerting.policies import correlation, differences, distribution, late_rows, schema, top_values
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.frames import to_records
from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse

BATCH_ALERTS = 300  # A report draws this many charts, so it needs only one batch.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def alert_series(
    warehouse: Warehouse, project_state: ProjectState, config: Config, alerts: Iterable[Alert]
) -> dict[str, AlertSeries]:
    """Returns the series by alert id. An alert that has none, such as one of a failed scan, is left out."""
    ordered = sorted(alerts, key=lambda alert: alert.dataset)
    of_diffs = [alert for alert in ordered if alert.policy == differences.POLICY]
    of_scans = [alert for alert in ordered if _has_scan_series(alert) and alert.dataset in project_state.last_scan_ids]
    parents = correlation.parents_of(project_state.last_scans) if of_scans else {}

    series = {}
    for batch in _batches(of_diffs):
        for alert, points in _draw_diffs(warehouse, project_state, config, batch):
            series[alert.alert_id] = to_alert_series(alert, points)
    for batch in _batches(of_scans):
        for alert, points in draw(_read_charts(warehouse, project_state, config, batch, parents)):
            series[alert.alert_id] = to_alert_series(alert, points)
    return series


def _batches(alerts: list[Alert]) -> list[list[Alert]]:
    return [alerts[start : start + BATCH_ALERTS] for start in range(0, len(alerts), BATCH_ALERTS)]


def _has_scan_series(alert: Alert) -> bool:
    if alert.policy == late_rows.POLICY:
        return alert.metric == late_rows.METRIC
    return alert.policy not in (schema.POLICY, differences.POLICY)


def _draw_diffs(
    warehouse: Warehouse, project_state: ProjectState, config: Config, alerts: Sequence[Alert]
) -> Iterator[tuple[Alert, ChartPoints]]:
    queries = {MetricQuery(alert.dataset, DIFF_METRICS, _EPOCH) for alert in alerts}
    counts = by_dataset(history.read_metrics(warehouse, queries))
    for alert in alerts:
        policy = config.policies_for(project_state.subject(alert.dataset, alert.project)).get(alert.policy)
        yield alert, draw_diff(alert, counts[alert.dataset], policy)


def _read_charts(
    warehouse: Warehouse,
    project_state: ProjectState,
    config: Config,
    alerts: Sequence[Alert],
    parents: Mapping[str, list[str]],
) -> list[DatasetCharts]:
    """Plans the charts of the alerts, which are in order of dataset, and reads the history that they need."""
    scans = project_state.scans
    alerts_of = {name: list(group) for name, group in groupby(alerts, key=lambda alert: alert.dataset)}
    counts = stored_points(history.read_counts(warehouse, alerts_of), scans)
    planners = {name: ChartPlanner(name, counts[name], project_state, config) for name in alerts_of}
    charts = {name: list(map(planners[name].chart, alerts_of[name])) for name in alerts_of}

    queries = [query for name in charts for chart in charts[name] for query in chart.queries(parents[name])]
    metrics = stored_points(project_state.privacy.figures(history.read_metrics(warehouse, queries)), scans)
    scan_ids = {name: planners[name].scan_ids(alerts_of[name]) for name in alerts_of}
    schemas = schemas_by_scan(Points.of(history.read_columns(warehouse, set[str]().union(*scan_ids.values()))))
    census = _read_census(
        warehouse, [query for name in charts for query in census_queries(planners[name], charts[name])]
    )

    return [
        DatasetCharts(
            planner=planners[name],
            charts=charts[name],
            metrics=metrics[name],
            schema=_ever_monitored(schemas.get(scan_id, {}) for scan_id in scan_ids[name]),
            parents={
                parent: correlation.parent_figures(metrics[parent], project_state.scans_of(parent))
                for parent in parents[name]
            },
            census=census.get(name, []),
        )
        for name in charts
    ]


def _read_census(warehouse: Warehouse, queries: list[MetricQuery]) -> dict[str, list[dict[str, Any]]]:
    census: dict[str, list[dict[str, Any]]] = {}
    if queries:
        for row in to_records(history.read_census(warehouse, queries, top_values.TOP, distribution.MIN_SHARE)):
            census.setdefault(row["dataset"], []).append(row)
    return census


def _ever_monitored(schemas: Iterable[Schema]) -> Schema:
    """A column that has gone since its alert still has a past to draw."""
    return {name: column for columns in schemas for name, column in columns.items() if column.is_monitored}
