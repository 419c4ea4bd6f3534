"""Posting each change of a job's status to `job_webhook`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from dbt_assay.channels import http
from dbt_assay.channels.secrets import fill_env_vars
from dbt_assay.jobs.job import Job
from dbt_assay.model.config import Config
from dbt_assay.model.config.jobs import JobWebhook
from dbt_assay.model.errors import AssayError
from dbt_assay.services.context import Context

# The `source` of a post is a dataset, or None while no dataset of the job is known.
Source = str | None


class Webhook:
    """Posts from a thread, so that a slow receiver does not hold up dbt. Leaving its block waits for the posts.

    Nothing here raises: whatever goes wrong becomes one of the `notes`.
    """

    def __init__(self, load_config: Callable[[], Config], tenant: str, target: str) -> None:
        self.notes: list[str] = []
        self._tenant = tenant
        self._settings = self._settings_for(load_config, target)
        self._sources_by_job: dict[str, list[Source]] = defaultdict(list)
        self._sent_steps: set[tuple[str, int]] = set()
        self._sender = ThreadPoolExecutor(max_workers=1)

    @classmethod
    def of(cls, context: Context) -> Self:
        runtime = context.target.runtime
        return cls(context.config, runtime.project_name, runtime.target_name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._sender.shutdown()

    @property
    def is_on(self) -> bool:
        return self._settings is not None

    def send(self, changes: Sequence[Job]) -> None:
        """Posts those changes of one job that are not sent yet, once for each dataset that the job covers."""
        if self._settings is None:
            return
        # A source that has had one status of a job gets all the later ones too.
        sources = self._sources_by_job[changes[-1].job_id]
        sources += [source for source in _sources_of(changes[-1], self._settings) if source not in sources]
        for job in changes:
            if (job.job_id, job.step) not in self._sent_steps:
                self._sent_steps.add((job.job_id, job.step))
                self._sender.submit(self._post, self._settings.url, job, list(sources))

    def _settings_for(self, load_config: Callable[[], Config], target: str) -> JobWebhook | None:
        try:
            config = load_config()
        except AssayError:
            self._note("assay.yml has a fault, which `assay check` names.")
            return None
        if config.job_webhook and (reason := config.why_withheld(target)):
            self._note(reason)
            return None
        return config.job_webhook

    def _post(self, url: str, job: Job, sources: Sequence[Source]) -> None:
        """Stops at the first failure, so that a dead receiver is not waited for once for every dataset."""
        change = {"jobId": job.job_id, "status": job.status, "details": job.details}
        try:
            for source in sources:
                http.request("POST", fill_env_vars(url), json={"tenant": self._tenant, "source": source, **change})
        except AssayError as error:
            self._note(str(error))

    def _note(self, reason: str) -> None:
        note = f"job_webhook was not told: {reason}"
        if note not in self.notes:
            self.notes.append(note)


def _sources_of(job: Job, settings: JobWebhook) -> list[Source]:
    if not job.datasets and "*" in settings.datasets:
        return [None]
    return [dataset for dataset in job.datasets if settings.covers(dataset)]
