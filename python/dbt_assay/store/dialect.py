"""The base class for warehouses. Each module in engines/ subclasses it, and overrides what differs there."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa

from dbt_assay.model.frames import Columns, to_frame

Value = str | int | float | bool | datetime | None
Rows = Sequence[Sequence[Any]]

# The Arrow types of exported times.
TIME = pa.time64("us")
TIMESTAMP = pa.timestamp("us")
TIMESTAMP_UTC = pa.timestamp("us", "UTC")

FIRST_BATCH_ROWS = 100
MAX_BATCH_ROWS = 20_000
BATCH_BYTES = 4_000_000
MAX_ERROR_LENGTH = 300
_DBT_ERROR_HEADING = re.compile(r"^(?:(?:Database|Runtime) Error\s+)+")


@dataclass(frozen=True)
class Location:
    """Where a table or view is."""

    database: str | None
    schema: str
    identifier: str


class Dialect:
    """Speaks standard SQL through a dbt adapter."""

    max_statement_bytes = 500_000
    max_result_rows = 300_000  # How many rows of history a check reads at once.
    is_exclusive = False  # Whether one process's connection shuts out every other process.
    has_locks = False  # Whether `try_lock` is implemented.
    begin_statements: tuple[str, ...] = ()  # These start a transaction for a write, if the adapter starts none.
    text_type = "varchar"
    timestamp_type = "timestamp"  # Without a time zone.

    # A regex whose group is the column's name, in the error for a column that does not exist.
    unknown_column_error = r'column "([^"]+)" (?:not found|does not exist)'
    # A regex for the parts of an error that mean nothing to a user, such as positions in SQL that Assay wrote.
    error_noise = ""

    # The type in Parquet, by a regex for the warehouse's type in lower case. The first match wins. Decimals need no
    # entry, and other types without one are exported as text. A warehouse without any entries cannot export.
    export_types: ClassVar[Mapping[str, pa.DataType]] = {}
    # By the same kind of regex, the SQL that selects a column `{0}` for export, if the default will not do.
    export_conversions: ClassVar[Mapping[str, str]] = {}
    writes_parquet = False  # Whether exports go through `write_parquet` instead of `read_batches`.

    # Connections and transactions

    def begin(self, adapter: Any) -> None:
        """Opens the connection, and a transaction if the warehouse has them."""
        adapter.connections.begin()

    def commit(self, adapter: Any) -> None:
        if adapter.connections.get_thread_connection().transaction_open:
            adapter.connections.commit()

    def recover(self, adapter: Any) -> None:
        """Makes the connection usable again after a statement has failed. Raises if the connection is lost."""
        self.execute(adapter, "select 1", fetch=False)

    def close(self, adapter: Any) -> None:
        adapter.connections.cleanup_all()

    def try_lock(self, adapter: Any, key: int) -> bool:
        """Takes a lock for the rest of the transaction. Returns False if another connection holds it."""
        raise NotImplementedError

    # Queries

    def execute(self, adapter: Any, sql: str, *, fetch: bool) -> Rows:
        """Uses the driver's cursor, because the adapter's own result table guesses a type for every cell."""
        _, cursor = adapter.connections.add_query(sql)
        return cursor.fetchall() if fetch else []

    def read(self, adapter: Any, sql: str, columns: Columns) -> pd.DataFrame:
        """Runs a query that selects `columns`, in that order."""
        return to_frame(self.execute(adapter, sql, fetch=True), columns)

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """Maps the lower-case name of each table and view to whether it is a view. A missing schema is empty."""
        sql = f"""select lower(table_name), table_type from information_schema.tables
            where lower(table_catalog) = lower({self.literal(database)})
                and lower(table_schema) = lower({self.literal(schema)})"""
        return {name: kind == "VIEW" for name, kind in self.execute(adapter, sql, fetch=True)}

    def summarize_error(self, message: str) -> str:
        """Cuts an error down to the line that says what is wrong, as a sentence."""
        message = _DBT_ERROR_HEADING.sub("", message.strip())
        message = re.sub(self.error_noise, "", message).strip()
        line = message.partition("\n")[0].rstrip()
        if len(line) > MAX_ERROR_LENGTH:
            return line[:MAX_ERROR_LENGTH] + "..."
        return line if line.endswith((".", "!", "?")) else line + "."

    def unknown_column(self, message: str) -> str | None:
        """The column that an error says does not exist. The usual wording counts too, since emulators use it."""
        match = re.search(self.unknown_column_error, message) or re.search(Dialect.unknown_column_error, message)
        return match[1] if match else None

    # Writing SQL

    def quote_name(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def quote_text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def literal(self, value: Value) -> str:
        """A time becomes UTC without a zone, as history stores it. A number that is not finite becomes NULL."""
        if value is None:
            return "null"
        if isinstance(value, str):
            return self.quote_text(value.replace("\0", "\N{REPLACEMENT CHARACTER}"))
        if isinstance(value, datetime):
            return f"cast('{value.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}' as {self.timestamp_type})"
        if isinstance(value, int):  # Booleans too.
            return str(value).lower()
        return f"{value:.17e}" if math.isfinite(value) else "null"

    def list(self, values: Iterable[Value]) -> str:
        """Literals in parentheses, for `in` or `values`."""
        return f"({', '.join(map(self.literal, values))})"

    def inserts(self, relation: str, columns: Iterable[str], rows: Iterable[Sequence[Value]]) -> Iterator[str]:
        """Yields as few insert statements as can hold the rows within `max_statement_bytes` each."""
        head = f"insert into {relation} ({', '.join(columns)}) values\n"
        available_bytes = self.max_statement_bytes - len(head.encode())
        batch: list[str] = []
        batch_bytes = 0
        for row in map(self.list, rows):
            row_bytes = len(row.encode()) + len(",\n")
            if batch and batch_bytes + row_bytes > available_bytes:
                yield head + ",\n".join(batch)
                batch, batch_bytes = [], 0
            batch.append(row)
            batch_bytes += row_bytes
        if batch:
            yield head + ",\n".join(batch)

    # Export

    def describe(self, adapter: Any, relation: str) -> Rows:
        """Returns a row for each column of a table or view. The row begins with the column's name and type."""
        raise NotImplementedError

    def read_batches(self, adapter: Any, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        """Yields a query's result in parts that fit in memory. The caller casts each part to `schema`."""
        raise NotImplementedError

    def write_parquet(self, adapter: Any, sql: str, path: str) -> int:
        """Has the warehouse write a query's result to a file on this machine, and returns the number of rows."""
        raise NotImplementedError


def fetch_in_batches(fetch: Callable[[int], pa.Table]) -> Iterator[pa.Table]:
    """Calls `fetch` with a number of rows until it returns none. The wider the rows are, the fewer it asks for."""
    batch_rows = FIRST_BATCH_ROWS
    while (table := fetch(batch_rows)).num_rows:
        yield table
        rows_that_fit = BATCH_BYTES * table.num_rows // max(table.nbytes, 1)
        batch_rows = max(1, min(4 * batch_rows, rows_that_fit, MAX_BATCH_ROWS))
