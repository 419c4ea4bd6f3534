"""Health, metrics and scans, and excluding a scan."""

from datetime import date, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, create_model

from dbt_assay.model.decisions import Exclusion
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.times import parse_time
from dbt_assay.server.figures import figures_between
from dbt_assay.server.refusals import NotFound
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn, Text, matching
from dbt_assay.services.decisions import commands as decision_service
from dbt_assay.store import history, views

router = APIRouter(tags=["history"])
_PYTHON_TYPES = {"text": str, "integer": int, "double": float, "boolean": bool, "timestamp": datetime}


def _row_model(name: str, columns: Columns) -> type[BaseModel]:
    """The schema of a view's row, in which any column may be null."""
    fields: dict[str, Any] = {column: (_PYTHON_TYPES[kind] | None, None) for column, kind in columns.items()}
    return create_model(name, **fields)


_HEALTH_COUNTS = ("open_alerts", "ok_series", "anomalous_series", "learning_series", "no_data_series")
Health = _row_model("Health", {**history.HEALTH, **dict.fromkeys(_HEALTH_COUNTS, "integer")})
Metric = _row_model("Metric", views.FIGURES)


class Scan(BaseModel):
    scan_id: str
    dataset: str
    project: str | None
    scanned_at: datetime
    kind: str
    period: str | None
    is_excluded: bool


class Why(Body):
    reason: Text | None = None


class Periods(Why):
    dataset: Name
    start: date | datetime
    end: date | datetime | None = None


@router.get("/health", response_model=Page[Health])  # type: ignore[valid-type]
def health(access: SignedIn, page: Paged, dataset: str | None = None, project: str | None = None) -> Any:
    """Each dataset's status and figures today."""
    view = access.view
    return page.of(matching(view.content.health, dataset=dataset and view.known_dataset(dataset), project=project))


@router.get("/metrics", response_model=Page[Metric])  # type: ignore[valid-type]
def metrics(
    access: SignedIn,
    page: Paged,
    dataset: str,
    metric: str | None = None,
    column_name: str | None = None,
    segment: str | None = None,
    start: Annotated[datetime | None, Query(alias="from")] = None,
    end: Annotated[datetime | None, Query(alias="to")] = None,
) -> Any:
    """A dataset's rows of `assay_metrics`, newest first. An empty `column_name` or `segment` stands for NULL."""
    start = start and parse_time(start, "from")
    end = end and parse_time(end, "to")
    given = {"metric": metric, "column_name": column_name, "segment": segment}
    filters = {column: text for column, text in given.items() if text is not None}
    rows = figures_between(access, dataset, start, end, filters)
    return page.envelope(to_records(rows.iloc[page.rows]), len(rows))


@router.get("/scans", response_model=Page[Scan])
def scans(access: SignedIn, page: Paged, dataset: str | None = None) -> Any:
    """The scans in history, newest first. To start one, post a job."""
    view = access.view
    return page.of(matching(view.project_state.scan_list, dataset=dataset and view.known_dataset(dataset)))


@router.post("/scans/{scan_id}/exclude")
def exclude_scan(access: SignedIn, scan_id: str, why: Why | None = None) -> Exclusion:
    """Keeps a scan from being judged or learned from. Needs the role editor."""
    found = matching(access.view.project_state.scan_list, scan_id=scan_id)
    if not found:
        raise NotFound("scan")
    dataset = found[0]["dataset"]
    access.require("editor", [dataset])
    with access.supervisor.cache.changing(then_check=dataset) as context:
        return decision_service.exclude(context, scan_id, reason=why.reason if why else None)[0]


@router.get("/exclusions", response_model=Page[Exclusion])
def exclusions(access: SignedIn, page: Paged) -> Any:
    project_state = access.view.project_state
    return page.of([each for dataset in project_state.datasets for each in project_state.exclusions_of(dataset)])


@router.post("/exclusions")
def exclude_periods(access: SignedIn, periods: Periods) -> list[Exclusion]:
    """Excludes the periods from the one that holds `start` to the one that holds `end`. Needs the role editor."""
    select = access.selection("editor", [periods.dataset])
    with access.supervisor.cache.changing(then_check=periods.dataset) as context:
        return decision_service.exclude(
            context, select=select, start=periods.start, end=periods.end, reason=periods.reason
        )


@router.delete("/exclusions/{exclusion_id}")
def include(access: SignedIn, exclusion_id: str) -> list[Exclusion]:
    """Undoes an exclusion, given by its `decision_id`. Needs the role editor."""
    found = matching(access.unrestricted_view.project_state.events.exclusions, decision_id=exclusion_id)
    datasets = [exclusion.dataset for exclusion in found]
    if set(datasets).isdisjoint(access.view.project_state.datasets):
        raise NotFound("exclusion")
    access.require("editor", datasets)
    with access.supervisor.cache.changing(then_check=datasets[0]) as context:
        return decision_service.include(context, exclusion_id)
