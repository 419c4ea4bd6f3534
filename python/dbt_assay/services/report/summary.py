"""What every page starts from: the datasets, incidents and alerts."""

from collections.abc import Iterator
from typing import Any

from dbt_assay.model.alerts import Alert, Incident, by_incident
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.decisions import FAILED
from dbt_assay.model.deliveries import LINKED
from dbt_assay.model.formatting import figure, local_date
from dbt_assay.model.metrics import DERIVED, METRICS
from dbt_assay.model.selection import patterns_of
from dbt_assay.services.report.content import MAX_ALERTS, Content

_ALERT_FIELDS = (
    *("alert_id", "incident_id", "dataset", "policy", "metric", "column_name", "segment", "dimension", "period"),
    *("observed_at", "last_observed_at", "priority", "status", "resolution", "message", "muted_until"),
)


def summary(content: Content) -> dict[str, Any]:
    project_state = content.project_state
    alerts = project_state.alerts[:MAX_ALERTS]
    datasets = [*_scanned_datasets(content), *_unscanned_diff_targets(content)]
    used_projects = {row["project"] for row in datasets}
    return {
        "project": content.project,
        "target": content.target,
        "as_of": project_state.now,
        "projects": {name: each.description for name, each in content.config.projects.items() if name in used_projects},
        "metrics": {name: {"label": each.label, "unit": each.unit} for name, each in (METRICS | DERIVED).items()},
        "datasets": datasets,
        "incidents": [_incident(content, key, group) for key, group in by_incident(alerts).items()],
        "alerts": [_alert(alert) for alert in alerts],
        "alerts_left_out": len(project_state.alerts) - len(alerts),
    }


def _scanned_datasets(content: Content) -> Iterator[dict[str, Any]]:
    project_state = content.project_state
    health = {row["dataset"]: row for row in content.health}
    for name in project_state.datasets:
        scan, unscanned = project_state.last_scans[name], project_state.unscanned(name)
        scan_status = FAILED if scan["kind"] == "schema" else "finished"  # Only the schema could be recorded.
        yield health[name] | {
            "kind": scan["node_id"].partition(".")[0],
            "scan_kind": scan["kind"],
            "scan_status": unscanned.status if unscanned else scan_status,
            "period": scan["period"],
            "timezone": scan["timezone"],
            "schedule": _schedule(content, name),
            "columns": list(content.columns[name]["column_name"]),
        }


def _unscanned_diff_targets(content: Content) -> Iterator[dict[str, Any]]:
    project_state = content.project_state
    for name in sorted(set(project_state.diff_targets) - set(project_state.datasets)):
        diff = next((diff for diff in project_state.diffs if diff.dataset == name), None)
        open_alerts = sum(alert.is_open for alert in project_state.alerts_of(name))
        yield {
            "dataset": name,
            "project": project_state.project_of(name),
            "status": "anomalous" if open_alerts else "ok",
            "open_alerts": open_alerts,
            "kind": "diff target",
            "scan_kind": "diff",
            "scan_status": "finished",
            "scanned_at": diff and diff.scanned_at,
            "columns": [],
        }


def _schedule(content: Content, dataset: str) -> str | None:
    """Describes the cron schedules that cover the dataset or, if none does, its `expected_every`."""
    cron_lines = [
        f"{schedule.cron} ({schedule.timezone})"
        for schedule in content.config.schedules.values()
        if covers_dataset(dataset, patterns_of(schedule.select) or ["*"])
    ]
    if cron_lines:
        return ", ".join(cron_lines)
    every = content.config.timing(dataset).expected_every
    return f"every {figure('table_freshness', every.total_seconds())}" if every else None


def _incident(content: Content, incident_id: str, alerts: list[Alert]) -> dict[str, Any]:
    """An incident has the status and priority of its most urgent alert, which comes first."""
    events, first = content.project_state.events, alerts[0]
    incident = events.incidents.get(incident_id) or Incident(incident_id=incident_id, dataset=first.dataset)
    ticket = events.tickets.get(incident_id)
    return vars(incident) | {
        "status": first.status,
        "priority": first.priority,
        "ticket": {"key": ticket.ticket_key, "url": ticket.ticket_url} if ticket and ticket.status == LINKED else None,
    }


def _alert(alert: Alert) -> dict[str, Any]:
    fields = {name: value for name in _ALERT_FIELDS if (value := getattr(alert, name)) is not None}
    return fields | {"day": local_date(alert.observed_at, alert.timezone)}
