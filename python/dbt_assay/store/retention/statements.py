"""The `delete` and `update` statements that a plan is made of, and the pieces of SQL that plans share."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.removals import Affected
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect, Value

_CONDITIONS_PER_STATEMENT = 50
_IDS_PER_LIST = 5_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Statement:
    """Deletes the rows that meet `condition`. With `new_values`, it updates those columns of them instead."""

    table: str
    what: str  # What the user is told that the rows are, such as "old scans".
    condition: str
    new_values: Mapping[str, Value] = field(default_factory=dict)
    unless_exists: str | None = None  # A subquery on `stored_row`. A row for which it finds anything is kept.

    @property
    def where(self) -> str:
        exception = f" and not exists ({self.unless_exists})" if self.unless_exists else ""
        return f"where ({self.condition}){exception}"

    def sql(self, warehouse: Warehouse) -> str:
        relation = warehouse.relation(self.table)
        if self.new_values:
            assignments = (f"{name} = {warehouse.dialect.literal(value)}" for name, value in self.new_values.items())
            return f"update {relation} set {', '.join(assignments)} {self.where}"
        alias = " as stored_row" if self.unless_exists else ""
        return f"delete from {relation}{alias} {self.where}"


def any_of(conditions: Iterable[str]) -> str:
    alternatives = " or ".join(f"({condition})" for condition in conditions)
    return f"({alternatives or '1 = 0'})"


def none_of(*conditions: str) -> str:
    """Returns SQL that is true where each condition is false or NULL."""
    return f"not coalesce({any_of(conditions)}, false)"


def is_in(dialect: Dialect, column: str, values: Collection[Value]) -> str:
    return f"{column} in {dialect.list(sorted(values, key=str))}" if values else "1 = 0"


def delete_by_id(
    dialect: Dialect, table: str, what: str, column: str, ids: Collection[str], only: str | None = None
) -> Iterator[Statement]:
    """Deletes the rows with these ids that also meet `only`. All the rows of one id go in the same statement."""
    ordered = sorted(ids)
    for start in range(0, len(ordered), _IDS_PER_LIST):
        condition = is_in(dialect, column, ordered[start : start + _IDS_PER_LIST])
        yield Statement(table, what, f"{condition} and {only}" if only else condition)


def read_distinct(warehouse: Warehouse, table: str, columns: Columns, condition: str = "1 = 1") -> list[Row]:
    query = f"select distinct {', '.join(columns)} from {warehouse.relation(table)} where {condition}"
    return to_records(warehouse.select(columns, f"from ({query}) as found"))


def count_rows(warehouse: Warehouse, plan: Iterable[Statement]) -> list[tuple[Statement, int]]:
    """Returns the statements that change at least one row, each with the number of rows."""
    counts = []
    for statement in _combine(plan, warehouse.dialect.max_statement_bytes // 2):
        relation = warehouse.relation(statement.table)
        query = f"select count(*) as row_count from {relation} as stored_row {statement.where}"
        (result,) = to_records(warehouse.select({"row_count": "integer"}, f"from ({query}) as counted"))
        if result["row_count"]:
            counts.append((statement, int(result["row_count"])))
    return counts


def summarize(warehouse: Warehouse, counts: Iterable[tuple[Statement, int]]) -> list[Affected]:
    totals: Counter[tuple[str, bool, str]] = Counter()
    for statement, rows in counts:
        table = warehouse.locations[statement.table].identifier
        totals[table, bool(statement.new_values), statement.what] += rows
    return [
        Affected(table, "rewrite" if is_update else "delete", what, rows)
        for (table, is_update, what), rows in totals.items()
    ]


def _combine(plan: Iterable[Statement], max_bytes: int) -> Iterator[Statement]:
    """Joins neighbouring statements that differ only in their conditions, since each one reads the whole table."""
    for template, alike in groupby(plan, lambda statement: replace(statement, condition="")):
        conditions: list[str] = []
        used_bytes = 0
        for statement in alike:
            size = len(statement.condition.encode())
            if conditions and (len(conditions) == _CONDITIONS_PER_STATEMENT or used_bytes + size > max_bytes):
                yield replace(template, condition=any_of(conditions))
                conditions, used_bytes = [], 0
            conditions.append(statement.condition)
            used_bytes += size
        yield replace(template, condition=any_of(conditions))
