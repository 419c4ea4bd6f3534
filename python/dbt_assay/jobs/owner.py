"""The only code that changes a job's status."""

import threading
from collections.abc import Collection
from dataclasses import replace

from dbt_assay.jobs.job import WAITING, Job, Status
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.model.results import ScanResult


class JobOwner:
    """Writes each change to the job's journal. A job enters a status at most once, and its last status is final.

    A job has one owner at a time: the server while the job is queued, then the process that runs it. If that process
    leaves the journal behind, the next job that holds the run lock takes it over.
    """

    def __init__(self, local: LocalJobs, journal: Journal) -> None:
        self.journal = journal
        self._local = local
        self._lock = threading.RLock()  # A running job also publishes from a background thread.

    @property
    def job(self) -> Job:
        return self.journal.job

    def save(self) -> None:
        with self._lock:
            self._local.write(self.journal)

    def wait(self) -> None:
        self._move_to("BATCH_WAIT", WAITING)

    def start(self) -> None:
        self._move_to("IN_PROGRESS", "dbt is running.")

    def start_check(self, scan: ScanResult) -> None:
        """The status stays IN_PROGRESS, so this is not a new step."""
        self._amend(details="The scans are stored, and are being checked.", datasets=self._datasets_of(scan))

    def finish(self, scan: ScanResult) -> None:
        """Ends the job as FINISHED or, if a scan failed, as FAILED."""
        details = f"Datasets scanned: {len(scan.datasets):,}."
        if scan.errors:
            details += f" Errors: {len(scan.errors):,}. See them with: assay scan"
        self._move_to("FAILED" if scan.errors else "FINISHED", details, self._datasets_of(scan))

    def fail_scan(self) -> None:
        self._move_to("FAILED", "The scan could not be completed. See why with: assay scan")

    def fail_check(self) -> None:
        self._move_to("FAILED", "The scan is stored, but its check failed. See why with: assay check")

    def cancel(self) -> None:
        self._move_to("CANCELLED", "Cancelled on request.")

    def interrupt(self) -> None:
        self._move_to("CANCELLED", "Interrupted.")

    def abandon(self) -> None:
        """Records the failure of a job whose process has died."""
        self._append(self.job.abandoned())

    def expect_datasets(self, datasets: Collection[str]) -> None:
        """Records the datasets that the job is expected to scan, unless its datasets are known already."""
        with self._lock:
            if not (self.job.datasets or self.job.has_ended):
                self._amend(details=self.job.details, datasets=tuple(sorted(datasets)))

    def mark_stored(self, count: int) -> None:
        """Records that `assay_jobs` has this many more of the changes."""
        with self._lock:
            self.journal.stored += count
            self.save()

    def _datasets_of(self, scan: ScanResult) -> tuple[str, ...]:
        return tuple(sorted(scan.datasets + scan.failed)) or self.job.datasets

    def _move_to(self, status: Status, details: str, datasets: tuple[str, ...] = ()) -> None:
        with self._lock:
            self._append(replace(self.job.next_step(status, details), datasets=datasets or self.job.datasets))

    def _append(self, change: Job) -> None:
        if not self.job.has_ended and change.status != self.job.status:
            self.journal.changes.append(change)
            self.save()

    def _amend(self, details: str, datasets: tuple[str, ...]) -> None:
        with self._lock:
            self.journal.changes[-1] = replace(self.job, details=details, datasets=datasets)
            self.save()
