"""Trying users' SQL against the warehouse on no rows, to learn which piece it refuses and why."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from dbt_assay.store.connection import Warehouse

Item = tuple[str, str]  # Where the SQL is in the settings, and the SQL as an item of a select list.


def refused_items(warehouse: Warehouse, source: str, items: Sequence[Item]) -> Iterator[tuple[Item, str]]:
    """Yields each item that cannot be selected from `source`, with the reason.

    All items are tried in one query. Only if that fails are they halved, until each failure is down to one item.
    """
    # The alias goes on a new line, because an item may end in a comment.
    select_list = ",\n".join(f"{sql}\nas assay_item_{number}" for number, (_, sql) in enumerate(items))
    error = warehouse.refusal(f"select {select_list} from {source} where 1 = 0")
    if error is None:
        return
    if len(items) == 1:
        message = warehouse.dialect.summarize_error(error)
        yield items[0], message + _column_hint(warehouse, source, message)
        return
    middle = len(items) // 2
    yield from refused_items(warehouse, source, items[:middle])
    yield from refused_items(warehouse, source, items[middle:])


def _column_hint(warehouse: Warehouse, source: str, message: str) -> str:
    """If the error is about an unknown column and makes no suggestion itself, suggests the nearest name."""
    unknown = warehouse.dialect.unknown_column(message)
    if not unknown or "did you mean" in message.lower():
        return ""
    columns = {name.lower(): name for name in warehouse.column_names(source)}
    nearest = get_close_matches(unknown.lower(), columns, n=1)
    return f' Did you mean "{columns[nearest[0]]}"?' if nearest else ""
