"""What is stored about messages and tickets."""

from dataclasses import dataclass
from datetime import datetime

from dbt_assay.model.alerts import Priority
from dbt_assay.model.results import LinkedTicket

WAITING, OPEN, RESOLVED = "waiting", "open", "resolved"
CREATING, REFUSED, LINKED, UNLINKED = "creating", "refused", "linked", "unlinked"


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """What a channel was last told of an alert: that it is OPEN or RESOLVED. WAITING, if it is yet to be told."""

    channel: str
    alert_id: str
    incident_id: str
    dataset: str
    status: str
    priority: Priority
    sent_at: datetime | None = None


@dataclass(frozen=True)
class Receipts:
    """What a channel keeps between digests: the messages that it may update, and who has had a failed digest."""

    channel: str
    receipt: str  # JSON.


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """An incident's Jira issue. It is CREATING from before the request until the answer is stored."""

    channel: str
    incident_id: str
    dataset: str
    status: str
    sent_at: datetime  # By the real clock.
    receipt: str  # A label that only this issue has.
    ticket_key: str | None = None
    ticket_url: str | None = None

    def as_linked_ticket(self) -> LinkedTicket:
        return LinkedTicket(self.incident_id, self.dataset, self.channel, self.ticket_key or "", self.ticket_url or "")
