"""`assay prune` and `assay forget`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import Command, open_project, project_options
from dbt_assay.model.errors import AssayError

if TYPE_CHECKING:
    from dbt_assay.project import Project
    from dbt_assay.store.retention.edits import Removal


def _asking(command: Command) -> Command:
    command = click.option("--dry-run", is_flag=True, help="Show what would be deleted, and delete nothing.")(command)
    return click.option("--yes", "-y", is_flag=True, help="Delete without asking.")(command)


@click.command()
@project_options
@_asking
def prune(select: tuple[str, ...], **options: Any) -> None:
    """Delete superseded measurements, and history older than `retention`."""
    _remove(lambda project, dry_run: project.prune(select, dry_run=dry_run), **options)


@click.command()
@click.argument("datasets", metavar="[DATASET]...", nargs=-1)
@project_options
@click.option("--column", metavar="NAME", help="Forget only this column; with --value, only that value of it.")
@click.option("--value", metavar="TEXT", help="Forget only this value.")
@_asking
def forget(
    datasets: tuple[str, ...], select: tuple[str, ...], column: str | None, value: str | None, **options: Any
) -> None:
    """Delete a dataset, a column or a value from all of Assay's tables.

    With --column or --value and no dataset, from every dataset.
    """
    chosen = [*datasets, *select]
    _remove(lambda project, dry_run: project.forget(chosen, column=column, value=value, dry_run=dry_run), **options)


def _remove(
    remove: Callable[["Project", bool], "Removal"], *, yes: bool, dry_run: bool, as_json: bool, **options: Any
) -> None:
    """Nothing is held while the question stands, so the command plans again after it."""
    from dbt_assay.cli import output, terminal

    with open_project(options) as project:
        removal = remove(project, dry_run or not yes)
    is_asked = bool(removal.changes) and not (yes or dry_run)
    if is_asked and _has_terminal():
        _show(removal, stderr=as_json)
        if not _is_confirmed():
            raise AssayError("Nothing was deleted.")
        with open_project(options) as project:
            removal = remove(project, False)
        if not as_json:
            terminal.say(_total(removal))
            return
    (output.show_json if as_json else _show)(removal)
    if is_asked and not removal.is_done:
        raise AssayError("Nothing was deleted, since there is no terminal to ask on. Add --yes to delete.")


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _is_confirmed() -> bool:
    try:
        return click.confirm("This cannot be undone. Go on?", err=True)
    except click.Abort:
        return False


def _show(removal: "Removal", *, stderr: bool = False) -> None:
    from dbt_assay.cli import terminal

    if removal.changes:
        table = terminal.plain_table("Table", "Action", "What", "Rows")
        table.columns[-1].justify = "right"
        for change in removal.changes:
            table.add_row(terminal.plain(change.table), change.action, change.what, f"{change.rows:,}")
        terminal.console(stderr=stderr).print(table)
    for line in [*removal.notes, _total(removal)]:
        terminal.say(line, stderr=stderr)


def _total(removal: "Removal") -> str:
    if not removal.changes:
        return "There is nothing to delete."
    deleted, rewritten = (
        sum(change.rows for change in removal.changes if change.action == action) for action in ("delete", "rewrite")
    )
    head = "Rows deleted" if removal.is_done else "Rows to delete"
    tail = f" {'Rewritten' if removal.is_done else 'To rewrite'}: {rewritten:,}." if rewritten else ""
    return f"{head}: {deleted:,}.{tail}"
