"""Takes what is forgotten out of `assay_events`: alerts, incidents, free text and the copies of Slack messages."""

import json
from collections.abc import Iterable, Iterator, Sequence

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.words import Words
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.format import EVENTS
from dbt_assay.store.retention.statements import Row, Statement, delete_by_id, is_in
from dbt_assay.store.retention.stored_dataset import DatasetPlan

_EVENTS: Columns = {
    **dict.fromkeys(("event", "dataset", "last_scan_id", "alert_id", "incident_id", "policy", "metric"), "text"),
    **dict.fromkeys(("column_name", "segment", "dimension", "message", "reason", "channel", "receipt"), "text"),
    **dict.fromkeys(("value", "latest_value", "expected", "lower_bound", "upper_bound"), "double"),
    "revision": "integer",
    "recorded_at": "timestamp",
}


def read_events(warehouse: Warehouse) -> list[Row]:
    """Returns every event that may hold a name or a value, the oldest first."""
    kinds = "'alert', 'incident', 'ticket', 'receipts', 'mute', 'exclusion'"
    query = f"from {warehouse.relation(EVENTS)} where event in ({kinds}) order by revision, recorded_at"
    return to_records(warehouse.select(_EVENTS, query))


def forget_matching_events(
    warehouse: Warehouse, plans: Sequence[DatasetPlan], redacted_policy: str | None = None
) -> Iterator[Statement]:
    """Forgets a column or a value. Alerts of `redacted_policy` only mention it, so their messages are redacted."""
    events, dialect = read_events(warehouse), warehouse.dialect
    alert_ids: set[str] = set()
    for plan in plans:
        own = plan.dataset.own_events(events)
        alert_ids |= {event["alert_id"] for event in own if event["event"] == "alert" and plan.matches_event(event)}
        incidents = [event for event in own if event["event"] == "incident" and plan.matches_event(event)]
        if incidents:
            matching = is_in(dialect, "incident_id", {incident["incident_id"] for incident in incidents})
            condition = f"event = 'incident' and segment is not null and {matching}"
            yield Statement(EVENTS, "segments of incidents", condition, {"segment": None})
        if redacted_policy:
            mentioning = [event for event in own if event["policy"] == redacted_policy]
            yield from redact_events(dialect, mentioning, "message", plan.words, plan.dataset.own_rows)
        yield from redact_events(dialect, own, "reason", plan.words, plan.dataset.own_rows)

    all_words = Words({word for plan in plans for word in plan.words.words})
    without_dataset = [event for event in events if not event["dataset"]]
    yield from redact_events(dialect, without_dataset, "reason", all_words, "dataset is null")
    for plan in plans:
        yield from plan.event_deletes
    yield from delete_alerts(dialect, events, alert_ids, all_words)


def redact_events(
    dialect: Dialect, events: Iterable[Row], column: str, words: Words, condition: str
) -> Iterator[Statement]:
    """Redacts the words from one text column of these events. `condition` selects the events in SQL."""
    for text in sorted({event[column] for event in events if event[column]}):
        if (redacted := words.redact(text)) != text:
            has_text = f"{condition} and {column} = {dialect.literal(text)}"
            yield Statement(EVENTS, f"{column}s", has_text, {column: redacted})


def delete_alerts(dialect: Dialect, events: Sequence[Row], alert_ids: set[str], words: Words) -> Iterator[Statement]:
    """Deletes these alerts with their decisions and deliveries, and the incidents that have no other alert."""
    alerts = [event for event in events if event["event"] == "alert"]
    affected = {alert["incident_id"] for alert in alerts if alert["alert_id"] in alert_ids}
    emptied = affected - {alert["incident_id"] for alert in alerts if alert["alert_id"] not in alert_ids}
    yield from _drop_message_copies(dialect, events, affected, words)
    # The ticket of an emptied incident stays. Otherwise the incident would get a second one if it came back.
    yield from delete_by_id(dialect, EVENTS, "incidents", "incident_id", emptied, only="event = 'incident'")
    yield from delete_by_id(dialect, EVENTS, "alerts", "alert_id", alert_ids)


def _drop_message_copies(
    dialect: Dialect, events: Sequence[Row], incident_ids: set[str], words: Words
) -> Iterator[Statement]:
    """Drops the messages that show these incidents or words from the copies that a Slack channel keeps for editing.

    The channel posts a new message where it would have edited a dropped one.
    """

    def may_stay(message: Row) -> bool:
        shows_incident = not incident_ids.isdisjoint([*message["shown"], *message["open"]])
        return not shows_incident and not words.occur_in(message["blocks"])

    def without_messages(text: str) -> str:
        receipts = json.loads(text)
        for receipt in receipts.values():
            if "messages" in receipt:
                receipt["messages"] = list(filter(may_stay, receipt["messages"]))
        return text if receipts == json.loads(text) else json.dumps(receipts)

    rows = [event for event in events if event["event"] == "receipts"]
    affected_channels = {row["channel"] for row in rows if without_messages(row["receipt"]) != row["receipt"]}
    newest_rows = {row["channel"]: row for row in rows if row["channel"] in affected_channels}
    for channel, newest in newest_rows.items():
        of_channel = f"event = 'receipts' and channel = {dialect.literal(channel)}"
        newest_at = dialect.literal(newest["recorded_at"])
        is_older = f"{of_channel} and revision <= {newest['revision']} and recorded_at <> {newest_at}"
        is_newest = f"{of_channel} and recorded_at = {newest_at}"
        yield Statement(EVENTS, "copies of messages", is_older)
        yield Statement(EVENTS, "copies of messages", is_newest, {"receipt": without_messages(newest["receipt"])})
