from collections.abc import Sequence
from typing import Any

from dbt_assay.store.dialect import Dialect


class Databricks(Dialect):
    """Also Apache Spark. Each statement commits by itself, and only Unity Catalog has an information schema."""

    timestamp_type = "timestamp_ntz"

    def begin(self, adapter: Any) -> None:
        self.execute(adapter, "select 1", fetch=False)

    def commit(self, adapter: Any) -> None:
        pass

    def execute(self, adapter: Any, sql: str, *, fetch: bool) -> Sequence[Sequence[Any]]:
        cursor = adapter.connections.add_query(sql, auto_begin=False)[1]
        return [tuple(row) for row in cursor.fetchall()] if fetch else []

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """The listing does not tell views from tables. It need not, since a write to a view is refused here."""
        catalog = f" in {backticked(database)}" if database else ""
        schemas = self.execute(adapter, f"show schemas{catalog}", fetch=True)
        if schema.lower() not in {row[0].strip("`").lower() for row in schemas}:
            return {}
        path = ".".join(backticked(part) for part in (database, schema) if part)
        return {row[1].lower(): False for row in self.execute(adapter, f"show tables in {path}", fetch=True)}

    def quote_text(self, text: str) -> str:
        """Spark substitutes `${name}` even inside a literal."""
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


DIALECT = Databricks()
