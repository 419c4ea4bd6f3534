"""What a run of the scan models stored, and which datasets and diffs it should have reached but did not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from dbt_assay.dbt.command import DbtOutcome
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.decisions import FAILED, RETIRED
from dbt_assay.model.diffs import Diff
from dbt_assay.model.results import ScanResult
from dbt_assay.services.decisions import storage
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.diffs import read_diffs
from dbt_assay.store.project_state import read_project_state
from dbt_assay.store.schedule import read_scan_models


@dataclass(frozen=True)
class ScanRun:
    outcome: DbtOutcome
    globs: Sequence[str]  # The datasets that were selected.
    has_range: bool  # Whether a past range was measured again.
    started_at: datetime

    @property
    def has_scan_models(self) -> bool:
        """Whether dbt ran any model besides the package's own."""
        return any(not model.startswith("model.assay.") for model in self.outcome.models)


def record_outcome(warehouse: Warehouse, run: ScanRun, as_of: datetime | None) -> ScanResult:
    """Finds what the run stored. What it missed is stored as failed or retired, for the next check to see."""
    result = ScanResult([], list(run.outcome.errors), list(run.outcome.notes))
    if not warehouse.exists("assay_scans"):
        return result

    scanned = history.read_scanned(warehouse, run.outcome.invocation_id)
    diffs = [diff for diff in read_diffs(warehouse) if covers_dataset(diff.dataset, run.globs)]
    compared = [diff.dataset for diff in diffs if diff.recorded_at >= run.started_at]
    result = replace(result, datasets=sorted({*scanned, *compared}))
    if run.has_range:
        # A past range concerns only delta datasets, and its failure says nothing of today's scan.
        return result

    # A run is exhaustive if whatever it missed must have left the project. Scan models that stored nothing at all were
    # told not to, for example by `assay_targets`.
    was_switched_off = run.has_scan_models and not result.datasets
    is_exhaustive = list(run.globs) == ["*"] and not result.errors and not was_switched_off

    statuses = _record_missed_datasets(warehouse, run, scanned, as_of, is_exhaustive=is_exhaustive)
    failed = {dataset for dataset, status in statuses.items() if status == FAILED}
    retired = {dataset for dataset, status in statuses.items() if status == RETIRED}
    missed_diffs = [diff for diff in diffs if diff.recorded_at < run.started_at]
    if result.errors:
        failed |= _record_failed_diffs(warehouse, run, missed_diffs, as_of)
    else:
        _record_retired_diffs(warehouse, run, missed_diffs, as_of, is_exhaustive=is_exhaustive)
    return replace(result, failed=sorted(failed), retired=sorted(retired))


def _record_missed_datasets(
    warehouse: Warehouse, run: ScanRun, scanned: Collection[str], as_of: datetime | None, *, is_exhaustive: bool
) -> dict[str, str]:
    """Returns FAILED or RETIRED for each selected dataset that the run is known to have missed for that reason."""
    scan_models = read_scan_models(warehouse)
    unscanned = scan_models.keys() - set(scanned)
    missed = {dataset: scan_models[dataset] for dataset in unscanned if covers_dataset(dataset, run.globs)}
    if not missed:
        return {}
    failed_models = run.outcome.failed_models if run.outcome.models else None
    project_state = read_project_state(warehouse, (), as_of)
    return storage.record_missed(warehouse, project_state, missed, failed_models, is_exhaustive=is_exhaustive)


def _record_failed_diffs(warehouse: Warehouse, run: ScanRun, missed: list[Diff], as_of: datetime | None) -> set[str]:
    """A diff has failed if its model did, or if dbt failed before any model. Returns their datasets."""
    failed = [diff for diff in missed if diff.model_id in run.outcome.failed_models or not run.outcome.models]
    if failed:
        storage.fail_diffs(warehouse, read_project_state(warehouse, (), as_of), failed)
    return {diff.dataset for diff in failed}


def _record_retired_diffs(
    warehouse: Warehouse, run: ScanRun, missed: list[Diff], as_of: datetime | None, *, is_exhaustive: bool
) -> None:
    retired = [diff for diff in missed if is_exhaustive or diff.model_id not in run.outcome.models]
    if retired:
        storage.retire_diffs(warehouse, read_project_state(warehouse, (), as_of), retired)
