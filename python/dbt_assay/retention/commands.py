"""The methods of `Project` that delete from history. They do not ask: the command line does."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime

from dbt_assay.base import Commands
from dbt_assay.errors import AssayError
from dbt_assay.jobs.job import SCAN, WAITING
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.retention.edits import Edit, Removal, counted, statement, summary
from dbt_assay.retention.forgetting import plan_forget, sign_of_rewriting, with_scan_models
from dbt_assay.retention.pruning import plan_prune
from dbt_assay.selection import Selection, patterns_of
from dbt_assay.warehouse.connection import Warehouse
from dbt_assay.warehouse.jobs import read_jobs

POLL_SECONDS = 10.0


class RetentionCommands(Commands):
    def prune(self, select: Selection = (), *, dry_run: bool = False) -> Removal:
        """Deletes superseded measurements, and what is older than `retention`."""
        config = self._config()
        with self._target.locked(SCAN, WAITING), self._open(select, exact=True) as (warehouse, overview):
            self._progress("Finding what to prune")
            edits, notes = plan_prune(warehouse, overview, config, is_all=not patterns_of(select))
            found = counted(warehouse, edits)
            if not dry_run:
                self._carry_out(warehouse, [edit for edit, _ in found])
            return Removal(not dry_run, summary(warehouse, found), notes)

    def forget(
        self, select: Selection = (), *, column: str | None = None, value: str | None = None, dry_run: bool = False
    ) -> Removal:
        """Deletes the selected datasets or, if one is given, only a column or a value of theirs (default: of all)."""
        if not patterns_of(select) and column is None and value is None:
            raise AssayError("Say what to forget: a dataset, --column or --value.")
        for option, given in (("--column", column), ("--value", value)):
            if given is not None and not given.strip():
                raise AssayError(f"{option} is empty. To forget a whole dataset, leave it out.")
        # A scan that is under way has read the state of the history that is to go, and would store it again.
        with self._target.turn(), self._target.locked(SCAN, WAITING), self._target.checks_turn():
            nodes = self._target.nodes()
            if not dry_run:
                self._await_other_machines()
            with self._open(select, exact=True) as (warehouse, overview):
                self._progress("Finding what to forget")
                warehouse = with_scan_models(warehouse, nodes)
                edits, notes = plan_forget(warehouse, overview, column, value)
                found = counted(warehouse, edits)
                if not dry_run:
                    edits = [edit for edit, _ in found]
                    self._carry_out(warehouse, edits, sign_of_rewriting(warehouse, edits))
                return Removal(not dry_run, summary(warehouse, found), notes if found else [])

    def _carry_out(self, warehouse: Warehouse, edits: list[Edit], also: Iterable[str] = ()) -> None:
        if edits:
            self._progress("Deleting")
            warehouse.write([*(statement(warehouse, edit) for edit in edits), *also])

    def _await_other_machines(self) -> None:
        """Where no lock keeps their jobs out."""
        with self._target.connect() as warehouse:
            while not (warehouse.dialect.has_locks or warehouse.dialect.is_exclusive):
                here, now = LocalJobs(self._target.jobs_directory).jobs(), datetime.now(UTC)
                if all(job.job_id in here or job.seen_at(now).status != "IN_PROGRESS" for job in read_jobs(warehouse)):
                    return
                self._progress(WAITING)
                time.sleep(POLL_SECONDS)
