"""What notifying stores is read back whole, on every engine."""

from dataclasses import replace
from datetime import UTC, datetime

import dbt_assay
from dbt_assay.model.alerts import Alert
from dbt_assay.model.deliveries import Delivery, Receipts, Ticket
from dbt_assay.store.events import append_events, read_closings, read_state

from integration_tests.harness.project import Project

NOW = datetime(2024, 1, 1, 6, tzinfo=UTC)


def test_the_newest_delivery_to_each_channel_is_read_back(project: Project) -> None:
    project.run("assay_events")
    about = {"incident_id": "i", "dataset": "orders"}
    alert = Alert(**about, policy="p", metric="m", priority="low", message="", observed_at=NOW, last_observed_at=NOW)
    waiting = Delivery(**about, channel="it's", alert_id=alert.alert_id, status="waiting", priority="low")
    other, sent = replace(waiting, channel="other"), replace(waiting, status="open", sent_at=NOW)
    ticket = Ticket(**about, channel="jira", status="linked", sent_at=NOW, receipt="assay-1", ticket_key="DATA-1")
    receipts = Receipts("it's", r'{"#a": {"text": "\n\u00e9"}}')
    with dbt_assay.Project(
        project.directory, profiles_dir=project.directory, in_process=True
    ).context.target.connect() as warehouse:
        for changes in ([alert, waiting, other], [alert.resolved("recovered"), sent, ticket, receipts]):
            append_events(warehouse, read_state(warehouse, {}), changes, {}, NOW)
        state, closings = read_state(warehouse, {}), read_closings(warehouse)
    assert state.deliveries == [other, sent]
    assert (state.tickets, state.receipts) == ({"i": ticket}, {"it's": receipts.receipt})
    assert closings == {alert.alert_id: NOW}
