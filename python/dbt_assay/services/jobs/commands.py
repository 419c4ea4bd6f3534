"""Listing and cancelling jobs."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.services.decisions.requests import full_id
from dbt_assay.store.jobs import append_jobs, read_jobs


def list_jobs(local_jobs: Iterable[Job], published_jobs: Collection[Job]) -> list[Job]:
    """Every job once, newest first, as both the command line and the server list them.

    Read the local jobs first. A job's files go only after it is published, so it is then in one or the other.
    """
    now = datetime.now(UTC)
    by_id = {job.job_id: job.seen_at(now) for job in published_jobs}
    # A job's journal is ahead of its published copy, unless the job has ended since the journal was read.
    by_id |= {job.job_id: job for job in local_jobs}
    by_id |= {job.job_id: job for job in published_jobs if job.has_ended}
    return sorted(by_id.values(), key=lambda job: (job.started_at, job.recorded_at), reverse=True)


def jobs(context: Context, select: Selection = ()) -> list[Job]:
    globs = patterns_of(select)
    local_jobs = LocalJobs(context.target.jobs_directory).jobs().values()
    published_jobs: list[Job] = []
    if not is_busy(context):
        with context.target.connect() as warehouse:
            published_jobs = read_jobs(warehouse)
    return [job for job in list_jobs(local_jobs, published_jobs) if not globs or job.may_cover(globs)]


def is_busy(context: Context) -> bool:
    """Whether a job in this folder has the database to itself, as on DuckDB."""
    return context.target.is_exclusive and LocalJobs(context.target.jobs_directory).run_lock.is_taken()


def cancel(context: Context, job_id: str) -> Job:
    """Leaves a request where the job looks for one. The job then stops itself."""
    local = LocalJobs(context.target.jobs_directory)
    local_jobs = local.jobs()
    # The whole id of a local job needs no connection.
    candidates = local_jobs if job_id in local_jobs else {job.job_id: job for job in jobs(context)}
    job = candidates[full_id(job_id, candidates, "job", "assay scans --jobs")]
    if job.has_ended:
        raise AssayError(f"Job {job.job_id} has ended already: it is {job.status}.")

    if job.job_id in local_jobs:
        local.request_cancel(job.job_id)
    elif context.target.is_exclusive:
        raise AssayError(f"Job {job.job_id} was started from another folder. On DuckDB, cancel it from there.")
    else:
        with context.target.connect() as warehouse:
            append_jobs(warehouse, "cancel", [replace(job, recorded_at=datetime.now(UTC))])
    return job
