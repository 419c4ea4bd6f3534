"""Starting, polling and cancelling scans."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from dbt_assay.jobs.job import Job, Status
from dbt_assay.server.refusals import Forbidden, Refusal
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn, having

router = APIRouter(tags=["jobs"])


class Scan(Body):
    datasets: Annotated[list[Name], Field(min_length=1, max_length=1000)] | None = None


@router.post("/jobs", status_code=202)
def start(access: SignedIn, scan: Scan | None = None) -> Job:
    """Queues a scan and check of these datasets, by default of all that the user may scan. Needs the role operator."""
    if scan and scan.datasets:
        return access.supervisor.start(access.selection("operator", scan.datasets))
    if access.user.projects("operator") is None:
        return access.supervisor.start([])
    project_state = access.whole.project_state
    retired = set(filter(project_state.is_retired, project_state.datasets))
    if not (datasets := set(access.datasets("operator")) - retired):
        raise Forbidden("This needs the role operator in a project that has datasets.")
    return access.supervisor.start(access.selection("operator", datasets))


@router.get("/jobs", response_model=Page[Job])
def jobs(access: SignedIn, page: Paged, status: Status | None = None) -> Any:
    """Newest first."""
    return page.of(having(access.jobs(), status=status))


@router.get("/jobs/{job_id}")
def job(access: SignedIn, job_id: str) -> Job:
    """Once it is FINISHED, the alerts that it raised can be read."""
    return access.job(job_id)


@router.post("/jobs/{job_id}/cancel", status_code=202)
def cancel(access: SignedIn, job_id: str) -> Job:
    """Asks a job to stop. Needs the role operator for all that it scans."""
    found, supervisor = access.job(job_id), access.supervisor
    if not access.may_cancel(found):
        raise Forbidden("This needs the role operator for all that the job scans.")
    if found.has_ended:
        raise Refusal(f"The job has ended already: it is {found.status}.")
    supervisor.cancel(job_id)
    return access.job(job_id)
