"""Telling `job_webhook` of each change, from a thread, so that a slow receiver does not hold up dbt."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from dbt_assay.channels import http
from dbt_assay.channels.secrets import fill_env_vars
from dbt_assay.jobs.job import Job
from dbt_assay.model.config import Config
from dbt_assay.model.config.jobs import JobWebhook
from dbt_assay.model.errors import AssayError


class Webhook:
    """Leaving its block waits for what is being sent. Whatever goes wrong is in `notes`."""

    def __init__(self, config: Callable[[], Config], tenant: str, target: str) -> None:
        self.notes: list[str] = []
        self._tenant = tenant
        self._settings: JobWebhook | None = None
        self._sources: dict[str, list[str | None]] = {}  # By job: those of which the receiver has heard.
        self._sent: set[tuple[str, int]] = set()
        self._sender = ThreadPoolExecutor(max_workers=1)
        try:
            settings = config()
        except AssayError:
            self._note("assay.yml has a fault, which `assay check` names.")
            return
        if settings.job_webhook and (reason := settings.why_withheld(target)):
            self._note(reason)
        else:
            self._settings = settings.job_webhook

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._sender.shutdown()

    @property
    def is_on(self) -> bool:
        return self._settings is not None

    def send(self, changes: Sequence[Job]) -> None:
        """Those changes of one job that are not sent yet, for each dataset that it is now known to cover."""
        if self._settings is None:
            return
        latest = changes[-1]
        known: list[str | None] = [*filter(self._settings.covers, latest.datasets)]
        if not latest.datasets and "*" in self._settings.datasets:
            known = [None]
        sources = self._sources[latest.job_id] = [*dict.fromkeys([*self._sources.get(latest.job_id, []), *known])]
        for job in changes:
            if (job.job_id, job.step) not in self._sent:
                self._sent.add((job.job_id, job.step))
                self._sender.submit(self._post, self._settings.url, job, sources)

    def _post(self, url: str, job: Job, sources: Sequence[str | None]) -> None:
        """A failure drops the rest of this change, or a dead receiver would be waited for once for every dataset."""
        change = {"jobId": job.job_id, "status": job.status, "details": job.details}
        try:
            for source in sources:
                http.request("POST", fill_env_vars(url), json={"tenant": self._tenant, "source": source, **change})
        except AssayError as error:
            self._note(str(error))

    def _note(self, reason: str) -> None:
        if (note := f"job_webhook was not told: {reason}") not in self.notes:
            self.notes.append(note)
