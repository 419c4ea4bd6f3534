"""What `assay prune` deletes from `assay_events` and `assay_jobs`. People's decisions and unfinished work stay."""

from collections.abc import Callable, Iterator, Mapping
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
from dbt_assay.store.retention.statements import Statement, delete_by_id, is_in

_EVENTS: Columns = {
    **dict.fromkeys(("event", "dataset", "channel", "incident_id", "last_scan_id", "scan_id"), "text"),
    "revision": "integer",
    "checked_at": "timestamp",
}
# Of these events, only the newest for each dataset or channel is ever read. Each has that key, and the kinds of event
# that are deleted when a newer one exists.
_ONLY_NEWEST_IS_READ = {
    "checked": ("dataset", ("checked", "accuracy")),
    "unscanned": ("dataset", ("unscanned",)),
    "receipts": ("channel", ("receipts",)),
}


def prune_events(
    warehouse: Warehouse, project_state: ProjectState, cutoffs: Mapping[str, datetime], *, is_whole_project: bool
) -> tuple[list[Statement], set[str]]:
    """Returns the statements, and the ids of the scans that must stay because a remaining event refers to them.

    `cutoffs` has the selected datasets. An event that has no dataset goes only when the whole project is pruned.
    """
    dialect = warehouse.dialect
    query = f"select distinct {', '.join(_EVENTS)} from {warehouse.relation(EVENTS)} where event <> 'accuracy'"
    events = warehouse.select(_EVENTS, f"from ({query}) as events")

    incident_ids = set(_old_resolved_incidents(project_state, events, cutoffs))
    statements = list(delete_by_id(dialect, EVENTS, "old resolved incidents", "incident_id", incident_ids))
    is_deleted = events["incident_id"].isin(incident_ids)

    selected = events if is_whole_project else events[events["dataset"].isin(cutoffs)]
    for event, (key, kinds) in _ONLY_NEWEST_IS_READ.items():
        rows = selected[selected["event"] == event]
        newest = rows.groupby(key)["revision"].transform("max")
        superseded = rows.assign(newest=newest)[rows["revision"] < newest]
        is_deleted.loc[superseded.index] = True
        for revision, alike in superseded.groupby("newest"):
            of_keys = is_in(dialect, key, set(alike[key]))
            condition = f"{is_in(dialect, 'event', kinds)} and {of_keys} and revision < {revision!s}"
            statements.append(Statement(EVENTS, "superseded states", condition))
    if is_whole_project:
        expired_at = dialect.literal(datetime.now(UTC) - HEARTBEAT_TIMEOUT)
        statements.append(Statement(EVENTS, "superseded states", f"event = '{CLAIM}' and ends_at < {expired_at}"))

    kept = events[~is_deleted]
    return statements, {*kept["last_scan_id"].dropna(), *kept["scan_id"].dropna()}


def prune_jobs(
    warehouse: Warehouse, cutoff_of: Callable[[str | None], datetime], selected: set[str] | None
) -> Iterator[Statement]:
    """Deletes a job once it is old for all its datasets. `selected` is None when the whole project is pruned."""
    jobs = read_jobs(warehouse)
    if selected is not None:
        jobs = [job for job in jobs if job.datasets and selected.issuperset(job.datasets)]
    now = datetime.now(UTC)
    old = {
        job.job_id
        for job in jobs
        if job.seen_at(now).has_ended and job.started_at < min(map(cutoff_of, job.datasets or (None,)))
    }
    # The last job of each schedule stays, since it tells when the next is due.
    old -= {job.job_id for job in read_scheduled(warehouse)}
    ended = {job.job_id for job in jobs if job.has_ended} - old
    dialect = warehouse.dialect
    yield from delete_by_id(dialect, JOBS, "old jobs", "job_id", old)
    yield from delete_by_id(dialect, JOBS, "heartbeats of ended jobs", "job_id", ended, only="event = 'heartbeat'")


def _old_resolved_incidents(
    project_state: ProjectState, events: pd.DataFrame, cutoffs: Mapping[str, datetime]
) -> Iterator[str]:
    """Yields the incidents that ended before the cutoff, and have no ticket, no decision and nothing left to send."""
    state = project_state.events
    kept_alerts = {decision.alert_id for decision in state.decisions}
    kept_alerts |= {delivery.alert_id for delivery in state.deliveries if delivery.status != RESOLVED}
    changed_at = events.groupby("incident_id")["checked_at"].max().to_dict()
    for incident_id, alerts in by_incident(project_state.all_alerts).items():
        if incident_id not in state.tickets and all(
            not alert.is_open
            and alert.alert_id not in kept_alerts
            and alert.dataset in cutoffs
            and max(alert.last_observed_at, changed_at[incident_id]) < cutoffs[alert.dataset]
            for alert in alerts
        ):
            yield incident_id
