import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.dialect import TIME, TIMESTAMP, TIMESTAMP_UTC, Dialect, Rows, Value

_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r"})


class Snowflake(Dialect):
    """The adapter commits each statement and ignores its own `begin` and `commit`, so those are sent as SQL."""

    begin_statements = ("begin",)
    timestamp_type = "timestamp_ntz"
    unknown_column_error = r"""invalid identifier '"?([^'"]+)"""
    error_noise = r"^(?:\d+ \(\w+\):\s+|SQL compilation error:\s+)+|error line \d+ at position \d+\s*"
    export_types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        r"number\((\d|1[0-8]),0\)": pa.int64(),
        "float": pa.float64(),
        "date": pa.date32(),
        r"time(\(\d\))?": TIME,
        "timestamp_ntz.*": TIMESTAMP,
        "timestamp_l?tz.*": TIMESTAMP_UTC,
        "binary.*": pa.binary(),
    }
    export_conversions: ClassVar[Mapping[str, str]] = {
        # The driver's Arrow batches hold a decimal as a float, and a time in nanoseconds, which run out in 2262.
        r"number\(\d+,[1-9]\d*\)": "cast({0} as varchar)",
        r"time(\(\d\))?": "cast({0} as time(6))",
        "timestamp_ntz.*": "cast({0} as timestamp_ntz(6))",
        "timestamp_l?tz.*": "cast(convert_timezone('UTC', {0}) as timestamp_ntz(6))",
        "variant|(array|object|map).*": "to_json(cast({0} as variant))",
        "geography|geometry": "st_aswkt({0})",
    }

    def begin(self, adapter: Any) -> None:
        """Reading the handle opens the connection."""
        _ = adapter.connections.get_thread_connection().handle

    def commit(self, adapter: Any) -> None:
        self.execute(adapter, "commit", fetch=False)

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """Each database has its own information schema, and history may lie outside the profile's database."""
        catalog = adapter.Relation.create(database, quote_policy=adapter.config.quoting).render()
        sql = f"""select lower(table_name), table_type from {catalog}.information_schema.tables
            where table_schema in {self.list([schema, schema.upper()])}"""
        return {name: kind == "VIEW" for name, kind in self.execute(adapter, sql, fetch=True)}

    def quote_text(self, text: str) -> str:
        return super().quote_text(text.translate(_ESCAPES))

    def literal(self, value: Value) -> str:
        """Casts floats. A bare `1e-18` is fixed-point, and overflows beside a large number in a `values` column."""
        if isinstance(value, float) and math.isfinite(value):
            return f"cast('{value:.17e}' as double)"
        return super().literal(value)

    def describe(self, adapter: Any, relation: str) -> Rows:
        return self.execute(adapter, f"describe table {relation}", fetch=True)

    def read_batches(self, adapter: Any, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        _, cursor = adapter.connections.add_query(sql)
        if cursor.rowcount != 0:
            yield from cursor.fetch_arrow_batches()


DIALECT = Snowflake()
