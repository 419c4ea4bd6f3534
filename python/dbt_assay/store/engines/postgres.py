from typing import Any

from dbt_assay.store.dialect import Dialect


class Postgres(Dialect):
    has_locks = True

    def try_lock(self, adapter: Any, key: int) -> bool:
        """A transaction's lock, unlike a session's, cannot be left behind in a connection pool."""
        self.execute(adapter, "set local idle_in_transaction_session_timeout = 0", fetch=False)
        return bool(self.execute(adapter, f"select pg_try_advisory_xact_lock({key})", fetch=True)[0][0])

    def quote_text(self, text: str) -> str:
        """An escape string means the same whatever `standard_conforming_strings` is set to."""
        return "E" + super().quote_text(text.replace("\\", "\\\\"))


DIALECT = Postgres()
