"""The methods of `Project` that run dbt on the scan models."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from dbt_assay.base import Commands
from dbt_assay.config import Config
from dbt_assay.config.scope import covers_dataset
from dbt_assay.dbt_cli import manifest
from dbt_assay.dbt_cli.invocation import Invocation, parse_time
from dbt_assay.dbt_cli.package import require_current_package
from dbt_assay.errors import AssayError
from dbt_assay.jobs.due import due, joint_selection
from dbt_assay.jobs.job import WAITING, Job
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.jobs.running import RunningJob
from dbt_assay.jobs.webhook import Webhook
from dbt_assay.results import Estimate, ScanResult, ValidationResult
from dbt_assay.scanning import validation
from dbt_assay.scanning.outcome import ScanRun, record
from dbt_assay.selection import Selection, patterns_of, select_datasets
from dbt_assay.warehouse.diffs import read_diffs
from dbt_assay.warehouse.jobs import read_scheduled
from dbt_assay.warehouse.location import NOT_INSTALLED
from dbt_assay.warehouse.schedule import read_node_ids, read_scan_models

_WORTH_A_PARSE = 10  # Scan models.
_NO_SCAN_MODEL = "The project has no scan model. Write one, such as {{ assay.scan(ref('orders')) }}."


class ScanCommands(Commands):
    def scan(
        self, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
    ) -> ScanResult:
        """Runs the scan models as a job, or with `start` measures a past range again. Failed scans are in `errors`."""
        with self._local_jobs() as local:
            return self._scan(local, select, start=start, end=end)

    def estimate(
        self, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
    ) -> list[Estimate]:
        """What `scan` would read, from the catalog. Reads no dataset and stores nothing."""
        invocation = self._asking(assay_select=patterns_of(select), assay_dry_run=True, **_range_vars(start, end))
        outcome = self._target.dbt(["compile", "--select", "tag:assay"], invocation)
        if outcome.errors:
            raise AssayError("\n".join(outcome.errors))
        lines = outcome.logged("estimate")
        estimates = sorted((Estimate(**json.loads(line)) for line in lines), key=lambda found: found.dataset)
        select_datasets(select, [found.dataset for found in estimates])
        return estimates

    def validate(self, select: Selection = ()) -> ValidationResult:
        """Tries every setting and rule, those of dbt tests too, against the warehouse. Reads no dataset's rows."""
        result = self._validate(select, [*validation.SCANS, *validation.TESTS])
        if not result.problems:
            select_datasets(select, result.datasets)
            if not result.datasets:
                raise AssayError(_NO_SCAN_MODEL)
        return result

    @contextmanager
    def _local_jobs(self) -> Iterator[LocalJobs]:
        """A turn that is taken in the block lasts to its end."""
        local = LocalJobs(self._target.jobs_directory)
        try:
            yield local
        finally:
            local.turn.release()

    def _scan_due(self, local: LocalJobs, settings: Config) -> ScanResult:
        """One job for all that are due. The turn comes first, so that calls which overlap run a schedule once."""
        if not settings.schedules:
            raise AssayError("--due needs `schedules` in assay.yml, such as: schedules: {daily: {cron: 0 6 * * *}}")
        while not local.turn.acquire(wait=5):
            self._target.progress(WAITING)
        with self._target.connect() as warehouse:
            jobs = [*read_scheduled(warehouse), *local.jobs().values()]
        names = due(settings.schedules, jobs, self._now())
        if not names:
            return ScanResult([], [], [])
        return self._scan(local, joint_selection([settings.schedules[name] for name in names]), names)

    def _scan(
        self,
        local: LocalJobs,
        select: Selection,
        schedules: Sequence[str] = (),
        *,
        start: str | date | None = None,
        end: str | date | None = None,
    ) -> ScanResult:
        job = Job(started_at=self._now(), selection=tuple(patterns_of(select)), schedules=tuple(schedules))
        return self._run_job(local, Journal([job]), **_range_vars(start, end))

    def _run_job(self, local: LocalJobs, journal: Journal, **range_vars: str) -> ScanResult:
        job = journal.changes[-1]
        select = job.selection
        invocation = self._asking(assay_select=list(select), **range_vars)
        self._target.progress(f"Job {job.job_id}")
        webhook = Webhook(self._config, self._target.runtime.project_name, self._target.runtime.target_name)
        running = RunningJob(journal, self._target, local, webhook)
        with webhook, running.living():
            running.start()
            self._target.progress("Starting dbt")
            began = datetime.now(UTC)
            command = ["run", "--select", "tag:assay", *self._exclusion(select, is_historic=bool(range_vars))]
            with running.watched():
                outcome = self._target.dbt(command, invocation, None, running.interruption)
            running.stop_if_requested()
            globs = invocation.var("assay_select") or "*"
            run = ScanRun(outcome, patterns_of(globs), bool(invocation.var("assay_from")), began)
            result = self._conclude(running, run, select)
        errors = result.errors + (self._faults_behind(result, select) if outcome.errors else [])
        notes = [*result.notes, *running.notes, *webhook.notes]
        return replace(result, errors=errors, notes=notes, job_id=job.job_id, schedules=list(job.schedules))

    def _asking(self, **own_vars: Any) -> Invocation:
        invocation = self._target.invocation.with_own_vars(**own_vars)
        if invocation.own_vars:
            require_current_package(self._target.runtime)
        return invocation

    def _exclusion(self, globs: Sequence[str], *, is_historic: bool) -> list[str]:
        """dbt would build a diff whatever is selected, and an empty table for a scan model with nothing to scan."""
        if not (globs or is_historic):
            return []
        with suppress(AssayError):  # The run itself reports it.
            with self._target.connect() as warehouse:
                if not warehouse.exists("assay_scans"):
                    return []
                idle = {
                    model
                    for name, model in read_scan_models(warehouse).items()
                    if not covers_dataset(name, globs or ["*"])
                }
                diffs = [
                    diff for diff in read_diffs(warehouse) if is_historic or not covers_dataset(diff.dataset, globs)
                ]
                node_ids = read_node_ids(warehouse)
            if diffs or len(idle) >= _WORTH_A_PARSE:
                unwanted = manifest.parse(self._target).unwanted(globs or ["*"], node_ids, with_diffs=not is_historic)
                return [f"--exclude={selector}" for selector in unwanted]
        return []

    def _conclude(self, running: RunningJob, run: ScanRun, select: Selection) -> ScanResult:
        outcome = run.outcome
        if not outcome.models:
            if outcome.errors:
                # dbt's own error says more than that history is out of reach too.
                with suppress(AssayError), self._target.connect() as warehouse:
                    record(warehouse, run, self._as_of)
            raise AssayError("\n".join(outcome.errors) or NOT_INSTALLED)
        with self._target.connect() as warehouse:
            result = record(warehouse, run, self._as_of)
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

    def _validate(self, select: Selection, nodes: Sequence[str]) -> ValidationResult:
        invocation = self._asking(assay_select=patterns_of(select))
        command = ["compile", "--select", *nodes, "--indirect-selection", "empty"]
        self._target.progress("Trying settings and rules")
        return validation.validate(
            lambda environment: self._target.dbt(command, invocation, environment), self._target.connect
        )

    def _faults_behind(self, scan: ScanResult, select: Selection) -> list[str]:
        """The warehouse refuses a scan as a whole, so validation finds the setting or rule at fault."""
        if all(error.startswith("Compilation Error") for error in scan.errors):
            return []  # These name their place already.
        try:
            problems = self._validate(select, validation.SCANS).problems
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
