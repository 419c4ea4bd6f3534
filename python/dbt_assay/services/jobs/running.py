"""A job in the process that runs it: waiting for its locks, looking for a request to cancel, and ending."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace

from dbt_assay.dbt.interruption import Interruption, is_main_thread
from dbt_assay.jobs.background import repeating
from dbt_assay.jobs.job import SCAN_LOCK, WAITING, Job, JobCancelled
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.jobs.owner import JobOwner
from dbt_assay.model.errors import WarehouseError
from dbt_assay.model.results import CheckResult, ScanResult
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.publisher import Publisher
from dbt_assay.services.jobs.webhook import Webhook
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.jobs import is_cancel_requested
from dbt_assay.store.location import JOBS

LOCAL_POLL_SECONDS = 0.2
WAREHOUSE_POLL_SECONDS = 15.0


def new_journal(context: Context, selection: Sequence[str], schedules: Sequence[str] = ()) -> Journal:
    return Journal([Job(started_at=context.now(), selection=tuple(selection), schedules=tuple(schedules))])


@contextmanager
def local_jobs(context: Context) -> Iterator[LocalJobs]:
    """This folder's jobs. If the block takes the run lock, it holds it to its end."""
    local = LocalJobs(context.target.jobs_directory)
    try:
        yield local
    finally:
        local.run_lock.release()


class RunningJob:
    """A job ends when its scans are stored or, if it `includes_check`, when that check is over."""

    def __init__(self, context: Context, local: LocalJobs, journal: Journal, *, includes_check: bool) -> None:
        self.interruption = Interruption()
        self._includes_check = includes_check
        self._target = context.target
        self._local = local
        self._owner = JobOwner(local, journal)
        self._webhook = Webhook.of(context)
        self._publisher = Publisher(self._owner, local, self._target, self._webhook)
        self._job_id = journal.job.job_id

    @contextmanager
    def running(self) -> Iterator[None]:
        """Starts the job once it has its locks. However the block is left, the job has then ended."""
        self._target.progress(f"Job {self._job_id}")
        with self._webhook, self._alive():
            try:
                with self._polling():
                    self._start()
                    yield
            except JobCancelled:
                self._end(self._owner.cancel)
                raise
            except KeyboardInterrupt:
                self._end(self._owner.interrupt)
                raise
            finally:
                self._end(self._owner.fail_scan)

    def scans_stored(self, scan: ScanResult, warehouse: Warehouse) -> None:
        if self._includes_check:
            self._owner.start_check(scan)
        else:
            self._owner.finish(scan)
            self._publisher.publish(warehouse)

    def check_and_finish(self, scan: ScanResult, check: Callable[[], CheckResult]) -> CheckResult:
        """Runs the check so that a request to cancel interrupts it. Only the main thread can be interrupted."""
        self.stop_if_requested()
        try:
            with self.interruption.of_this_process() if is_main_thread() else nullcontext():
                result = check()
        except (Exception, KeyboardInterrupt):
            # A driver may report the interruption as an error of its own.
            self.stop_if_requested()
            self._end(self._owner.fail_scan if scan.errors else self._owner.fail_check)
            raise
        self._end(lambda: self._owner.finish(scan))
        return result

    def stop_if_requested(self) -> None:
        if self.interruption.is_from_outside:
            raise KeyboardInterrupt
        if self.interruption.is_requested:
            raise JobCancelled(f"Job {self._job_id} was cancelled.")

    def annotate(self, scan: ScanResult) -> ScanResult:
        """Adds the job's id, schedules and notes to the result. The notes are complete once `running` is left."""
        notes = [*scan.notes, *self._publisher.notes, *self._webhook.notes]
        return replace(scan, notes=notes, job_id=self._job_id, schedules=list(self._owner.job.schedules))

    @contextmanager
    def _alive(self) -> Iterator[None]:
        """Shows the job to other processes, and afterwards removes its files if the warehouse has all of it."""
        process_lock = self._local.process_lock(self._job_id)
        while not process_lock.acquire():
            pass
        try:
            self._owner.save()
            yield
        finally:
            process_lock.release()
            if not self._owner.journal.unstored:
                self._local.remove(self._job_id)

    def _start(self) -> None:
        self._take_run_lock()
        # If the warehouse is out of reach, dbt will say why better than this error could.
        with suppress(WarehouseError):
            scan_lock = self._target.locked(SCAN_LOCK, WAITING, self._keep_waiting)
            self._local.run_lock.until_released.enter_context(scan_lock)
        self._owner.start()
        self._publisher.publish()

    def _take_run_lock(self) -> None:
        run_lock = self._local.run_lock
        if run_lock.acquire():
            return
        self._owner.wait()
        self._publisher.publish()
        self._target.progress(WAITING)
        while not (self.interruption.is_requested or run_lock.acquire()):
            pass
        self.stop_if_requested()

    def _keep_waiting(self) -> None:
        """Is called again and again while a job on another machine holds the warehouse's lock."""
        if self._owner.job.status != "BATCH_WAIT":
            self._owner.wait()
            self._publisher.publish()
        self.stop_if_requested()

    def _end(self, set_last_status: Callable[[], None]) -> None:
        if not self._owner.job.has_ended:
            set_last_status()
            self._publisher.publish()

    @contextmanager
    def _polling(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(repeating(self._poll_files, LOCAL_POLL_SECONDS))
            if not self._target.is_exclusive:  # DuckDB admits no second connection.
                stack.enter_context(repeating(self._poll_warehouse, WAREHOUSE_POLL_SECONDS))
            yield

    def _poll_files(self) -> None:
        if self._local.is_cancel_requested(self._job_id):
            self.interruption.request()

    def _poll_warehouse(self) -> None:
        if not self._target.is_located:
            return
        with self._target.connect_beside_dbt() as warehouse:
            if warehouse.exists(JOBS):
                if is_cancel_requested(warehouse, self._job_id):
                    self.interruption.request()
                self._publisher.keep_alive(warehouse)
