"""Reading a model in parts. The types come from the catalog, never from the values, so every file has the same."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.model.errors import AssayError
from dbt_assay.store.connection import Warehouse, message_of

TIMESTAMP, INSTANT, TIME = pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.time64("us")
BATCH_BYTES, FIRST_BATCH_ROWS, MAX_BATCH_ROWS = 4_000_000, 100, 20_000
_DECIMAL = re.compile(r"(?:decimal|numeric|number)\((\d+), ?(\d+)\)")
_MAX_PRECISION = 38


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    type: pa.DataType


def schema_of(columns: Iterable[Column]) -> pa.Schema:
    return pa.schema([(column.name, column.type) for column in columns])


class Reader(ABC):
    # By a regex for the warehouse's type, in lower case. The first match wins; what has none is written as text.
    types: ClassVar[Mapping[str, pa.DataType]]
    # The SQL that selects a column of such a type, where that is not just its name, or `as_text`.
    conversions: ClassVar[Mapping[str, str]] = {}
    as_text = "cast({0} as varchar)"

    def __init__(self, warehouse: Warehouse, relation: str) -> None:
        self.warehouse, self.relation = warehouse, relation

    @abstractmethod
    def _describe(self) -> Iterable[Sequence[Any]]:
        """A row for each column, which begins with its name and its type."""

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        return self.warehouse.dialect.execute(self.warehouse.adapter, sql, fetch=True)

    def columns(self) -> list[Column]:
        try:
            described = list(self._describe())
        except Exception as error:
            raise AssayError(f"{self.relation} cannot be read. Is it built? {message_of(error)}") from error
        return [self._column(name, kind.lower()) for name, kind, *_ in described]

    def _column(self, name: str, kind: str) -> Column:
        arrow_type = _look_up(self.types, kind) or _decimal(kind)
        template = _look_up(self.conversions, kind) or ("{0}" if arrow_type else self.as_text)
        return Column(name, template.format(self.quote(name)), arrow_type or pa.string())


class Unloader(Reader):
    """For a warehouse that can itself write a file on this machine."""

    @abstractmethod
    def unload(self, columns: Sequence[Column], rest: str, path: str) -> int:
        """Writes the result of `select <columns> from <the model> <rest>`, and returns the number of rows."""


class Streamer(Reader):
    @abstractmethod
    def _batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        """In whatever types the driver gives."""

    def stream(self, columns: Sequence[Column], rest: str) -> Iterator[pa.Table]:
        """The result of `select <columns> from <the model> <rest>`."""
        schema = schema_of(columns)
        selected = ", ".join(f"{column.sql} as assay_column_{index}" for index, column in enumerate(columns))
        for table in self._batches(f"select {selected} from {self.relation} {rest}", schema):
            if table.num_rows:
                yield table.rename_columns(schema.names).cast(schema)


def fetch_in_batches(fetch: Callable[[int], pa.Table]) -> Iterator[pa.Table]:
    """Asks for fewer rows at a time where they are wide."""
    size = FIRST_BATCH_ROWS
    while (table := fetch(size)).num_rows:
        yield table
        size = max(1, min(MAX_BATCH_ROWS, 4 * size, BATCH_BYTES * table.num_rows // max(table.nbytes, 1)))


def _look_up(table: Mapping[str, Any], kind: str) -> Any:
    return next((value for pattern, value in table.items() if re.fullmatch(pattern, kind, re.DOTALL)), None)


def _decimal(kind: str) -> pa.DataType | None:
    match = _DECIMAL.fullmatch(kind)
    if not match or not int(match[2]) <= int(match[1]) <= _MAX_PRECISION:
        return None
    return pa.decimal128(int(match[1]), int(match[2]))
