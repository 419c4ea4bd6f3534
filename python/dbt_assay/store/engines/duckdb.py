from typing import Any

import pandas as pd

from dbt_assay.model.frames import Columns, from_arrow
from dbt_assay.store.dialect import Dialect


class DuckDB(Dialect):
    is_exclusive = True
    max_result_rows = 1_000_000  # Read by column, a row takes a fifth of the memory.

    def read(self, adapter: Any, sql: str, columns: Columns) -> pd.DataFrame:
        cursor = adapter.connections.get_thread_connection().handle.cursor()
        return from_arrow(cursor.sql(sql).to_arrow_table(), columns)

    def recover(self, adapter: Any) -> None:
        """Some errors abort the transaction, and the adapter leaves it so."""
        self.execute(adapter, "rollback", fetch=False)
        self.execute(adapter, "begin", fetch=False)


DIALECT = DuckDB()
