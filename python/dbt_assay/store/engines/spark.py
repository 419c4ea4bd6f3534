from typing import Any

from dbt_assay.store.dialect import Dialect, Rows


class Spark(Dialect):
    """Each statement commits by itself. The adapter cannot read a result in parts, so there is no export."""

    text_type = "string"
    timestamp_type = "timestamp_ntz"
    unknown_column_error = r"with name `([^`]+)` cannot be resolved"
    error_noise = r"; line \d+ pos \d+;?"

    def begin(self, adapter: Any) -> None:
        self.execute(adapter, "select 1", fetch=False)

    def commit(self, adapter: Any) -> None:
        pass

    def execute(self, adapter: Any, sql: str, *, fetch: bool) -> Rows:
        _, cursor = adapter.connections.add_query(sql, auto_begin=False)
        return [tuple(row) for row in cursor.fetchall()] if fetch else []

    def relations(self, adapter: Any, database: str | None, schema: str) -> dict[str, bool]:
        """Uses `show`, because only Unity Catalog has an information schema.

        `show` does not tell views from tables. That is safe, because Spark refuses a write to a view.
        """
        in_catalog = f" in {self.quote_name(database)}" if database else ""
        schemas = self.execute(adapter, f"show schemas{in_catalog}", fetch=True)
        if schema.lower() not in {row[0].strip("`").lower() for row in schemas}:
            return {}
        path = ".".join(self.quote_name(part) for part in (database, schema) if part)
        return {row[1].lower(): False for row in self.execute(adapter, f"show tables in {path}", fetch=True)}

    def quote_name(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def quote_text(self, text: str) -> str:
        """Escapes `${` too, because Spark substitutes `${name}` even inside a literal."""
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"


DIALECT = Spark()
