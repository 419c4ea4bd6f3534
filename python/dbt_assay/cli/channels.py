"""`assay channels`."""

from typing import Any

import click

from dbt_assay.cli.options import open_project, target_options
from dbt_assay.model.results import exit_code_of


@click.group()
def channels() -> None:
    """Try the channels of assay.yml."""


@channels.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@target_options
def test(names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Send a test message to these channels, or to all, whatever the target. Makes no Jira ticket."""
    from dbt_assay.cli import output

    with open_project(options) as project:
        results = project.test_channels(names)
    (output.show_json if as_json else output.show_notifications)(results)
    output.show_failures(results)
    raise click.exceptions.Exit(exit_code_of(results))
