"""`assay demo`, `assay init` and `assay suggest`: the commands that get a new user started."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.health import print_health
from dbt_assay.cli.options import open_project, selection_options, target_options
from dbt_assay.cli.pipeline import print_check
from dbt_assay.cli.terminal import print_result, print_text, progress_display
from dbt_assay.model.formatting import names

if TYPE_CHECKING:
    from dbt_assay.services.init.result import InitResult


@click.command()
def demo() -> None:
    """Try Assay offline, on real flights with planted faults.

    Makes a dbt project in this folder if it is empty, otherwise in ./assay_demo.
    """
    with progress_display() as progress:
        from dbt_assay.demo import run_demo

        result = run_demo(Path.cwd(), progress)
    print_text(f"\nMade a dbt project on DuckDB in {result.directory}", "bold")
    print_text(result.story)
    print_text("\nHealth", "bold")
    print_health(result.health)
    print_text("\nAlerts", "bold")
    print_check(result.check)
    print_text("\nReport", "bold")
    print_text(f"Open {result.report.as_uri()}")
    print_text("\nTry next", "bold")
    for command, purpose in result.suggestions:
        if purpose:
            print_text(f"  # {purpose}", "dim")
        print_text(f"  {command}", "cyan")


@click.command()
@click.option(
    "--select",
    "-s",
    multiple=True,
    metavar="DATASET",
    help="A name, source_name.table, a * glob or a dbt selector such as tag:daily or +orders. May be repeated.",
)
@click.option("--exclude", multiple=True, metavar="DATASET", help="Datasets to leave out, written like --select.")
@click.option("--group", metavar="NAME", help="Write one model, scan_NAME, in place of one for each dataset.")
@target_options
def init(select: tuple[str, ...], exclude: tuple[str, ...], group: str | None, as_json: bool, **options: Any) -> None:
    """Add the package to a dbt project, and write scan models.

    Without --select, only adds or refreshes the package and lets scans run on this target.
    """
    with open_project(options) as project:
        result = project.init(select, exclude=exclude, group=group)
    print_result(result, as_json, lambda result: _print_init(result, has_selection=bool(select)))


@click.command()
@selection_options
def suggest(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Propose settings and expectations, as YAML to paste.

    They come from the stored profile, so scan first. No file is changed.
    """
    from dbt_assay.services.suggest.document import to_yaml

    with open_project(options) as project:
        suggestions = project.suggest(select)
    # dbt reads UTF-8, so the YAML is written as such whatever the terminal's encoding is.
    print_result(suggestions, as_json, lambda suggestions: click.echo(to_yaml(suggestions).encode(), nl=False))


def _print_init(result: InitResult, *, has_selection: bool) -> None:
    from dbt_assay.services.init.yaml_text import flow

    for change in result.changes:
        print_text(change)
    for path, datasets in result.models.items():
        settings = result.settings.get(datasets[0])
        with_settings = f", with {flow(settings)}" if settings else ""
        print_text(f"Wrote {path} for {names(datasets)}{with_settings}.")
    for reason in dict.fromkeys(result.left_out.values()):
        left_out = [dataset for dataset, its_reason in result.left_out.items() if its_reason == reason]
        print_text(f"Left out {names(left_out)}: {reason}.")
    for note in result.notes:
        print_text(note, "yellow")
    if not result.changes and not result.models:
        print_text("Nothing to change.")

    if result.models:
        print_text("\nNext: `assay run` scans and checks, and `assay suggest` then proposes expectations.", "bold")
        if not any("delta" in settings for settings in result.settings.values()):
            print_text("A dataset with `timestamp` and `delta: true` under its meta.assay can alert on that first run.")
    elif not has_selection:
        print_text("\nTo monitor datasets: assay init --select orders", "bold")
