"""What the server does by itself: it runs the queue and the schedules, and keeps the snapshot fresh."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from dbt_assay.jobs.background import repeating
from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.deliveries import WAITING
from dbt_assay.model.errors import AssayError
from dbt_assay.server.gateway import Gateway
from dbt_assay.server.job_list import JobList
from dbt_assay.server.queue import Queue
from dbt_assay.server.refusals import Refusal
from dbt_assay.server.snapshot_cache import RETRY_SECONDS, SnapshotCache
from dbt_assay.services.check import commands as check_service
from dbt_assay.services.context import Context
from dbt_assay.services.jobs import commands as job_service
from dbt_assay.services.jobs.schedules import due_schedules, joint_selection, last_starts, read_last_starts

TICK_SECONDS = 0.2
IDLE_WORK_SECONDS = 5  # How often an idle server looks for due schedules and waiting notifications.

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._local = LocalJobs(context.target.jobs_directory)
        self._queue = Queue(context, self._local)
        self.gateway = Gateway(context)
        self.cache = SnapshotCache(context, self.gateway)
        self.jobs = JobList(self._local, self.gateway, self.cache)
        self._schedule_starts: dict[str, datetime] = {}  # With these, the warehouse is asked only after a tick.
        self._checked_at = time.monotonic()
        self._idle_work_at = -math.inf

    @contextmanager
    def running(self) -> Iterator[None]:
        self.cache.refresh()
        self.jobs.update()
        try:
            with repeating(self._tick_and_log_errors, TICK_SECONDS):
                yield
        finally:
            self._queue.stop()

    def start_job(self, selection: Sequence[str], schedules: Sequence[str] = ()) -> Job:
        job = self._queue.add(selection, schedules)
        self.jobs.read_files()
        return job

    def cancel_job(self, job_id: str) -> None:
        if self._queue.cancel_waiting(job_id):
            self.jobs.read_files()
        elif self.jobs.is_local(job_id):
            job = self._local.jobs().get(job_id)
            if job is None or job.has_ended:
                raise Refusal("The job has just ended.")
            self._local.request_cancel(job_id)
        else:
            with self.gateway.enter() as context:
                job_service.cancel(context, job_id)

    def _tick_and_log_errors(self) -> None:
        try:
            self._tick()
        except Exception:
            log.exception("The server's own work failed, and is tried again.")
            time.sleep(RETRY_SECONDS)

    def _tick(self) -> None:
        if self._queue.reap():
            self._checked_at = time.monotonic()
        # The list is updated before the next job starts, because on DuckDB that job will shut the server out.
        try:
            self.jobs.update()
        finally:
            self._queue.advance()
        if self.cache.is_stale:
            self.cache.refresh()
        if self._queue.is_idle and time.monotonic() - self._idle_work_at > IDLE_WORK_SECONDS:
            self._idle_work_at = time.monotonic()
            self._start_due_schedules()
            self._send_waiting_notifications()

    def _start_due_schedules(self) -> None:
        """This does not use the snapshot: scans must go on while that cannot be read, and may be what fixes it."""
        now = self._context.now()
        with suppress(AssayError, Refusal):  # The cache's own refresh logs these.
            schedules = self._context.config().schedules
            if not due_schedules(schedules, self._schedule_starts, now):
                return
            with self.gateway.connect() as warehouse:  # Another runner may have run them since.
                self._schedule_starts = read_last_starts(self._local, warehouse)
            if names := due_schedules(schedules, self._schedule_starts, now):
                job = self.start_job(joint_selection([schedules[name] for name in names]), names)
                self._schedule_starts |= last_starts([job])

    def _send_waiting_notifications(self) -> None:
        """Only a check sends what has waited for a channel's interval to pass, and the next job may be a day away."""
        if self.cache.latest is None:
            return
        content = self.cache.latest.content
        if time.monotonic() - self._checked_at <= 60 * content.config.notification_interval:
            return
        self._checked_at = time.monotonic()
        if any(delivery.status == WAITING for delivery in content.project_state.events.deliveries):
            with suppress(Refusal), self.gateway.enter(exclude_jobs=True) as context:
                check_service.check(context)
                self.cache.refresh()
