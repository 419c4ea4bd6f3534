"""Runs `assay prune` and `assay forget`. Asking the user first is left to the command line."""

import time
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.dbt.manifest import is_scan_model
from dbt_assay.jobs.job import SCAN_LOCK, WAITING
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.errors import AssayError
from dbt_assay.model.removals import Affected, Removal
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Location
from dbt_assay.store.jobs import read_jobs
from dbt_assay.store.retention.forget import plan_forget, rewrite_marker
from dbt_assay.store.retention.prune import plan_prune
from dbt_assay.store.retention.statements import Statement, count_rows, summarize

POLL_SECONDS = 10.0


def prune(context: Context, select: Selection = (), *, dry_run: bool = False) -> Removal:
    config = context.config()
    with context.target.locked(SCAN_LOCK, WAITING), context.open(select, exact=True) as (warehouse, project_state):
        context.progress("Finding what to prune")
        plan, notes = plan_prune(warehouse, project_state, config, is_whole_project=not patterns_of(select))
        return Removal(not dry_run, _carry_out(context, warehouse, plan, dry_run=dry_run), notes)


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
    # No scan or check may run meanwhile. It would have read what is about to go, and would store it again.
    with context.target.run_lock(), context.target.locked(SCAN_LOCK, WAITING), context.target.check_lock():
        scan_tables = _scan_tables(context)
        if not dry_run:
            _await_other_machines(context)
        with context.open(select, exact=True) as (warehouse, project_state):
            context.progress("Finding what to forget")
            warehouse = replace(warehouse, locations=warehouse.locations | scan_tables)
            plan, notes = plan_forget(warehouse, project_state, column, value)
            changes = _carry_out(context, warehouse, plan, dry_run=dry_run)
            return Removal(not dry_run, changes, notes if changes else [])


def _scan_tables(context: Context) -> dict[str, Location]:
    """Returns where each scan model has its own table, by the model's dbt id."""
    return {
        node_id: Location(node["database"], node["schema"], node["alias"])
        for node_id, node in context.target.nodes().items()
        if is_scan_model(node)
    }


def _carry_out(context: Context, warehouse: Warehouse, plan: list[Statement], *, dry_run: bool) -> list[Affected]:
    """Counts the rows that the plan changes and, unless this is a dry run, changes them."""
    counts = count_rows(warehouse, plan)
    if counts and not dry_run:
        context.progress("Deleting")
        statements = [statement for statement, _ in counts]
        sql = [statement.sql(warehouse) for statement in statements]
        warehouse.write([*sql, *rewrite_marker(warehouse, statements)])
    return summarize(warehouse, counts)


def _await_other_machines(context: Context) -> None:
    """Waits until no other machine runs a job, on a warehouse that has no lock to keep such jobs out."""
    with context.target.connect() as warehouse:
        while not (warehouse.dialect.has_locks or warehouse.dialect.is_exclusive):
            here, now = LocalJobs(context.target.jobs_directory).jobs(), datetime.now(UTC)
            if all(job.job_id in here or job.seen_at(now).status != "IN_PROGRESS" for job in read_jobs(warehouse)):
                return
            context.progress(WAITING)
            time.sleep(POLL_SECONDS)
