"""The data of the live pages, in the same shapes that a report file holds."""

from datetime import datetime

from fastapi import APIRouter, Response

from dbt_assay.model.times import parse_time
from dbt_assay.server.figures import figures_between
from dbt_assay.server.routes.common import SignedIn
from dbt_assay.services.report.dataset import observation_keys, packed_series
from dbt_assay.services.report.document import as_json

router = APIRouter(prefix="/pages", tags=["pages: for Assay's own use, and may change"])
_JSON = "application/json"
_JOBS_IN_PULSE = 20


@router.get("/pulse")
def pulse(access: SignedIn) -> Response:
    """What the pages poll: whether the summary has changed, the user's rights, and the newest jobs."""
    jobs = [vars(job) | {"may_cancel": access.may_cancel(job)} for job in access.jobs()[:_JOBS_IN_PULSE]]
    body = {
        "version": access.view.version,
        "is_behind": access.supervisor.cache.has_failed,
        "has_jira": any(channel.type == "jira" for channel in access.view.content.config.channels.values()),
        "user": access.user,
        "jobs": jobs,
    }
    return Response(as_json(body), media_type=_JSON)


@router.get("/summary")
def summary(access: SignedIn) -> Response:
    return Response(access.view.summary_json, media_type=_JSON)


@router.get("/dataset")
def dataset(access: SignedIn, dataset: str) -> Response:
    return Response(access.view.page_json(dataset), media_type=_JSON)


@router.get("/observation")
def observation(access: SignedIn, dataset: str, at: datetime, period: str = "") -> Response:
    """The figures of a dataset at one time, for a page that lacks them."""
    time = parse_time(at, "at")
    figures = figures_between(access, dataset, time, time, {"period": period})
    return Response(as_json(packed_series(figures, observation_keys(figures[:1]))), media_type=_JSON)
