"""Sending what is due. A delivery is stored after it succeeds, so it happens at least once."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from dbt_assay.alerting.routing import Due, due_by_channel
from dbt_assay.channels import send
from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.channels.http import DeliveryError
from dbt_assay.channels.jira import tickets
from dbt_assay.model.config import Config
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.deliveries import Receipts
from dbt_assay.model.digest import Digest
from dbt_assay.model.formatting import names
from dbt_assay.model.results import Notification


def is_anything_due(config: Config, deliveries: DeliveryStore, closings: Mapping[str, datetime]) -> bool:
    if config.why_withheld(deliveries.target):
        return False
    return bool(due_by_channel(config, deliveries.project_state, closings) or tickets.due_tickets(config, deliveries))


def deliver(config: Config, deliveries: DeliveryStore, closings: Mapping[str, datetime]) -> Iterator[Notification]:
    dues, incidents = (
        due_by_channel(config, deliveries.project_state, closings),
        tickets.due_tickets(config, deliveries),
    )
    if reason := config.why_withheld(deliveries.target):
        plans = [_planned(due, _digest(deliveries, due)) for due in dues]
        plans += [tickets.planned(name, entry) for name, entries in incidents.items() for entry in entries]
        yield from (replace(plan, status="withheld", reason=reason) for plan in plans)
        return
    for due in dues:
        yield _send(config, deliveries, due)
    for name, channel in config.channels.items():
        if isinstance(channel, Jira) and name in incidents:
            yield from tickets.create_due(deliveries, name, channel, incidents[name])


def _send(config: Config, deliveries: DeliveryStore, due: Due) -> Notification:
    digest, now = _digest(deliveries, due), deliveries.project_state.now
    about = _planned(due, digest)
    if until := due.held_until(timedelta(minutes=config.notification_interval), now):
        deliveries.append(due.as_waiting())
        return replace(about, status="waiting", reason=f"its next digest is due at {until:%Y-%m-%d %H:%M} UTC")

    before = json.loads(deliveries.project_state.events.receipts.get(due.channel, "{}"))
    try:
        after, records = send(config.channels[due.channel], digest, before), due.as_sent(now)
    except DeliveryError as error:
        after, records = error.receipts, due.as_waiting()
        about = replace(about, status="failed", reason=str(error))
    after = {receiver: receipt for receiver, receipt in after.items() if receipt}
    deliveries.append([*records, *([Receipts(due.channel, json.dumps(after))] if after != before else [])])
    return about


def _digest(deliveries: DeliveryStore, due: Due) -> Digest:
    lasting = [alert for alert in due.alerts if alert.is_open]
    return deliveries.digest(lasting, [alert for alert in due.alerts if not alert.is_open])


def _planned(due: Due, digest: Digest) -> Notification:
    counts = ", ".join(f"{number:,} {priority}" for priority, number in digest.counts.items() if number)
    parts = [f"{counts} in {names(digest.datasets)}"] if counts else []
    if digest.resolved:
        parts.append(f"{len(digest.resolved_alerts):,} resolved")
    return Notification(due.channel, "sent", "; ".join(parts), alert_ids=[alert.alert_id for alert in due.alerts])
