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
    adapter: Any
    dialect: Dialect
    locations: dict[str, Location]
    _listings: dict[tuple[str | None, str], dict[str, bool]] = field(default_factory=dict)

    def relation(self, model: str) -> str:
        """One of the package's models, quoted as dbt quotes it. A table that is only a view of another is refused."""
        name = self._rendered(self.locations[model])
        if self._is_clone(model):
            raise NoHistoryError(
                f'The target "{self.adapter.config.target_name}" has no history of its own: {name} is a view, as '
                "`dbt clone` leaves it, and leads to another target's. Run `assay scan` first."
            )
        return name

    def exists(self, model: str) -> bool:
        """A view in the place of a table does not count."""
        location = self.locations[model]
        return location.identifier.lower() in self._listing(location) and not self._is_clone(model)

    def owner(self, marker: Location) -> str | None:
        """The target that a marker table names; None if there is no such table."""
        if marker.identifier.lower() not in self._listing(marker):
            return None
        return ", ".join(self.select({"owner_identity": "text"}, f"from {self._rendered(marker)}")["owner_identity"])

    def select(self, columns: Columns, rest: str) -> pd.DataFrame:
        """Runs `select <columns> <rest>`."""
        with _reporting("The warehouse refused a statement"):
            return self.dialect.read(self.adapter, f"select {', '.join(columns)} {rest}", columns)

    def append(self, model: str, columns: Iterable[str], rows: Iterable[Sequence[Value]]) -> None:
        self.write(self.dialect.inserts(self.relation(model), columns, rows))

    def write(self, statements: Iterable[str]) -> None:
        """Runs and commits them in order: all or none where there are transactions, and otherwise one by one."""
        for statement in chain(self.dialect.begin_statements, statements):
            with _reporting("The warehouse refused a statement"):
                self.dialect.execute(self.adapter, statement, fetch=False)
        with _reporting("The warehouse refused a commit"):
            self.dialect.commit(self.adapter)

    def try_lock(self, key: int) -> bool:
        with _reporting("The warehouse refused a lock"):
            return self.dialect.try_lock(self.adapter, key)

    def refusal(self, sql: str) -> str | None:
        """Runs a query for its error alone: the warehouse's message, or None if it ran."""
        try:
            self.dialect.execute(self.adapter, sql, fetch=False)
        except Exception as error:
            self._recover()
            return message_of(error)
        return None

    def column_names(self, sql: str) -> list[str]:
        """Those of a query's result; none if it is refused."""
        try:
            return [column.name for column in self.adapter.get_column_schema_from_query(sql)]
        except Exception:
            self._recover()
            return []

    def _rendered(self, location: Location) -> str:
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
            with _reporting(f"Cannot list the schema {location.schema}"):
                self._listings[schema] = self.dialect.relations(self.adapter, *schema)
        return self._listings[schema]

    def _recover(self) -> None:
        with _reporting("The warehouse stopped answering"):
            self.dialect.recover(self.adapter)


@contextmanager
def connect(config: RuntimeConfig, locations: dict[str, Location]) -> Iterator[Warehouse]:
    dialect = dialect_of(config.credentials.type)
    adapter_class: Any = get_adapter_class_by_name(config.credentials.type)
    adapter = adapter_class(config, get_mp_context())
    try:
        with adapter.connection_named("assay"):
            with _reporting(f'Cannot connect to the target "{config.target_name}"'):
                dialect.begin(adapter)
            yield Warehouse(adapter, dialect, locations)
    finally:
        dialect.close(adapter)


@contextmanager
def _reporting(what: str) -> Iterator[None]:
    """dbt, its adapters and their drivers share no exception class."""
    try:
        yield
    except Exception as error:
        raise WarehouseError(f"{what}: {message_of(error)}") from error
