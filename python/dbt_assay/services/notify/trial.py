"""`assay channels test`."""

from dbt_assay.channels import send
from dbt_assay.channels.jira.client import Client
from dbt_assay.model.config import Config
from dbt_assay.model.config.channels import Jira
from dbt_assay.model.digest import digest_of
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import Notification


def try_channel(config: Config, name: str, project: str, target: str) -> Notification:
    channel, summary = config.channels[name], "a test message"
    try:
        if isinstance(channel, Jira):
            summary = Client(channel).verify()
        else:
            send(channel, digest_of([], project=project, target=target, report_url=config.report_url))
    except AssayError as error:
        return Notification(name, "failed", summary, str(error))
    is_used = any(name in each.channels for each in config.routes) or any(
        name in policy.channels for policy in config.policies.values()
    )
    return Notification(name, "sent", summary, None if is_used else "no route or policy names this channel")
