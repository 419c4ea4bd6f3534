"""What a run of the scan models stored, and which datasets and diffs it should have reached and did not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from dbt_assay.dbt.command import DbtOutcome
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.decisions import FAILED, RETIRED
from dbt_assay.model.diffs import Diff
from dbt_assay.model.project_state import ProjectState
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
    globs: Sequence[str]  # What was selected.
    is_historic: bool
    began: datetime

    @property
    def has_scan_models(self) -> bool:
        return any(not model.startswith("model.assay.") for model in self.outcome.models)


def record(warehouse: Warehouse, run: ScanRun, as_of: datetime | None) -> ScanResult:
    """Stores the failures and retirements, for the next check."""
    outcome = run.outcome
    if not warehouse.exists("assay_scans"):
        return ScanResult([], list(outcome.errors), list(outcome.notes))
    scanned = history.read_scanned(warehouse, outcome.invocation_id)
    diffs = [diff for diff in read_diffs(warehouse) if covers_dataset(diff.dataset, run.globs)]
    stored = sorted({*scanned, *(diff.dataset for diff in diffs if diff.recorded_at >= run.began)})
    if run.is_historic:  # A past range concerns delta datasets only, and its failure says nothing of today's scan.
        return ScanResult(stored, list(outcome.errors), list(outcome.notes))

    # Scan models that stored nothing at all were told not to, as by `assay_targets`.
    is_exhaustive = list(run.globs) == ["*"] and not outcome.errors and bool(stored or not run.has_scan_models)
    project_state = partial(read_project_state, warehouse, (), as_of)
    models = read_scan_models(warehouse)
    missed: dict[str, str] = {}
    if wanted := {name: models[name] for name in models.keys() - set(scanned) if covers_dataset(name, run.globs)}:
        failed_models = outcome.failed_models if outcome.models else None
        missed = storage.record_missed(warehouse, project_state(), wanted, failed_models, is_exhaustive=is_exhaustive)
    idle = [diff for diff in diffs if diff.recorded_at < run.began]
    broken = _record_idle_diffs(warehouse, project_state, outcome, idle, is_exhaustive=is_exhaustive)
    failed = {name for name in missed if missed[name] == FAILED} | {diff.dataset for diff in broken}
    retired = sorted(name for name in missed if missed[name] == RETIRED)
    return ScanResult(stored, list(outcome.errors), list(outcome.notes), sorted(failed), retired)


def _record_idle_diffs(
    warehouse: Warehouse,
    project_state: Callable[[], ProjectState],
    outcome: DbtOutcome,
    idle: list[Diff],
    *,
    is_exhaustive: bool,
) -> list[Diff]:
    """Returns those that failed."""
    if outcome.errors:
        if broken := [diff for diff in idle if diff.model_id in outcome.failed_models or not outcome.models]:
            storage.fail_diffs(warehouse, project_state(), broken)
        return broken
    if gone := [diff for diff in idle if is_exhaustive or diff.model_id not in outcome.models]:
        storage.retire_diffs(warehouse, project_state(), gone)
    return []
