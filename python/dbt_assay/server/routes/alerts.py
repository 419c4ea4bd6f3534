"""Alerts and incidents, and what people decide about them and their policies."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel

from dbt_assay.alerting.charts.series import AlertSeries
from dbt_assay.model.alerts import Alert, Priority, Status
from dbt_assay.model.results import PolicyState
from dbt_assay.server.access import Access
from dbt_assay.server.refusals import NotFound
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn, matching
from dbt_assay.server.visibility import HIDDEN_DATASET
from dbt_assay.services.decisions import commands as decision_service
from dbt_assay.services.report.charts import alert_series

router = APIRouter(tags=["alerts"])
Decision = Literal["acknowledge", "accept"]


class Incident(BaseModel):
    incident_id: str
    dataset: str
    segment: str | None
    status: Status
    priority: Priority
    models: list[str]
    exposures: list[str]


class Switch(Body):
    dataset: Name
    policy: Name
    is_on: bool | None


@router.get("/alerts", response_model=Page[Alert])
def alerts(
    access: SignedIn,
    page: Paged,
    dataset: str | None = None,
    policy: str | None = None,
    status: Status | None = None,
    priority: Priority | None = None,
    incident_id: str | None = None,
    fail_on: Priority | None = None,
) -> Any:
    """Most urgent first. `fail_on` reads history again, and keeps those that make `assay check --fail-on` exit 1."""
    if fail_on:
        access.supervisor.cache.require_current()
    view = access.view
    found = matching(
        view.project_state.alerts,
        dataset=dataset and view.known_dataset(dataset),
        policy=policy,
        status=status,
        priority=priority,
        incident_id=incident_id,
    )
    return page.of([alert for alert in found if fail_on is None or alert.trips(fail_on)])


@router.get("/alerts/{alert_id}")
def alert(access: SignedIn, alert_id: str) -> Alert:
    return access.view.alert(alert_id)


@router.get("/alerts/{alert_id}/series")
def series(access: SignedIn, alert_id: str) -> AlertSeries | None:
    """The alert's series with its expected band, or null if it has none."""
    found = access.view.alert(alert_id)
    if found.dimension == HIDDEN_DATASET:
        return None
    # The alert is visible, and names no hidden dataset, so its series may be drawn from all of history.
    content = access.unrestricted_view.content
    if alert_id in content.charts:
        return content.charts[alert_id]
    with access.supervisor.gateway.connect() as warehouse:
        return alert_series(warehouse, content.project_state, content.config, [found]).get(alert_id)


@router.post("/alerts/{alert_id}/{decision}")
def decide_on_alert(access: SignedIn, alert_id: str, decision: Decision) -> list[Alert]:
    """Acknowledges an alert, or accepts its level as the new normal. Needs the role editor."""
    return _decide(access, alert_id, [access.view.alert(alert_id)], decision)


@router.get("/incidents", response_model=Page[Incident])
def incidents(access: SignedIn, page: Paged, status: Status | None = None) -> Any:
    """Most urgent first."""
    return page.of(matching(access.view.summary["incidents"], status=status))


@router.get("/incidents/{incident_id}", response_model=Incident)
def incident(access: SignedIn, incident_id: str) -> Any:
    found = matching(access.view.summary["incidents"], incident_id=incident_id)
    if not found:
        raise NotFound("incident")
    return found[0]


@router.post("/incidents/{incident_id}/{decision}")
def decide_on_incident(access: SignedIn, incident_id: str, decision: Decision) -> list[Alert]:
    """Decides on those of the incident's alerts that are in projects where the user is an editor."""
    visible = access.view.alerts_in(incident_id)
    editable_datasets = access.datasets("editor")
    editable = [alert for alert in visible if alert.dataset in editable_datasets]
    # If the user may edit none, deciding on the visible ones is refused with the role that it needs.
    return _decide(access, incident_id, editable or visible, decision)


@router.get("/policies", response_model=Page[PolicyState])
def policies(access: SignedIn, page: Paged, dataset: str) -> Any:
    """The policies whose scope holds the dataset."""
    view = access.view
    return page.of(view.project_state.policies_of(view.known_dataset(dataset), view.content.config))


@router.put("/policies")
def switch(access: SignedIn, switch: Switch) -> PolicyState:
    """Turns a policy on or off for a dataset. With null, `assay.yml` decides again. Needs the role editor."""
    select = access.selection("editor", [switch.dataset])
    in_scope = access.view.project_state.policies_of(switch.dataset, access.view.content.config)
    if not matching(in_scope, policy=switch.policy):
        raise NotFound("policy")
    with access.supervisor.cache.changing(then_check=switch.dataset) as context:
        return decision_service.switch(context, switch.policy, select, on=switch.is_on)[0]


def _decide(access: Access, alert_or_incident_id: str, alerts: list[Alert], decision: Decision) -> list[Alert]:
    select = access.selection("editor", [alert.dataset for alert in alerts])
    decide = decision_service.acknowledge if decision == "acknowledge" else decision_service.accept
    with access.supervisor.cache.changing() as context:
        decided = decide(context, alert_or_incident_id, select)
    # The service returns whole alerts. The answer comes from the user's view, which hides other projects.
    visible = {alert.alert_id: alert for alert in access.with_latest_snapshot().view.project_state.alerts}
    return [visible[alert.alert_id] for alert in decided if alert.alert_id in visible]
