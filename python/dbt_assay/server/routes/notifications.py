"""Tickets, and trying a channel."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, StringConstraints

from dbt_assay.channels.jira.statuses import with_statuses
from dbt_assay.model.results import LinkedTicket, Notification
from dbt_assay.server.access import Access
from dbt_assay.server.refusals import NotFound
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn, Text, matching
from dbt_assay.services.notify import commands as notify_service
from dbt_assay.services.notify.commands import try_channel

router = APIRouter(tags=["notifications"])


class Channel(BaseModel):
    name: str
    type: str


class NewTicket(Body):
    incident_id: Name
    channel: Name | None = None
    project: Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,254}$")] | None = None
    issue_type: Name | None = None
    summary: Text | None = None
    description: Text | None = None


@router.get("/tickets", response_model=Page[LinkedTicket])
def tickets(access: SignedIn, page: Paged) -> Any:
    """The linked tickets, each with its status in Jira or the error that Jira gave."""
    linked = [ticket.as_linked_ticket() for ticket in access.view.project_state.tickets]
    return page.envelope(list(with_statuses(access.view.content.config, linked[page.rows])), len(linked))


@router.post("/tickets")
def create_ticket(access: SignedIn, ticket: NewTicket) -> LinkedTicket:
    """Makes an incident's Jira ticket, or returns the one that it has. `project` is Jira's. Needs the role editor."""
    _require_editor(access, ticket.incident_id)
    with access.supervisor.cache.changing() as context:
        return notify_service.create_ticket(context, ticket.incident_id, **ticket.model_dump(exclude={"incident_id"}))


@router.delete("/tickets/{key}")
def unlink_ticket(access: SignedIn, key: str) -> LinkedTicket:
    """Forgets the ticket, and leaves it in Jira. Needs the role editor."""
    found = matching(access.view.project_state.tickets, ticket_key=key)
    if not found:
        raise NotFound("ticket")
    incident_id = found[0].incident_id
    _require_editor(access, incident_id)
    with access.supervisor.cache.changing() as context:
        return notify_service.unlink_ticket(context, incident_id)


@router.get("/channels", response_model=Page[Channel])
def channels(access: SignedIn, page: Paged) -> Any:
    """Channels belong to no project, so this needs the role admin."""
    access.require_admin()
    configured = access.view.content.config.channels
    return page.of([{"name": name, "type": channel.type} for name, channel in configured.items()])


@router.post("/channels/{name}/test")
def test_channel(access: SignedIn, name: str) -> Notification:
    """Sends a test message. Needs the role admin."""
    access.require_admin()
    content = access.view.content
    if name not in content.config.channels:
        raise NotFound("channel")
    return try_channel(content.config, name, content.project, content.target)


def _require_editor(access: Access, incident_id: str) -> None:
    """A ticket describes the whole incident, so it needs an editor of every project that the incident touches."""
    access.view.alerts_in(incident_id)  # Raises NotFound if the user may see none of it.
    access.require("editor", {alert.dataset for alert in access.unrestricted_view.alerts_in(incident_id)})
