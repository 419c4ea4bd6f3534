"""The jobs as the server shows them."""

import threading

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.server.gateway import Gateway
from dbt_assay.server.snapshot_cache import SnapshotCache
from dbt_assay.services.jobs.commands import list_jobs


class JobList:
    """Keeps a copy of this folder's jobs in step with the snapshot. It changes no status, but it can show one late.

    When a job finishes, or its files go because it has been published, the copy stays as it was until the snapshot has
    been refreshed. So no job drops out of the list, and a client that sees FINISHED can read the job's alerts.
    """

    def __init__(self, local: LocalJobs, gateway: Gateway, cache: SnapshotCache) -> None:
        self._local = local
        self._gateway = gateway
        self._cache = cache
        self._local_jobs: dict[str, Job] = {}
        self._lock = threading.Lock()  # Only writers need it, since they replace the dict and never change it.

    def all(self) -> list[Job]:
        return list_jobs(self._local_jobs.values(), self._cache.published_jobs)

    def is_local(self, job_id: str) -> bool:
        return job_id in self._local_jobs

    def read_files(self) -> dict[str, Job | None]:
        """Takes in the changes that can be shown at once. Returns the others, with None for a job whose files went."""
        with self._lock:
            current = self._local.jobs()
            self._local_jobs = self._local_jobs | {key: job for key, job in current.items() if job.status != "FINISHED"}
            job_ids = self._local_jobs.keys() | current.keys()
            return {key: current.get(key) for key in job_ids if current.get(key) != self._local_jobs.get(key)}

    def update(self) -> None:
        """Reads the files and, if a change has to wait for the snapshot, refreshes that as soon as no job runs."""
        pending = self.read_files()
        if not pending or self._cache.is_backing_off or self._gateway.is_job_running():
            return
        if self._cache.refresh():
            with self._lock:
                self._local_jobs = {key: job for key, job in (self._local_jobs | pending).items() if job}
