"""Forgetting whole datasets: their events and jobs, and what other datasets' rows say of them."""

import json
from collections.abc import Iterator, Sequence

from dbt_assay.alerting.policies import rules
from dbt_assay.model.frames import to_records
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.words import FORGOTTEN, Words
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Value
from dbt_assay.store.format import EVENTS, HISTORY
from dbt_assay.store.jobs import read_jobs
from dbt_assay.store.location import JOBS
from dbt_assay.store.retention.edits import Edit, among, by_ids
from dbt_assay.store.retention.recorded import Recorded
from dbt_assay.store.retention.traces import Event, Trace, events_of, read_events, struck, without_alerts


def dataset_trace(warehouse: Warehouse, project_state: ProjectState, dataset: Recorded) -> Trace:
    """One statement deletes its history, so that it is found under all its names until then."""
    names = _own_names(project_state, dataset)
    is_compared = f"record = 'diff' and {among(warehouse.dialect, 'dimension', names)}"
    return Trace(dataset, Words(names), deletes=[Edit(HISTORY, "scans and diffs", f"{dataset.own} or {is_compared}")])


def of_datasets(warehouse: Warehouse, project_state: ProjectState, traces: Sequence[Trace]) -> Iterator[Edit]:
    dialect, events = warehouse.dialect, read_events(warehouse)
    names = {name for trace in traces for name in trace.words.words}
    own = [event for trace in traces for event in events_of(trace.dataset, events)]
    alerts = [event for event in events if event["event"] == "alert"]
    alert_ids = {event["alert_id"] for event in own if event["event"] == "alert"}
    # An alert that compares two datasets has the other as its dimension.
    alert_ids |= {
        alert["alert_id"]
        for alert in alerts
        if alert["dimension"] in names and not alert["column_name"] and alert["metric"] != rules.METRIC
    }
    survivors = {alert["incident_id"]: alert for alert in alerts if alert["alert_id"] not in alert_ids}
    yield from _handed_over(warehouse, own, survivors)
    others = [event for event in events if event["reason"] and event not in own]
    yield from struck(warehouse, others, "reason", Words(names), "reason is not null")
    yield from without_alerts(warehouse, events, alert_ids, Words(names))
    # What the edits above have not dealt with.
    described = {event["incident_id"] for event in own} - {None}
    unshared, bare = described - survivors.keys(), described - {alert["incident_id"] for alert in alerts}
    yield from by_ids(dialect, EVENTS, "incidents", "incident_id", bare, "event = 'incident'")
    yield from by_ids(dialect, EVENTS, "tickets", "incident_id", unshared, "event = 'ticket'")
    for trace in traces:
        yield Edit(EVENTS, "checks and decisions", f"{trace.dataset.own} and alert_id is null and incident_id is null")
    diffs = {diff.model_id for diff in project_state.diffs if {diff.dataset, diff.source} & names}
    yield Edit(EVENTS, "checks and decisions", f"event = 'unscanned' and {among(dialect, 'dataset', diffs)}")
    yield from _jobs(warehouse, names)


def _own_names(project_state: ProjectState, dataset: Recorded) -> set[str]:
    """Less those that another dataset has taken since."""
    shown = {tenure.name for tenure in dataset.names.shown(dataset.name)}
    taken = (set(project_state.scans["dataset"]) & shown) - {dataset.name}
    return {tenure.name for tenure in dataset.tenures} - taken


def _handed_over(warehouse: Warehouse, own: Sequence[Event], survivors: dict[str, Event]) -> Iterator[Edit]:
    """An incident that other datasets share goes to one of them, with its ticket."""
    for incident_id in sorted({event["incident_id"] for event in own if event["event"] != "alert"} & survivors.keys()):
        heir = survivors[incident_id]
        values: dict[str, Value] = {"dataset": heir["dataset"], "last_scan_id": heir["last_scan_id"]}
        condition = f"event in ('incident', 'ticket') and incident_id = {warehouse.dialect.literal(incident_id)}"
        yield Edit(EVENTS, "shared incidents", condition, values | dict.fromkeys(("segment", "models", "exposures")))


def _jobs(warehouse: Warehouse, names: set[str]) -> Iterator[Edit]:
    """A job goes if it was for nothing else, and no schedule goes by it."""
    if not warehouse.exists(JOBS):
        return
    dialect = warehouse.dialect
    jobs = [job for job in read_jobs(warehouse) if not job.schedules]
    own = {job.job_id for job in jobs if names >= set(job.datasets or job.selection or ["*"])}
    yield from by_ids(dialect, JOBS, "jobs", "job_id", own)
    distinct = f"select distinct job_id, selection, datasets from {warehouse.relation(JOBS)}"
    rows = warehouse.select(dict.fromkeys(("job_id", "selection", "datasets"), "text"), f"from ({distinct}) as jobs")
    for row in to_records(rows[~rows["job_id"].isin(own)][["selection", "datasets"]].drop_duplicates()):
        selection, datasets = json.loads(row["selection"]), json.loads(row["datasets"])
        if not names.isdisjoint([*selection, *datasets]):
            rest = [name for name in datasets if name not in names]
            values = {
                "selection": json.dumps([FORGOTTEN if name in names else name for name in selection]),
                "datasets": json.dumps(rest),
                "dataset": rest[0] if len(rest) == 1 else None,
            }
            condition = " and ".join(f"{name} = {dialect.literal(text)}" for name, text in row.items())
            yield Edit(JOBS, "jobs", condition, values)
