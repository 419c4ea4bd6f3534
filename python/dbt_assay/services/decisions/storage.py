"""Storing decisions and missed scans as events, and learning how long a dataset's periods take to settle."""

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
    """Adds how long a period of each delta dataset goes on gaining rows, as learned from its repeated scans."""
    scans = project_state.scans
    scans = scans[scans["dataset"].isin(project_state.datasets) & (scans["kind"] == "delta")]
    has_several_scans = scans.duplicated("dataset", keep=False)
    is_retired = scans["dataset"].map(project_state.is_retired).astype(bool)
    scans = scans[has_several_scans & ~is_retired]
    if scans.empty:
        return replace(project_state, settle={})

    last_scans = scans.drop_duplicates("dataset", keep="last")
    since = {
        str(period): times.min().to_pydatetime() - (PERIODS + 2) * MAX_LENGTH[str(period)]
        for period, times in last_scans.groupby("period")["scanned_at"]
    }
    # Scans under an earlier baseline measured other rows or periods, so their counts cannot be compared.
    comparable = scans.merge(last_scans[["dataset", "baseline"]])
    growth = read_growth(warehouse, since).merge(comparable[["dataset", "scan_id", "scanned_at", "period", "timezone"]])
    settle = {
        str(dataset): learned_settle(counts, counts["period"].iloc[0], counts["timezone"].iloc[0])
        for dataset, counts in growth.groupby("dataset")
    }
    return replace(project_state, settle=settle)


def retire_diffs(warehouse: Warehouse, project_state: ProjectState, gone: Collection[Diff]) -> None:
    """Stores that these diffs' models have left the project, unless that is stored already."""
    events = [missed(diff, RETIRED, project_state.now) for diff in project_state.running_diffs if diff in gone]
    store(warehouse, project_state, events)


def fail_diffs(warehouse: Warehouse, project_state: ProjectState, failed: Collection[Diff]) -> None:
    """Stores that these diffs' models failed, unless a failure or their retirement is stored already."""
    newly_failed = [diff for diff in failed if diff.scan_id not in project_state.events.unscanned]
    store(warehouse, project_state, [missed(diff, FAILED, project_state.now) for diff in newly_failed])


def record_missed(
    warehouse: Warehouse,
    project_state: ProjectState,
    scan_models: Mapping[str, str],
    failed_models: Collection[str] | None,
    *,
    is_exhaustive: bool,
) -> dict[str, str]:
    """Stores why a scan left out the datasets of `scan_models`, and returns FAILED or RETIRED for each that it can.

    `failed_models` is None if dbt failed before it ran any model.
    """
    models = {dataset: model for dataset, model in scan_models.items() if not project_state.is_retired(dataset)}
    failed = set(models.values()) if failed_models is None else failed_models
    statuses = missed_by_scan(models, failed, is_exhaustive=is_exhaustive)
    events = []
    for dataset, status in statuses.items():
        stored = project_state.unscanned(dataset)
        if stored is None or stored.status != status:
            scan_id = project_state.last_scan_ids[dataset]
            events.append(Unscanned(dataset=dataset, scan_id=scan_id, status=status, observed_at=project_state.now))
    store(warehouse, project_state, events)
    return statuses
