"""`assay channels test` and `assay jira`. Jira's client is imported on use, to keep it out of every other command."""

from collections.abc import Sequence
from dataclasses import replace

from dbt_assay.channels import sender_for
from dbt_assay.dbt.project import load_config
from dbt_assay.model.config import Config
from dbt_assay.model.config.base import hint
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.deliveries import LINKED, UNLINKED
from dbt_assay.model.digest import Digest
from dbt_assay.model.errors import AssayError
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import LinkedTicket, Notification
from dbt_assay.model.selection import Selection
from dbt_assay.services.context import Context
from dbt_assay.services.decisions import storage
from dbt_assay.services.decisions.requests import full_id
from dbt_assay.services.notify.delivery import delivery_store
from dbt_assay.services.notify.lock import send_lock
from dbt_assay.store.project_state import read_project_state


def test_channels(context: Context, names: str | Sequence[str] = ()) -> list[Notification]:
    config = context.config()
    if not config.channels:
        raise AssayError("assay.yml has no channels. Add one under `channels`.")
    chosen = [names] if isinstance(names, str) else list(dict.fromkeys(names or config.channels))
    for name in chosen:
        if name not in config.channels:
            raise AssayError(f'assay.yml has no channel "{name}". {hint(name, config.channels)}')
    runtime = load_config(context.invocation)
    return [try_channel(config, name, runtime.project_name, runtime.target_name) for name in chosen]


def try_channel(config: Config, name: str, project: str, target: str) -> Notification:
    """Tests one channel, and warns if no alert could ever reach it."""
    empty_digest = Digest(project=project, target=target, report_url=config.report_url)
    try:
        summary = sender_for(name, config.channels[name]).test(empty_digest)
    except AssayError as error:
        return Notification(name, "failed", "a test message", str(error))
    has_route = any(name in route.channels for route in config.routes)
    has_policy = any(name in policy.channels for policy in config.policies.values())
    warning = None if has_route or has_policy else "no route or policy names this channel"
    return Notification(name, "sent", summary, warning)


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
    from dbt_assay.channels.jira import JiraSender

    config = context.config()
    name, settings = _choose_jira_channel(config, channel)
    with context.open() as (warehouse, _), send_lock(context.target, warehouse):
        project_state = read_project_state(warehouse, (), context.as_of)
        incident_id = _find_incident_id(alert_id, project_state)
        ticket = project_state.events.tickets.get(incident_id)
        if ticket and ticket.status == LINKED:
            return ticket.as_linked_ticket()

        store = delivery_store(warehouse, project_state, config)
        if reason := config.why_withheld(store.target):
            raise AssayError(f"No ticket was made: {reason}.")
        alerts = [alert for alert in project_state.all_alerts if alert.incident_id == incident_id]
        open_alerts = [alert for alert in alerts if alert.is_open]
        (entry,) = store.digest(open_alerts or alerts).incidents
        try:
            ticket = JiraSender(name, settings).create_ticket(
                store, entry, project=project, issue_type=issue_type, summary=summary, description=description
            )
        except AssayError as error:
            raise AssayError(f'channel "{name}": {error}') from None
    return ticket.as_linked_ticket()


def tickets(context: Context, select: Selection = ()) -> list[LinkedTicket]:
    from dbt_assay.channels.jira.statuses import with_statuses

    config = context.config()
    with context.open(select) as (_, project_state):
        linked = [ticket.as_linked_ticket() for ticket in project_state.tickets]
    return list(with_statuses(config, linked))


def unlink_ticket(context: Context, key_or_id: str) -> LinkedTicket:
    with context.open() as (warehouse, project_state):
        matches = [ticket for ticket in project_state.tickets if (ticket.ticket_key or "").upper() == key_or_id.upper()]
        if not matches and "-" not in key_or_id:  # A Jira key has a hyphen, and an id has none.
            incident_id = _find_incident_id(key_or_id, project_state)
            matches = [ticket for ticket in project_state.tickets if ticket.incident_id == incident_id]
        if not matches:
            raise AssayError(f'No ticket is linked as "{key_or_id}". `assay jira list` lists them.')
        unlinked = replace(matches[0], status=UNLINKED)
        storage.store(warehouse, project_state, [unlinked])
    return unlinked.as_linked_ticket()


def _choose_jira_channel(config: Config, name: str | None) -> tuple[str, Jira]:
    channels = {key: settings for key, settings in config.channels.items() if isinstance(settings, Jira)}
    if not channels:
        raise AssayError("assay.yml has no Jira channel. Add one under `channels`, with `type: jira`.")
    if name is None and len(channels) > 1:
        raise AssayError(f"assay.yml has several Jira channels. Give --channel, one of {', '.join(channels)}.")
    name = name or next(iter(channels))
    if name not in channels:
        raise AssayError(f'assay.yml has no Jira channel "{name}". {hint(name, channels)}')
    return name, channels[name]


def _find_incident_id(prefix: str, project_state: ProjectState) -> str:
    """The prefix is that of the incident's own id, or of the id of one of its alerts."""
    incident_ids = {}
    for alert in project_state.all_alerts:
        incident_ids[alert.alert_id] = incident_ids[alert.incident_id] = alert.incident_id
    return incident_ids[full_id(prefix, incident_ids, "alert or incident", "assay alerts")]
