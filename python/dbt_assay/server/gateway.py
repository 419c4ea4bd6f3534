"""The server's one way to the warehouse and the services."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dbt_assay.jobs.lock import RunLock
from dbt_assay.model.errors import AssayError, WarehouseError
from dbt_assay.server.refusals import Busy, Refusal, Unavailable
from dbt_assay.services.context import Context
from dbt_assay.store.connection import Warehouse

log = logging.getLogger(__name__)


class Gateway:
    """Admits one thread at a time, because dbt keeps global state, and turns errors into refusals."""

    def __init__(self, context: Context) -> None:
        self.lock = threading.RLock()
        self._context = context
        self._run_lock = RunLock(context.target.jobs_directory)

    def is_job_running(self) -> bool:
        """Whether another process in this folder holds the run lock."""
        with self.lock:
            return not self._run_lock.is_mine and self._run_lock.is_taken()

    @contextmanager
    def enter(self, *, exclude_jobs: bool = False) -> Iterator[Context]:
        """On DuckDB, or with `exclude_jobs`, the block holds the run lock. Raises `Busy` if a job has it."""
        with self.lock:
            needs_run_lock = exclude_jobs or self._context.target.is_exclusive
            takes_run_lock = needs_run_lock and not self._run_lock.is_mine
            if takes_run_lock and not self._run_lock.acquire():
                raise Busy
            try:
                yield self._context
            except WarehouseError as error:
                # The message may name datasets that the user is not allowed to see, so only the log gets it.
                log.error("%s", error)
                raise Unavailable("The warehouse or dbt failed. The server's log says why.") from error
            except AssayError as error:
                raise Refusal(str(error)) from error
            finally:
                if takes_run_lock:
                    self._run_lock.release()

    @contextmanager
    def connect(self) -> Iterator[Warehouse]:
        with self.enter() as context, context.target.connect() as warehouse:
            yield warehouse
