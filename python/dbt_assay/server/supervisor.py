"""What the server does by itself: it runs the queue and the schedules, and follows the jobs."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.jobs.background import repeating
from dbt_assay.jobs.job import Job
from dbt_assay.model.deliveries import WAITING
from dbt_assay.model.errors import AssayError
from dbt_assay.server.queue import Queue
from dbt_assay.server.refusals import Refusal
from dbt_assay.server.snapshot_cache import RETRY_SECONDS, SnapshotCache, log
from dbt_assay.services.check import commands as check_service
from dbt_assay.services.context import Context
from dbt_assay.services.jobs import commands as job_service
from dbt_assay.services.jobs.due import due, joint_selection
from dbt_assay.store.jobs import read_scheduled

TICK_SECONDS = 0.2
_FAILURE = "The scan or its check failed. The server's log says why."


class Supervisor:
    """A job shows as FINISHED only once the snapshot has its alerts, so that a client may then decide on them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.cache = SnapshotCache(context)
        self.queue = Queue(context, self.cache.local)
        # This machine's jobs as last seen in their files, until the snapshot has caught up with them.
        self._seen: dict[str, Job] = {}
        self._settled: set[str] = set()
        self._failed: set[str] = set()  # By their process, which also checks: a stored status tells only of the scans.
        self._scheduled: list[Job] = []  # Among them the last of each schedule.
        self._checked_at, self._planned_at = time.monotonic(), -math.inf
        self._lock = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        self.cache.refresh()
        self._follow()
        try:
            with repeating(self._tick_or_rest, TICK_SECONDS):
                yield
        finally:
            self.queue.stop()

    def jobs(self) -> list[Job]:
        """Newest first."""
        with self._lock:
            seen, settled, snapshot = dict(self._seen), set(self._settled), self.cache.last_snapshot
        now = datetime.now(UTC)
        jobs = {job.job_id: job.seen_at(now) for job in (snapshot.jobs if snapshot else ())}
        for key, job in seen.items():
            if job.status == "FINISHED" and key not in settled:
                jobs[key] = replace(job, status="IN_PROGRESS", details="The scans are stored, and are being checked.")
            else:
                jobs[key] = job
        for key in self._failed & jobs.keys():
            if jobs[key].status != "FAILED":
                jobs[key] = replace(jobs[key], status="FAILED", details=_FAILURE)
        return sorted(jobs.values(), key=lambda job: (job.started_at, job.recorded_at), reverse=True)

    def start(self, selection: list[str], schedules: list[str] | None = None) -> Job:
        job = self.queue.add(selection, schedules or ())
        self._note(job)
        return job

    def cancel(self, job_id: str) -> None:
        if cancelled := self.queue.cancel_waiting(job_id):
            self._note(cancelled)
        elif job_id in self.cache.local.jobs():
            self.cache.local.request_cancel(job_id)
        elif job_id in self._seen:
            if not self.queue.terminate(job_id):
                raise Refusal("The job has stored its scans already.")
        else:
            with self.cache.calling() as context:
                job_service.cancel(context, job_id)

    def _note(self, job: Job) -> None:
        with self._lock:
            if job.step >= self._seen.get(job.job_id, job).step:
                self._seen[job.job_id] = job

    def _tick_or_rest(self) -> None:
        try:
            self._tick()
        except Exception:
            log.exception("The server's own work failed, and is tried again.")
            time.sleep(RETRY_SECONDS)

    def _tick(self) -> None:
        if ended := self.queue.reap():
            self._checked_at = time.monotonic()
            if ended.has_failed:
                self._failed = self._failed | {ended.job_id}
        try:
            self._follow()
        finally:
            self.queue.advance()
        if self.cache.is_stale:
            self.cache.refresh()
        if self.queue.is_idle and time.monotonic() - self._planned_at > RETRY_SECONDS:
            self._planned_at = time.monotonic()
            self._schedule()
            self._deliver()

    def _follow(self) -> None:
        """A job's files go when its scans are stored, but it keeps the turn until it has checked them."""
        known = set(self._seen)
        local = self.cache.local.jobs()
        for job in local.values():
            self._note(job)
        over = {key for key in known if key not in local or local[key].has_ended}
        if over <= self._settled or self.cache.is_resting or self.cache.local.run_lock.is_taken():
            if gone := self._settled - local.keys():  # Stored by a later job, which the snapshot may not have seen.
                snapshot = self.cache.last_snapshot
                self._forget(gone & {job.job_id for job in (snapshot.jobs if snapshot else ()) if job.has_ended})
        elif not self.queue.is_running_one_of(over) and self.cache.refresh():
            with self._lock:
                self._settled |= over
            self._forget(over - local.keys())

    def _forget(self, job_ids: set[str]) -> None:
        with self._lock:
            self._seen = {key: job for key, job in self._seen.items() if key not in job_ids}
            self._settled -= job_ids

    def _schedule(self) -> None:
        """Apart from the snapshot: scans must go on when that cannot be read, and may be what mends it."""
        now = self._context.now()
        with suppress(AssayError, Refusal):  # The keeper's own reading reports it.
            schedules = self._context.config().schedules
            if due(schedules, [*self._scheduled, *self.jobs()], now):
                with self.cache.connected() as warehouse:  # Another machine may have run them.
                    self._scheduled = read_scheduled(warehouse)
                if names := due(schedules, [*self._scheduled, *self.jobs()], now):
                    self._scheduled.append(self.start(joint_selection([schedules[name] for name in names]), names))

    def _deliver(self) -> None:
        """Only a check sends what waits for a channel's interval to pass, and the next job may be a day away."""
        snapshot = self.cache.last_snapshot
        if snapshot and time.monotonic() - self._checked_at > 60 * snapshot.content.config.notification_interval:
            self._checked_at = time.monotonic()
            if any(delivery.status == WAITING for delivery in snapshot.content.project_state.events.deliveries):
                with suppress(Refusal), self.cache.calling(is_alone=True) as context:
                    check_service.check(context)
                    self.cache.refresh()
