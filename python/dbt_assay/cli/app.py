"""The group of all commands, and what happens when one fails."""

import gc
import os
from typing import Any

import click

from dbt_assay.cli.alerts import alerts, mute
from dbt_assay.cli.backtest import backtest
from dbt_assay.cli.export import export
from dbt_assay.cli.health import health, report
from dbt_assay.cli.investigate import investigate
from dbt_assay.cli.notify import channels, jira
from dbt_assay.cli.onboarding import demo, init, suggest
from dbt_assay.cli.pipeline import check, run, scan, validate
from dbt_assay.cli.retention import forget, prune
from dbt_assay.cli.scans import scans
from dbt_assay.cli.server import serve, users
from dbt_assay.cli.terminal import print_error
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import FAILED

_COMMANDS: list[click.Command] = [
    *(demo, init, suggest),
    *(scan, validate, check, run, backtest),
    *(health, report, investigate, export),
    *(alerts, mute, scans, channels, jira),
    *(prune, forget, serve, users),
]


class _ErrorHandlingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Every failure exits 2. Python and click would exit 1, which here means that an alert is open."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            if os.environ.get("ASSAY_DEBUG"):
                raise
            print_error(_explain(error))
            ctx.exit(FAILED)


def _explain(error: BaseException) -> str:
    if isinstance(error, AssayError | OSError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return f"Assay failed unexpectedly: {error!r}. Set ASSAY_DEBUG=1 for the traceback."


@click.group(cls=_ErrorHandlingGroup, commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="assay-dbt", prog_name="assay")
def main() -> None:
    """Profile the datasets of a dbt project, and alert when they drift.

    Exits 0 when clean, 1 when `check` or `run` finds an open alert at or above --fail-on, and 2 on any failure.
    """
    # Loading dbt and pandas makes many objects and little garbage, so collecting at the default rate wastes time.
    gc.set_threshold(100_000)
