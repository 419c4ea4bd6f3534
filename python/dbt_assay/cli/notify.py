"""`assay channels` and `assay jira`."""

from collections.abc import Sequence
from typing import Any

import click

from dbt_assay.cli.options import open_project, selection_options, target_options
from dbt_assay.cli.terminal import plain, print_error, print_line, print_result, print_table, print_text, short_id
from dbt_assay.model.results import CLEAN, FAILED, LinkedTicket, Notification, exit_code_of

_OUTCOMES = {"sent": "Sent to", "waiting": "Waiting for", "withheld": "Would have sent to", "failed": "Not sent to"}


@click.group()
def channels() -> None:
    """Try the channels of assay.yml."""


@channels.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@target_options
def test(names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Send a test message to these channels, or to all, whatever the target. Makes no Jira ticket."""
    with open_project(options) as project:
        notifications = project.test_channels(names)
    print_result(notifications, as_json, print_notifications)
    print_failed_notifications(notifications)
    raise click.exceptions.Exit(exit_code_of(notifications))


@click.group()
def jira() -> None:
    """Create, list and unlink Jira tickets."""


@jira.command()
@click.argument("alert_id", metavar="ID")
@target_options
@click.option("--channel", metavar="NAME", help="Needed if assay.yml has several Jira channels.")
@click.option("--project", metavar="KEY", help="The Jira project. Default: the channel's.")
@click.option("--issue-type", metavar="NAME", help="Default: the channel's.")
@click.option("--summary", metavar="TEXT", help="Default: the incident's gravest alert.")
@click.option("--description", metavar="TEXT", help="Default: its alerts, and what is affected.")
def create(alert_id: str, as_json: bool, **options: Any) -> None:
    """Create the ticket of an incident. ID is its own or an alert's, or a unique prefix."""
    request = {name: options.pop(name) for name in ("channel", "project", "issue_type", "summary", "description")}
    with open_project(options) as project:
        ticket = project.create_ticket(alert_id, **request)
    print_result(ticket, as_json, lambda ticket: _print_tickets([ticket]))


@jira.command("list")
@selection_options
def list_tickets(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the linked tickets, with their status in Jira."""
    with open_project(options) as project:
        tickets = project.tickets(select)
    print_result(tickets, as_json, _print_tickets)
    errors = dict.fromkeys(f"{ticket.channel}: {ticket.error}" for ticket in tickets if ticket.error)
    for error in errors:
        print_error(error)
    raise click.exceptions.Exit(FAILED if errors else CLEAN)


@jira.command()
@click.argument("key_or_id")
@target_options
def unlink(key_or_id: str, as_json: bool, **options: Any) -> None:
    """Forget a ticket, given by its key or by its incident's or an alert's id. Jira keeps it."""
    with open_project(options) as project:
        ticket = project.unlink_ticket(key_or_id)
    print_result(ticket, as_json, lambda _: print_text(f"Unlinked {ticket.key} from incident {ticket.incident_id}."))


def print_notifications(notifications: Sequence[Notification]) -> None:
    for notification in notifications:
        line = f"{_OUTCOMES[notification.status]} {notification.channel}: {notification.summary}"
        if notification.reason and notification.status != "failed":  # A failure's reason goes to standard error.
            line += f" ({notification.reason})"
        print_line(plain(line, "" if notification.status == "sent" else "yellow"))


def print_failed_notifications(notifications: Sequence[Notification]) -> None:
    for notification in notifications:
        if notification.status == "failed":
            print_error(f'channel "{notification.channel}": {notification.reason}')


def _print_tickets(tickets: Sequence[LinkedTicket]) -> None:
    if not tickets:
        print_text("No tickets.")
        return
    rows = []
    for ticket in tickets:
        status = "unknown" if ticket.error else ticket.status
        rows.append((ticket.key, status, short_id(ticket.incident_id), ticket.dataset, ticket.url))
    print_table(("Ticket", "Status", "Incident", "Dataset", "Address"), rows)
