"""The functions that notify. Each imports what sends only when there is something to send with."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count

from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.model.config import Config
from dbt_assay.model.config.base import hint
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.deliveries import LINKED, UNLINKED
from dbt_assay.model.errors import AssayError
from dbt_assay.model.events import Change
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import CheckResult, LinkedTicket, Notification
from dbt_assay.model.selection import Selection
from dbt_assay.services.context import Context
from dbt_assay.services.decisions.requests import full_id
from dbt_assay.services.decisions.storage import store
from dbt_assay.services.notify.turn import turn_to_send
from dbt_assay.store.connection import Warehouse, load_config
from dbt_assay.store.events import append_events, read_closings
from dbt_assay.store.project_state import read_project_state, read_without_diffs


def test_channels(context: Context, names: str | Sequence[str] = ()) -> list[Notification]:
    from dbt_assay.services.notify.trial import try_channel

    config = context.config()
    if not config.channels:
        raise AssayError("assay.yml has no channels. Add one under `channels`.")
    chosen = [names] if isinstance(names, str) else list(dict.fromkeys(names or config.channels))
    for name in chosen:
        if name not in config.channels:
            raise AssayError(f'assay.yml has no channel "{name}". {hint(name, config.channels)}')
    runtime = load_config(context.invocation)
    return [try_channel(config, name, runtime.project_name, runtime.target_name) for name in chosen]


def create_ticket(
    context: Context,
    alert_id: str,
    *,
    channel: str | None = None,
    project: str | None = None,
    issue_type: str | None = None,
    summary: str | None = None,
    description: str | None = None,
) -> LinkedTicket:
    from dbt_assay.channels.jira import tickets
    from dbt_assay.channels.jira.client import Client

    config = context.config()
    name, settings = _jira_channel(config, channel)
    with context.open() as (warehouse, _), turn_to_send(context.target, warehouse):
        project_state = read_project_state(warehouse, (), context.as_of)
        incident_id, deliveries = (
            _incident_id(alert_id, project_state),
            _delivery_store(warehouse, project_state, config),
        )
        ticket = project_state.events.tickets.get(incident_id)
        if ticket and ticket.status == LINKED:
            return ticket.as_linked_ticket()
        if reason := config.why_withheld(deliveries.target):
            raise AssayError(f"No ticket was made: {reason}.")
        own = [alert for alert in project_state.all_alerts if alert.incident_id == incident_id]
        (entry,) = deliveries.digest([alert for alert in own if alert.is_open] or own).incidents
        changes = {"project": project, "issue_type": issue_type, "summary": summary, "description": description}
        try:
            return tickets.create(deliveries, Client(settings), name, entry, **changes).as_linked_ticket()
        except AssayError as error:
            raise AssayError(f'channel "{name}": {error}') from None


def tickets(context: Context, select: Selection = ()) -> list[LinkedTicket]:
    from dbt_assay.channels.jira.statuses import with_statuses

    config = context.config()
    with context.open(select) as (_, project_state):
        linked = [ticket.as_linked_ticket() for ticket in project_state.tickets]
    return list(with_statuses(config, linked))


def unlink_ticket(context: Context, ticket: str) -> LinkedTicket:
    with context.open() as (warehouse, project_state):
        found = [each for each in project_state.tickets if (each.ticket_key or "").upper() == ticket.upper()]
        if not found and "-" not in ticket:
            incident_id = _incident_id(ticket, project_state)
            found = [each for each in project_state.tickets if each.incident_id == incident_id]
        if not found:
            raise AssayError(f'No ticket is linked as "{ticket}". `assay jira list` lists them.')
        store(warehouse, project_state, [replace(found[0], status=UNLINKED)])
    return found[0].as_linked_ticket()


def notify(
    context: Context, warehouse: Warehouse, result: CheckResult, config: Config, project_state: ProjectState
) -> CheckResult:
    """Delivers what is due of every dataset, selected or not. `project_state` is as the check has just stored it."""
    if not config.channels:
        return result
    from dbt_assay.services.notify.delivery import deliver, is_anything_due

    def read() -> tuple[DeliveryStore, dict[str, datetime]]:
        return _delivery_store(warehouse, read_without_diffs(warehouse, context.as_of), config), read_closings(
            warehouse
        )

    stored = _delivery_store(warehouse, project_state, config), read_closings(warehouse)
    if warehouse.dialect.is_exclusive or not is_anything_due(config, *stored):
        return replace(result, notifications=list(deliver(config, *stored)))
    with turn_to_send(context.target, warehouse):
        return replace(result, notifications=list(deliver(config, *read())))


def _jira_channel(config: Config, name: str | None) -> tuple[str, Jira]:
    found = {key: channel for key, channel in config.channels.items() if isinstance(channel, Jira)}
    if not found:
        raise AssayError("assay.yml has no Jira channel. Add one under `channels`, with `type: jira`.")
    if name is None and len(found) > 1:
        raise AssayError(f"assay.yml has several Jira channels. Give --channel, one of {', '.join(found)}.")
    name = name or next(iter(found))
    if name not in found:
        raise AssayError(f'assay.yml has no Jira channel "{name}". {hint(name, found)}')
    return name, found[name]


def _incident_id(prefix: str, project_state: ProjectState) -> str:
    ids = {key: alert.incident_id for alert in project_state.all_alerts for key in (alert.alert_id, alert.incident_id)}
    return ids[full_id(prefix, ids, "alert or incident", "assay alerts")]


def _delivery_store(warehouse: Warehouse, project_state: ProjectState, config: Config) -> DeliveryStore:
    revisions, runtime = count(project_state.events.revision), warehouse.adapter.config

    def append(changes: Sequence[Change]) -> None:
        if changes:
            state = replace(project_state.events, revision=next(revisions))
            append_events(warehouse, state, changes, project_state.last_scan_ids, project_state.now)

    return DeliveryStore(project_state, runtime.project_name, runtime.target_name, config.report_url, append)
