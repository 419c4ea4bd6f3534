"""Trying users' SQL against the warehouse on no rows, to learn which piece it refuses and why."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from dbt_assay.store.connection import Warehouse

Item = tuple[str, str]  # The place in the settings, and its SQL as a select item.

MAX_MESSAGE_LENGTH = 300
_UNKNOWN_COLUMN = re.compile(
    r"""column\ "([^"]+)"\ (?:not\ found|does\ not\ exist)  # DuckDB, Postgres
    | invalid\ identifier\ '"?([^'"]+)                      # Snowflake
    | Unrecognized\ name:\ `?(\w+)                          # BigQuery
    | with\ name\ `([^`]+)`\ cannot\ be\ resolved           # Databricks
    """,
    re.VERBOSE,
)
_HEADING = re.compile(r"^(?:(?:Database|Runtime) Error\s+|\d+ \(\w+\):\s+|SQL compilation error:\s+)+")
# Positions are those of the probe, which the user never sees.
_POSITION = re.compile(r"error line \d+ at position \d+\s*| at \[\d+:\d+\]|; line \d+ pos \d+;?")


def refused_items(warehouse: Warehouse, source: str, items: Sequence[Item]) -> Iterator[tuple[Item, str]]:
    """Each item that cannot be selected from `source`, with the reason. Sound items cost one query together."""
    # An item may end in a comment.
    selected = ",\n".join(f"{sql}\nas assay_item_{number}" for number, (_, sql) in enumerate(items))
    refusal = warehouse.refusal(f"select {selected} from {source} where 1 = 0")
    if refusal is None:
        return
    if len(items) > 1:
        yield from refused_items(warehouse, source, items[: len(items) // 2])
        yield from refused_items(warehouse, source, items[len(items) // 2 :])
        return
    message = brief(refusal)
    if (name := unknown_column(message)) and "did you mean" not in message.lower():
        columns = {column.lower(): column for column in warehouse.column_names(f"select * from {source} where 1 = 0")}
        for nearest in get_close_matches(name.lower(), columns, n=1):
            message += f' Did you mean "{columns[nearest]}"?'
    yield items[0], message


def brief(refusal: str) -> str:
    """The line of a warehouse's error that says what is wrong, as a sentence."""
    line = _POSITION.sub("", _HEADING.sub("", refusal.strip())).strip().partition("\n")[0].rstrip()
    if len(line) > MAX_MESSAGE_LENGTH:
        return line[:MAX_MESSAGE_LENGTH] + "..."
    return line if line.endswith((".", "!", "?")) else line + "."


def unknown_column(message: str) -> str | None:
    match = _UNKNOWN_COLUMN.search(message)
    return next(filter(None, match.groups())) if match else None
