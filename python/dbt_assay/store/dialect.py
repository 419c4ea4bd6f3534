"""Values as SQL literals, and statements as each warehouse takes them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from dbt_assay.model.frames import Columns, to_frame

Value = str | int | float | bool | datetime | None


@dataclass(frozen=True)
class Location:
    database: str | None
    schema: str
    identifier: str


class Dialect:
    """Standard SQL through a dbt adapter. Each module of engines/ overrides what its warehouse does otherwise."""

    max_statement_bytes = 500_000
    max_result_rows = 300_000  # How many rows of history a check reads at once.
    timestamp_type = "timestamp"
    is_exclusive = False  # Whether one process's connection shuts out every other's.
    has_locks = False  # Whether `try_lock` works.
    opening: tuple[str, ...] = ()  # The statements that start a transaction, where the adapter starts none.

    def begin(self, adapter: Any) -> None:
        """Opens the connection, and a transaction if the warehouse has them."""
        adapter.connections.begin()

    def commit(self, adapter: Any) -> None:
        if adapter.connections.get_thread_connection().transaction_open:
            adapter.connections.commit()

    def try_lock(self, adapter: Any, key: int) -> bool:
        """Takes a lock for the rest of the transaction, unless another connection has it."""
        raise NotImplementedError

    def recover(self, adapter: Any) -> None:
        """After a refused statement: readies the connection for the next, or raises if it is lost."""
        self.execute(adapter, "select 1", fetch=False)

    def execute(self, adapter: Any, sql: str, *, fetch: bool) -> Sequence[Sequence[Any]]:
        """Through the cursor, because the adapter's own result table guesses a type for every cell."""
        cursor = adapter.connections.add_query(sql)[1]
        return cursor.fetchall() if fetch else []

    def read(self, adapter: Any, sql: str, columns: Columns) -> pd.DataFrame:
        """The result of a query that selects `columns`."""
        return to_frame(self.execute(adapter, sql, fetch=True), columns)

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """A schema's tables and views in lower case, and whether each is a view; none if there is no such schema."""
        sql = f"""select lower(table_name), table_type from information_schema.tables
            where lower(table_catalog) = lower({self.literal(database)})
                and lower(table_schema) = lower({self.literal(schema)})"""
        return {name: kind == "VIEW" for name, kind in self.execute(adapter, sql, fetch=True)}

    def quote_text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def literal(self, value: Value) -> str:
        """Times become UTC without a zone, as history stores them; a number that is not finite becomes NULL."""
        if value is None:
            return "null"
        if isinstance(value, str):
            return self.quote_text(value.replace("\0", "\N{REPLACEMENT CHARACTER}"))
        if isinstance(value, datetime):
            return f"cast('{value.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}' as {self.timestamp_type})"
        if isinstance(value, int):
            return str(value).lower()
        return f"{value:.17e}" if math.isfinite(value) else "null"

    def list(self, values: Iterable[Value]) -> str:
        return f"({', '.join(map(self.literal, values))})"

    def from_times(self, column: str, since: Mapping[str, datetime]) -> str:
        """A condition that gives each dataset a constant bound. Datasets that share a schedule share a term."""
        names_by_time: dict[datetime, set[str]] = {}
        for name, time in since.items():
            names_by_time.setdefault(time, set()).add(name)
        terms = (
            f"dataset in {self.list(sorted(names))} and {column} >= {self.literal(time)}"
            for time, names in names_by_time.items()
        )
        return f"({' or '.join(terms) or '1 = 0'})"

    def inserts(self, relation: str, columns: Iterable[str], rows: Iterable[Sequence[Value]]) -> Iterator[str]:
        """As few statements as hold the rows within the size limit."""
        head = f"insert into {relation} ({', '.join(columns)}) values\n"
        room = self.max_statement_bytes - len(head.encode())
        batch: list[str] = []
        used = 0
        for row in map(self.list, rows):
            size = len(row.encode()) + len(",\n")
            if batch and used + size > room:
                yield head + ",\n".join(batch)
                batch, used = [], 0
            batch.append(row)
            used += size
        if batch:
            yield head + ",\n".join(batch)
