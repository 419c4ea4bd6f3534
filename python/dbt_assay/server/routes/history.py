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
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn, Text, having
from dbt_assay.services.decisions import commands as decision_service
from dbt_assay.store import history, views

router = APIRouter(tags=["history"])
_TYPES = {"text": str, "integer": int, "double": float, "boolean": bool, "timestamp": datetime}


def _row(name: str, columns: Columns) -> type[BaseModel]:
    fields: dict[str, Any] = {column: (_TYPES[kind] | None, None) for column, kind in columns.items()}
    return create_model(name, **fields)


_COUNTS = ("open_alerts", "ok_series", "anomalous_series", "learning_series", "no_data_series")
Health = _row("Health", {**history.HEALTH, **dict.fromkeys(_COUNTS, "integer")})
Metric = _row("Metric", views.FIGURES)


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
    return page.of(
        having(access.view.content.health, dataset=dataset and access.view.dataset(dataset), project=project)
    )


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
    since, until = (time and parse_time(time, name) for name, time in (("from", start), ("to", end)))
    equal = {"metric": metric, "column_name": column_name, "segment": segment}
    rows = figures_between(
        access, dataset, since, until, {name: text for name, text in equal.items() if text is not None}
    )
    return page.holding(to_records(rows.iloc[page.rows]), len(rows))


@router.get("/scans", response_model=Page[Scan])
def scans(access: SignedIn, page: Paged, dataset: str | None = None) -> Any:
    """The scans in history, newest first. To start one, post a job."""
    return page.of(having(access.view.project_state.scan_list, dataset=dataset and access.view.dataset(dataset)))


@router.post("/scans/{scan_id}/exclude")
def exclude_scan(access: SignedIn, scan_id: str, why: Why | None = None) -> Exclusion:
    """Keeps a scan from being judged or learned from. Needs the role editor."""
    found = having(access.view.project_state.scan_list, scan_id=scan_id)
    if not found:
        raise NotFound("scan")
    access.require("editor", [found[0]["dataset"]])
    with access.supervisor.cache.acting(then_check=found[0]["dataset"]) as context:
        return decision_service.exclude(context, scan_id, reason=why.reason if why else None)[0]


@router.get("/exclusions", response_model=Page[Exclusion])
def exclusions(access: SignedIn, page: Paged) -> Any:
    project_state = access.view.project_state
    return page.of([each for dataset in project_state.datasets for each in project_state.exclusions_of(dataset)])


@router.post("/exclusions")
def exclude_periods(access: SignedIn, periods: Periods) -> list[Exclusion]:
    """Excludes the periods from the one that holds `start` to the one that holds `end`. Needs the role editor."""
    select = access.selection("editor", [periods.dataset])
    with access.supervisor.cache.acting(then_check=periods.dataset) as context:
        return decision_service.exclude(
            context, select=select, start=periods.start, end=periods.end, reason=periods.reason
        )


@router.delete("/exclusions/{exclusion_id}")
def include(access: SignedIn, exclusion_id: str) -> list[Exclusion]:
    """Undoes an exclusion, given by its `decision_id`. Needs the role editor."""
    datasets = [each.dataset for each in having(access.whole.project_state.events.exclusions, decision_id=exclusion_id)]
    if set(datasets).isdisjoint(access.view.project_state.datasets):
        raise NotFound("exclusion")
    access.require("editor", datasets)
    with access.supervisor.cache.acting(then_check=datasets[0]) as context:
        return decision_service.include(context, exclusion_id)
