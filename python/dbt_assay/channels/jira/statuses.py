"""Asking Jira for the status of linked tickets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dbt_assay.channels.jira.tickets import JiraSender
from dbt_assay.channels.sender import DeliveryError
from dbt_assay.model.config import Config
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import LinkedTicket


def with_statuses(config: Config, tickets: Iterable[LinkedTicket]) -> Iterator[LinkedTicket]:
    """Gives each ticket its status, or the error of its channel. A channel that has failed is not asked again."""
    senders = {name: JiraSender(name, each) for name, each in config.channels.items() if isinstance(each, Jira)}
    errors: dict[str, str] = {}
    for ticket in tickets:
        status = None
        if ticket.channel not in senders:
            errors[ticket.channel] = "assay.yml no longer has this Jira channel."
        if ticket.channel not in errors:
            try:
                status = senders[ticket.channel].client.status(ticket.key)
            except AssayError as error:
                if isinstance(error, DeliveryError) and error.status == 404:  # The issue is deleted or hidden.
                    status = "not found"
                else:
                    errors[ticket.channel] = str(error)
        yield replace(ticket, status=status, error=errors.get(ticket.channel))
