"""The queries on `assay_jobs`, the published copy of the jobs' state. Each row holds a whole job as it then stood."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from dbt_assay.jobs.job import Job
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import FORMAT_VERSION
from dbt_assay.store.location import JOBS

JobEvent = Literal["status", "heartbeat", "cancel"]

_JOB_COLUMNS: Columns = {
    "job_id": "text",
    "step": "integer",
    "status": "text",
    "details": "text",
    "started_at": "timestamp",
    "recorded_at": "timestamp",
    "selection": "text",
    "schedules": "text",
    "datasets": "text",
}
_JSON_LISTS = ("selection", "schedules", "datasets")
# These are the columns of models/history/assay_jobs.sql, in order.
STORED_COLUMNS = ("format_version", "event", "dataset", *_JOB_COLUMNS)


def append_jobs(warehouse: Warehouse, event: JobEvent, jobs: Iterable[Job]) -> None:
    warehouse.append(JOBS, STORED_COLUMNS, (_to_row(event, job) for job in jobs))


def read_jobs(warehouse: Warehouse) -> list[Job]:
    """Every job, as of its latest status or heartbeat."""
    return _read_first_of_each(warehouse, key="job_id", where="event <> 'cancel'", order="step desc, recorded_at desc")


def read_scheduled(warehouse: Warehouse) -> list[Job]:
    """The newest job of each combination of schedules. These include the last job of every schedule."""
    return _read_first_of_each(warehouse, key="schedules", where="schedules <> '[]'", order="started_at desc")


def is_cancel_requested(warehouse: Warehouse, job_id: str) -> bool:
    rest = f"from {warehouse.relation(JOBS)} where event = 'cancel' and job_id = {warehouse.dialect.literal(job_id)}"
    return not warehouse.select({"job_id": "text"}, rest).empty


def _read_first_of_each(warehouse: Warehouse, *, key: str, where: str, order: str) -> list[Job]:
    if not warehouse.exists(JOBS):
        return []
    rest = f"""from (
            select {", ".join(_JOB_COLUMNS)}, row_number() over (partition by {key} order by {order}) as age
            from {warehouse.relation(JOBS)} where {where}
        ) as jobs where age = 1"""
    return [_from_row(row) for row in to_records(warehouse.select(_JOB_COLUMNS, rest))]


def _to_row(event: JobEvent, job: Job) -> list[Any]:
    fields = vars(job) | {name: json.dumps(getattr(job, name)) for name in _JSON_LISTS}
    only_dataset = job.datasets[0] if len(job.datasets) == 1 else None
    return [FORMAT_VERSION, event, only_dataset, *(fields[name] for name in _JOB_COLUMNS)]


def _from_row(row: dict[str, Any]) -> Job:
    lists = {name: tuple(json.loads(row[name])) for name in _JSON_LISTS}
    return Job(**row | lists)
