"""Making exactly one ticket for an incident.

Jira cannot create an issue idempotently. So the intent is stored before the request, with a label that only this
issue will have. If the runner dies or the answer is lost, the next check searches for that label before it asks again.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from uuid import uuid4

from dbt_assay.alerting.routing import Router
from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.channels.jira.client import Client
from dbt_assay.channels.jira.text import Paragraph, default_description, default_summary
from dbt_assay.channels.sender import DeliveryError, Sender
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.deliveries import CREATING, LINKED, REFUSED, Ticket
from dbt_assay.model.digest import Digest, DigestEntry
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import Notification

SEARCH_LAG = timedelta(minutes=5)  # A new issue may be missing from Jira's search for this long.
MAX_TICKETS = 20  # One check makes at most this many for one channel.


class TicketMayExistError(AssayError):
    """An interrupted request may have made the ticket, and it is too early to tell."""


class JiraSender(Sender[Jira]):
    @cached_property
    def client(self) -> Client:
        return Client(self.settings)

    def pending(self, router: Router, store: DeliveryStore) -> list[Notification]:
        return [self._notification(entry) for entry in self._incidents_without_ticket(router, store)]

    def send_pending(self, router: Router, store: DeliveryStore) -> Iterator[Notification]:
        """Stops at the first failure, since the other tickets would fail in the same way."""
        entries = self._incidents_without_ticket(router, store)
        for entry in entries[:MAX_TICKETS]:
            notification = self._notification(entry)
            try:
                ticket = self.create_ticket(store, entry)
                yield replace(notification, summary=f"{notification.summary}, {ticket.ticket_key}")
            except TicketMayExistError as error:
                yield replace(notification, status="waiting", reason=str(error))
            except AssayError as error:
                yield replace(notification, status="failed", reason=str(error))
                return
        if postponed := entries[MAX_TICKETS:]:
            summary = f"tickets for {len(postponed):,} more incidents"
            yield Notification(self.name, "waiting", summary, f"a check makes at most {MAX_TICKETS}")

    def test(self, empty_digest: Digest) -> str:
        """Makes no ticket. It checks that the account sees the project, and that the project has the issue type."""
        project, issue_type = self.settings.project, self.settings.issue_type
        issue_types = self.client.issue_types(project)
        if issue_type not in issue_types:
            raise DeliveryError(
                f'project {project} has no issue type "{issue_type}". It has: {", ".join(issue_types)}.'
            )
        return f"no ticket; project {project} is visible and has the issue type {issue_type}"

    def create_ticket(
        self,
        store: DeliveryStore,
        entry: DigestEntry,
        *,
        project: str | None = None,
        issue_type: str | None = None,
        summary: str | None = None,
        description: str | None = None,
    ) -> Ticket:
        """Makes and links the incident's ticket, or links the one that an interrupted request made."""
        incident, now = entry.incident, datetime.now(UTC)
        self.client.sign_in()
        label = f"assay-{uuid4().hex[:16]}"
        earlier = store.project_state.events.tickets.get(incident.incident_id)
        if earlier and earlier.status == CREATING:
            label = earlier.receipt
            if key := self.client.find_by_label(label):
                return self._link(store, earlier, key)
            if now < earlier.sent_at + SEARCH_LAG:
                raise TicketMayExistError(
                    "an interrupted request may have made the ticket, and Jira's search can lag. "
                    f"It is requested again after {earlier.sent_at + SEARCH_LAG:%H:%M} UTC"
                )

        if description:
            paragraphs = [Paragraph(line) for line in description.splitlines()]
        else:
            paragraphs = default_description(entry, store.project, store.target, store.report_url)
        intent = Ticket(
            channel=self.name,
            incident_id=incident.incident_id,
            dataset=incident.dataset,
            status=CREATING,
            sent_at=now,
            receipt=label,
        )
        store.append([intent])
        try:
            key = self.client.create(
                project=project or self.settings.project,
                issue_type=issue_type or self.settings.issue_type,
                summary=(summary or "").strip() or default_summary(entry),
                description=paragraphs,
                label=label,
            )
        except DeliveryError as error:
            if not error.may_have_arrived:
                store.append([replace(intent, status=REFUSED)])
            raise
        return self._link(store, intent, key)

    def _link(self, store: DeliveryStore, intent: Ticket, key: str) -> Ticket:
        url = self.client.issue_url(key)
        ticket = replace(intent, channel=self.name, status=LINKED, ticket_key=key, ticket_url=url)
        store.append([ticket])
        return ticket

    def _incidents_without_ticket(self, router: Router, store: DeliveryStore) -> list[DigestEntry]:
        """Returns the incidents whose ticket this channel is to make.

        An incident that is routed to several Jira channels belongs to the first in `assay.yml`. One whose request was
        interrupted belongs to the channel that made the request, even after its alerts have resolved.
        """
        tickets = store.project_state.events.tickets
        interrupted = {key for key, ticket in tickets.items() if ticket.status == CREATING}
        jira_channels = [name for name, settings in router.config.channels.items() if isinstance(settings, Jira)]

        def responsible_channel(entry: DigestEntry) -> str | None:
            ticket = tickets.get(entry.incident.incident_id)
            if ticket and ticket.status != REFUSED:
                return ticket.channel if ticket.status == CREATING else None
            routed_to = {name for alert in entry.alerts for name in router.channels_of(alert)}
            return next((name for name in jira_channels if name in routed_to), None)

        all_alerts = store.project_state.all_alerts
        alerts = [alert for alert in all_alerts if alert.needs_attention or alert.incident_id in interrupted]
        return [entry for entry in store.digest(alerts).incidents if responsible_channel(entry) == self.name]

    def _notification(self, entry: DigestEntry) -> Notification:
        summary = f"a ticket for incident {entry.incident.incident_id} in {entry.incident.dataset}"
        return Notification(self.name, "sent", summary, alert_ids=[alert.alert_id for alert in entry.alerts])
