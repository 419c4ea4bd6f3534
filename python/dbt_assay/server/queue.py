"""The server's queue. Each job waits here, and then runs in a worker process of its own."""

import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from dbt_assay.dbt.interruption import GRACE_SECONDS, inheritable
from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.jobs.lock import Lock
from dbt_assay.jobs.owner import JobOwner
from dbt_assay.server.refusals import TooMany
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.running import new_journal
from dbt_assay.services.jobs.webhook import Webhook

MAX_WAITING = 100
# A worker that is cancelled gives its dbt the grace period, and then needs time to publish its status.
STOP_SECONDS = GRACE_SECONDS + 10


@dataclass(frozen=True)
class _Waiting:
    owner: JobOwner
    queue_lock: Lock  # If the server dies, its waiting jobs are seen to have died with it.


@dataclass(frozen=True)
class _Worker:
    job_id: str
    queue_lock: Lock
    process: "subprocess.Popen[str]"


class Queue:
    def __init__(self, context: Context, local: LocalJobs) -> None:
        self._context = context
        self._local = local
        self._waiting: dict[str, _Waiting] = {}  # By job id, oldest first.
        self._worker: _Worker | None = None
        self._lock = threading.Lock()

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._worker)

    def add(self, selection: Sequence[str], schedules: Sequence[str] = ()) -> Job:
        """If a job is already waiting to do the same, returns that one."""
        owner = JobOwner(self._local, new_journal(self._context, selection, schedules))
        with self._lock:
            for waiting in self._waiting.values():
                job = waiting.owner.job
                if (job.selection, job.schedules) == (owner.job.selection, owner.job.schedules):
                    return job
            if len(self._waiting) >= MAX_WAITING:
                raise TooMany(f"{MAX_WAITING} jobs are waiting already.")

            queue_lock = self._local.queue_lock(owner.job.job_id)
            queue_lock.acquire()
            owner.save()
            if not self.is_idle:
                owner.wait()
            self._waiting[owner.job.job_id] = _Waiting(owner, queue_lock)
            return owner.job

    def cancel_waiting(self, job_id: str) -> bool:
        """Returns whether the job was waiting. The next job that runs stores it in the warehouse."""
        with self._lock:
            waiting = self._waiting.pop(job_id, None)
        if waiting is None:
            return False
        waiting.owner.cancel()
        waiting.queue_lock.release()
        # The job never learned its datasets, but a selection from the API is a list of them.
        *earlier, cancelled = waiting.owner.journal.changes
        with Webhook.of(self._context) as webhook:
            webhook.send([*earlier, replace(cancelled, datasets=cancelled.selection)])
        return True

    def reap(self) -> bool:
        """Returns whether the worker has exited since the last call."""
        if self._worker is None or self._worker.process.poll() is None:
            return False
        self._worker.queue_lock.release()
        self._worker = None
        return True

    def advance(self) -> None:
        """Drops the waiting jobs that were cancelled from the command line, and starts the next if none runs."""
        for job_id in list(self._waiting):
            if self._local.is_cancel_requested(job_id):
                self.cancel_waiting(job_id)
        with self._lock:
            if self._waiting and not self._worker:
                job_id, waiting = next(iter(self._waiting.items()))
                self._worker = _Worker(job_id, waiting.queue_lock, self._start_worker(job_id))
                del self._waiting[job_id]

    def stop(self) -> None:
        """Cancels every job, and waits for the worker to exit."""
        for job_id in list(self._waiting):
            self.cancel_waiting(job_id)
        if self._worker:
            with suppress(OSError):
                self._local.request_cancel(self._worker.job_id)
            try:
                self._worker.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._worker.process.kill()

    def _start_worker(self, job_id: str) -> "subprocess.Popen[str]":
        """The worker gets a session of its own, so that Ctrl-C reaches only the server, which then cancels the job."""
        command = [sys.executable, "-P", "-m", "dbt_assay.cli.worker", job_id]
        with inheritable():
            process = subprocess.Popen(command, stdin=subprocess.PIPE, encoding="utf-8", start_new_session=True)
        with suppress(BrokenPipeError), process.stdin as pipe:  # type: ignore[union-attr]
            json.dump(self._context.options(), pipe)
        return process
