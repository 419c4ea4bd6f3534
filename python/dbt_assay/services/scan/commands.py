"""The functions that run dbt on the scan models."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from dbt_assay.dbt.invocation import Invocation
from dbt_assay.dbt.package import require_current_package
from dbt_assay.jobs.job import WAITING, Job
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.model.config import Config
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import Estimate, ScanResult, ValidationResult
from dbt_assay.model.selection import Selection, patterns_of, select_datasets
from dbt_assay.model.times import parse_time
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.due import due, joint_selection
from dbt_assay.services.jobs.running import RunningJob
from dbt_assay.services.jobs.webhook import Webhook
from dbt_assay.services.scan import validation
from dbt_assay.services.scan.outcome import ScanRun, record
from dbt_assay.store.diffs import read_diffs
from dbt_assay.store.jobs import read_scheduled
from dbt_assay.store.location import NOT_INSTALLED
from dbt_assay.store.schedule import read_node_ids, read_scan_models

_WORTH_A_PARSE = 10  # Scan models.
_NO_SCAN_MODEL = "The project has no scan model. Write one, such as {{ assay.scan(ref('orders')) }}."


def scan(
    context: Context, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
) -> ScanResult:
    with local_jobs(context) as local:
        return scan_as_job(context, local, select, start=start, end=end)


def estimate(
    context: Context, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
) -> list[Estimate]:
    invocation = _asking(context, assay_select=patterns_of(select), assay_dry_run=True, **_range_vars(start, end))
    outcome = context.target.dbt(["compile", "--select", "tag:assay"], invocation)
    if outcome.errors:
        raise AssayError("\n".join(outcome.errors))
    lines = outcome.logged("estimate")
    estimates = sorted((Estimate(**json.loads(line)) for line in lines), key=lambda found: found.dataset)
    select_datasets(select, [found.dataset for found in estimates])
    return estimates


def validate(context: Context, select: Selection = ()) -> ValidationResult:
    result = _validate(context, select, [*validation.SCANS, *validation.TESTS])
    if not result.problems:
        select_datasets(select, result.datasets)
        if not result.datasets:
            raise AssayError(_NO_SCAN_MODEL)
    return result


@contextmanager
def local_jobs(context: Context) -> Iterator[LocalJobs]:
    """A turn that is taken in the block lasts to its end."""
    local = LocalJobs(context.target.jobs_directory)
    try:
        yield local
    finally:
        local.run_lock.release()


def scan_due(context: Context, local: LocalJobs, settings: Config) -> ScanResult:
    """One job for all that are due. The turn comes first, so that calls which overlap run a schedule once."""
    if not settings.schedules:
        raise AssayError("--due needs `schedules` in assay.yml, such as: schedules: {daily: {cron: 0 6 * * *}}")
    while not local.run_lock.acquire(timeout=5):
        context.target.progress(WAITING)
    with context.target.connect() as warehouse:
        jobs = [*read_scheduled(warehouse), *local.jobs().values()]
    names = due(settings.schedules, jobs, context.now())
    if not names:
        return ScanResult([], [], [])
    return scan_as_job(context, local, joint_selection([settings.schedules[name] for name in names]), names)


def scan_as_job(
    context: Context,
    local: LocalJobs,
    select: Selection,
    schedules: Sequence[str] = (),
    *,
    start: str | date | None = None,
    end: str | date | None = None,
) -> ScanResult:
    job = Job(started_at=context.now(), selection=tuple(patterns_of(select)), schedules=tuple(schedules))
    return run_job(context, local, Journal([job]), **_range_vars(start, end))


def run_job(context: Context, local: LocalJobs, journal: Journal, **range_vars: str) -> ScanResult:
    job = journal.changes[-1]
    select = job.selection
    invocation = _asking(context, assay_select=list(select), **range_vars)
    context.target.progress(f"Job {job.job_id}")
    webhook = Webhook(context.config, context.target.runtime.project_name, context.target.runtime.target_name)
    running = RunningJob(journal, context.target, local, webhook)
    with webhook, running.living():
        running.start()
        context.target.progress("Starting dbt")
        began = datetime.now(UTC)
        command = ["run", "--select", "tag:assay", *_exclusion(context, select, is_historic=bool(range_vars))]
        with running.watched():
            outcome = context.target.dbt(command, invocation, None, running.interruption)
        running.stop_if_requested()
        globs = invocation.var("assay_select") or "*"
        run = ScanRun(outcome, patterns_of(globs), bool(invocation.var("assay_from")), began)
        result = _conclude(context, running, run, select)
    errors = result.errors + (_faults_behind(context, result, select) if outcome.errors else [])
    notes = [*result.notes, *running.notes, *webhook.notes]
    return replace(result, errors=errors, notes=notes, job_id=job.job_id, schedules=list(job.schedules))


def _asking(context: Context, **own_vars: Any) -> Invocation:
    invocation = context.target.invocation.with_own_vars(**own_vars)
    if invocation.own_vars:
        require_current_package(context.target.runtime)
    return invocation


def _exclusion(context: Context, globs: Sequence[str], *, is_historic: bool) -> list[str]:
    """dbt would build a diff whatever is selected, and an empty table for a scan model with nothing to scan."""
    if not (globs or is_historic):
        return []
    with suppress(AssayError):  # The run itself reports it.
        with context.target.connect() as warehouse:
            if not warehouse.exists("assay_scans"):
                return []
            idle = {
                model for name, model in read_scan_models(warehouse).items() if not covers_dataset(name, globs or ["*"])
            }
            diffs = [diff for diff in read_diffs(warehouse) if is_historic or not covers_dataset(diff.dataset, globs)]
            node_ids = read_node_ids(warehouse)
        if diffs or len(idle) >= _WORTH_A_PARSE:
            unwanted = context.target.parse().unwanted(globs or ["*"], node_ids, with_diffs=not is_historic)
            return [f"--exclude={selector}" for selector in unwanted]
    return []


def _conclude(context: Context, running: RunningJob, run: ScanRun, select: Selection) -> ScanResult:
    outcome = run.outcome
    if not outcome.models:
        if outcome.errors:
            # dbt's own error says more than that history is out of reach too.
            with suppress(AssayError), context.target.connect() as warehouse:
                record(warehouse, run, context.as_of)
        raise AssayError("\n".join(outcome.errors) or NOT_INSTALLED)
    with context.target.connect() as warehouse:
        result = record(warehouse, run, context.as_of)
        if not result.errors:
            if not (select or run.has_scan_models):
                raise AssayError(_NO_SCAN_MODEL)
            try:
                select_datasets(select, result.datasets)
            except AssayError as error:
                result = replace(result, errors=[str(error)])
        details = f"Datasets scanned: {len(result.datasets):,}."
        if result.errors:
            details += f" Errors: {len(result.errors):,}. See them with: assay scan"
        running.end("FAILED" if result.errors else "FINISHED", details, result.datasets + result.failed, warehouse)
    return result


def _validate(context: Context, select: Selection, nodes: Sequence[str]) -> ValidationResult:
    invocation = _asking(context, assay_select=patterns_of(select))
    command = ["compile", "--select", *nodes, "--indirect-selection", "empty"]
    context.target.progress("Trying settings and rules")
    return validation.validate(
        lambda environment: context.target.dbt(command, invocation, environment), context.target.connect
    )


def _faults_behind(context: Context, scan: ScanResult, select: Selection) -> list[str]:
    """The warehouse refuses a scan as a whole, so validation finds the setting or rule at fault."""
    if all(error.startswith("Compilation Error") for error in scan.errors):
        return []  # These name their place already.
    try:
        problems = _validate(context, select, validation.SCANS).problems
    except AssayError:
        return []  # The scan's own errors stand.
    return [problem for problem in problems if not any(problem in error for error in scan.errors)]


def _range_vars(start: str | date | None, end: str | date | None) -> dict[str, str]:
    """Passed on as written, since a date means midnight in each dataset's own zone."""
    if start is None:
        if end is not None:
            raise AssayError("--to needs --from, the start of the range to measure again.")
        return {}
    first = parse_time(start, "--from")
    if end is not None and parse_time(end, "--to") < first:
        raise AssayError(f"--to {end} is before --from {start}.")
    return {"assay_from": str(start), "assay_to": str(end or "")}
