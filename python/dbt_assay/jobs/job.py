"""A job as it stands after a change of status."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, Self
from uuid import uuid4

from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError

Status = Literal["PREPARING", "BATCH_WAIT", "IN_PROGRESS", "FINISHED", "FAILED", "CANCELLED"]

ON_REQUEST = "Cancelled on request."
WAITING = "Waiting for another job on this target."
SCAN_LOCK = "scan"  # The purpose of the lock that a job holds, where the warehouse has locks.
HEARTBEAT_INTERVAL = timedelta(minutes=1)
# A job on another machine is taken for dead after this long without a heartbeat.
HEARTBEAT_TIMEOUT = timedelta(minutes=5)


class JobCancelled(AssayError):
    """The job was stopped on request."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """`details` is stored and sent, so it holds the runner's own words and never an error's."""

    job_id: str = field(default_factory=lambda: uuid4().hex)
    step: int = 0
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
        """By the datasets that it scanned or, until those are known, by its selection."""
        if self.datasets:
            return any(covers_dataset(dataset, globs) for dataset in self.datasets)
        selection = self.selection or ["*"]
        return any(covers_dataset(own, globs) for own in selection) or any(
            covers_dataset(glob, selection) for glob in globs
        )

    def then(self, status: Status, details: str) -> Self:
        return replace(self, step=self.step + 1, status=status, details=details, recorded_at=datetime.now(UTC))

    def abandoned(self) -> Self:
        """What a job comes to when its process is gone."""
        if self.has_ended:
            return self
        return replace(self.then("FAILED", "Its process ended without a result."), recorded_at=self.recorded_at)

    def seen_at(self, now: datetime) -> Self:
        return self.abandoned() if now - self.recorded_at > HEARTBEAT_TIMEOUT else self
