"""The files of the jobs that run from this project folder on one target.

A job's journal is the home of its state, so a job can be listed and cancelled while the warehouse is out of reach.
The files are removed once `assay_jobs` has the job's last status.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.lock import Lock, RunLock


@dataclass
class Journal:
    """One job after each of its changes of status, oldest first."""

    changes: list[Job]
    stored: int = 0  # How many of the changes `assay_jobs` has.

    @property
    def job(self) -> Job:
        return self.changes[-1]

    @property
    def unstored(self) -> list[Job]:
        return self.changes[self.stored :]


_JOURNAL_JSON = TypeAdapter(Journal)


class LocalJobs:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.run_lock = RunLock(directory)

    def process_lock(self, job_id: str) -> Lock:
        """The process that runs a job holds this lock, which shows that the job is alive."""
        return Lock(self._path(job_id, "lock"))

    def queue_lock(self, job_id: str) -> Lock:
        """The server holds this lock for a job that it has queued, so that the job is alive before its process is."""
        return Lock(self._path(job_id, "queued"))

    def read(self, job_id: str) -> Journal:
        return _JOURNAL_JSON.validate_json(self._path(job_id, "json").read_bytes())

    def write(self, journal: Journal) -> None:
        """Replaces the file in one step, so that no reader sees half of it."""
        self._directory.mkdir(parents=True, exist_ok=True)
        draft = self._path(journal.job.job_id, "draft")
        draft.write_bytes(_JOURNAL_JSON.dump_json(journal))
        draft.replace(draft.with_suffix(".json"))

    def jobs(self) -> dict[str, Job]:
        """Each job by its id. One whose process has died shows as failed."""
        jobs = [journal.job if is_alive else journal.job.abandoned() for journal, is_alive in self._journals()]
        return {job.job_id: job for job in jobs}

    def orphans(self) -> list[Journal]:
        """The journals that no process owns: of jobs that died, or that ended without reaching the warehouse."""
        return [journal for journal, is_alive in self._journals() if not is_alive]

    def request_cancel(self, job_id: str) -> None:
        self._path(job_id, "cancel").touch()

    def is_cancel_requested(self, job_id: str) -> bool:
        return self._path(job_id, "cancel").exists()

    def remove(self, job_id: str) -> None:
        for suffix in ("json", "cancel", "lock", "queued"):
            self._path(job_id, suffix).unlink(missing_ok=True)

    def _path(self, job_id: str, suffix: str) -> Path:
        return self._directory / f"{job_id}.{suffix}"

    def _journals(self) -> list[tuple[Journal, bool]]:
        """Each journal, and whether its job is alive."""
        journals = []
        for path in sorted(self._directory.glob("*.json")):
            job_id = path.stem
            # The locks are tested before the file is read. Otherwise a job that ends in between would look dead.
            is_alive = self.queue_lock(job_id).is_taken() or self.process_lock(job_id).is_taken()
            with suppress(FileNotFoundError, ValidationError):
                journals.append((self.read(job_id), is_alive))
        return journals
