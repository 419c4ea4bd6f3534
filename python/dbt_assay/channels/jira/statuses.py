"""Asking Jira where linked tickets stand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dbt_assay.channels.http import DeliveryError
from dbt_assay.channels.jira.client import Client
from dbt_assay.model.config import Config
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import LinkedTicket


def with_statuses(config: Config, tickets: Iterable[LinkedTicket]) -> Iterator[LinkedTicket]:
    """A channel that fails is not asked again. Jira answers 404 for an issue that is deleted, and for a hidden one."""
    clients: dict[str, Client] = {}
    errors: dict[str, str] = {}
    for ticket in tickets:
        name, status = ticket.channel, None
        channel = config.channels.get(name)
        if not isinstance(channel, Jira):
            errors[name] = "assay.yml no longer has this Jira channel."
        elif name not in errors:
            try:
                clients[name] = clients.get(name) or Client(channel)
                status = clients[name].status(ticket.key)
            except AssayError as error:
                if isinstance(error, DeliveryError) and error.status == 404:
                    status = "not found"
                else:
                    errors[name] = str(error)
        yield replace(ticket, status=status, error=errors.get(name))
