"""The life of one job, in the process that runs it."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.dbt.interruption import Interruption
from dbt_assay.jobs.background import repeating
from dbt_assay.jobs.job import HEARTBEAT_INTERVAL, ON_REQUEST, SCAN_LOCK, WAITING, Job, JobCancelled, Status
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError, WarehouseError
from dbt_assay.services.jobs.webhook import Webhook
from dbt_assay.services.target import Target
from dbt_assay.store import jobs as stored
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import UnknownFormatError
from dbt_assay.store.location import JOBS
from dbt_assay.store.schedule import read_scan_models

LOCAL_POLL_SECONDS, WAREHOUSE_POLL_SECONDS = 0.2, 15.0


class RunningJob:
    """Each change goes to this machine's files at once, and to the warehouse when that can take it.

    Trouble with the warehouse's record of the job never fails the scan. A history of an unknown format does.
    """

    def __init__(self, journal: Journal, target: Target, local: LocalJobs, webhook: Webhook) -> None:
        self.interruption = Interruption()
        self.notes: list[str] = []
        self._journal = journal
        self._target, self._local, self._webhook = target, local, webhook
        self._heard_at = self.job.recorded_at

    @property
    def job(self) -> Job:
        return self._journal.changes[-1]

    @contextmanager
    def living(self) -> Iterator[None]:
        """However the block is left, the job has ended."""
        life = self._local.life(self.job.job_id)
        life.acquire()
        try:
            self._local.write(self._journal)
            with repeating(self._poll_files, LOCAL_POLL_SECONDS):
                yield
        except KeyboardInterrupt:
            self._end_unless_ended("CANCELLED", "Interrupted.")
            raise
        finally:
            self._end_unless_ended("FAILED", "The scan could not be completed. See why with: assay scan")
            life.release()
            if self._journal.stored == len(self._journal.changes):
                self._local.remove(self.job.job_id)

    def start(self) -> None:
        """Waits for the turn, which the caller releases, and where there are locks for other machines' jobs."""
        turn = self._local.run_lock
        if not turn.acquire():
            self._wait()
            self._target.progress(self.job.details)
            with self.watched():
                while not (self.interruption.is_requested or turn.acquire()):
                    pass
            self.stop_if_requested()
        # dbt says better why the warehouse is out of reach.
        with suppress(WarehouseError), self.watched():
            turn.until_released.enter_context(self._target.locked(SCAN_LOCK, WAITING, self._wait_for_lock))
        self._change("IN_PROGRESS", "dbt is running.")
        self._publish()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Keeps in touch with other machines, where the warehouse admits a second connection."""
        with ExitStack() as stack:
            if not self._target.is_exclusive:
                stack.enter_context(repeating(self._poll_warehouse, WAREHOUSE_POLL_SECONDS))
            yield

    def stop_if_requested(self) -> None:
        if self.interruption.is_from_outside:
            raise KeyboardInterrupt
        if self.interruption.is_requested:
            self.end("CANCELLED", ON_REQUEST)
            raise JobCancelled(f"Job {self.job.job_id} was cancelled.")

    def end(
        self, status: Status, details: str, datasets: Collection[str] = (), warehouse: Warehouse | None = None
    ) -> None:
        self._change(status, details, datasets)
        self._publish(warehouse)

    def _wait(self) -> None:
        if self.job.status != "BATCH_WAIT":
            self._change("BATCH_WAIT", WAITING)
        self._publish()

    def _wait_for_lock(self) -> None:
        if self.job.status != "BATCH_WAIT":
            self._wait()
        self.stop_if_requested()

    def _end_unless_ended(self, status: Status, details: str) -> None:
        if not self.job.has_ended:
            self.end(status, details)

    def _change(self, status: Status, details: str, datasets: Collection[str] = ()) -> None:
        job = self.job.then(status, details)
        self._journal.changes.append(replace(job, datasets=tuple(sorted(datasets)) or job.datasets))
        self._local.write(self._journal)

    def _publish(self, warehouse: Warehouse | None = None) -> None:
        # To open a DuckDB file out of turn would shut out the job whose turn it is.
        if self._local.run_lock.is_mine or not self._target.is_exclusive:
            try:
                with ExitStack() as stack:
                    self._store(warehouse or stack.enter_context(self._target.connect()))
            except AssayError as error:
                if self.job.has_ended:
                    self.notes.append(f"Job {self.job.job_id} could not be stored in {JOBS}. The next job tries again.")
                elif isinstance(error, UnknownFormatError):
                    raise
        self._webhook.send(self._journal.changes)

    def _store(self, warehouse: Warehouse) -> None:
        journal = self._journal
        if self._webhook.is_on and not (self.job.datasets or self.job.has_ended) and warehouse.exists("assay_scans"):
            known = (name for name in read_scan_models(warehouse) if covers_dataset(name, self.job.selection or ["*"]))
            journal.changes[-1] = replace(self.job, datasets=tuple(sorted(known)))
        if not warehouse.exists(JOBS):
            return
        left = self._left_behind()
        stored.append_jobs(warehouse, "status", (job for one in (*left, journal) for job in one.changes[one.stored :]))
        journal.stored = len(journal.changes)
        self._local.write(journal)
        for one in left:
            self._local.remove(one.changes[0].job_id)

    def _left_behind(self) -> list[Journal]:
        """Those of jobs that died, or ended while the warehouse was out of reach."""
        if not self._local.run_lock.is_mine:
            return []
        left = [journal for journal, is_alive in self._local.journals() if not is_alive]
        for journal in left:
            if not journal.changes[-1].has_ended:
                journal.changes.append(journal.changes[-1].abandoned())
                self._local.write(journal)
                self._webhook.send(journal.changes[-1:])
        return left

    def _poll_files(self) -> None:
        if self._local.is_cancel_requested(self.job.job_id):
            self.interruption.request()

    def _poll_warehouse(self) -> None:
        if not self._target.is_located:
            return
        with self._target.connect_beside_dbt() as warehouse:
            if not warehouse.exists(JOBS):
                return
            if stored.is_cancel_requested(warehouse, self.job.job_id):
                self.interruption.request()
            now = datetime.now(UTC)
            if self._journal.stored < len(self._journal.changes):  # The first scan has only now made the table.
                self._store(warehouse)
            elif now - self._heard_at >= HEARTBEAT_INTERVAL:
                stored.append_jobs(warehouse, "heartbeat", [replace(self.job, recorded_at=now)])
                self._heard_at = now
