"""The deletes and rewrites that a command plans: counting them, and carrying them out in order."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect, Value

# Conditions that share a statement, and ids that share a list.
TERMS_AT_ONCE, IDS_AT_ONCE = 50, 5_000


@dataclass(frozen=True)
class Edit:
    """Deletes the rows that meet `condition`, or with `values` sets those columns of them."""

    table: str
    what: str
    condition: str
    values: Mapping[str, Value] = field(default_factory=dict)
    unless: str | None = None  # A query on the row, which is called `stored_row`. One that it finds is spared.

    @property
    def where(self) -> str:
        return f"where ({self.condition})" + (f" and not exists ({self.unless})" if self.unless else "")


@dataclass(frozen=True)
class Affected:
    table: str
    action: Literal["delete", "rewrite"]
    what: str
    rows: int


@dataclass(frozen=True)
class Removal:
    """What `prune` or `forget` did or, unless `is_done`, would do."""

    is_done: bool
    changes: list[Affected]
    notes: list[str]


def any_of(conditions: Iterable[str]) -> str:
    return f"({' or '.join(f'({condition})' for condition in conditions) or '1 = 0'})"


def none_of(*conditions: str) -> str:
    """Also where a condition is NULL."""
    return f"not coalesce({any_of(conditions)}, false)"


def among(dialect: Dialect, column: str, values: Collection[Value]) -> str:
    return f"{column} in {dialect.list(sorted(values, key=str))}" if values else "1 = 0"


def by_ids(dialect: Dialect, table: str, what: str, column: str, ids: Collection[str], also: str = "") -> list[Edit]:
    """All the rows of one id go in one statement."""
    ordered = sorted(ids)
    chunks = (ordered[start : start + IDS_AT_ONCE] for start in range(0, len(ordered), IDS_AT_ONCE))
    return [Edit(table, what, among(dialect, column, chunk) + (also and f" and {also}")) for chunk in chunks]


def counted(warehouse: Warehouse, edits: Iterable[Edit]) -> list[tuple[Edit, int]]:
    """The statements that have rows to change, each with how many."""
    found = []
    for edit in _merged(edits, warehouse.dialect.max_statement_bytes):
        count = f"select count(*) as row_count from {warehouse.relation(edit.table)} as stored_row {edit.where}"
        if rows := int(warehouse.select({"row_count": "integer"}, f"from ({count}) as counted").iloc[0, 0]):  # type: ignore[arg-type]
            found.append((edit, rows))
    return found


def summary(warehouse: Warehouse, edits: Iterable[tuple[Edit, int]]) -> list[Affected]:
    totals: Counter[tuple[str, bool, str]] = Counter()
    for edit, rows in edits:
        totals[warehouse.locations[edit.table].identifier, bool(edit.values), edit.what] += rows
    return [
        Affected(table, "rewrite" if is_rewrite else "delete", what, rows)
        for (table, is_rewrite, what), rows in totals.items()
    ]


def statement(warehouse: Warehouse, edit: Edit) -> str:
    relation = warehouse.relation(edit.table)
    if not edit.values:
        return f"delete from {relation}{' as stored_row' if edit.unless else ''} {edit.where}"
    values = ", ".join(f"{name} = {warehouse.dialect.literal(value)}" for name, value in edit.values.items())
    return f"update {relation} set {values} {edit.where}"


def _merged(edits: Iterable[Edit], max_bytes: int) -> Iterator[Edit]:
    """Neighbours that differ only in their conditions share a statement, since each one reads the table."""
    for shared, alike in groupby(edits, lambda edit: replace(edit, condition="")):
        for conditions in _batches([edit.condition for edit in alike], max_bytes // 2):
            yield replace(shared, condition=any_of(conditions))


def _batches(conditions: Sequence[str], max_bytes: int) -> Iterator[list[str]]:
    batch: list[str] = []
    used = 0
    for condition in conditions:
        size = len(condition.encode())
        if batch and (len(batch) == TERMS_AT_ONCE or used + size > max_bytes):
            yield batch
            batch, used = [], 0
        batch.append(condition)
        used += size
    yield batch
