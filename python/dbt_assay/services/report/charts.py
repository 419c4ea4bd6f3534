"""Reads the series of many alerts together, in batches that bound memory and the size of a query."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from dbt_assay.alerting.charts.charting import Past
from dbt_assay.alerting.charts.drawing import DIFF_METRICS, Sheet, diff_marks, drawn
from dbt_assay.alerting.charts.families import census_needs
from dbt_assay.alerting.charts.series import AlertSeries, Marks, series_of
from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.alerting.policies import correlation, differences, late_rows, schema, shares
from dbt_assay.alerting.stored import stored_points
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.frames import to_records
from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse

BATCH_ALERTS = 300  # As many as a report draws.
_EVER = datetime(1970, 1, 1, tzinfo=UTC)


def alert_series(
    warehouse: Warehouse, project_state: ProjectState, config: Config, alerts: Iterable[Alert]
) -> dict[str, AlertSeries]:
    """By alert id. An alert that has no series, such as one of a changed column or a failed scan, is left out."""
    ordered = sorted(alerts, key=lambda alert: alert.dataset)
    of_diffs = [alert for alert in ordered if alert.policy == differences.POLICY]
    of_scans = [alert for alert in ordered if _follows_scans(alert) and alert.dataset in project_state.last_scan_ids]
    parents = correlation.parents_of(project_state.last_scans) if of_scans else {}
    series = {}
    for start in range(0, max(len(of_diffs), len(of_scans)), BATCH_ALERTS):
        batch = slice(start, start + BATCH_ALERTS)
        for alert, marks in (
            *_diff_marks(warehouse, project_state, config, of_diffs[batch]),
            *drawn(_sheets(warehouse, project_state, config, of_scans[batch], parents)),
        ):
            series[alert.alert_id] = series_of(alert, marks)
    return series


def _follows_scans(alert: Alert) -> bool:
    if alert.policy == late_rows.POLICY:
        return alert.metric == late_rows.METRIC
    return alert.policy not in (schema.POLICY, differences.POLICY)


def _diff_marks(
    warehouse: Warehouse, project_state: ProjectState, config: Config, alerts: Sequence[Alert]
) -> Iterator[tuple[Alert, Marks]]:
    counts = by_dataset(
        history.read_metrics(warehouse, {MetricQuery(alert.dataset, DIFF_METRICS, _EVER) for alert in alerts})
    )
    for alert in alerts:
        policy = config.policies_for(project_state.subject(alert.dataset, alert.project)).get(alert.policy)
        yield alert, diff_marks(alert, counts[alert.dataset], policy)


def _sheets(
    warehouse: Warehouse,
    project_state: ProjectState,
    config: Config,
    alerts: Sequence[Alert],
    parents: Mapping[str, list[str]],
) -> list[Sheet]:
    """`alerts` are in order of dataset."""
    if not alerts:
        return []
    scans = project_state.scans
    alerts_of = {name: list(own) for name, own in groupby(alerts, key=lambda alert: alert.dataset)}
    counts = stored_points(history.read_counts(warehouse, alerts_of), scans)
    pasts = [Past(name, project_state.scans_of(name), counts[name], project_state, config) for name in alerts_of]
    charts = {past: [past.chart(alert) for alert in alerts_of[past.name]] for past in pasts}

    needs = [need for past in pasts for chart in charts[past] for need in chart.needs(parents[past.name])]
    metrics = stored_points(project_state.privacy.figures(history.read_metrics(warehouse, needs)), scans)
    scan_ids = {past: past.scan_ids(alerts_of[past.name]) for past in pasts}
    columns = history.read_columns(warehouse, {each for own in scan_ids.values() for each in own})
    schemas = schema.schemas_of(Points.of(columns))
    census: dict[str, list[dict[str, Any]]] = {}
    if counted := [need for past in pasts for need in census_needs(past, charts[past])]:
        for row in to_records(history.read_census(warehouse, counted, shares.TOP, shares.MIN_SHARE)):
            census.setdefault(row["dataset"], []).append(row)

    return [
        Sheet(
            past,
            charts[past],
            metrics[past.name],
            _ever_monitored(schemas.get(scan_id, {}) for scan_id in scan_ids[past]),
            {name: correlation.comparable(metrics[name], project_state.scans_of(name)) for name in parents[past.name]},
            census.get(past.name, []),
        )
        for past in pasts
    ]


def _ever_monitored(schemas: Iterable[schema.Schema]) -> schema.Schema:
    """A column that has gone since its alert still has a past to draw."""
    return {name: column for each in schemas for name, column in each.items() if column.is_monitored}
