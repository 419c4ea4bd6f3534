"""Alerts and deliveries in memory, for the tests of what is sent to whom."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd
from dbt_assay.alerting.routing import Router
from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.file import parse
from dbt_assay.model.deliveries import Delivery, Receipts, Ticket
from dbt_assay.model.events import Change, EventState
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import Notification
from dbt_assay.services.notify.delivery import send_pending

START = datetime(2024, 1, 1, tzinfo=UTC)
SCANS = pd.DataFrame(
    [
        ("orders", "sales", json.dumps({"owners": ["Finance", "books@example.com"], "tags": ["gold"]}), "1", "a"),
        ("raw.clicks", None, None, "2", "b"),
    ],
    columns=["dataset", "project", "lineage", "scan_id", "node_id"],
)


def alert(name: str = "a", **changes: Any) -> Alert:
    given = {"dataset": "orders", "policy": "record_count_drift", "metric": "record_count", "priority": "high"}
    given |= {"alert_id": name, "incident_id": f"i{name}", "message": f"Fault {name}."}
    return Alert(observed_at=START, last_observed_at=START, **given | changes)


@dataclass
class Desk:
    settings: dict[str, Any]
    state: EventState = field(default_factory=lambda: EventState(0, [], {}))
    closings: dict[str, datetime] = field(default_factory=dict)
    target: str = "prod"

    def store(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if isinstance(change, Delivery):
                key = (change.channel, change.alert_id)
                self.state.deliveries[:] = [d for d in self.state.deliveries if (d.channel, d.alert_id) != key]
                self.state.deliveries.append(change)
            elif isinstance(change, Ticket):
                self.state.tickets[change.incident_id] = change
            else:
                assert isinstance(change, Receipts)
                self.state.receipts[change.channel] = change.receipt

    def find(self, *alerts: Alert, minute: float = 0) -> None:
        """What a check stores before it notifies."""
        known = {each.alert_id: each for each in self.state.alerts}
        for each in alerts:
            if each.alert_id in known and not each.is_open:
                self.closings[each.alert_id] = START + timedelta(minutes=minute)
        self.state = replace(self.state, alerts=list((known | {each.alert_id: each for each in alerts}).values()))

    def check(self, *alerts: Alert, minute: float = 0) -> list[Notification]:
        self.find(*alerts, minute=minute)
        project_state = ProjectState(list(SCANS["dataset"]), SCANS, self.state, START + timedelta(minutes=minute))
        store = DeliveryStore(project_state, "shop", self.target, self.settings.get("report_url"), self.store)
        return send_pending(Router(parse(json.dumps(self.settings)), project_state, self.closings), store)
