"""What `prune` drops from `assay_events` and `assay_jobs`. What people decided, and what is not over, stays."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from dbt_assay.jobs.job import HEARTBEAT_TIMEOUT
from dbt_assay.model.alerts import by_incident
from dbt_assay.model.deliveries import RESOLVED
from dbt_assay.model.frames import Columns
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store.claims import CLAIM
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import EVENTS
from dbt_assay.store.jobs import read_jobs, read_scheduled
from dbt_assay.store.location import JOBS
from dbt_assay.store.retention.edits import Edit, among, by_ids

_INDEX: Columns = {
    **dict.fromkeys(("event", "dataset", "channel", "incident_id", "last_scan_id", "scan_id"), "text"),
    "revision": "integer",
    "checked_at": "timestamp",
}
# Events of which only the newest is read: what they are about, and the events that go with them.
_REPLACED = {
    "checked": ("dataset", ("checked", "accuracy")),
    "unscanned": ("dataset", ("unscanned",)),
    "receipts": ("channel", ("receipts",)),
}
_SUPERSEDED = "superseded states"


@dataclass(frozen=True)
class OldEvents:
    edits: list[Edit]
    named_scans: set[str]  # Those by which the remaining events find their dataset.


def old_events(
    warehouse: Warehouse, project_state: ProjectState, cutoffs: Mapping[str, datetime], *, is_all: bool
) -> OldEvents:
    """`cutoffs` has the selected datasets. What belongs to none goes only if that `is_all` of them."""
    dialect = warehouse.dialect
    distinct = f"select distinct {', '.join(_INDEX)} from {warehouse.relation(EVENTS)} where event <> 'accuracy'"
    events = warehouse.select(_INDEX, f"from ({distinct}) as events")
    incidents = set(_ended_incidents(project_state, events, cutoffs))
    edits = by_ids(dialect, EVENTS, "old resolved incidents", "incident_id", incidents)
    is_dropped = events["incident_id"].isin(incidents)
    for event, (key, kinds) in _REPLACED.items():
        own = events[(events["event"] == event) & (is_all or events["dataset"].isin(cutoffs))]
        newest = own.groupby(key)["revision"].transform("max")
        replaced = own.assign(newest=newest)[own["revision"] < newest]
        is_dropped.loc[replaced.index] = True
        for revision, alike in replaced.groupby("newest"):
            about = among(dialect, key, set(alike[key]))
            condition = f"{among(dialect, 'event', kinds)} and {about} and revision < {revision!s}"
            edits.append(Edit(EVENTS, _SUPERSEDED, condition))
    if is_all:
        over = dialect.literal(datetime.now(UTC) - HEARTBEAT_TIMEOUT)
        edits.append(Edit(EVENTS, _SUPERSEDED, f"event = '{CLAIM}' and ends_at < {over}"))
    kept = events[~is_dropped]
    return OldEvents(edits, {*kept["last_scan_id"].dropna(), *kept["scan_id"].dropna()})


def old_jobs(
    warehouse: Warehouse, cutoff_of: Callable[[str | None], datetime], selected: set[str] | None
) -> list[Edit]:
    """A job is kept as long as any of its datasets. The last of each schedule says when the next is due."""
    now, scheduled = datetime.now(UTC), {job.job_id for job in read_scheduled(warehouse)}
    jobs = [job for job in read_jobs(warehouse) if selected is None or (job.datasets and selected >= {*job.datasets})]
    old = {
        job.job_id
        for job in jobs
        if job.seen_at(now).has_ended and job.started_at < min(map(cutoff_of, job.datasets or (None,)))
    } - scheduled
    ended = {job.job_id for job in jobs if job.has_ended} - old
    return [
        *by_ids(warehouse.dialect, JOBS, "old jobs", "job_id", old),
        *by_ids(warehouse.dialect, JOBS, "heartbeats of ended jobs", "job_id", ended, "event = 'heartbeat'"),
    ]


def _ended_incidents(
    project_state: ProjectState, events: pd.DataFrame, cutoffs: Mapping[str, datetime]
) -> Iterator[str]:
    state = project_state.events
    wanted = {decision.alert_id for decision in state.decisions}
    wanted |= {delivery.alert_id for delivery in state.deliveries if delivery.status != RESOLVED}
    last_changes = events.groupby("incident_id")["checked_at"].max().to_dict()
    for incident_id, alerts in by_incident(project_state.all_alerts).items():
        if incident_id not in state.tickets and all(
            not alert.is_open
            and alert.alert_id not in wanted
            and alert.dataset in cutoffs
            and max(alert.last_observed_at, last_changes[incident_id]) < cutoffs[alert.dataset]
            for alert in alerts
        ):
            yield incident_id
