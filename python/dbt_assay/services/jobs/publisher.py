"""Copying a job's journal to `assay_jobs` and to the job webhook."""

import threading
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.jobs.job import HEARTBEAT_INTERVAL
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.jobs.owner import JobOwner
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError
from dbt_assay.services.jobs.webhook import Webhook
from dbt_assay.services.target import Target
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import UnknownFormatError
from dbt_assay.store.jobs import append_jobs
from dbt_assay.store.location import JOBS
from dbt_assay.store.schedule import read_scan_models


class Publisher:
    """A change that cannot be stored now stays in the journal, and is stored later by this job or by the next."""

    def __init__(self, owner: JobOwner, local: LocalJobs, target: Target, webhook: Webhook) -> None:
        self.notes: list[str] = []
        self._owner = owner
        self._local = local
        self._target = target
        self._webhook = webhook
        self._last_heartbeat = owner.job.recorded_at
        self._lock = threading.Lock()  # `keep_alive` is called from a background thread.

    def publish(self, warehouse: Warehouse | None = None) -> None:
        """Connects, unless it is given a connection. It raises only if history has an unknown format."""
        # Opening a DuckDB file without the run lock would shut out the job that holds it.
        if self._local.run_lock.is_mine or not self._target.is_exclusive:
            try:
                with nullcontext(warehouse) if warehouse else self._target.connect() as connected, self._lock:
                    self._store(connected)
            except AssayError as error:
                job = self._owner.job
                if job.has_ended:
                    self.notes.append(f"Job {job.job_id} could not be stored in {JOBS}. The next job tries again.")
                elif isinstance(error, UnknownFormatError):
                    raise
        with self._lock:
            self._webhook.send(self._owner.journal.changes)

    def keep_alive(self, warehouse: Warehouse) -> None:
        """Shows other machines that the job still runs."""
        with self._lock:
            job, now = self._owner.job, datetime.now(UTC)
            if job.has_ended:
                return
            if self._owner.journal.unstored:  # A target's first job gets its table only while dbt runs.
                self._store(warehouse)
            elif now - self._last_heartbeat >= HEARTBEAT_INTERVAL:
                append_jobs(warehouse, "heartbeat", [replace(job, recorded_at=now)])
                self._last_heartbeat = now

    def _store(self, warehouse: Warehouse) -> None:
        self._find_datasets_for_webhook(warehouse)
        if not warehouse.exists(JOBS):
            return
        orphans = self._adopt_orphans()
        orphans_changes = [change for journal in orphans for change in journal.unstored]
        own_changes = self._owner.journal.unstored
        append_jobs(warehouse, "status", [*orphans_changes, *own_changes])
        self._owner.mark_stored(len(own_changes))
        for journal in orphans:
            self._local.remove(journal.job.job_id)

    def _find_datasets_for_webhook(self, warehouse: Warehouse) -> None:
        """The webhook posts once for each dataset. Until the job has scanned, only history can name them."""
        job = self._owner.job
        if self._webhook.is_on and not (job.datasets or job.has_ended) and warehouse.exists("assay_scans"):
            selection = job.selection or ["*"]
            known = [dataset for dataset in read_scan_models(warehouse) if covers_dataset(dataset, selection)]
            self._owner.expect_datasets(known)

    def _adopt_orphans(self) -> list[Journal]:
        """Ends the jobs that died. Only the holder of the run lock does so, so that each is stored and posted once."""
        if not self._local.run_lock.is_mine:
            return []
        orphans = self._local.orphans()
        for journal in orphans:
            if not journal.job.has_ended:
                JobOwner(self._local, journal).abandon()
                self._webhook.send([journal.job])
        return orphans
