"""`assay prune` and `assay forget`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import Command, open_project, selection_options
from dbt_assay.cli.terminal import print_result, print_table, print_text
from dbt_assay.model.errors import AssayError

if TYPE_CHECKING:
    from dbt_assay.model.removals import Removal
    from dbt_assay.project import Project


def _confirmation_options(command: Command) -> Command:
    command = click.option("--dry-run", is_flag=True, help="Show what would be deleted, and delete nothing.")(command)
    return click.option("--yes", "-y", is_flag=True, help="Delete without asking.")(command)


@click.command()
@selection_options
@_confirmation_options
def prune(select: tuple[str, ...], **options: Any) -> None:
    """Delete superseded measurements, and history older than `retention`."""
    _remove(lambda project, dry_run: project.prune(select, dry_run=dry_run), **options)


@click.command()
@click.argument("datasets", metavar="[DATASET]...", nargs=-1)
@selection_options
@click.option("--column", metavar="NAME", help="Forget only this column; with --value, only that value of it.")
@click.option("--value", metavar="TEXT", help="Forget only this value.")
@_confirmation_options
def forget(
    datasets: tuple[str, ...], select: tuple[str, ...], column: str | None, value: str | None, **options: Any
) -> None:
    """Delete a dataset, a column or a value from all of Assay's tables.

    With --column or --value and no dataset, from every dataset.
    """
    chosen = [*datasets, *select]
    _remove(lambda project, dry_run: project.forget(chosen, column=column, value=value, dry_run=dry_run), **options)


def _remove(
    remove: Callable[[Project, bool], Removal], *, yes: bool, dry_run: bool, as_json: bool, **options: Any
) -> None:
    """Shows the plan and asks. No lock is held while the user thinks, so the deletion makes its plan afresh."""
    with open_project(options) as project:
        removal = remove(project, dry_run or not yes)
    if yes or dry_run or not removal.changes:
        print_result(removal, as_json, _print_removal)
        return
    if not _has_terminal():
        print_result(removal, as_json, _print_removal)
        raise AssayError("Nothing was deleted, since there is no terminal to ask on. Add --yes to delete.")

    _print_removal(removal, stderr=as_json)
    if not _confirm():
        raise AssayError("Nothing was deleted.")
    with open_project(options) as project:
        removal = remove(project, False)
    print_result(removal, as_json, lambda removal: print_text(_totals(removal)))


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _confirm() -> bool:
    try:
        return click.confirm("This cannot be undone. Go on?", err=True)
    except click.Abort:
        return False


def _print_removal(removal: Removal, *, stderr: bool = False) -> None:
    if removal.changes:
        rows = [(change.table, change.action, change.what, f"{change.rows:,}") for change in removal.changes]
        print_table(("Table", "Action", "What", "Rows"), rows, right_aligned=["Rows"], stderr=stderr)
    for line in [*removal.notes, _totals(removal)]:
        print_text(line, stderr=stderr)


def _totals(removal: Removal) -> str:
    if not removal.changes:
        return "There is nothing to delete."
    deleted = sum(change.rows for change in removal.changes if change.action == "delete")
    rewritten = sum(change.rows for change in removal.changes if change.action == "rewrite")
    text = f"Rows deleted: {deleted:,}." if removal.is_done else f"Rows to delete: {deleted:,}."
    if rewritten:
        text += f" Rewritten: {rewritten:,}." if removal.is_done else f" To rewrite: {rewritten:,}."
    return text
