"""Running the scan models for a job."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import ScanResult
from dbt_assay.model.selection import patterns_of, select_datasets
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.running import RunningJob
from dbt_assay.services.scan.outcome import ScanRun, record_outcome
from dbt_assay.services.scan.request import NO_SCAN_MODEL, SCAN_MODELS, ScanRequest
from dbt_assay.services.scan.validation import validate_nodes
from dbt_assay.store.diffs import read_diffs
from dbt_assay.store.location import NOT_INSTALLED
from dbt_assay.store.schedule import read_node_ids, read_scan_models

# With this many scan models that have nothing to scan, parsing the project to exclude them is faster than running them.
_IDLE_MODELS_WORTH_A_PARSE = 10


def run_scan_models(context: Context, job: RunningJob, request: ScanRequest) -> ScanResult:
    """A scan model that fails is among the result's errors. Raises only if dbt ran no model, or there is none."""
    run = _run_dbt(context, job, request)
    if not run.outcome.models:
        if run.outcome.errors:
            # dbt's own error says more than that history is out of reach too.
            with suppress(AssayError), context.target.connect() as warehouse:
                record_outcome(warehouse, run, context.as_of)
        raise AssayError("\n".join(run.outcome.errors) or NOT_INSTALLED)

    with context.target.connect() as warehouse:
        result = record_outcome(warehouse, run, context.as_of)
        if not result.errors:
            result = replace(result, errors=_selection_errors(request, run, result))
        job.scans_stored(result, warehouse)

    if run.outcome.errors:
        result = replace(result, errors=result.errors + _causes_of_errors(context, request, result))
    return result


def _run_dbt(context: Context, job: RunningJob, request: ScanRequest) -> ScanRun:
    context.target.progress("Starting dbt")
    started_at = datetime.now(UTC)
    invocation = request.invocation
    command = ["run", "--select", SCAN_MODELS, *_exclude_options(context, request)]
    outcome = context.target.dbt(command, invocation, None, job.interruption)
    job.stop_if_requested()
    # The selection and the range are read back from the variables, since the user may have set them with --vars.
    return ScanRun(
        outcome=outcome,
        globs=patterns_of(invocation.var("assay_select") or "*"),
        has_range=bool(invocation.var("assay_from")),
        started_at=started_at,
    )


def _exclude_options(context: Context, request: ScanRequest) -> list[str]:
    """Without these, dbt would build every diff, and an empty table for each scan model that has nothing to scan."""
    if not (request.selection or request.has_range):
        return []
    globs = request.selection or ["*"]
    try:
        with context.target.connect() as warehouse:
            if not warehouse.exists("assay_scans"):
                return []
            scan_models = read_scan_models(warehouse)
            diffs = read_diffs(warehouse)
            node_ids = read_node_ids(warehouse)
        idle_models = {model for dataset, model in scan_models.items() if not covers_dataset(dataset, globs)}
        has_idle_diff = any(request.has_range or not covers_dataset(diff.dataset, globs) for diff in diffs)
        if not has_idle_diff and len(idle_models) < _IDLE_MODELS_WORTH_A_PARSE:
            return []
        unwanted = context.target.parse().unwanted(globs, node_ids, with_diffs=not request.has_range)
    except AssayError:
        return []  # The run itself will report the fault.
    return [f"--exclude={selector}" for selector in unwanted]


def _selection_errors(request: ScanRequest, run: ScanRun, result: ScanResult) -> list[str]:
    """dbt succeeds even if a pattern matches no dataset, but that is an error of the scan."""
    if not (request.selection or run.has_scan_models):
        raise AssayError(NO_SCAN_MODEL)
    try:
        select_datasets(request.selection, result.datasets)
    except AssayError as error:
        return [str(error)]
    return []


def _causes_of_errors(context: Context, request: ScanRequest, result: ScanResult) -> list[str]:
    """The warehouse refuses a scan as a whole, so this validates to find the setting or rule at fault."""
    if all(error.startswith("Compilation Error") for error in result.errors):
        return []  # These name their place already.
    try:
        problems = validate_nodes(context, request.selection, [SCAN_MODELS]).problems
    except AssayError:
        return []  # The scan's own errors are still reported.
    return [problem for problem in problems if not any(problem in error for error in result.errors)]
