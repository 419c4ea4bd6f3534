"""Writing to the terminal. Names and values are the user's text, so they are never read as markup or control codes."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dbt_assay.model.formatting import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Result = TypeVar("Result")
MAX_ROWS_SHOWN = 50
STYLES = {"high": "bold red", "medium": "yellow", "resolved": "green", "anomalous": "bold red", "ok": "green"}
_PIPE_WIDTH = 160  # A pipe or a log has no width of its own.


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    stream = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not stream.is_terminal:
        stream.width = _PIPE_WIDTH
    return stream


def plain(text: str, style: str = "") -> Text:
    """Returns the text as one line, with its control codes spelled out."""
    from rich.text import Text

    return Text(printable(text), style)


def short_id(full_id: str) -> str:
    """Every command that takes an id also takes this prefix of it."""
    return full_id[:8]


def print_text(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Long lines are left for the terminal to wrap, so that a command in them can be copied."""
    lines = [plain(line, style) for line in text.split("\n")]
    console(stderr=stderr).print(*lines, sep="\n", soft_wrap=True)


def print_line(*parts: str | Text) -> None:
    """Prints the parts as one line, even if a value in them holds a line break."""
    texts = [plain(part) if isinstance(part, str) else part for part in parts]
    console().print(*texts, sep="", soft_wrap=True)


def print_error(message: str) -> None:
    print_text(f"Error: {message}", "red", stderr=True)


def print_table(
    headings: Iterable[str],
    rows: Iterable[Iterable[str | datetime | None]],
    *,
    right_aligned: Collection[str] = (),
    stderr: bool = False,
) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(plain(heading), overflow="fold", justify="right" if heading in right_aligned else "left")
    for row in rows:
        cells = [f"{cell:%Y-%m-%d %H:%M}" if isinstance(cell, datetime) else cell or "" for cell in row]
        table.add_row(*map(plain, cells))
    console(stderr=stderr).print(table)


def print_listing(plural_noun: str, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Prints the first rows of a list that may be empty or very long."""
    if not rows:
        print_text(f"No {plural_noun}.")
        return
    print_table(headings, rows[:MAX_ROWS_SHOWN])
    if len(rows) > MAX_ROWS_SHOWN:
        print_text(f"... and {len(rows) - MAX_ROWS_SHOWN:,} more. --json lists them all.")


def print_json(result: object) -> None:
    def encode(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.isoformat()
        return {field.name: getattr(value, field.name) for field in fields(value)}

    click.echo(json.dumps(result, default=encode, indent=2, allow_nan=False))


def print_result(result: Result, as_json: bool, print_for_people: Callable[[Result], None]) -> None:
    if as_json:
        print_json(result)
    else:
        print_for_people(result)


@contextmanager
def progress_display() -> Iterator[Callable[[str], None]]:
    """Reports steps on standard error: in place on a terminal, and one to a line in a log."""
    stream = console(stderr=True)
    if stream.is_terminal:
        with stream.status("Starting") as status:
            yield lambda step: status.update(plain(step))
    else:
        yield lambda step: stream.print(plain(step), soft_wrap=True)
