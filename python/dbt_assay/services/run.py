"""`assay run`: a job that scans and checks, and then the exports."""

from dbt_assay.jobs.job import WAITING
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.model.config import Config
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import CheckResult, RunResult, ScanResult
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.check.commands import check
from dbt_assay.services.context import Context
from dbt_assay.services.export.commands import export_all
from dbt_assay.services.jobs.running import RunningJob, local_jobs, new_journal
from dbt_assay.services.jobs.schedules import due_schedules, joint_selection, read_last_starts
from dbt_assay.services.scan.request import ScanRequest
from dbt_assay.services.scan.scanning import run_scan_models


def run(context: Context, select: Selection = (), *, due: bool = False) -> RunResult:
    if due and select:
        raise AssayError("--due takes no --select. Give each schedule its `select` in assay.yml.")
    config = context.config()  # A fault in assay.yml is cheaper to find before the scan than after it.
    with local_jobs(context) as local:
        journal = _job_for_due_schedules(context, local, config) if due else new_journal(context, patterns_of(select))
        if journal is None:
            return RunResult(ScanResult([], [], []), check(context), [])
        scan, checked = _scan_and_check(context, local, journal)
        return RunResult(scan, checked, list(export_all(context, config)))


def run_queued(context: Context, job_id: str) -> RunResult:
    """Runs a job that the server has queued. Only the job of a schedule writes the exports."""
    with local_jobs(context) as local:
        scan, checked = _scan_and_check(context, local, local.read(job_id))
        exports = list(export_all(context, context.config())) if scan.schedules else []
        return RunResult(scan, checked, exports)


def _job_for_due_schedules(context: Context, local: LocalJobs, config: Config) -> Journal | None:
    """One job for all the schedules that are due, or None if none is."""
    if not config.schedules:
        raise AssayError("--due needs `schedules` in assay.yml, such as: schedules: {daily: {cron: 0 6 * * *}}")
    # The run lock comes first, so that calls which overlap run a schedule once.
    while not local.run_lock.acquire(timeout=5):
        context.target.progress(WAITING)
    with context.target.connect() as warehouse:
        names = due_schedules(config.schedules, read_last_starts(local, warehouse), context.now())
    if not names:
        return None
    return new_journal(context, joint_selection([config.schedules[name] for name in names]), names)


def _scan_and_check(context: Context, local: LocalJobs, journal: Journal) -> tuple[ScanResult, CheckResult]:
    request = ScanRequest.of(context, journal.job.selection)
    # The job of a schedule checks every dataset, so that those whose scans are overdue are noticed too.
    to_check = () if journal.job.schedules else journal.job.selection
    job = RunningJob(context, local, journal, includes_check=True)
    with job.running():
        scan = run_scan_models(context, job, request)
        checked = job.check_and_finish(scan, lambda: _check_after(context, scan, to_check))
    return job.annotate(scan), checked


def _check_after(context: Context, scan: ScanResult, select: Selection) -> CheckResult:
    reached = [*scan.datasets, *scan.failed]
    if scan.errors and select and reached:
        select = reached  # A pattern that the scan never reached would fail the check of the others.
    try:
        return check(context, select)
    except AssayError as error:
        if not scan.errors:
            raise
        # If nothing was scanned, the check's error only follows from the scan's.
        errors = [*scan.errors, str(error)] if scan.datasets else scan.errors
        raise AssayError("\n".join(errors)) from error
