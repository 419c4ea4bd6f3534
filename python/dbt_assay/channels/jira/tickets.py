"""One ticket for one incident. Jira has no idempotent create, so the intent is stored first, with a label to find."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from dbt_assay.alerting.routing import routed
from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.channels.http import DeliveryError
from dbt_assay.channels.jira.client import Client
from dbt_assay.channels.jira.text import Paragraph, lines_of, summary_of
from dbt_assay.model.alerts import digest
from dbt_assay.model.config import Config
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.deliveries import CREATING, LINKED, REFUSED, UNLINKED, Ticket
from dbt_assay.model.digest import Entry
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import Notification

INDEXING = timedelta(minutes=5)  # How long a new issue may be missing from search.
MAX_TICKETS = 20  # For one channel in one check.


class Undecided(AssayError):
    """An earlier request may have made the ticket."""


def create(
    deliveries: DeliveryStore,
    client: Client,
    channel: str,
    entry: Entry,
    *,
    project: str | None = None,
    issue_type: str | None = None,
    summary: str | None = None,
    description: str | None = None,
) -> Ticket:
    """Makes and links the incident's ticket, or links the one that an interrupted request made."""
    incident, now = entry.incident, datetime.now(UTC)
    earlier = deliveries.project_state.events.tickets.get(incident.incident_id)
    client.sign_in()
    label = f"assay-{digest(str(uuid4()))}"
    if earlier and earlier.status == CREATING:
        label = earlier.receipt
        if key := client.find(label):
            return _link(deliveries, client, replace(earlier, channel=channel), key)
        if now < earlier.sent_at + INDEXING:
            raise Undecided(
                "an interrupted request may have made the ticket, and Jira's search can lag. "
                f"It is requested again after {earlier.sent_at + INDEXING:%H:%M} UTC"
            )
    ticket = Ticket(
        channel=channel,
        incident_id=incident.incident_id,
        dataset=incident.dataset,
        status=CREATING,
        sent_at=now,
        receipt=label,
    )
    filled_in = lines_of(entry, deliveries.project, deliveries.target, deliveries.report_url)
    lines = list(map(Paragraph, description.splitlines()) if description else filled_in)
    deliveries.append([ticket])
    try:
        key = client.create((summary or "").strip() or summary_of(entry), lines, label, project, issue_type)
    except DeliveryError as error:
        if not error.may_have_arrived:
            deliveries.append([replace(ticket, status=REFUSED)])
        raise
    return _link(deliveries, client, ticket, key)


def due_tickets(config: Config, deliveries: DeliveryStore) -> dict[str, list[Entry]]:
    """By Jira channel, the incidents that lack a ticket. One that is routed to several goes to the first."""
    names = [name for name, channel in config.channels.items() if isinstance(channel, Jira)]
    if not names:
        return {}
    project_state = deliveries.project_state
    tickets = project_state.events.tickets
    pressing = [alert for alert in project_state.all_alerts if alert.needs_attention]
    channels = routed(config, project_state, pressing)
    unsettled = {key for key, ticket in tickets.items() if ticket.status == CREATING}
    alerts = [alert for alert in project_state.all_alerts if alert.needs_attention or alert.incident_id in unsettled]
    due: dict[str, list[Entry]] = {}
    for entry in deliveries.digest(alerts).incidents:
        ticket = tickets.get(entry.incident.incident_id)
        if ticket and ticket.status in (LINKED, UNLINKED):
            continue
        wanted = {name for alert in entry.alerts for name in channels.get(alert.alert_id, ())}
        if ticket and ticket.status == CREATING:
            wanted = {ticket.channel}
        if name := next((name for name in names if name in wanted), None):
            due.setdefault(name, []).append(entry)
    return due


def create_due(deliveries: DeliveryStore, name: str, channel: Jira, entries: list[Entry]) -> Iterator[Notification]:
    """Stops at the first failure, which the rest would share."""
    client: Client | None = None
    for index, entry in enumerate(entries):
        if index == MAX_TICKETS:
            reason = f"a check makes at most {MAX_TICKETS}"
            yield Notification(name, "waiting", f"tickets for {len(entries) - index:,} more incidents", reason)
            return
        about = planned(name, entry)
        try:
            client = client or Client(channel)
            yield replace(about, summary=f"{about.summary}, {create(deliveries, client, name, entry).ticket_key}")
        except Undecided as error:
            yield replace(about, status="waiting", reason=str(error))
        except AssayError as error:
            yield replace(about, status="failed", reason=str(error))
            return


def planned(name: str, entry: Entry) -> Notification:
    summary = f"a ticket for incident {entry.incident.incident_id} in {entry.incident.dataset}"
    return Notification(name, "sent", summary, alert_ids=[alert.alert_id for alert in entry.alerts])


def _link(deliveries: DeliveryStore, client: Client, ticket: Ticket, key: str) -> Ticket:
    linked = replace(ticket, status=LINKED, ticket_key=key, ticket_url=client.address(key))
    deliveries.append([linked])
    return linked
