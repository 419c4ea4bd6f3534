"""A job as it stands at one moment."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, Self
from uuid import uuid4

from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError

Status = Literal["PREPARING", "BATCH_WAIT", "IN_PROGRESS", "FINISHED", "FAILED", "CANCELLED"]

WAITING = "Waiting for another job on this target."
# The name of the lock that a job holds in the warehouse, where the warehouse has locks.
SCAN_LOCK = "scan"
HEARTBEAT_INTERVAL = timedelta(minutes=1)
# A job on another machine counts as dead after this long without a heartbeat.
HEARTBEAT_TIMEOUT = timedelta(minutes=5)


class JobCancelled(AssayError):
    """The job was stopped on request."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """A run of the scan models. `details` never quotes an error, since an error may hold data."""

    job_id: str = field(default_factory=lambda: uuid4().hex)
    step: int = 0  # Counts the changes of status.
    status: Status = "PREPARING"
    details: str = "Preparing the scan."
    started_at: datetime
    recorded_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    selection: tuple[str, ...] = ()
    schedules: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()

    @property
    def has_ended(self) -> bool:
        return self.status in ("FINISHED", "FAILED", "CANCELLED")

    def may_cover(self, globs: Collection[str]) -> bool:
        """Whether the globs match a dataset of the job or, until its datasets are known, overlap its selection."""
        if self.datasets:
            return any(covers_dataset(dataset, globs) for dataset in self.datasets)
        selection = self.selection or ["*"]
        is_within_globs = any(covers_dataset(pattern, globs) for pattern in selection)
        return is_within_globs or any(covers_dataset(glob, selection) for glob in globs)

    def next_step(self, status: Status, details: str) -> Self:
        return replace(self, step=self.step + 1, status=status, details=details, recorded_at=datetime.now(UTC))

    def abandoned(self) -> Self:
        """The job as it stands once its process is gone: failed, unless it had ended."""
        if self.has_ended:
            return self
        failed = self.next_step("FAILED", "Its process ended without a result.")
        return replace(failed, recorded_at=self.recorded_at)

    def seen_at(self, now: datetime) -> Self:
        """The job as another machine sees it at this time: abandoned, if its heartbeat has stopped."""
        return self.abandoned() if now - self.recorded_at > HEARTBEAT_TIMEOUT else self
