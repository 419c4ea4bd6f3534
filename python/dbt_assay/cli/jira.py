"""`assay jira`."""

from typing import Any

import click

from dbt_assay.cli.options import open_project, project_options, target_options
from dbt_assay.model.results import CLEAN, FAILED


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
    from dbt_assay.cli import output

    request = {name: options.pop(name) for name in ("channel", "project", "issue_type", "summary", "description")}
    with open_project(options) as project:
        ticket = project.create_ticket(alert_id, **request)
    if as_json:
        output.show_json(ticket)
    else:
        output.show_tickets([ticket])


@jira.command("list")
@project_options
def list_tickets(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the linked tickets, with their status in Jira."""
    from dbt_assay.cli import output, terminal

    with open_project(options) as project:
        tickets = project.tickets(select)
    (output.show_json if as_json else output.show_tickets)(tickets)
    errors = dict.fromkeys(f"{ticket.channel}: {ticket.error}" for ticket in tickets if ticket.error)
    for error in errors:
        terminal.print_error(error)
    raise click.exceptions.Exit(FAILED if errors else CLEAN)


@jira.command()
@click.argument("ticket", metavar="KEY_OR_ID")
@target_options
def unlink(ticket: str, as_json: bool, **options: Any) -> None:
    """Forget a ticket, given by its key or by its incident's or an alert's id. Jira keeps it."""
    from dbt_assay.cli import output, terminal

    with open_project(options) as project:
        unlinked = project.unlink_ticket(ticket)
    if as_json:
        output.show_json(unlinked)
    else:
        terminal.say(f"Unlinked {unlinked.key} from incident {unlinked.incident_id}.")
