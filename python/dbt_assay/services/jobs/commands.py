"""The functions that list and cancel jobs."""

from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.services.decisions.requests import full_id
from dbt_assay.store.jobs import append_jobs, read_jobs


def jobs(context: Context, select: Selection = ()) -> list[Job]:
    globs = patterns_of(select)
    local = LocalJobs(context.target.jobs_directory).jobs()
    jobs: dict[str, Job] = {}
    if not is_busy(context):
        with context.target.connect() as warehouse:
            jobs = {job.job_id: job for job in read_jobs(warehouse)}
    now = datetime.now(UTC)
    ended = {key: job for key, job in jobs.items() if job.has_ended}
    jobs = {key: job.seen_at(now) for key, job in jobs.items()} | local | ended
    chosen = (job for job in jobs.values() if not globs or job.may_cover(globs))
    return sorted(chosen, key=lambda job: (job.started_at, job.recorded_at), reverse=True)


def is_busy(context: Context) -> bool:
    return context.target.is_exclusive and LocalJobs(context.target.jobs_directory).run_lock.is_taken()


def cancel(context: Context, job_id: str) -> Job:
    local = LocalJobs(context.target.jobs_directory)
    here = local.jobs()
    known = here if job_id in here else {job.job_id: job for job in jobs(context)}
    job = known[full_id(job_id, known, "job", "assay scans --jobs")]
    if job.has_ended:
        raise AssayError(f"Job {job.job_id} has ended already: it is {job.status}.")
    if job.job_id in here:
        local.request_cancel(job.job_id)
    elif context.target.is_exclusive:
        raise AssayError(f"Job {job.job_id} was started from another folder. On DuckDB, cancel it from there.")
    else:
        with context.target.connect() as warehouse:
            append_jobs(warehouse, "cancel", [replace(job, recorded_at=datetime.now(UTC))])
    return job
