"""`assay init`."""

from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import open_project, target_options

if TYPE_CHECKING:
    from dbt_assay.services.init.result import InitResult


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
    from dbt_assay.cli import output

    with open_project(options) as project:
        result = project.init(select, exclude=exclude, group=group)
    if as_json:
        output.show_json(result)
    else:
        _show(result, has_selection=bool(select))


def _show(result: "InitResult", *, has_selection: bool) -> None:
    from dbt_assay.cli.terminal import names, say
    from dbt_assay.services.init.yaml_text import flow

    for change in result.changes:
        say(change)
    for path, datasets in result.models.items():
        settings = result.settings.get(datasets[0])
        say(f"Wrote {path} for {names(datasets)}{f', with {flow(settings)}' if settings else ''}.")
    for reason in dict.fromkeys(result.left_out.values()):
        say(f"Left out {names([name for name, why in result.left_out.items() if why == reason])}: {reason}.")
    for note in result.notes:
        say(note, "yellow")
    if not result.changes and not result.models:
        say("Nothing to change.")
    if result.models:
        say("\nNext: `assay run` scans and checks, and `assay suggest` then proposes expectations.", "bold")
        if not any("delta" in settings for settings in result.settings.values()):
            say("A dataset with `timestamp` and `delta: true` under its meta.assay can alert on that first run.")
    elif not has_selection:
        say("\nTo monitor datasets: assay init --select orders", "bold")
