"""The runner's state, kept as rows appended to `assay_events`. The newest row about a thing is its state.

Checks and people write different kinds of event, so neither can overwrite the other.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any, TypeVar

from dbt_assay.model.alerts import Alert, Checked, Incident
from dbt_assay.model.decisions import ON, Decision, Exclusion, Lifted, Mute, Switch, Unscanned
from dbt_assay.model.deliveries import Delivery, Receipts, Ticket
from dbt_assay.model.events import Change, EventState
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import FORMAT_VERSION

# The columns of models/history/assay_events.sql.
EVENTS: Columns = {
    "format_version": "integer",
    "revision": "integer",
    "recorded_at": "timestamp",
    "checked_at": "timestamp",
    "event": "text",
    "dataset": "text",
    "last_scan_id": "text",
    "alert_id": "text",
    "incident_id": "text",
    "project": "text",
    "policy": "text",
    "metric": "text",
    "column_name": "text",
    "segment": "text",
    "dimension": "text",
    "period": "text",
    "timezone": "text",
    "observed_at": "timestamp",
    "last_observed_at": "timestamp",
    "value": "double",
    "expected": "double",
    "lower": "double",
    "upper": "double",
    "last_value": "double",
    "previous_type": "text",
    "priority": "text",
    "status": "text",
    "resolution": "text",
    "message": "text",
    "scan_id": "text",
    "baseline": "text",
    "first_judged_at": "timestamp",
    "last_judged_at": "timestamp",
    "ok_series": "integer",
    "anomalous_series": "integer",
    "learning_series": "integer",
    "no_data_series": "integer",
    "policies": "text",
    "exclusions": "text",
    "channels": "text",
    "models": "text",
    "exposures": "text",
    "decision_id": "text",
    "starts_at": "timestamp",
    "ends_at": "timestamp",
    "reason": "text",
    "channel": "text",
    "sent_at": "timestamp",
    "receipt": "text",
    "ticket_key": "text",
    "ticket_url": "text",
}
# The stored name of each kind of event. They are part of the format, whatever the classes are called.
EVENT_NAMES: dict[type, str] = {
    Alert: "alert",
    Checked: "checked",
    Incident: "incident",
    Decision: "decision",
    Mute: "mute",
    Exclusion: "exclusion",
    Lifted: "lifted",
    Switch: "switch",
    Unscanned: "unscanned",
    Delivery: "delivery",
    Receipts: "receipts",
    Ticket: "ticket",
}
# These fields share their names with SQL functions.
_STORED_NAMES = {"lower": "lower_bound", "upper": "upper_bound", "last_value": "latest_value"}
STORED_COLUMNS: Columns = {_STORED_NAMES.get(name, name): column_type for name, column_type in EVENTS.items()}
_JSON_LISTS = ("channels", "models", "exposures")

Kind = TypeVar("Kind", bound=Change)


def read_state(warehouse: Warehouse, present_names: Mapping[str, str]) -> EventState:
    """The newest event about each thing, under the name that `present_names` gives its scan."""
    newest = warehouse.select(
        STORED_COLUMNS,
        f"""from (
            select *, rank() over (
                partition by
                    case when event = 'accuracy' then 'checked' else event end,
                    channel,
                    coalesce(decision_id, alert_id, incident_id, dataset)
                order by revision desc, recorded_at desc
            ) as recency
            from {warehouse.relation("assay_events")}
        ) as events where recency = 1 order by revision, recorded_at""",
    )
    events: dict[str, list[dict[str, Any]]] = {}
    for row in to_records(newest.set_axis(list(EVENTS), axis="columns")):
        row["dataset"] = present_names.get(row["last_scan_id"], row["dataset"])
        row |= {name: tuple(json.loads(row[name])) if row[name] else () for name in _JSON_LISTS}
        events.setdefault(row["event"], []).append(row)

    checks = {row["dataset"]: row | {"accuracy": {}} for row in events.get("checked", [])}
    for row in events.get("accuracy", []):
        check = checks.get(row["dataset"])
        if check and check["recorded_at"] == row["recorded_at"]:
            check["accuracy"][row["column_name"]] = row["value"]
    events["checked"] = list(checks.values())

    def stored(kind: type[Kind]) -> list[Kind]:
        names = [field.name for field in fields(kind)]
        rows = events.get(EVENT_NAMES[kind], [])
        return [kind(**{name: row[name] for name in names if name in row}) for row in rows]  # type: ignore[misc]

    lifted = {event.decision_id for event in stored(Lifted)}
    switches = {(switch.dataset, switch.policy): switch.status for switch in stored(Switch)}
    return EventState(
        revision=int(newest["revision"].max()) if len(newest) else 0,
        alerts=stored(Alert),
        checked={checked.dataset: checked for checked in stored(Checked)},
        incidents={incident.incident_id: incident for incident in stored(Incident)},
        decisions=stored(Decision),
        mutes=[mute for mute in stored(Mute) if mute.decision_id not in lifted],
        exclusions=[exclusion for exclusion in stored(Exclusion) if exclusion.decision_id not in lifted],
        unscanned={event.scan_id: event for event in stored(Unscanned)},
        deliveries=stored(Delivery),
        receipts={kept.channel: kept.receipt for kept in stored(Receipts)},
        tickets={ticket.incident_id: ticket for ticket in stored(Ticket)},
        switches={key: status == ON for key, status in switches.items() if status},
    )


def read_closings(warehouse: Warehouse) -> dict[str, datetime]:
    """When a check last changed each alert that has been stored both as open and as resolved."""
    closings = warehouse.select(
        {"alert_id": "text", "closed_at": "timestamp"},
        f"""from (
            select alert_id, max(checked_at) as closed_at from {warehouse.relation("assay_events")}
            where event = 'alert' group by alert_id having count(distinct status) > 1
        ) as closings""",
    )
    return {row["alert_id"]: row["closed_at"] for row in to_records(closings)}


def append_events(
    warehouse: Warehouse,
    state: EventState,
    changes: Iterable[Change],
    last_scan_ids: Mapping[str, str],
    checked_at: datetime,
) -> None:
    """Stores what a command changed. A counter orders the rows, since the clocks of two machines may disagree."""
    common = {
        "format_version": FORMAT_VERSION,
        "revision": state.revision + 1,
        "recorded_at": datetime.now(UTC),
        "checked_at": checked_at,
    }
    events = [
        {**common, **event, "last_scan_id": last_scan_ids.get(event.get("dataset", ""))}
        for change in changes
        for event in _events_of(change)
    ]
    # A warehouse takes as long over a NULL as over any other literal.
    names = [name for name in EVENTS if any(event.get(name) is not None for event in events)]
    columns = [_STORED_NAMES.get(name, name) for name in names]
    warehouse.append("assay_events", columns, ([event.get(name) for name in names] for event in events))


def _events_of(change: Change) -> Iterator[dict[str, Any]]:
    event = vars(change) | {"event": EVENT_NAMES[type(change)]}
    if isinstance(change, Checked):
        for column, percent in change.accuracy.items():
            yield {"event": "accuracy", "dataset": change.dataset, "column_name": column, "value": float(percent)}
    yield event | {name: json.dumps(event[name]) for name in _JSON_LISTS if name in event}
