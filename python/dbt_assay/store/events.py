"""The runner's state, kept as rows appended to `assay_events`. The newest row about a thing is its state.

Checks and people write different kinds of event, so neither can overwrite the other.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any, TypeVar

import pandas as pd

from dbt_assay.model.alerts import Alert, Checked, Incident
from dbt_assay.model.decisions import ON, Decision, Exclusion, Lifted, Mute, Switch, Unscanned
from dbt_assay.model.deliveries import Delivery, Receipts, Ticket
from dbt_assay.model.events import Change, EventState
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import FORMAT_VERSION

# The columns of models/history/assay_events.sql. python/tests/test_stored_columns.py compares the two lists.
STORED_COLUMNS: Columns = {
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
    "lower_bound": "double",
    "upper_bound": "double",
    "latest_value": "double",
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
# A column has the name of its field in the event classes, except where that is the name of a SQL function.
_RENAMED_FIELDS = {"lower_bound": "lower", "upper_bound": "upper", "latest_value": "last_value"}
_FIELD_BY_COLUMN = {column: _RENAMED_FIELDS.get(column, column) for column in STORED_COLUMNS}
_JSON_LISTS = ("channels", "models", "exposures")

Event = TypeVar("Event", bound=Change)
Row = dict[str, Any]  # By field name.


def read_state(warehouse: Warehouse, dataset_by_scan: Mapping[str, str]) -> EventState:
    """Reads the newest event about each thing.

    Each event names its dataset's last scan at the time. `dataset_by_scan` gives that dataset's present name.
    """
    newest = _read_newest(warehouse)
    rows_by_event: dict[str, list[Row]] = defaultdict(list)
    for row in to_records(newest):
        row["dataset"] = dataset_by_scan.get(row["last_scan_id"], row["dataset"])
        for name in _JSON_LISTS:
            row[name] = tuple(json.loads(row[name])) if row[name] else ()
        rows_by_event[row["event"]].append(row)
    rows_by_event["checked"] = _with_accuracy(rows_by_event["checked"], rows_by_event["accuracy"])

    def stored(event_class: type[Event]) -> list[Event]:
        names = [field.name for field in fields(event_class)]
        rows = rows_by_event[EVENT_NAMES[event_class]]
        return [event_class(**{name: row[name] for name in names if name in row}) for row in rows]  # type: ignore[misc]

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
        receipts={event.channel: event.receipt for event in stored(Receipts)},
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
    """Stores what a command changed. `revision` orders the rows, because the clocks of two machines may disagree."""
    common = {
        "format_version": FORMAT_VERSION,
        "revision": state.revision + 1,
        "recorded_at": datetime.now(UTC),
        "checked_at": checked_at,
    }
    rows = [
        {**common, **row, "last_scan_id": last_scan_ids.get(row.get("dataset", ""))}
        for change in changes
        for row in _rows_of(change)
    ]
    # Columns that are NULL in every row are left out, because a NULL takes as long to parse as any other literal.
    used = {column: name for column, name in _FIELD_BY_COLUMN.items() if any(row.get(name) is not None for row in rows)}
    warehouse.append("assay_events", used, ([row.get(name) for name in used.values()] for row in rows))


def _read_newest(warehouse: Warehouse) -> pd.DataFrame:
    """The rows of the last revision that wrote about each thing. A check's accuracy rows rank with its own row."""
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
    return newest.rename(columns=_RENAMED_FIELDS)


def _with_accuracy(checked_rows: Iterable[Row], accuracy_rows: Iterable[Row]) -> list[Row]:
    """The last check of each dataset, with the accuracy of its columns, which is stored in rows of its own."""
    checks = {row["dataset"]: row | {"accuracy": {}} for row in checked_rows}
    for row in accuracy_rows:
        check = checks.get(row["dataset"])
        if check and check["recorded_at"] == row["recorded_at"]:
            check["accuracy"][row["column_name"]] = row["value"]
    return list(checks.values())


def _rows_of(change: Change) -> Iterator[Row]:
    if isinstance(change, Checked):
        for column, percent in change.accuracy.items():
            yield {"event": "accuracy", "dataset": change.dataset, "column_name": column, "value": float(percent)}
    row = vars(change) | {"event": EVENT_NAMES[type(change)]}
    yield row | {name: json.dumps(row[name]) for name in _JSON_LISTS if name in row}
