"""What every type of channel does, and the part that all channels which send digests share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from dbt_assay.alerting.routing import Backlog, Router
from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.channels.secrets import with_env_vars
from dbt_assay.model.config.channels import ChannelSettings
from dbt_assay.model.deliveries import Receipts
from dbt_assay.model.digest import Digest
from dbt_assay.model.errors import AssayError
from dbt_assay.model.events import Change
from dbt_assay.model.formatting import names
from dbt_assay.model.results import Notification

Settings = TypeVar("Settings", bound=ChannelSettings)
Json = dict[str, Any]
# What a sender remembers of one recipient between digests. It is stored, so it must hold no secret.
Receipt = Json
# After a partial failure, this key of a receipt lists the news that its recipient has already had.
_ALREADY_SENT = "told"


class DeliveryError(AssayError):
    """A service did not accept a request. The message holds no secret."""

    def __init__(self, problem: str, *, status: int | None = None, may_have_arrived: bool = False) -> None:
        super().__init__(problem)
        self.status = status
        self.may_have_arrived = may_have_arrived


class Sender(ABC, Generic[Settings]):
    """Serves one channel of `assay.yml`."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._raw_settings = settings

    @cached_property
    def settings(self) -> Settings:
        """Environment variables are read on first use, so an unset one fails only a channel that has work to do."""
        return with_env_vars(self._raw_settings)

    @abstractmethod
    def pending(self, router: Router, store: DeliveryStore) -> list[Notification]:
        """Describes what the channel is owed. It sends and stores nothing."""

    @abstractmethod
    def send_pending(self, router: Router, store: DeliveryStore) -> Iterator[Notification]:
        """Sends what the channel is owed and records that in the store. A failed send is yielded, not raised."""

    @abstractmethod
    def test(self, empty_digest: Digest) -> str:
        """Tries the settings and says what was sent, or raises `AssayError`."""


class DigestSender(Sender[Settings]):
    """Sends all that a channel is owed as one message. A subclass needs to write only `deliver`."""

    def recipients(self) -> list[str]:
        """Their names are stored and printed. A channel that is only a URL has one recipient, with no name."""
        return [""]

    @abstractmethod
    def deliver(self, recipient: str, digest: Digest, receipt: Receipt) -> None:
        """Sends the digest or raises `DeliveryError`. What it writes in `receipt` comes back with the next digest."""

    def pending(self, router: Router, store: DeliveryStore) -> list[Notification]:
        backlog = router.backlog(self.name)
        return [_notification(backlog, _digest(backlog, store))] if backlog.alerts else []

    def send_pending(self, router: Router, store: DeliveryStore) -> Iterator[Notification]:
        """Deliveries are stored after the send succeeds, so every alert is sent at least once."""
        backlog = router.backlog(self.name)
        if not backlog.alerts:
            return
        digest = _digest(backlog, store)
        notification = _notification(backlog, digest)
        if due_at := backlog.held_until(router.interval, store.project_state.now):
            store.append(backlog.waiting_records())
            yield replace(
                notification, status="waiting", reason=f"its next digest is due at {due_at:%Y-%m-%d %H:%M} UTC"
            )
            return

        stored_receipts = store.project_state.events.receipts.get(self.name, "{}")
        receipts = json.loads(stored_receipts)
        records: list[Change] = []
        try:
            self.send(digest, receipts)
            records += backlog.sent_records(store.project_state.now)
        except AssayError as error:
            records += backlog.waiting_records()
            notification = replace(notification, status="failed", reason=str(error))
        if receipts != json.loads(stored_receipts):
            records.append(Receipts(self.name, json.dumps(receipts)))
        store.append(records)
        yield notification

    def test(self, empty_digest: Digest) -> str:
        self.send(empty_digest, {})
        return "a test message"

    def send(self, digest: Digest, receipts: dict[str, Receipt]) -> None:
        """Gives the digest to each recipient, and updates their receipts in place.

        If one recipient fails, the others are still served before `DeliveryError` is raised. The receipts then note
        who has had what, so that the next call gives each recipient only what it lacks, even if the digest has grown.
        """
        recipients = list(dict.fromkeys(self.recipients()))
        problems = []
        for recipient in recipients:
            receipt = receipts.setdefault(recipient, {})
            unsent = digest.without(set(receipt.get(_ALREADY_SENT, ())))
            try:
                if digest.is_empty or not unsent.is_empty:  # An empty digest is a test message.
                    self.deliver(recipient, unsent, receipt)
                receipt[_ALREADY_SENT] = digest.news_keys
            except AssayError as error:
                problems.append(f"{recipient}: {error}" if recipient else str(error))

        for recipient, receipt in list(receipts.items()):
            if not problems:
                receipt.pop(_ALREADY_SENT, None)
            is_obsolete = not problems and recipient not in recipients
            if is_obsolete or not receipt:
                del receipts[recipient]
        if problems:
            raise DeliveryError("; ".join(problems))


def _digest(backlog: Backlog, store: DeliveryStore) -> Digest:
    still_open = [alert for alert in backlog.alerts if alert.is_open]
    resolved = [alert for alert in backlog.alerts if not alert.is_open]
    return store.digest(still_open, resolved)


def _notification(backlog: Backlog, digest: Digest) -> Notification:
    """Sums up a digest, such as "2 high, 1 low in orders; 3 resolved"."""
    parts = []
    if digest.incidents:
        parts.append(f"{digest.counts_text} in {names(digest.datasets)}")
    if digest.resolved:
        parts.append(f"{len(digest.resolved_alerts):,} resolved")
    alert_ids = [alert.alert_id for alert in backlog.alerts]
    return Notification(backlog.channel, "sent", "; ".join(parts), alert_ids=alert_ids)
