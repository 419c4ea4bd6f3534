"""What the user of one request may see and do."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from dbt_assay.jobs.job import Job
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.roles import Role, User
from dbt_assay.server.refusals import Forbidden, NotFound, Refusal, Unavailable
from dbt_assay.server.snapshot import Snapshot, View
from dbt_assay.server.supervisor import Supervisor


@dataclass(frozen=True)
class Access:
    """Answers everything from one snapshot, the one that is current when it is first needed."""

    user: User
    supervisor: Supervisor

    @cached_property
    def view(self) -> View:
        """The projects that the user may see."""
        return self._snapshot.view(self.user.projects("viewer"))

    @property
    def unrestricted_view(self) -> View:
        """Every project. Use it to decide whether a request is allowed, and never to answer one."""
        return self._snapshot.view()

    def with_latest_snapshot(self) -> Self:
        return replace(self)  # The copy has none of the cached properties.

    def datasets(self, min_role: Role) -> list[str]:
        return self._snapshot.view(self.user.projects(min_role)).project_state.selected

    def require(self, min_role: Role, datasets: Iterable[str]) -> None:
        projects = map(self.unrestricted_view.project_state.project_of, datasets)
        if not self.user.has(min_role, projects):
            raise Forbidden(f"This needs the role {min_role} in every project that it touches.")

    def require_admin(self) -> None:
        if not self.user.is_admin:
            raise Forbidden("This needs the role admin.")

    def selection(self, min_role: Role, datasets: Iterable[str]) -> list[str]:
        """Turns names from a request into a selection, if the user has this role on all that it would select."""
        names = sorted({self.view.known_dataset(name) for name in datasets})
        # A name also selects the numbered versions of its model, which may belong to another project.
        every_dataset = self.unrestricted_view.project_state.selected
        self.require(min_role, (dataset for dataset in every_dataset if covers_dataset(dataset, names)))
        if any("*" in name or len(name.split()) > 1 for name in names):
            raise Refusal("A name with a space or * in it would select other datasets too.")
        return names

    def jobs(self) -> list[Job]:
        """The jobs that cover a dataset that the user may see, without what they say of other datasets."""
        # Asking for the snapshot keeps it fresh. This folder's jobs are known even if there is none.
        with suppress(Unavailable):
            _ = self._snapshot
        jobs = self.supervisor.jobs.all()
        if self.user.has_everywhere("viewer"):
            return jobs
        visible = self.view.project_state.selected
        return [_redact_job(job, visible) for job in jobs if visible and job.may_cover(visible)]

    def job(self, job_id: str) -> Job:
        for job in self.jobs():
            if job.job_id == job_id:
                return job
        raise NotFound("job")

    def may_cancel(self, job: Job) -> bool:
        """A job with no selection, or with a pattern in it, may cover datasets of any project."""
        if self.user.has_everywhere("operator"):
            return True
        return bool(job.selection) and set(job.selection) <= set(self.datasets("operator"))

    @cached_property
    def _snapshot(self) -> Snapshot:
        return self.supervisor.cache.get()


def _redact_job(job: Job, visible: list[str]) -> Job:
    if job.selection and set(job.selection) <= set(visible):
        return replace(job, schedules=())
    datasets = tuple(name for name in job.datasets if name in visible)
    return replace(job, selection=(), datasets=datasets, schedules=(), details="")
