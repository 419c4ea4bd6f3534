"""The functions that delete from history. They do not ask: the command line does."""

import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.dbt.manifest import is_scan_model
from dbt_assay.jobs.job import SCAN_LOCK, WAITING
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Location
from dbt_assay.store.jobs import read_jobs
from dbt_assay.store.retention.edits import Edit, Removal, counted, statement, summary
from dbt_assay.store.retention.forgetting import plan_forget, sign_of_rewriting
from dbt_assay.store.retention.pruning import plan_prune

POLL_SECONDS = 10.0


def prune(context: Context, select: Selection = (), *, dry_run: bool = False) -> Removal:
    config = context.config()
    with context.target.locked(SCAN_LOCK, WAITING), context.open(select, exact=True) as (warehouse, project_state):
        context.progress("Finding what to prune")
        edits, notes = plan_prune(warehouse, project_state, config, is_all=not patterns_of(select))
        found = counted(warehouse, edits)
        if not dry_run:
            _carry_out(context, warehouse, [edit for edit, _ in found])
        return Removal(not dry_run, summary(warehouse, found), notes)


def forget(
    context: Context,
    select: Selection = (),
    *,
    column: str | None = None,
    value: str | None = None,
    dry_run: bool = False,
) -> Removal:
    if not patterns_of(select) and column is None and value is None:
        raise AssayError("Say what to forget: a dataset, --column or --value.")
    for option, given in (("--column", column), ("--value", value)):
        if given is not None and not given.strip():
            raise AssayError(f"{option} is empty. To forget a whole dataset, leave it out.")
    # A scan that is under way has read the state of the history that is to go, and would store it again.
    with context.target.run_lock(), context.target.locked(SCAN_LOCK, WAITING), context.target.check_lock():
        scan_tables = _scan_tables(context)
        if not dry_run:
            _await_other_machines(context)
        with context.open(select, exact=True) as (warehouse, project_state):
            context.progress("Finding what to forget")
            warehouse = replace(warehouse, locations=warehouse.locations | scan_tables)
            edits, notes = plan_forget(warehouse, project_state, column, value)
            found = counted(warehouse, edits)
            if not dry_run:
                edits = [edit for edit, _ in found]
                _carry_out(context, warehouse, edits, sign_of_rewriting(warehouse, edits))
            return Removal(not dry_run, summary(warehouse, found), notes if found else [])


def _scan_tables(context: Context) -> dict[str, Location]:
    """Returns where each scan model has its own table, by the model's dbt id."""
    return {
        node_id: Location(node["database"], node["schema"], node["alias"])
        for node_id, node in context.target.nodes().items()
        if is_scan_model(node)
    }


def _carry_out(context: Context, warehouse: Warehouse, edits: list[Edit], also: Iterable[str] = ()) -> None:
    if edits:
        context.progress("Deleting")
        warehouse.write([*(statement(warehouse, edit) for edit in edits), *also])


def _await_other_machines(context: Context) -> None:
    """Where no lock keeps their jobs out."""
    with context.target.connect() as warehouse:
        while not (warehouse.dialect.has_locks or warehouse.dialect.is_exclusive):
            here, now = LocalJobs(context.target.jobs_directory).jobs(), datetime.now(UTC)
            if all(job.job_id in here or job.seen_at(now).status != "IN_PROGRESS" for job in read_jobs(warehouse)):
                return
            context.progress(WAITING)
            time.sleep(POLL_SECONDS)
