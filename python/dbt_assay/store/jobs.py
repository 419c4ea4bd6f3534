"""The queries on `assay_jobs`. Each row holds a whole job, as it stood then."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from dbt_assay.jobs.job import Job
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import FORMAT_VERSION
from dbt_assay.store.location import JOBS

_JOB: Columns = {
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
# The columns of models/history/assay_jobs.sql.
STORED_COLUMNS = ("format_version", "event", "dataset", *_JOB)


def append_jobs(warehouse: Warehouse, event: Literal["status", "heartbeat", "cancel"], jobs: Iterable[Job]) -> None:
    def row(job: Job) -> list[Any]:
        fields = vars(job) | {name: json.dumps(getattr(job, name)) for name in _JSON_LISTS}
        return [FORMAT_VERSION, event, job.datasets[0] if len(job.datasets) == 1 else None, *map(fields.get, _JOB)]

    warehouse.append(JOBS, STORED_COLUMNS, map(row, jobs))


def read_jobs(warehouse: Warehouse) -> list[Job]:
    """Every job as last heard of."""
    return _latest(warehouse, "job_id", "event <> 'cancel'", "step desc, recorded_at desc")


def read_scheduled(warehouse: Warehouse) -> list[Job]:
    """Jobs among which is the last of each schedule."""
    return _latest(warehouse, "schedules", "schedules <> '[]'", "started_at desc")


def is_cancel_requested(warehouse: Warehouse, job_id: str) -> bool:
    rest = f"from {warehouse.relation(JOBS)} where event = 'cancel' and job_id = {warehouse.dialect.literal(job_id)}"
    return not warehouse.select({"job_id": "text"}, rest).empty


def _latest(warehouse: Warehouse, key: str, condition: str, order: str) -> list[Job]:
    if not warehouse.exists(JOBS):
        return []
    rest = f"""from (
            select {", ".join(_JOB)}, row_number() over (partition by {key} order by {order}) as age
            from {warehouse.relation(JOBS)} where {condition}
        ) as jobs where age = 1"""
    rows = to_records(warehouse.select(_JOB, rest))
    return [Job(**row | {name: tuple(json.loads(row[name])) for name in _JSON_LISTS}) for row in rows]
