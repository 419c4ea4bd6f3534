"""What a forget finds of one dataset, and how it takes that out of `assay_events`."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.words import Words
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import EVENTS
from dbt_assay.store.retention.edits import Edit, among, by_ids
from dbt_assay.store.retention.recorded import Recorded

Event = dict[str, Any]
_EVENTS: Columns = {
    **dict.fromkeys(("event", "dataset", "last_scan_id", "alert_id", "incident_id", "policy", "metric"), "text"),
    **dict.fromkeys(("column_name", "segment", "dimension", "message", "reason", "channel", "receipt"), "text"),
    **dict.fromkeys(("value", "latest_value", "expected", "lower_bound", "upper_bound"), "double"),
    "revision": "integer",
    "recorded_at": "timestamp",
}


@dataclass(frozen=True)
class Trace:
    """The edits run in the order of these fields, so that a forget which is cut short finds the rest."""

    dataset: Recorded
    words: Words
    marks: list[Edit] = field(default_factory=list)
    events: list[Edit] = field(default_factory=list)  # Besides alerts and incidents.
    rewrites: list[Edit] = field(default_factory=list)
    deletes: list[Edit] = field(default_factory=list)
    settings: list[Edit] = field(default_factory=list)
    is_about: Callable[[Event], bool] = lambda event: False  # Of the dataset's own alerts and incidents.
    notes: list[str] = field(default_factory=list)


def read_events(warehouse: Warehouse) -> list[Event]:
    """Every row that may hold a name or a value, the oldest first."""
    kinds = "'alert', 'incident', 'ticket', 'receipts', 'mute', 'exclusion'"
    rest = f"from {warehouse.relation(EVENTS)} where event in ({kinds}) order by revision, recorded_at"
    return to_records(warehouse.select(_EVENTS, rest))


def events_of(dataset: Recorded, events: Sequence[Event]) -> list[Event]:
    names = {tenure.name for tenure in dataset.tenures}
    return [
        event
        for event in events
        if event["dataset"] in names
        and any(tenure.holds(event["dataset"], event["recorded_at"]) for tenure in dataset.tenures)
    ]


def without_alerts(warehouse: Warehouse, events: Sequence[Event], alert_ids: set[str], words: Words) -> Iterator[Edit]:
    """Drops the alerts with their decisions and deliveries, the incidents that this empties, and Slack's copies."""
    alerts = [event for event in events if event["event"] == "alert"]
    touched = {alert["incident_id"] for alert in alerts if alert["alert_id"] in alert_ids}
    emptied = touched - {alert["incident_id"] for alert in alerts if alert["alert_id"] not in alert_ids}
    yield from _receipts(warehouse, events, touched, words)
    # A ticket stays, or the incident would get a second one if it came back.
    yield from by_ids(warehouse.dialect, EVENTS, "incidents", "incident_id", emptied, "event = 'incident'")
    yield from by_ids(warehouse.dialect, EVENTS, "alerts", "alert_id", alert_ids)


def struck(warehouse: Warehouse, events: Sequence[Event], column: str, words: Words, where: str) -> Iterator[Edit]:
    """Rewrites the texts of these events that have any of the words."""
    for text in sorted({event[column] for event in events if event[column]}):
        if words.struck(text) != text:
            condition = f"{where} and {column} = {warehouse.dialect.literal(text)}"
            yield Edit(EVENTS, f"{column}s", condition, {column: words.struck(text)})


def of_traces(warehouse: Warehouse, traces: Sequence[Trace], difference_policy: str | None) -> Iterator[Edit]:
    """For a column or a value. The messages of `difference_policy` name a column without being about it."""
    events, dialect = read_events(warehouse), warehouse.dialect
    words = Words({word for trace in traces for word in trace.words.words})
    alert_ids: set[str] = set()
    for trace in traces:
        own = events_of(trace.dataset, events)
        about = [event for event in own if event["event"] in ("alert", "incident") and trace.is_about(event)]
        alert_ids |= {event["alert_id"] for event in about if event["event"] == "alert"}
        if incidents := {event["incident_id"] for event in about if event["event"] == "incident"}:
            condition = f"event = 'incident' and segment is not null and {among(dialect, 'incident_id', incidents)}"
            yield Edit(EVENTS, "segments of incidents", condition, {"segment": None})
        naming = [event for event in own if difference_policy and event["policy"] == difference_policy]
        yield from struck(warehouse, naming, "message", trace.words, trace.dataset.own)
        yield from struck(warehouse, own, "reason", trace.words, trace.dataset.own)
    yield from struck(warehouse, [each for each in events if not each["dataset"]], "reason", words, "dataset is null")
    yield from (edit for trace in traces for edit in trace.events)
    yield from without_alerts(warehouse, events, alert_ids, words)


def _receipts(warehouse: Warehouse, events: Sequence[Event], incidents: set[str], words: Words) -> Iterator[Edit]:
    """A Slack channel keeps the messages that it may edit. One that is dropped is followed up by a new message."""

    def is_clean(message: dict[str, Any]) -> bool:
        return incidents.isdisjoint([*message["shown"], *message["open"]]) and not words.are_in(message["blocks"])

    def cleaned(text: str) -> str:
        kept = json.loads(text)
        for receipt in kept.values():
            if "messages" in receipt:
                receipt["messages"] = list(filter(is_clean, receipt["messages"]))
        return text if kept == json.loads(text) else json.dumps(kept)

    rows = [event for event in events if event["event"] == "receipts"]
    soiled = {row["channel"] for row in rows if cleaned(row["receipt"]) != row["receipt"]}
    for channel, newest in {row["channel"]: row for row in rows if row["channel"] in soiled}.items():
        own = f"event = 'receipts' and channel = {warehouse.dialect.literal(channel)}"
        time = warehouse.dialect.literal(newest["recorded_at"])
        yield Edit(
            EVENTS, "copies of messages", f"{own} and revision <= {newest['revision']} and recorded_at <> {time}"
        )
        yield Edit(
            EVENTS, "copies of messages", f"{own} and recorded_at = {time}", {"receipt": cleaned(newest["receipt"])}
        )
