from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.dialect import TIME, TIMESTAMP, TIMESTAMP_UTC, Dialect, Rows

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})


class BigQuery(Dialect):
    """Each statement is a job of its own: there is no cursor and no transaction."""

    # The limit is 1 MB, with dbt's comment. A table takes only 25 inserts in 10 seconds, so they should be large.
    max_statement_bytes = 900_000
    text_type = "string"
    timestamp_type = "datetime"
    unknown_column_error = r"Unrecognized name: `?(\w+)"
    error_noise = r" at \[\d+:\d+\]"
    export_types: ClassVar[Mapping[str, pa.DataType]] = {
        "bool(ean)?": pa.bool_(),
        "integer|int64": pa.int64(),
        "float(64)?": pa.float64(),
        "numeric": pa.decimal128(38, 9),
        "date": pa.date32(),
        "time": TIME,
        "datetime": TIMESTAMP,
        "timestamp": TIMESTAMP_UTC,
        "bytes": pa.binary(),
    }
    export_conversions: ClassVar[Mapping[str, str]] = {
        "array|record|struct|json|range": "if({0} is null, null, to_json_string({0}))",
        "geography": "st_astext({0})",
    }

    def begin(self, adapter: Any) -> None:
        """Reading the handle opens the connection."""
        _ = adapter.connections.get_thread_connection().handle

    def commit(self, adapter: Any) -> None:
        pass

    def execute(self, adapter: Any, sql: str, *, fetch: bool) -> Rows:
        _, result = adapter.connections.raw_execute(sql)
        return [row.values() for row in result] if fetch else []

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """Asks the API, which is free. The adapter's own listing would take a lack of access for an empty dataset."""
        client = adapter.connections.get_thread_connection().handle
        try:
            tables = client.list_tables(f"{database}.{schema}")
            return {table.table_id.lower(): table.table_type == "VIEW" for table in tables}
        except Exception as error:
            if getattr(error, "code", None) == HTTPStatus.NOT_FOUND:
                return {}
            raise

    def quote_name(self, name: str) -> str:
        return f"`{name}`"

    def quote_text(self, text: str) -> str:
        return "'" + text.translate(_ESCAPES) + "'"

    def describe(self, adapter: Any, relation: str) -> Rows:
        _, result = adapter.connections.raw_execute(f"select * from {relation} limit 0")
        return [(field.name, "array" if field.mode == "REPEATED" else field.field_type) for field in result.schema]

    def read_batches(self, adapter: Any, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        _, result = adapter.connections.raw_execute(sql)
        for page in result.to_arrow_iterable():
            yield pa.Table.from_batches([page])


DIALECT = BigQuery()
