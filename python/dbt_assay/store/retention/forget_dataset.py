"""Forgets whole datasets: their history, events and jobs, and what the rows of other datasets say of them."""

import json
from collections.abc import Iterator, Sequence

from dbt_assay.alerting.policies import rules
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.words import FORGOTTEN, Words
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.format import EVENTS, HISTORY
from dbt_assay.store.jobs import read_jobs
from dbt_assay.store.location import JOBS
from dbt_assay.store.retention.forget_events import delete_alerts, read_events, redact_events
from dbt_assay.store.retention.renames import Renames
from dbt_assay.store.retention.statements import Row, Statement, delete_by_id, is_in, read_distinct
from dbt_assay.store.retention.stored_dataset import DatasetPlan, StoredDataset


def plan_dataset(dataset: StoredDataset, renames: Renames, project_state: ProjectState) -> DatasetPlan:
    """Deletes all its history in one statement, since its previous names are known only while its aliases are there."""
    names_in_views = {span.name for span in renames.spans_in_views(dataset.name)}
    reused_names = (names_in_views & project_state.last_scan_ids.keys()) - {dataset.name}
    names = dataset.names - reused_names
    # A diff's rows belong to one of its two datasets, and have the other as their dimension.
    is_compared = f"record = 'diff' and {is_in(dataset.dialect, 'dimension', names)}"
    delete = Statement(HISTORY, "scans and diffs", f"{dataset.own_rows} or {is_compared}")
    return DatasetPlan(dataset, Words(names), history_deletes=[delete])


def forget_events_and_jobs(
    warehouse: Warehouse, project_state: ProjectState, plans: Sequence[DatasetPlan]
) -> Iterator[Statement]:
    dialect, events = warehouse.dialect, read_events(warehouse)
    names = {name for plan in plans for name in plan.words.words}
    own_events = [event for plan in plans for event in plan.dataset.own_events(events)]
    alerts = [event for event in events if event["event"] == "alert"]
    alert_ids = {event["alert_id"] for event in own_events if event["event"] == "alert"}
    alert_ids |= {alert["alert_id"] for alert in alerts if _compares_with(alert, names)}

    # The alert that stays, for each incident that has one.
    remaining = {alert["incident_id"]: alert for alert in alerts if alert["alert_id"] not in alert_ids}
    owned_incidents = {event["incident_id"] for event in own_events if event["event"] != "alert"}
    for incident_id in sorted(owned_incidents & remaining.keys()):
        yield _hand_over_incident(dialect, remaining[incident_id])

    reasons_of_others = [event for event in events if event["reason"] and event not in own_events]
    yield from redact_events(dialect, reasons_of_others, "reason", Words(names), "reason is not null")
    yield from delete_alerts(dialect, events, alert_ids, Words(names))

    # `delete_alerts` leaves tickets, and the incidents that had lost their alerts before.
    incident_ids = {event["incident_id"] for event in own_events} - {None}
    without_alerts = incident_ids - {alert["incident_id"] for alert in alerts}
    not_shared = incident_ids - remaining.keys()
    yield from delete_by_id(dialect, EVENTS, "incidents", "incident_id", without_alerts, only="event = 'incident'")
    yield from delete_by_id(dialect, EVENTS, "tickets", "incident_id", not_shared, only="event = 'ticket'")

    for plan in plans:
        condition = f"{plan.dataset.own_rows} and alert_id is null and incident_id is null"
        yield Statement(EVENTS, "checks and decisions", condition)
    # The failure or retirement of a diff is stored under the id of its model.
    diff_models = {diff.model_id for diff in project_state.diffs if {diff.dataset, diff.source} & names}
    yield Statement(EVENTS, "checks and decisions", f"event = 'unscanned' and {is_in(dialect, 'dataset', diff_models)}")

    if warehouse.exists(JOBS):
        yield from _forget_jobs(warehouse, names)


def _compares_with(alert: Row, names: set[str]) -> bool:
    """An alert that compares two datasets has the other as its dimension. Elsewhere, that is a value or a rule."""
    return alert["dimension"] in names and not alert["column_name"] and alert["metric"] != rules.METRIC


def _hand_over_incident(dialect: Dialect, alert: Row) -> Statement:
    """Gives an incident and its ticket to the dataset of one of its remaining alerts."""
    condition = f"event in ('incident', 'ticket') and incident_id = {dialect.literal(alert['incident_id'])}"
    new_owner = {"dataset": alert["dataset"], "last_scan_id": alert["last_scan_id"]}
    cleared = {"segment": None, "models": None, "exposures": None}
    return Statement(EVENTS, "shared incidents", condition, new_owner | cleared)


def _forget_jobs(warehouse: Warehouse, names: set[str]) -> Iterator[Statement]:
    """Deletes the unscheduled jobs that were for these datasets alone, and takes the names out of all other jobs."""
    dialect = warehouse.dialect
    deleted = set()
    for job in read_jobs(warehouse):
        subjects = job.datasets or job.selection
        if subjects and names.issuperset(subjects) and not job.schedules:
            deleted.add(job.job_id)
    yield from delete_by_id(dialect, JOBS, "jobs", "job_id", deleted)

    rows = read_distinct(warehouse, JOBS, {"job_id": "text", "selection": "text", "datasets": "text"})
    stored_lists = {(row["selection"], row["datasets"]) for row in rows if row["job_id"] not in deleted}
    for selection_json, datasets_json in sorted(stored_lists):
        selection, datasets = json.loads(selection_json), json.loads(datasets_json)
        if names.isdisjoint([*selection, *datasets]):
            continue
        others = [name for name in datasets if name not in names]
        new_values = {
            "selection": json.dumps([FORGOTTEN if name in names else name for name in selection]),
            "datasets": json.dumps(others),
            "dataset": others[0] if len(others) == 1 else None,
        }
        condition = f"selection = {dialect.literal(selection_json)} and datasets = {dialect.literal(datasets_json)}"
        yield Statement(JOBS, "jobs", condition, new_values)
