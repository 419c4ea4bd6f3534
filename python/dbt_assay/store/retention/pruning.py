"""The plan of `assay prune`. After each of its statements history is whole, only less pruned."""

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
from dbt_assay.store.retention.edits import Edit, among, by_ids
from dbt_assay.store.retention.names import Names
from dbt_assay.store.retention.old_scans import LAST_OF_SCAN, OldScans
from dbt_assay.store.retention.old_state import old_events, old_jobs

# More different top values than this make a column non-categorical: see `_last_states` of macros/scan/state.sql.
_CATEGORIES = 200
_OBSERVATIONS: Columns = {
    **dict.fromkeys(("dataset", "scan_id", "period"), "text"),
    "observed_at": "timestamp",
    "is_latest": "boolean",
}
_DIFFS: Columns = {
    **dict.fromkeys(("dataset", "dimension", "scan_id"), "text"),
    **dict.fromkeys(("observed_at", "recorded_at"), "timestamp"),
}


def plan_prune(
    warehouse: Warehouse, project_state: ProjectState, config: Config, *, is_all: bool
) -> tuple[list[Edit], list[str]]:
    """The edits in order, and notes on what is held back."""

    @cache
    def retained_from(dataset: str | None) -> datetime:
        return project_state.now - ((config.timing(dataset) if dataset else config).retention or RETENTION)

    names, dialect = Names.read(warehouse), warehouse.dialect
    unsettled = _with_unrecorded_cardinality(warehouse, project_state)
    notes = [
        f"{name} is left until its next scan, which has yet to count its top values." for name in sorted(unsettled)
    ]
    observations = ByDataset(warehouse.select(_OBSERVATIONS, f"from {warehouse.relation('assay_observations')}"))
    scans_of = ByDataset(project_state.scans)
    datasets = {
        name: OldScans(
            dialect,
            names.condition(names.shown(name)),
            scans_of[name],
            observations[name],
            [alert for alert in project_state.alerts_of(name) if alert.is_open],
            project_state.events.checked.get(name),
            aged_before=retained_from(name),
            keeps_what_is_learned=config.timing(name).retention is None,
        )
        for name in project_state.datasets
        if name not in unsettled
    }
    cutoffs = {name: retained_from(name) for name in project_state.selected} | {
        n: d.cutoff for n, d in datasets.items()
    }
    notes += [
        f"{name} keeps its history from {own.cutoff:%Y-%m-%d}, which an open alert is judged by."
        for name, own in datasets.items()
        if own.cutoff < own.retained_from
    ]

    events = old_events(warehouse, project_state, cutoffs, is_all=is_all)
    scans = {scan_id for own in datasets.values() for scan_id in own.unneeded} - events.named_scans
    is_current = f"""select 1 from {warehouse.relation("assay_observations")} as standing
        where standing.scan_id = stored_row.scan_id and standing.observed_at = stored_row.observed_at
            and coalesce(standing.period, '') = coalesce(stored_row.period, '')"""
    # Superseded measurements go before old ones, which would otherwise uncover them, and a scan after all it holds.
    return [
        *events.edits,
        *old_jobs(warehouse, retained_from, None if is_all else set(project_state.selected)),
        *(Edit(HISTORY, "superseded measurements", own.superseded, unless=is_current) for own in datasets.values()),
        *(Edit(HISTORY, "old measurements", own.old) for own in datasets.values()),
        *by_ids(dialect, HISTORY, "old scans", "scan_id", scans, LAST_OF_SCAN),
        *by_ids(dialect, HISTORY, "old diffs", "scan_id", _old_diffs(warehouse, project_state, names, cutoffs)),
    ], notes


def _old_diffs(
    warehouse: Warehouse, project_state: ProjectState, names: Names, cutoffs: Mapping[str, datetime]
) -> set[str]:
    """The last run of each diff model stays, and of each pair of datasets."""
    distinct = f"select distinct {', '.join(_DIFFS)} from {warehouse.relation(HISTORY)} where record = 'diff'"
    runs = to_records(warehouse.select(_DIFFS, f"from ({distinct}) as runs order by observed_at, recorded_at"))
    for run in runs:
        run["dataset"] = names.present(run["dataset"], run["recorded_at"])
    last = {(run["dataset"], run["dimension"]): run["scan_id"] for run in runs}
    old = {run["scan_id"] for run in runs if run["observed_at"] < cutoffs.get(run["dataset"], run["observed_at"])}
    return old - {*last.values(), *(diff.scan_id for diff in project_state.diffs)}


def _with_unrecorded_cardinality(warehouse: Warehouse, project_state: ProjectState) -> set[str]:
    """The delta datasets whose next scan will stop storing a column's values, going by those that history holds."""
    delta = [
        name
        for name in project_state.datasets
        if project_state.last_scans[name]["period"] and not project_state.is_retired(name)
    ]
    if not delta:
        return set()
    history, listed, dialect = warehouse.relation(HISTORY), warehouse.relation("assay_scans"), warehouse.dialect
    rest = f"""from (
            select scans.dataset, stored_row.column_name
            from {history} as stored_row
            inner join {listed} as scans on scans.scan_id = stored_row.scan_id
            inner join {listed} as latest on latest.dataset = scans.dataset and latest.baseline = scans.baseline
            where latest.is_latest and stored_row.metric = 'top_value' and {among(dialect, "scans.dataset", delta)}
            group by scans.dataset, stored_row.dataset, stored_row.column_name
            having count(distinct stored_row.dimension) > {_CATEGORIES}
        ) as wide"""
    wide = set(warehouse.select({"dataset": "text", "column_name": "text"}, rest).itertuples(index=False, name=None))
    if wide:
        last = among(dialect, "scan_id", {project_state.last_scan_ids[name] for name, _ in wide})
        rest = f"from {history} where {last} and metric in ('state', 'high_cardinality')"
        for row in to_records(warehouse.select(dict.fromkeys(("dataset", "column_name", "detail"), "text"), rest)):
            known = [row["column_name"]] if row["column_name"] else json.loads(row["detail"])["high_cardinality"]
            wide -= {(row["dataset"], column) for column in known}
    return {name for name, _ in wide}
