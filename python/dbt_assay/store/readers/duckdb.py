from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import duckdb
import pyarrow as pa

from dbt_assay.store.readers.base import INSTANT, TIME, TIMESTAMP, Column, Unloader

# DuckDB runs in this process, and keeps every block that it has read until it meets its limit.
UNLOAD_SETTINGS = {"memory_limit": "160MB", "threads": "2"}


class DuckDB(Unloader):
    types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        "u?(tinyint|smallint|integer)|bigint": pa.int64(),
        "ubigint|u?hugeint": pa.decimal128(38, 0),
        "float|double": pa.float64(),
        "date": pa.date32(),
        "time": TIME,
        "timestamp(_s|_ms|_ns)?": TIMESTAMP,
        "timestamp with time zone": INSTANT,
        "blob": pa.binary(),
    }
    # `unload` has no cast after it, so these give the very types above.
    conversions: ClassVar[Mapping[str, str]] = {
        "u?(tinyint|smallint|integer)": "cast({0} as bigint)",
        "ubigint|u?hugeint": "cast({0} as decimal(38, 0))",
        "float": "cast({0} as double)",
        "timestamp_(s|ms|ns)": "cast({0} as timestamp)",
        r".*\]|(struct|map|union)\(.*": "cast(to_json({0}) as varchar)",
    }

    def _describe(self) -> Iterable[Sequence[Any]]:
        return self.rows(f"describe select * from {self.relation}")

    def unload(self, columns: Sequence[Column], rest: str, path: str) -> int:
        # Keeping the order holds finished row groups in memory. The settings end with the connection.
        self.rows("set preserve_insertion_order = false")
        # With statistics, a column is declared NOT NULL in those files where it happens to have no NULL.
        self.rows("set disabled_optimizers = 'statistics_propagation'")
        selected = ", ".join(f"{column.sql} as {self.quote(column.name)}" for column in columns)
        file = self.warehouse.dialect.literal(path)
        copy = f"copy (select {selected} from {self.relation} {rest}) to {file} (format parquet)"
        usual = {name: str(self.rows(f"select current_setting('{name}')")[0][0]) for name in UNLOAD_SETTINGS}
        try:
            return self._copy(copy, UNLOAD_SETTINGS)
        except duckdb.OutOfMemoryException:
            # Very wide rows, or a view whose query cannot spill.
            self.warehouse.dialect.recover(self.warehouse.adapter)
            return self._copy(copy, usual)

    def _copy(self, sql: str, settings: Mapping[str, str]) -> int:
        for name, value in settings.items():
            self._cursor().execute(f"set {name} = '{value}'")
        return int(self._cursor().execute(sql).fetchall()[0][0])

    def _cursor(self) -> Any:
        return self.warehouse.adapter.connections.get_thread_connection().handle.cursor()


READER = DuckDB
