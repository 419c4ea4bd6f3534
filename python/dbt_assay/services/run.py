"""`assay run`: a scan, its check and the exports."""

from contextlib import suppress

from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import CheckResult, RunResult, ScanResult
from dbt_assay.model.selection import Selection
from dbt_assay.services.check.commands import check
from dbt_assay.services.context import Context
from dbt_assay.services.export.commands import export_all
from dbt_assay.services.scan.commands import local_jobs, run_job, scan_as_job, scan_due
from dbt_assay.store.jobs import append_jobs


def run(context: Context, select: Selection = (), *, due: bool = False) -> RunResult:
    if due and select:
        raise AssayError("--due takes no --select. Give each schedule its `select` in assay.yml.")
    settings = context.config()  # A fault in assay.yml is cheaper found before the scan.
    with local_jobs(context) as local:
        scan = scan_due(context, local, settings) if due else scan_as_job(context, local, select)
        checked = _check_after(context, scan, select)
        is_idle = due and not scan.schedules
        return RunResult(scan, checked, [] if is_idle else list(export_all(context, settings)))


def run_queued(context: Context, job_id: str) -> RunResult:
    """Scans and checks for a job that the server has queued. One of a schedule goes on as `run(due=True)` does."""
    with local_jobs(context) as local:
        journal = local.read(job_id)
        job = journal.changes[-1]
        scan = run_job(context, local, journal)
        try:
            checked = _check_after(context, scan, () if job.schedules else job.selection)
        except AssayError:
            with suppress(AssayError), context.target.connect() as warehouse:
                failed = journal.changes[-1].then("FAILED", "The scan or its check failed.")
                append_jobs(warehouse, "status", [failed])
            raise
        return RunResult(scan, checked, list(export_all(context, context.config())) if job.schedules else [])


def _check_after(context: Context, scan: ScanResult, select: Selection) -> CheckResult:
    reached = [*scan.datasets, *scan.failed]
    try:
        return check(context, reached if scan.errors and select and reached else select)
    except AssayError as error:
        if not scan.errors:
            raise
        # With nothing scanned, the check's complaint is only a consequence.
        raise AssayError("\n".join([*scan.errors, str(error)] if scan.datasets else scan.errors)) from error
