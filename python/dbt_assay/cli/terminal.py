"""Writing to the terminal. Names and values are the user's text: never markup, never control codes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dbt_assay.model.formatting import count as count
from dbt_assay.model.formatting import names as names
from dbt_assay.model.formatting import printable

# A pipe or log has no width to fit.
_PIPE_WIDTH = 160
STYLES = {"high": "bold red", "medium": "yellow", "resolved": "green", "anomalous": "bold red", "ok": "green"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = _PIPE_WIDTH
    return made


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Lines are left for the terminal to wrap, so that a command in them can be copied."""
    console(stderr=stderr).print(*(plain(line, style) for line in text.split("\n")), sep="\n", soft_wrap=True)


def print_error(message: str) -> None:
    say(f"Error: {message}", "red", stderr=True)


@contextmanager
def progress_display() -> Iterator[Callable[[str], None]]:
    """Reports steps on standard error: in place on a terminal, a line each in a log."""
    errors = console(stderr=True)
    if errors.is_terminal:
        with errors.status("Starting") as status:
            yield lambda step: status.update(plain(step))
    else:
        yield lambda step: errors.print(plain(step), soft_wrap=True)


def plain_table(*headings: str) -> Table:
    return Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
