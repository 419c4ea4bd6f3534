"""What the life of alerts reads from the warehouse and writes to it, besides a check's own work."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from dbt_assay.alerting.diffs import missed
from dbt_assay.alerting.schedule import missed_by_scan
from dbt_assay.alerting.settling import PERIODS, learned_settle
from dbt_assay.model.decisions import FAILED, RETIRED, Unscanned
from dbt_assay.model.diffs import Diff
from dbt_assay.model.events import Change
from dbt_assay.model.periods import MAX_LENGTH
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.events import append_events
from dbt_assay.store.schedule import read_growth


def store(warehouse: Warehouse, project_state: ProjectState, changes: Iterable[Change]) -> None:
    append_events(warehouse, project_state.events, changes, project_state.last_scan_ids, project_state.now)


def with_settle(warehouse: Warehouse, project_state: ProjectState) -> ProjectState:
    """The project_state with how long each delta dataset takes to settle."""
    scans = project_state.scans
    scans = scans[scans["dataset"].isin(project_state.datasets) & (scans["kind"] == "delta")]
    scans = scans[
        scans.duplicated("dataset", keep=False) & ~scans["dataset"].map(project_state.is_retired).astype(bool)
    ]
    settle = {}
    if len(scans):
        latest = scans.drop_duplicates("dataset", keep="last")
        since = {
            str(period): times.min().to_pydatetime() - (PERIODS + 2) * MAX_LENGTH[str(period)]
            for period, times in latest.groupby("period")["scanned_at"]
        }
        present = scans.merge(latest[["dataset", "baseline"]])[
            ["dataset", "scan_id", "scanned_at", "period", "timezone"]
        ]
        for dataset, own in read_growth(warehouse, since).merge(present).groupby("dataset"):
            settle[str(dataset)] = learned_settle(own, own["period"].iloc[0], own["timezone"].iloc[0])
    return replace(project_state, settle=settle)


def retire_diffs(warehouse: Warehouse, project_state: ProjectState, gone: Collection[Diff]) -> None:
    store(
        warehouse,
        project_state,
        [missed(diff, RETIRED, project_state.now) for diff in project_state.running_diffs if diff in gone],
    )


def fail_diffs(warehouse: Warehouse, project_state: ProjectState, failed: Collection[Diff]) -> None:
    """Stores that their models failed, unless that is known already or they have retired."""
    new = [diff for diff in failed if diff.scan_id not in project_state.events.unscanned]
    store(warehouse, project_state, [missed(diff, FAILED, project_state.now) for diff in new])


def record_missed(
    warehouse: Warehouse,
    project_state: ProjectState,
    scan_models: Mapping[str, str],
    failed_models: Collection[str] | None,
    *,
    is_exhaustive: bool,
) -> dict[str, str]:
    """Stores why a scan left out these datasets. `failed_models` is None if dbt failed before it ran any."""
    models = {dataset: model for dataset, model in scan_models.items() if not project_state.is_retired(dataset)}
    failed = set(models.values()) if failed_models is None else failed_models
    statuses = missed_by_scan(models, failed, is_exhaustive=is_exhaustive)
    events = [
        Unscanned(
            dataset=dataset, scan_id=project_state.last_scan_ids[dataset], status=status, observed_at=project_state.now
        )
        for dataset, status in statuses.items()
        if status != getattr(project_state.unscanned(dataset), "status", None)
    ]
    store(warehouse, project_state, events)
    return statuses
