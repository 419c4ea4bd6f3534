"""The commands and their options. Each imports what it needs when it runs, so that `--help` answers at once."""

import gc
import os
from pathlib import Path
from typing import Any

import click

from dbt_assay.cli.alerts import alerts, mute
from dbt_assay.cli.backtest import backtest
from dbt_assay.cli.channels import channels
from dbt_assay.cli.export import export
from dbt_assay.cli.init import init
from dbt_assay.cli.investigate import investigate
from dbt_assay.cli.jira import jira
from dbt_assay.cli.options import open_project, project_options
from dbt_assay.cli.report import report
from dbt_assay.cli.retention import forget, prune
from dbt_assay.cli.scans import scans
from dbt_assay.cli.server import serve, users
from dbt_assay.cli.suggest import suggest
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import FAIL_ON, FAILED

_fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON, case_sensitive=False),
    default="high",
    show_default=True,
    help="Exit 1 if an alert of this priority or above is open.",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Whatever goes wrong exits 2: Python's and click's own code, 1, would read as an open alert."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            if os.environ.get("ASSAY_DEBUG"):
                raise
            from dbt_assay.cli.terminal import print_error

            print_error(_explain(error))
            ctx.exit(FAILED)


def _explain(error: BaseException) -> str:
    if isinstance(error, AssayError | OSError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return f"Assay failed unexpectedly: {error!r}. Set ASSAY_DEBUG=1 for the traceback."


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="assay-dbt", prog_name="assay")
def main() -> None:
    """Profile the datasets of a dbt project, and alert when they drift.

    Exits 0 when clean, 1 when `check` or `run` finds an open alert at or above --fail-on, and 2 on any failure.
    """
    # Loading dbt and pandas makes many objects and little garbage, which the default threshold keeps searching for.
    gc.set_threshold(100_000)


@main.command()
@project_options
@click.option("--from", "start", metavar="DATE", help="Measure delta datasets again from this date.")
@click.option("--to", "end", metavar="DATE", help="With --from: where to stop.")
@click.option("--dry-run", is_flag=True, help="Show what each scan would read, and read nothing.")
def scan(
    select: tuple[str, ...], as_json: bool, start: str | None, end: str | None, dry_run: bool, **options: Any
) -> None:
    """Measure datasets into history, through dbt."""
    from dbt_assay.cli import output

    if dry_run:
        with open_project(options) as project:
            estimates = project.estimate(select, start=start, end=end)
        (output.show_json if as_json else output.show_estimates)(estimates)
        return

    with open_project(options) as project:
        result = project.scan(select, start=start, end=end)
    output.show_scan_problems(result)
    (output.show_json if as_json else output.show_scan)(result)
    raise click.exceptions.Exit(result.exit_code())


@main.command()
@project_options
@_fail_on_option
def check(select: tuple[str, ...], as_json: bool, fail_on: str, **options: Any) -> None:
    """Judge new history, and store and list the alerts."""
    from dbt_assay.cli import output

    with open_project(options) as project:
        result = project.check(select)
    (output.show_json if as_json else output.show_check)(result)
    output.show_delivery_problems(result)
    raise click.exceptions.Exit(result.exit_code(fail_on))


@main.command()
@project_options
@_fail_on_option
@click.option("--due", is_flag=True, help="Scan only for the schedules of assay.yml that are due, and check all.")
def run(select: tuple[str, ...], as_json: bool, fail_on: str, due: bool, **options: Any) -> None:
    """Scan, check, then write the exports of assay.yml."""
    from dbt_assay.cli import output

    with open_project(options) as project:
        result = project.run(select, due=due)
    (output.show_json if as_json else output.show_run)(result)
    output.show_scan_problems(result.scan)
    output.show_delivery_problems(result.check)
    output.show_export_problems(result.exports)
    raise click.exceptions.Exit(result.exit_code(fail_on))


@main.command()
@project_options
def validate(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Try every setting and rule, without reading data."""
    from dbt_assay.cli import output

    with open_project(options) as project:
        result = project.validate(select)
    (output.show_json if as_json else output.show_validation)(result)
    raise click.exceptions.Exit(result.exit_code())


@main.command()
@project_options
def health(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show each dataset's status and figures."""
    from dbt_assay.cli import output

    with open_project(options) as project:
        rows = project.health(select)
    (output.show_json if as_json else output.show_health)(rows)


@main.command()
def demo() -> None:
    """Try Assay offline, on real flights with planted faults.

    Makes a dbt project in this folder if it is empty, otherwise in ./assay_demo.
    """
    from dbt_assay.cli import output
    from dbt_assay.cli.terminal import progress_display

    with progress_display() as progress:
        from dbt_assay.demo import run_demo

        result = run_demo(Path.cwd(), progress)
    output.show_demo(result)


for _command in (
    alerts,
    backtest,
    channels,
    export,
    forget,
    init,
    investigate,
    jira,
    mute,
    prune,
    report,
    scans,
    serve,
    suggest,
    users,
):
    main.add_command(_command)
