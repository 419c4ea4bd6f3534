from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from dbt_assay.store.dialect import Dialect

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})


class BigQuery(Dialect):
    """Each statement is a job of its own: there is no cursor and no transaction."""

    # The limit is 1 MB, with dbt's comment. A table takes only 25 inserts in 10 seconds, so they should be few.
    max_statement_bytes = 900_000
    timestamp_type = "datetime"

    def begin(self, adapter: Any) -> None:
        adapter.connections.get_thread_connection().handle  # noqa: B018  (reading it opens the connection)

    def commit(self, adapter: Any) -> None:
        pass

    def execute(self, adapter: Any, sql: str, *, fetch: bool) -> Sequence[Sequence[Any]]:
        _, rows = adapter.connections.raw_execute(sql)
        return [row.values() for row in rows] if fetch else []

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """From the API, which is free. The adapter's own listing would take a lack of access for an empty dataset."""
        client = adapter.connections.get_thread_connection().handle
        try:
            tables = client.list_tables(f"{database}.{schema}")
            return {table.table_id.lower(): table.table_type == "VIEW" for table in tables}
        except Exception as error:
            if getattr(error, "code", None) == HTTPStatus.NOT_FOUND:
                return {}
            raise

    def quote_text(self, text: str) -> str:
        return "'" + text.translate(_ESCAPES) + "'"


DIALECT = BigQuery()
