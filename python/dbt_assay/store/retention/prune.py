"""Plans `assay prune`. History is consistent after each statement, so a prune that is cut short does no harm."""

import json
from collections.abc import Mapping
from datetime import datetime
from functools import cache

from dbt_assay.model.config import Config
from dbt_assay.model.config.timing import RETENTION
from dbt_assay.model.frames import ByDataset, Columns, to_records
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.prune_events import prune_events, prune_jobs
from dbt_assay.store.retention.prune_scans import IS_KEPT_WITH_SCAN, ScanRetention
from dbt_assay.store.retention.renames import Renames, in_spans
from dbt_assay.store.retention.statements import Statement, delete_by_id, is_in, read_distinct

# A delta scan stops storing the values of a column once history has more different ones than this.
_MAX_TOP_VALUES = 200
_OBSERVATIONS: Columns = {
    **dict.fromkeys(("dataset", "scan_id", "period"), "text"),
    "observed_at": "timestamp",
    "is_latest": "boolean",
}
_DIFF_RUNS: Columns = {
    **dict.fromkeys(("dataset", "dimension", "scan_id"), "text"),
    **dict.fromkeys(("observed_at", "recorded_at"), "timestamp"),
}


def plan_prune(
    warehouse: Warehouse, project_state: ProjectState, config: Config, *, is_whole_project: bool
) -> tuple[list[Statement], list[str]]:
    """Returns the statements in order, and notes for the user on what is held back."""

    @cache
    def retention_start(dataset: str | None) -> datetime:
        retention = config.timing(dataset).retention if dataset else config.retention
        return project_state.now - (retention or RETENTION)

    renames, dialect = Renames.read(warehouse), warehouse.dialect
    postponed = _awaiting_top_value_count(warehouse, project_state)
    observations = ByDataset(warehouse.select(_OBSERVATIONS, f"from {warehouse.relation('assay_observations')}"))
    scans = ByDataset(project_state.scans)
    datasets = {
        name: ScanRetention(
            dialect,
            own_rows=in_spans(dialect, renames.spans_in_views(name)),
            scans=scans[name],
            observations=observations[name],
            open_alerts=[alert for alert in project_state.alerts_of(name) if alert.is_open],
            last_check=project_state.events.checked.get(name),
            retention_start=retention_start(name),
            is_default_retention=config.timing(name).retention is None,
        )
        for name in project_state.datasets
        if name not in postponed
    }
    cutoffs = {
        name: datasets[name].cutoff if name in datasets else retention_start(name) for name in project_state.selected
    }

    statements, referenced_scans = prune_events(warehouse, project_state, cutoffs, is_whole_project=is_whole_project)
    statements += prune_jobs(warehouse, retention_start, None if is_whole_project else set(project_state.selected))

    # Superseded measurements go first. Deleting an old observation would otherwise make the one before it current.
    current_observation = f"""select 1 from {warehouse.relation("assay_observations")} as observations
        where observations.scan_id = stored_row.scan_id and observations.observed_at = stored_row.observed_at
            and coalesce(observations.period, '') = coalesce(stored_row.period, '')"""
    statements += [
        Statement(HISTORY, "superseded measurements", dataset.may_be_superseded, unless_exists=current_observation)
        for dataset in datasets.values()
    ]
    statements += [Statement(HISTORY, "old measurements", dataset.is_old) for dataset in datasets.values()]

    # A scan's own records go after its measurements, which are found from them.
    old_scans = {scan_id for dataset in datasets.values() for scan_id in dataset.unneeded_scans()} - referenced_scans
    statements += delete_by_id(dialect, HISTORY, "old scans", "scan_id", old_scans, only=IS_KEPT_WITH_SCAN)
    old_diffs = _old_diff_runs(warehouse, project_state, renames, cutoffs)
    statements += delete_by_id(dialect, HISTORY, "old diffs", "scan_id", old_diffs)

    notes = [
        f"{name} is left until its next scan, which has yet to count its top values." for name in sorted(postponed)
    ]
    notes += [
        f"{name} keeps its history from {dataset.cutoff:%Y-%m-%d}, which an open alert is judged by."
        for name, dataset in datasets.items()
        if dataset.cutoff < dataset.cutoff_without_alerts
    ]
    return statements, notes


def _old_diff_runs(
    warehouse: Warehouse, project_state: ProjectState, renames: Renames, cutoffs: Mapping[str, datetime]
) -> set[str]:
    """Returns the scan ids of old diff runs, but for the last run of each diff model and of each pair of datasets."""
    runs = read_distinct(warehouse, HISTORY, _DIFF_RUNS, "record = 'diff'")
    old, last_of_pair = set(), {}
    for run in sorted(runs, key=lambda run: (run["observed_at"], run["recorded_at"])):
        dataset = renames.present_name(run["dataset"], run["recorded_at"])
        last_of_pair[dataset, run["dimension"]] = run["scan_id"]
        if dataset in cutoffs and run["observed_at"] < cutoffs[dataset]:
            old.add(run["scan_id"])
    return old - set(last_of_pair.values()) - {diff.scan_id for diff in project_state.diffs}


def _awaiting_top_value_count(warehouse: Warehouse, project_state: ProjectState) -> set[str]:
    """Returns the delta datasets in which a column has passed `_MAX_TOP_VALUES` and no scan has noted that yet.

    The next scan counts the stored values. If some were pruned first, it would go on storing that column's values.
    """
    delta_datasets = [
        name
        for name in project_state.datasets
        if project_state.last_scans[name]["period"] and not project_state.is_retired(name)
    ]
    if not delta_datasets:
        return set()
    scans, dialect = warehouse.relation("assay_scans"), warehouse.dialect
    query = f"""from (
            select scans.dataset, stored_row.column_name
            from {warehouse.relation(HISTORY)} as stored_row
            inner join {scans} as scans on scans.scan_id = stored_row.scan_id
            inner join {scans} as latest on latest.dataset = scans.dataset and latest.baseline = scans.baseline
            where latest.is_latest and stored_row.metric = 'top_value'
                and {is_in(dialect, "scans.dataset", delta_datasets)}
            group by scans.dataset, stored_row.dataset, stored_row.column_name
            having count(distinct stored_row.dimension) > {_MAX_TOP_VALUES}
        ) as over_limit"""
    rows = to_records(warehouse.select({"dataset": "text", "column_name": "text"}, query))
    over_limit = {(row["dataset"], row["column_name"]) for row in rows}
    if not over_limit:
        return set()

    # The last scan notes such a column in a record of its own, or in its state.
    of_last_scans = is_in(dialect, "scan_id", {project_state.last_scan_ids[name] for name, _ in over_limit})
    columns: Columns = {"dataset": "text", "column_name": "text", "detail": "text"}
    for row in read_distinct(
        warehouse, HISTORY, columns, f"{of_last_scans} and metric in ('state', 'high_cardinality')"
    ):
        noted = [row["column_name"]] if row["column_name"] else json.loads(row["detail"])["high_cardinality"]
        over_limit -= {(row["dataset"], column) for column in noted}
    return {name for name, _ in over_limit}
