"""The server's jobs: each waits here, and then runs in a process of its own."""

import json
import subprocess
import sys
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from dbt_assay.dbt.interruption import GRACE_SECONDS, inheritable
from dbt_assay.jobs.job import ON_REQUEST, WAITING, Job
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.jobs.lock import Lock
from dbt_assay.server.refusals import TooMany
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.webhook import Webhook

MAX_WAITING = 100


@dataclass(frozen=True)
class _Place:
    job: Job
    lock: Lock  # If the server dies, its waiting jobs are seen to have died with it.


@dataclass(frozen=True)
class Ended:
    job_id: str
    has_failed: bool


class Queue:
    def __init__(self, context: Context, local: LocalJobs) -> None:
        self._context, self._local = context, local
        self._waiting: list[_Place] = []
        self._running: tuple[_Place, subprocess.Popen[str]] | None = None
        self._lock = threading.Lock()

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._running)

    def is_running_one_of(self, job_ids: Collection[str]) -> bool:
        return self._running is not None and self._running[0].job.job_id in job_ids

    def add(self, selection: Sequence[str], schedules: Sequence[str] = ()) -> Job:
        """A job that is waiting to do the same is returned in place of a new one."""
        new = Job(started_at=self._context.now(), selection=tuple(selection), schedules=tuple(schedules))
        with self._lock:
            for place in self._waiting:
                if (place.job.selection, place.job.schedules) == (new.selection, new.schedules):
                    return place.job
            if len(self._waiting) >= MAX_WAITING:
                raise TooMany(f"{MAX_WAITING} jobs are waiting already.")
            changes = [new] if self.is_idle else [new, new.then("BATCH_WAIT", WAITING)]
            place = _Place(changes[-1], self._local.place(new.job_id))
            place.lock.acquire()
            self._local.write(Journal(changes))
            self._waiting.append(place)
        return place.job

    def cancel_waiting(self, job_id: str) -> Job | None:
        """None if no such job is waiting. The next job that runs stores it."""
        with self._lock:
            place = next((place for place in self._waiting if place.job.job_id == job_id), None)
            if place is None:
                return None
            self._waiting.remove(place)
        journal = self._local.read(job_id)
        journal.changes.append(place.job.then("CANCELLED", ON_REQUEST))
        self._local.write(journal)
        place.lock.release()
        runtime = self._context.target.runtime
        with Webhook(self._context.config, runtime.project_name, runtime.target_name) as webhook:
            webhook.send([*journal.changes[:-1], replace(journal.changes[-1], datasets=place.job.selection)])
        return journal.changes[-1]

    def terminate(self, job_id: str) -> bool:
        """Ends this job's process, if it is the running one: once past its scans, a job looks for no request."""
        running = self._running
        if running is None or running[0].job.job_id != job_id:
            return False
        running[1].terminate()
        return True

    def reap(self) -> Ended | None:
        """The running job, if its process has just ended."""
        if self._running is None or self._running[1].poll() is None:
            return None
        (place, process), self._running = self._running, None
        place.lock.release()
        return Ended(place.job.job_id, process.returncode != 0)

    def advance(self) -> None:
        for place in list(self._waiting):
            if self._local.is_cancel_requested(place.job.job_id):
                self.cancel_waiting(place.job.job_id)
        with self._lock:
            if self._waiting and not self._running:
                self._running = (self._waiting[0], self._start(self._waiting[0].job))
                del self._waiting[0]

    def stop(self) -> None:
        for place in list(self._waiting):
            self.cancel_waiting(place.job.job_id)
        if self._running:
            place, process = self._running
            with suppress(OSError):
                self._local.request_cancel(place.job.job_id)
            try:
                process.wait(GRACE_SECONDS + 10)
            except subprocess.TimeoutExpired:
                process.kill()

    def _start(self, job: Job) -> "subprocess.Popen[str]":
        """In a session of its own: Ctrl-C is for the server, which then cancels the job."""
        command = [sys.executable, "-P", "-m", "dbt_assay.cli.worker", job.job_id]
        with inheritable():
            process = subprocess.Popen(command, stdin=subprocess.PIPE, encoding="utf-8", start_new_session=True)
        with suppress(BrokenPipeError), process.stdin as pipe:  # type: ignore[union-attr]
            json.dump(self._context.options(), pipe)
        return process
