"""Plans `assay forget`, over history, events, jobs and the scan models' own tables, which hold their last scan."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.alerting.policies import differences
from dbt_assay.model.formatting import names
from dbt_assay.model.frames import ByDataset
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import HISTORY
from dbt_assay.store.history import FORMAT_VERSION
from dbt_assay.store.retention.forget_column import plan_column
from dbt_assay.store.retention.forget_dataset import forget_events_and_jobs, plan_dataset
from dbt_assay.store.retention.forget_events import forget_matching_events
from dbt_assay.store.retention.forget_value import plan_value
from dbt_assay.store.retention.renames import Renames
from dbt_assay.store.retention.statements import Row, Statement, read_distinct
from dbt_assay.store.retention.stored_dataset import DatasetPlan, StoredDataset, group_by_dataset

_NOT_REACHED = (
    "Not reached: what was sent, exported or written to a report, the tables of splits and diffs, dbt's logs, "
    "and the warehouse's own copies, such as backups, time travel and the log of these statements."
)


def plan_forget(
    warehouse: Warehouse, project_state: ProjectState, column: str | None, value: str | None
) -> tuple[list[Statement], list[str]]:
    """Returns the statements in order, and notes for the user. History goes last, since the rest is found from it.

    `warehouse.locations` must also have the table of each scan model, under the model's dbt id.
    """
    renames, scans = Renames.read(warehouse), ByDataset(project_state.scans)
    datasets = [
        StoredDataset(warehouse.dialect, name, renames.all_spans(name), scans[name]) for name in project_state.selected
    ]
    scan_models = _read_scan_models(warehouse)

    if value is not None:
        plans = list(plan_value(warehouse, datasets, value, column))
        of_events = forget_matching_events(warehouse, plans)
    elif column is not None:
        plans = list(plan_column(warehouse, datasets, column))
        of_events = forget_matching_events(warehouse, plans, redacted_policy=differences.POLICY)
    else:
        plans = [plan_dataset(dataset, renames, project_state) for dataset in datasets]
        of_events = forget_events_and_jobs(warehouse, project_state, plans)
        for plan in plans:
            plan.notes.extend(_note_next_scan(warehouse, project_state, plan.dataset.name, scan_models))

    in_history = [plan for plan in plans if _history_statements([plan])]
    plans_by_model: dict[str, list[DatasetPlan]] = {}
    for plan in in_history:
        for model in {row["detail"] for row in plan.dataset.under_any_name(scan_models)}:
            plans_by_model.setdefault(model, []).append(plan)

    statements = [statement for plan in plans for statement in plan.settings_notes]
    statements += of_events
    for model, own_plans in sorted(plans_by_model.items()):
        if model in warehouse.locations and warehouse.exists(model):
            statements += [replace(statement, table=model) for statement in _history_statements(own_plans)]
    statements += _history_statements(in_history)

    notes = [note for plan in plans if not _is_retired(project_state, plan.dataset.name) for note in plan.notes]
    if removed := plans_by_model.keys() - warehouse.locations.keys():
        notes.append(f"Drop the tables of the scan models that the project no longer has, if any: {_listed(removed)}.")
    affected = {plan.dataset.name for plan in in_history}
    if diffs := [diff.model_id for diff in project_state.diffs if {diff.dataset, diff.source} & affected]:
        notes.append(f"The tables of these diffs hold rows of the data until they run again: {_listed(diffs)}.")
    return statements, [*notes, _NOT_REACHED]


def rewrite_marker(warehouse: Warehouse, statements: Iterable[Statement]) -> Iterator[str]:
    """Inserts a marker row if history is only updated, so that a reader who counts its rows still sees a change."""
    of_history = [statement for statement in statements if statement.table == HISTORY]
    if of_history and all(statement.new_values for statement in of_history):
        columns = ("format_version", "recorded_at", "record")
        marker = (FORMAT_VERSION, datetime.now(UTC), "rewritten")
        yield from warehouse.dialect.inserts(warehouse.relation(HISTORY), columns, [marker])


def _history_statements(plans: Sequence[DatasetPlan]) -> list[Statement]:
    """Takes each step for all the datasets together, so that neighbouring statements can be combined."""
    return [
        *(statement for plan in plans for statement in plan.history_updates),
        *(statement for plan in plans for statement in plan.history_deletes),
        *(statement for plan in plans for statement in plan.settings_updates),
    ]


def _read_scan_models(warehouse: Warehouse) -> dict[str, list[Row]]:
    """Returns a row for each model that has scanned a dataset, by the name it had then. `detail` is the model's id."""
    condition = "record = 'scan' and metric = 'scan_model'"
    return group_by_dataset(read_distinct(warehouse, HISTORY, {"dataset": "text", "detail": "text"}, condition))


def _note_next_scan(
    warehouse: Warehouse, project_state: ProjectState, name: str, scan_models: Mapping[str, list[Row]]
) -> Iterator[str]:
    readers = {row["detail"] for row in scan_models.get(name, ())} & warehouse.locations.keys()
    readers |= {diff.model_id for diff in project_state.running_diffs if name in (diff.dataset, diff.source)}
    if readers:
        yield f"The next scan stores {name} again, unless you take it out of {_listed(readers)}."


def _is_retired(project_state: ProjectState, name: str) -> bool:
    return name in project_state.last_scan_ids and project_state.is_retired(name)


def _listed(model_ids: Iterable[str]) -> str:
    """Lists models by name, without the `model.package.` of their ids."""
    return names([model_id.split(".", 2)[-1] for model_id in sorted(model_ids)])
