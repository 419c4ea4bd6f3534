"""The server's one way to the warehouse. Requests are answered from a snapshot, which this keeps fresh."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.config.file import FILE_NAME
from dbt_assay.model.errors import AssayError, NoHistoryError, WarehouseError
from dbt_assay.server.refusals import Busy, Refusal, Unavailable
from dbt_assay.server.snapshot import Snapshot
from dbt_assay.services.check import commands as check_service
from dbt_assay.services.context import Context
from dbt_assay.services.report.content import empty_content, read_content
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import HISTORY
from dbt_assay.store.history import read_extent
from dbt_assay.store.jobs import read_jobs
from dbt_assay.store.project_state import read_project_state

# How old a snapshot that is being asked for may grow, and how long a reading that failed or was shut out rests.
MAX_AGE_SECONDS, RETRY_SECONDS = 60, 5
MAX_JOBS = 1_000
log = logging.getLogger("assay")


class SnapshotCache:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.RLock()  # dbt keeps global state.
        self._snapshot: Snapshot | None = None
        self._tried_at = self._asked_at = -math.inf
        self._config_read: int | None = None
        self.local = LocalJobs(context.target.jobs_directory)
        self.has_failed = False  # Whether the last reading did, so that the snapshot may be behind.

    @property
    def snapshot(self) -> Snapshot:
        """After a pause in the requests, the first waits for a new one."""
        self._asked_at = time.monotonic()
        self._refresh_if_older(2 * MAX_AGE_SECONDS)
        if self._snapshot is None:
            raise Unavailable("The warehouse could not be read yet. The server's log says why.")
        return self._snapshot

    @property
    def last_snapshot(self) -> Snapshot | None:
        """For the server's own use, which is no reason to read the warehouse."""
        return self._snapshot

    @property
    def is_stale(self) -> bool:
        """A warehouse bills for being woken, so a server that nobody asks leaves it alone until `assay.yml` changes."""
        if self._snapshot is None or self._config_stamp() != self._config_read:
            return time.monotonic() - self._tried_at > RETRY_SECONDS
        return self._asked_at - self._tried_at > (RETRY_SECONDS if self.has_failed else MAX_AGE_SECONDS)

    @property
    def is_resting(self) -> bool:
        return self.has_failed and time.monotonic() - self._tried_at < RETRY_SECONDS

    def require_current(self) -> None:
        """For a gate, which must not pass on old news. While a scan has DuckDB to itself, there can be none newer."""
        self._refresh_if_older(RETRY_SECONDS)
        if self.has_failed:
            raise Unavailable("The warehouse or assay.yml cannot be read. The server's log says why.")

    def refresh(self) -> bool:
        """Returns whether there is a new snapshot."""
        with self._lock:
            stamp = self._config_stamp()
            try:
                with self.connected() as warehouse:
                    self._snapshot = self._read(warehouse)
            except Busy:
                return False
            except Exception as error:
                log.error("Cannot read history: %s", error, exc_info=not isinstance(error, Refusal))
                self.has_failed = True
            else:
                self.has_failed = False
            finally:
                self._tried_at = time.monotonic()
            self._config_read = stamp
            return not self.has_failed

    @contextmanager
    def acting(self, *, then_check: str | None = None) -> Iterator[Context]:
        """The next request sees what the block has done. `then_check` is a dataset to judge again, if no job runs."""
        with self.calling() as context:
            yield context
            if then_check:
                with suppress(Refusal), self.calling(is_alone=True):
                    check_service.check(context, then_check)
            self.refresh()

    @contextmanager
    def connected(self) -> Iterator[Warehouse]:
        with self.calling() as context, context.target.connect() as warehouse:
            yield warehouse

    @contextmanager
    def calling(self, *, is_alone: bool = False) -> Iterator[Context]:
        """One call at a time. On DuckDB, or with `is_alone`, it takes the turn that jobs wait for."""
        with self._lock:
            turn = self.local.run_lock
            takes_turn = (is_alone or self._context.target.is_exclusive) and not turn.is_mine
            if takes_turn and not turn.acquire():
                raise Busy
            try:
                yield self._context
            except WarehouseError as error:
                log.error("%s", error)
                raise Unavailable("The warehouse or dbt failed. The server's log says why.") from error
            except AssayError as error:
                raise Refusal(str(error)) from error
            finally:
                if takes_turn:
                    turn.release()

    def _refresh_if_older(self, seconds: float) -> None:
        if time.monotonic() - self._tried_at > seconds:
            with self._lock:
                if time.monotonic() - self._tried_at > seconds:
                    self.refresh()

    def _config_stamp(self) -> int | None:
        with suppress(OSError):
            return (self._context.invocation.project_dir / FILE_NAME).stat().st_mtime_ns
        return None

    def _read(self, warehouse: Warehouse) -> Snapshot:
        config, as_of = self._context.config(), self._context.as_of
        try:
            project_state = read_project_state(warehouse, (), as_of)
        except NoHistoryError:
            # dbt drops some views while it builds them again, which must not read as having no alerts.
            if warehouse.exists(HISTORY) and read_extent(warehouse)[0]:
                raise
            return Snapshot(empty_content(warehouse, config, as_of), _recent_jobs(warehouse))
        content = read_content(warehouse, project_state, config, self._snapshot.content if self._snapshot else None)
        return Snapshot(content, _recent_jobs(warehouse))


def _recent_jobs(warehouse: Warehouse) -> list[Job]:
    return sorted(read_jobs(warehouse), key=lambda job: job.recorded_at, reverse=True)[:MAX_JOBS]
