"""What is stored about messages and tickets."""

from dataclasses import dataclass
from datetime import datetime

from dbt_assay.model.alerts import Priority
from dbt_assay.model.results import LinkedTicket

# The statuses of a delivery.
WAITING = "waiting"  # The alert is held back by the notification interval, or by a channel that failed.
OPEN = "open"  # The channel was told that the alert is open.
RESOLVED = "resolved"  # The channel was told that the alert has resolved.

# The statuses of a ticket.
CREATING = "creating"  # It was requested, and no answer is stored yet.
REFUSED = "refused"  # Jira certainly did not make it, so it can be requested again.
LINKED = "linked"
UNLINKED = "unlinked"  # A user removed the link, so no route makes the incident another ticket.


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """What one channel was last told about one alert."""

    channel: str
    alert_id: str
    incident_id: str
    dataset: str
    status: str
    priority: Priority
    sent_at: datetime | None = None


@dataclass(frozen=True)
class Receipts:
    """What a channel keeps between digests: messages that it may edit, and who got a digest that failed for others."""

    channel: str
    receipt: str  # A JSON object with an entry for each recipient.


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """An incident's Jira issue."""

    channel: str
    incident_id: str
    dataset: str
    status: str
    sent_at: datetime  # This is the real time, even under --as-of.
    receipt: str  # A Jira label that only this issue has.
    ticket_key: str | None = None
    ticket_url: str | None = None

    def as_linked_ticket(self) -> LinkedTicket:
        return LinkedTicket(self.incident_id, self.dataset, self.channel, self.ticket_key or "", self.ticket_url or "")
