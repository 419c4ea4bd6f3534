import math
from typing import Any

from dbt_assay.store.dialect import Dialect, Value

_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r"})


class Snowflake(Dialect):
    """The adapter commits each statement and ignores its own `begin` and `commit`, so these are sent as SQL."""

    timestamp_type = "timestamp_ntz"
    opening = ("begin",)

    def begin(self, adapter: Any) -> None:
        """Reading the handle is what connects."""
        _ = adapter.connections.get_thread_connection().handle

    def commit(self, adapter: Any) -> None:
        self.execute(adapter, "commit", fetch=False)

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """Each database has an information schema of its own, and history may lie outside the profile's."""
        catalog = adapter.Relation.create(database, quote_policy=adapter.config.quoting).render()
        sql = f"""select lower(table_name), table_type from {catalog}.information_schema.tables
            where table_schema in {self.list([schema, schema.upper()])}"""
        return {name: kind == "VIEW" for name, kind in self.execute(adapter, sql, fetch=True)}

    def quote_text(self, text: str) -> str:
        return super().quote_text(text.translate(_ESCAPES))

    def literal(self, value: Value) -> str:
        """A bare `1e-18` is a fixed-point number, and a `values` column of those overflows beside a large one."""
        if isinstance(value, float) and math.isfinite(value):
            return f"cast('{value:.17e}' as double)"
        return super().literal(value)


DIALECT = Snowflake()
