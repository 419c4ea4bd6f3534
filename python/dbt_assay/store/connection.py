"""A connection made from the project's own dbt profile, without parsing the project."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pandas as pd
from dbt.adapters.factory import get_adapter_class_by_name
from dbt.config.runtime import RuntimeConfig
from dbt.mp_context import get_mp_context

from dbt_assay.model.errors import NoHistoryError, WarehouseError, message_of
from dbt_assay.model.frames import Columns
from dbt_assay.store.dialect import Dialect, Location, Value
from dbt_assay.store.engines import dialect_of
from dbt_assay.store.location import VIEWS


@dataclass(frozen=True)
class Warehouse:
    """An open connection. Its methods take the package's models by name, such as "assay_events"."""

    adapter: Any
    dialect: Dialect
    locations: dict[str, Location]
    # `Dialect.relations` by database and schema, so that each is listed once.
    _listings: dict[tuple[str | None, str], dict[str, bool]] = field(default_factory=dict)

    def relation(self, model: str) -> str:
        """The model's name for SQL, quoted as dbt quotes it. Refuses a table that `dbt clone` has made a view."""
        name = self._render(self.locations[model])
        if self._is_clone(model):
            raise NoHistoryError(
                f'The target "{self.adapter.config.target_name}" has no history of its own: {name} is a view, as '
                "`dbt clone` leaves it, and leads to another target's. Run `assay scan` first."
            )
        return name

    def exists(self, model: str) -> bool:
        """A view that `dbt clone` left in the place of a table does not count."""
        location = self.locations[model]
        return location.identifier.lower() in self._listing(location) and not self._is_clone(model)

    def owner(self, marker: Location) -> str | None:
        """The target that a marker table names, or None if there is no such table. See `Places`."""
        if marker.identifier.lower() not in self._listing(marker):
            return None
        rows = self.select({"owner_identity": "text"}, f"from {self._render(marker)}")
        return ", ".join(rows["owner_identity"])

    def select(self, columns: Columns, clauses: str) -> pd.DataFrame:
        """Runs `select <columns> <clauses>`, where `clauses` begins with `from`."""
        with _errors_as("The warehouse refused a statement"):
            return self.dialect.read(self.adapter, f"select {', '.join(columns)} {clauses}", columns)

    def append(self, model: str, columns: Iterable[str], rows: Iterable[Sequence[Value]]) -> None:
        self.write(self.dialect.inserts(self.relation(model), columns, rows))

    def write(self, statements: Iterable[str]) -> None:
        """Runs the statements in order and commits. Without transactions, each one commits by itself."""
        for statement in chain(self.dialect.begin_statements, statements):
            with _errors_as("The warehouse refused a statement"):
                self.dialect.execute(self.adapter, statement, fetch=False)
        with _errors_as("The warehouse refused a commit"):
            self.dialect.commit(self.adapter)

    def try_lock(self, key: int) -> bool:
        with _errors_as("The warehouse refused a lock"):
            return self.dialect.try_lock(self.adapter, key)

    def refusal(self, sql: str) -> str | None:
        """Tries a statement. Returns the warehouse's error message, or None if it ran."""
        try:
            self.dialect.execute(self.adapter, sql, fetch=False)
        except Exception as error:
            self._recover()
            return message_of(error)
        return None

    def column_names(self, source: str) -> list[str]:
        """The names of the columns of a relation or subquery. The list is empty if the warehouse cannot read it."""
        sql = f"select * from {source} where 1 = 0"
        try:
            return [column.name for column in self.adapter.get_column_schema_from_query(sql)]
        except Exception:
            self._recover()
            return []

    def _render(self, location: Location) -> str:
        relation = self.adapter.Relation.create(
            location.database, location.schema, location.identifier, quote_policy=self.adapter.config.quoting
        )
        return str(relation.render())

    def _is_clone(self, model: str) -> bool:
        location = self.locations[model]
        return model not in VIEWS and self._listing(location).get(location.identifier.lower(), False)

    def _listing(self, location: Location) -> dict[str, bool]:
        schema = (location.database, location.schema)
        if schema not in self._listings:
            with _errors_as(f"Cannot list the schema {location.schema}"):
                self._listings[schema] = self.dialect.relations(self.adapter, *schema)
        return self._listings[schema]

    def _recover(self) -> None:
        with _errors_as("The warehouse stopped answering"):
            self.dialect.recover(self.adapter)


@contextmanager
def connect(config: RuntimeConfig, locations: dict[str, Location]) -> Iterator[Warehouse]:
    dialect = dialect_of(config.credentials.type)
    adapter_class: Any = get_adapter_class_by_name(config.credentials.type)
    adapter = adapter_class(config, get_mp_context())
    try:
        with adapter.connection_named("assay"):
            with _errors_as(f'Cannot connect to the target "{config.target_name}"'):
                dialect.begin(adapter)
            yield Warehouse(adapter, dialect, locations)
    finally:
        dialect.close(adapter)


@contextmanager
def _errors_as(heading: str) -> Iterator[None]:
    """Turns every exception into a `WarehouseError`, because dbt, its adapters and their drivers share no class."""
    try:
        yield
    except Exception as error:
        raise WarehouseError(f"{heading}: {message_of(error)}") from error
