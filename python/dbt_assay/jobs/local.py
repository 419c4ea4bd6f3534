"""This machine's jobs on one target, as files: they can be read and cancelled while the warehouse is out of reach.

A job holds its lock for as long as it lives, and its files go once the warehouse has its last status.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.lock import Lock, RunLock


@dataclass
class Journal:
    changes: list[Job]
    stored: int = 0  # How many of them the warehouse has.


_JOURNAL = TypeAdapter(Journal)


class LocalJobs:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.run_lock = RunLock(directory)

    def life(self, job_id: str) -> Lock:
        return Lock(self._directory / f"{job_id}.lock")

    def place(self, job_id: str) -> Lock:
        """Held by the server that has queued a job, so that it lives before its own process does."""
        return Lock(self._directory / f"{job_id}.place")

    def read(self, job_id: str) -> Journal:
        return _JOURNAL.validate_json((self._directory / f"{job_id}.json").read_bytes())

    def write(self, journal: Journal) -> None:
        draft = self._directory / f"{journal.changes[0].job_id}.draft"
        self._directory.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_JOURNAL.dump_json(journal))
        draft.replace(draft.with_suffix(".json"))

    def journals(self) -> list[tuple[Journal, bool]]:
        """Each with whether its process lives."""
        found = []
        for path in sorted(self._directory.glob("*.json")):
            # Asked first: a job may end well in between.
            is_alive = self.place(path.stem).is_taken() or self.life(path.stem).is_taken()
            with suppress(FileNotFoundError, ValidationError):
                found.append((self.read(path.stem), is_alive))
        return found

    def jobs(self) -> dict[str, Job]:
        latest = ((journal.changes[-1], is_alive) for journal, is_alive in self.journals())
        return {job.job_id: job if is_alive else job.abandoned() for job, is_alive in latest}

    def request_cancel(self, job_id: str) -> None:
        (self._directory / f"{job_id}.cancel").touch()

    def is_cancel_requested(self, job_id: str) -> bool:
        return (self._directory / f"{job_id}.cancel").exists()

    def remove(self, job_id: str) -> None:
        for suffix in ("json", "cancel", "lock", "place"):
            (self._directory / f"{job_id}.{suffix}").unlink(missing_ok=True)
