"""The options that the commands share, and the project that they name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dbt_assay.cli.terminal import progress_display

if TYPE_CHECKING:
    from dbt_assay.project import Project

Command = TypeVar("Command", bound=Callable[..., Any])

_SELECT = click.option(
    "--select",
    "-s",
    multiple=True,
    metavar="DATASET",
    help="A model's name, source_name.table or a * glob. May be repeated. Default: every dataset.",
)
_PROJECT_DIR = click.option(
    "--project-dir", metavar="DIR", help="The dbt project. Default: the one around the working directory."
)
_CONNECTION = (
    click.option("--profiles-dir", metavar="DIR", help="The folder of profiles.yml."),
    click.option("--target", "-t", metavar="NAME", help="The profile's target."),
    click.option("--vars", metavar="YAML", help="dbt vars, such as '{key: value}'."),
    click.option("--as-of", metavar="TIME", help="An ISO time that replaces the clock, for replays."),
)
_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on standard output.")


def _combine(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


connection_options = _combine(_PROJECT_DIR, *_CONNECTION)
local_options = _combine(_PROJECT_DIR, _JSON)  # For a command that needs no warehouse.
target_options = _combine(connection_options, _JSON)  # For a command that selects no datasets.
selection_options = _combine(_SELECT, target_options)


@contextmanager
def open_project(options: dict[str, Any]) -> Iterator["Project"]:
    """The progress display starts before the slow imports, and ends with the block. Print results after the block."""
    with progress_display() as progress:
        from dbt_assay.project import Project

        yield Project(**options, progress=progress)


def defer_to_subcommand() -> bool:
    """Returns whether the group was called with a subcommand, and if so hands the group's options on to it.

    Otherwise `assay alerts --target prod accept ID` would silently act on the default target.
    """
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        return False
    given = {name: value for name, value in context.params.items() if value}
    context.default_map = {context.invoked_subcommand: given}
    return True
