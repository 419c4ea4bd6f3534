"""The snapshot from which requests are answered, and when it is read again."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dbt_assay.jobs.job import Job
from dbt_assay.model.config.file import FILE_NAME
from dbt_assay.model.errors import NoHistoryError
from dbt_assay.server.gateway import Gateway
from dbt_assay.server.refusals import Busy, Refusal, Unavailable
from dbt_assay.server.snapshot import Snapshot
from dbt_assay.services.check import commands as check_service
from dbt_assay.services.context import Context
from dbt_assay.services.report.content import Content, empty_content, read_content
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import HISTORY
from dbt_assay.store.history import read_extent
from dbt_assay.store.jobs import read_jobs
from dbt_assay.store.project_state import read_project_state

MAX_AGE_SECONDS = 60  # While requests come in, the snapshot is refreshed in the background at this age.
RETRY_SECONDS = 5  # The pause after a refresh that failed, or that a job shut out.
MAX_JOBS = 1_000

log = logging.getLogger(__name__)


class SnapshotCache:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self.latest: Snapshot | None = None  # Unlike `get`, reading this never causes a refresh.
        self.published_jobs: list[Job] = []  # A job is FINISHED here only if `latest` has its alerts.
        self.has_failed = False  # Whether the last refresh failed, so that the snapshot may be out of date.
        self._context = context
        self._gateway = gateway
        self._attempted_at = -math.inf
        self._requested_at = -math.inf
        self._config_mtime_read: int | None = None

    def get(self) -> Snapshot:
        """The snapshot for a request. The first request after a pause waits for a new one."""
        self._requested_at = time.monotonic()
        self._refresh_if_older(2 * MAX_AGE_SECONDS)
        if self.latest is None:
            raise Unavailable("The warehouse could not be read yet. The server's log says why.")
        return self.latest

    @property
    def is_stale(self) -> bool:
        """A warehouse bills for being woken, so without requests only a change of `assay.yml` calls for a refresh."""
        if self.latest is None or self._config_mtime() != self._config_mtime_read:
            return self._seconds_since_attempt() > RETRY_SECONDS
        age_at_last_request = self._requested_at - self._attempted_at
        return age_at_last_request > (RETRY_SECONDS if self.has_failed else MAX_AGE_SECONDS)

    @property
    def is_backing_off(self) -> bool:
        return self.has_failed and self._seconds_since_attempt() < RETRY_SECONDS

    def require_current(self) -> None:
        """A gate must not pass on an old snapshot. While a job has DuckDB to itself, the last one counts as current."""
        self._refresh_if_older(RETRY_SECONDS)
        if self.has_failed:
            raise Unavailable("The warehouse or assay.yml cannot be read. The server's log says why.")

    def refresh(self) -> bool:
        """Returns whether there is a new snapshot."""
        with self._gateway.lock:
            config_mtime = self._config_mtime()
            try:
                with self._gateway.connect() as warehouse:
                    self._read(warehouse)
            except Busy:
                return False
            except Exception as error:
                log.error("Cannot read history: %s", error, exc_info=not isinstance(error, Refusal))
                self.has_failed = True
            else:
                self.has_failed = False
            finally:
                self._attempted_at = time.monotonic()
            self._config_mtime_read = config_mtime
            return not self.has_failed

    @contextmanager
    def changing(self, *, then_check: str | None = None) -> Iterator[Context]:
        """Refreshes after the block, so that the next request sees its change.

        `then_check` is a dataset to check again first. If a job is running, that is left to the next check.
        """
        with self._gateway.enter() as context:
            yield context
            if then_check:
                with suppress(Refusal), self._gateway.enter(exclude_jobs=True):
                    check_service.check(context, then_check)
            self.refresh()

    def _seconds_since_attempt(self) -> float:
        return time.monotonic() - self._attempted_at

    def _refresh_if_older(self, seconds: float) -> None:
        if self._seconds_since_attempt() > seconds:
            with self._gateway.lock:
                if self._seconds_since_attempt() > seconds:  # Another thread may have refreshed in the meantime.
                    self.refresh()

    def _config_mtime(self) -> int | None:
        try:
            return (self._context.invocation.project_dir / FILE_NAME).stat().st_mtime_ns
        except OSError:
            return None

    def _read(self, warehouse: Warehouse) -> None:
        """The jobs are read first, so the content has the alerts of every job that had finished by then."""
        jobs = sorted(read_jobs(warehouse), key=lambda job: job.recorded_at, reverse=True)[:MAX_JOBS]
        # The content may be unreadable for the very reason that a job failed, so only FINISHED has to wait for it.
        finished = {job.job_id for job in jobs if job.status == "FINISHED"}
        self.published_jobs = [
            *(job for job in jobs if job.job_id not in finished),
            *(job for job in self.published_jobs if job.job_id in finished),
        ]
        self.latest = Snapshot(self._read_content(warehouse))
        self.published_jobs = jobs

    def _read_content(self, warehouse: Warehouse) -> Content:
        config, as_of = self._context.config(), self._context.as_of
        try:
            project_state = read_project_state(warehouse, (), as_of)
        except NoHistoryError:
            # dbt drops some views while it rebuilds them, and that must not be taken for having no alerts.
            if warehouse.exists(HISTORY) and read_extent(warehouse)[0]:
                raise
            return empty_content(warehouse, config, as_of)
        return read_content(warehouse, project_state, config, self.latest.content if self.latest else None)
