"""`assay scan`, `assay scan --dry-run` and `assay validate`."""

import json
from datetime import date

from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import Estimate, ScanResult, ValidationResult
from dbt_assay.model.selection import Selection, select_datasets
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.running import RunningJob, local_jobs, new_journal
from dbt_assay.services.scan.request import NO_SCAN_MODEL, SCAN_MODELS, ScanRequest
from dbt_assay.services.scan.scanning import run_scan_models
from dbt_assay.services.scan.validation import RULE_TESTS, validate_nodes


def scan(
    context: Context, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
) -> ScanResult:
    request = ScanRequest.of(context, select, start=start, end=end)
    with local_jobs(context) as local:
        job = RunningJob(context, local, new_journal(context, request.selection), includes_check=False)
        with job.running():
            result = run_scan_models(context, job, request)
    return job.annotate(result)


def estimate(
    context: Context, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
) -> list[Estimate]:
    request = ScanRequest.of(context, select, start=start, end=end, dry_run=True)
    outcome = context.target.dbt(["compile", "--select", SCAN_MODELS], request.invocation)
    if outcome.errors:
        raise AssayError("\n".join(outcome.errors))
    estimates = [Estimate(**json.loads(line)) for line in outcome.logged("estimate")]
    select_datasets(select, [each.dataset for each in estimates])  # Raises if a pattern matches nothing.
    return sorted(estimates, key=lambda each: each.dataset)


def validate(context: Context, select: Selection = ()) -> ValidationResult:
    result = validate_nodes(context, select, [SCAN_MODELS, *RULE_TESTS])
    if not result.problems:
        select_datasets(select, result.datasets)  # Raises if a pattern matches nothing.
        if not result.datasets:
            raise AssayError(NO_SCAN_MODEL)
    return result
