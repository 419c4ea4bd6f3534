"""The plan of `assay forget`: history, events, jobs, and the scan models' own tables, which hold their last scan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.alerting.policies import differences
from dbt_assay.model.formatting import names
from dbt_assay.model.frames import ByDataset, to_records
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import HISTORY
from dbt_assay.store.history import FORMAT_VERSION
from dbt_assay.store.retention.columns import column_traces
from dbt_assay.store.retention.datasets import dataset_trace, of_datasets
from dbt_assay.store.retention.edits import Edit
from dbt_assay.store.retention.names import Names
from dbt_assay.store.retention.recorded import Recorded
from dbt_assay.store.retention.traces import Trace, of_traces
from dbt_assay.store.retention.values import value_traces

_NOT_REACHED = (
    "Not reached: what was sent, exported or written to a report, the tables of splits and diffs, dbt's logs, "
    "and the warehouse's own copies, such as backups, time travel and the log of these statements."
)


def plan_forget(
    warehouse: Warehouse, project_state: ProjectState, column: str | None, value: str | None
) -> tuple[list[Edit], list[str]]:
    """The edits in order, and what the user should know. History goes last, since the rest is found from it."""
    stored_names, scans = Names.read(warehouse), ByDataset(project_state.scans)
    datasets = [Recorded(name, stored_names, scans[name]) for name in project_state.selected]
    models = _scan_models(warehouse)
    if value is not None:
        traces = list(value_traces(warehouse, datasets, column, value))
        events = of_traces(warehouse, traces, None)
    elif column is not None:
        traces = list(column_traces(warehouse, datasets, column))
        events = of_traces(warehouse, traces, differences.POLICY)
    else:
        traces = [dataset_trace(warehouse, project_state, dataset) for dataset in datasets]
        events = of_datasets(warehouse, project_state, traces)
        for trace in traces:
            trace.notes.extend(_still_scanned(warehouse, project_state, trace.dataset.name, models))

    found = [trace for trace in traces if trace.rewrites or trace.deletes or trace.settings]
    by_model: dict[str, list[Trace]] = {}
    for trace in found:
        for model in {model for tenure in trace.dataset.tenures for model in models.get(tenure.name, ())}:
            by_model.setdefault(model, []).append(trace)
    copies = [
        replace(edit, table=model)
        for model, own in sorted(by_model.items())
        if model in warehouse.locations and warehouse.exists(model)
        for edit in _of_history(own)
    ]
    notes = [note for trace in traces if not _is_retired(project_state, trace.dataset.name) for note in trace.notes]
    if lost := sorted(by_model.keys() - warehouse.locations.keys()):
        notes.append(f"Drop the tables of the scan models that the project no longer has, if any: {_named(lost)}.")
    involved = {trace.dataset.name for trace in found}
    if diffs := sorted(diff.model_id for diff in project_state.diffs if {diff.dataset, diff.source} & involved):
        notes.append(f"The tables of these diffs hold rows of the data until they run again: {_named(diffs)}.")
    marks = [edit for trace in traces for edit in trace.marks]
    return [*marks, *events, *copies, *_of_history(found)], [*notes, _NOT_REACHED]


def sign_of_rewriting(warehouse: Warehouse, edits: Sequence[Edit]) -> Iterator[str]:
    """A row that says nothing, for `read_extent` to notice where no row is deleted."""
    if all(edit.values for edit in edits if edit.table == HISTORY) and any(edit.table == HISTORY for edit in edits):
        row = (FORMAT_VERSION, datetime.now(UTC), "rewritten")
        yield from warehouse.dialect.inserts(
            warehouse.relation(HISTORY), ("format_version", "recorded_at", "record"), [row]
        )


def _of_history(traces: Sequence[Trace]) -> list[Edit]:
    return [edit for step in ("rewrites", "deletes", "settings") for trace in traces for edit in getattr(trace, step)]


def _scan_models(warehouse: Warehouse) -> dict[str, set[str]]:
    """By a dataset's name at the time, the dbt ids of the models that have scanned it."""
    rest = f"""from (
            select distinct dataset, detail from {warehouse.relation(HISTORY)}
            where record = 'scan' and metric = 'scan_model'
        ) as models"""
    models: dict[str, set[str]] = {}
    for row in to_records(warehouse.select({"dataset": "text", "detail": "text"}, rest)):
        models.setdefault(row["dataset"], set()).add(row["detail"])
    return models


def _still_scanned(
    warehouse: Warehouse, project_state: ProjectState, name: str, models: Mapping[str, set[str]]
) -> Iterator[str]:
    readers = models.get(name, set()) & warehouse.locations.keys()
    readers |= {diff.model_id for diff in project_state.running_diffs if name in (diff.dataset, diff.source)}
    if readers:
        yield f"The next scan stores {name} again, unless you take it out of {_named(sorted(readers))}."


def _is_retired(project_state: ProjectState, name: str) -> bool:
    return name in project_state.last_scan_ids and project_state.is_retired(name)


def _named(node_ids: Sequence[str]) -> str:
    return names([node_id.split(".", 2)[-1] for node_id in node_ids])
