"""Starting, polling and cancelling jobs."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from dbt_assay.jobs.job import Job, Status
from dbt_assay.server.refusals import Forbidden, Refusal
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn, matching

router = APIRouter(tags=["jobs"])


class Scan(Body):
    datasets: Annotated[list[Name], Field(min_length=1, max_length=1000)] | None = None


@router.post("/jobs", status_code=202)
def start(access: SignedIn, scan: Scan | None = None) -> Job:
    """Queues a scan and check of these datasets, by default of all that the user may scan. Needs the role operator."""
    if scan and scan.datasets:
        return access.supervisor.start_job(access.selection("operator", scan.datasets))
    if access.user.has_everywhere("operator"):
        return access.supervisor.start_job([])
    project_state = access.unrestricted_view.project_state
    retired = set(filter(project_state.is_retired, project_state.datasets))
    datasets = set(access.datasets("operator")) - retired
    if not datasets:
        raise Forbidden("This needs the role operator in a project that has datasets.")
    return access.supervisor.start_job(access.selection("operator", datasets))


@router.get("/jobs", response_model=Page[Job])
def jobs(access: SignedIn, page: Paged, status: Status | None = None) -> Any:
    """Newest first."""
    return page.of(matching(access.jobs(), status=status))


@router.get("/jobs/{job_id}")
def job(access: SignedIn, job_id: str) -> Job:
    """Once a job is FINISHED, the alerts that it raised can be read."""
    return access.job(job_id)


@router.post("/jobs/{job_id}/cancel", status_code=202)
def cancel(access: SignedIn, job_id: str) -> Job:
    """Asks a job to stop. Needs the role operator for all that it scans."""
    found = access.job(job_id)
    if not access.may_cancel(found):
        raise Forbidden("This needs the role operator for all that the job scans.")
    if found.has_ended:
        raise Refusal(f"The job has ended already: it is {found.status}.")
    access.supervisor.cancel_job(job_id)
    return access.job(job_id)
