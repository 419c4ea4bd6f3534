"""What one user may see and do."""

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
    user: User
    supervisor: Supervisor

    @cached_property
    def view(self) -> View:
        return self._snapshot.view(self.user.projects("viewer"))

    @property
    def whole(self) -> View:
        """Of every project: for judging a request, never for answering it."""
        return self._snapshot.view()

    def datasets(self, least: Role) -> list[str]:
        return self._snapshot.view(self.user.projects(least)).project_state.selected

    def require(self, least: Role, datasets: Iterable[str]) -> None:
        if not self.user.has(least, map(self.whole.project_state.project_of, datasets)):
            raise Forbidden(f"This needs the role {least} in every project that it touches.")

    def selection(self, least: Role, datasets: Iterable[str]) -> list[str]:
        """Names from a request, once they are known to be datasets on which the user has this role."""
        names = sorted(set(map(self.view.dataset, datasets)))
        # A name also selects the numbered versions of its model, which may belong to another project.
        self.require(least, (name for name in self.whole.project_state.selected if covers_dataset(name, names)))
        if any("*" in name or len(name.split()) > 1 for name in names):
            raise Refusal("A name with a space or * in it would select other datasets too.")
        return names

    def require_admin(self) -> None:
        if not self.user.is_admin:
            raise Forbidden("This needs the role admin.")

    def jobs(self) -> list[Job]:
        """Those that cover a dataset that the user may see, as far as they concern such datasets."""
        with suppress(Unavailable):  # Asking keeps the snapshot fresh. This machine's jobs are known without one.
            _ = self._snapshot
        jobs = self.supervisor.jobs()
        if self.user.projects("viewer") is None:
            return jobs
        visible = self.view.project_state.selected
        return [_within(job, visible) for job in jobs if visible and job.may_cover(visible)]

    def job(self, job_id: str) -> Job:
        for job in self.jobs():
            if job.job_id == job_id:
                return job
        raise NotFound("job")

    def may_cancel(self, job: Job) -> bool:
        """No selection, or one that is not all the user's own, may cover datasets of any project."""
        return self.user.projects("operator") is None or (
            bool(job.selection) and {*job.selection} <= {*self.datasets("operator")}
        )

    def afresh(self) -> Self:
        """With the newest snapshot."""
        return replace(self)

    @cached_property
    def _snapshot(self) -> Snapshot:
        return self.supervisor.cache.snapshot


def _within(job: Job, visible: list[str]) -> Job:
    if job.selection and set(job.selection) <= set(visible):
        return replace(job, schedules=())
    datasets = tuple(name for name in job.datasets if name in visible)
    return replace(job, selection=(), datasets=datasets, schedules=(), details="")
