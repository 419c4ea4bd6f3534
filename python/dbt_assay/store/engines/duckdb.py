from collections.abc import Mapping
from typing import Any, ClassVar

import duckdb
import pandas as pd
import pyarrow as pa

from dbt_assay.model.frames import Columns, from_arrow
from dbt_assay.store.dialect import TIME, TIMESTAMP, TIMESTAMP_UTC, Dialect, Rows

# DuckDB runs in this process, and keeps every block that it has read until it meets its memory limit.
EXPORT_SETTINGS = {"memory_limit": "160MB", "threads": "2"}


class DuckDB(Dialect):
    is_exclusive = True
    max_result_rows = 1_000_000  # Results are read through Arrow, where a row takes a fifth of the memory.
    writes_parquet = True
    export_types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        "u?(tinyint|smallint|integer)|bigint": pa.int64(),
        "ubigint|u?hugeint": pa.decimal128(38, 0),
        "float|double": pa.float64(),
        "date": pa.date32(),
        "time": TIME,
        "timestamp(_s|_ms|_ns)?": TIMESTAMP,
        "timestamp with time zone": TIMESTAMP_UTC,
        "blob": pa.binary(),
    }
    # Nothing casts the columns after DuckDB has written them, so these must give exactly the types above.
    export_conversions: ClassVar[Mapping[str, str]] = {
        "u?(tinyint|smallint|integer)": "cast({0} as bigint)",
        "ubigint|u?hugeint": "cast({0} as decimal(38, 0))",
        "float": "cast({0} as double)",
        "timestamp_(s|ms|ns)": "cast({0} as timestamp)",
        r".*\]|(struct|map|union)\(.*": "cast(to_json({0}) as varchar)",
    }

    def recover(self, adapter: Any) -> None:
        """Some errors abort the transaction, and the adapter does not start another."""
        self.execute(adapter, "rollback", fetch=False)
        self.execute(adapter, "begin", fetch=False)

    def close(self, adapter: Any) -> None:
        """dbt-duckdb would keep its file locked until the process ends, and shut every other process out."""
        super().close(adapter)
        adapter.connections.close_all_connections()

    def read(self, adapter: Any, sql: str, columns: Columns) -> pd.DataFrame:
        return from_arrow(_cursor(adapter).sql(sql).to_arrow_table(), columns)

    def describe(self, adapter: Any, relation: str) -> Rows:
        return self.execute(adapter, f"describe select * from {relation}", fetch=True)

    def write_parquet(self, adapter: Any, sql: str, path: str) -> int:
        """The settings that this changes last until the connection closes."""
        # To keep the order of rows, DuckDB would hold finished row groups in memory.
        self.execute(adapter, "set preserve_insertion_order = false", fetch=False)
        # With statistics, a column is declared NOT NULL in those files where it happens to have no NULL.
        self.execute(adapter, "set disabled_optimizers = 'statistics_propagation'", fetch=False)
        copy = f"copy ({sql}) to {self.literal(path)} (format parquet)"
        profile_settings = {
            name: self.execute(adapter, f"select current_setting('{name}')", fetch=True)[0][0]
            for name in EXPORT_SETTINGS
        }
        try:
            return _copy(adapter, copy, EXPORT_SETTINGS)
        except duckdb.OutOfMemoryException:
            # The rows are very wide, or the model is a view whose query cannot spill to disk.
            self.recover(adapter)
            return _copy(adapter, copy, profile_settings)


def _copy(adapter: Any, sql: str, settings: Mapping[str, object]) -> int:
    for name, value in settings.items():
        _cursor(adapter).execute(f"set {name} = '{value}'")
    return int(_cursor(adapter).execute(sql).fetchall()[0][0])


def _cursor(adapter: Any) -> Any:
    return adapter.connections.get_thread_connection().handle.cursor()


DIALECT = DuckDB()
