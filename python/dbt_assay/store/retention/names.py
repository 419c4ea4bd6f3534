"""Which stored rows are a dataset's, though they bear its name at the time. `_named_history` reads them so."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.edits import any_of

_ALIASES: Columns = {"dimension": "text", "dataset": "text", "first_at": "timestamp", "last_at": "timestamp"}


@dataclass(frozen=True)
class Tenure:
    """A name, and when the dataset bore it, by the real clock."""

    name: str
    start: datetime | None = None
    end: datetime | None = None

    def holds(self, name: str | None, time: datetime) -> bool:
        return name == self.name and (not self.start or time >= self.start) and (not self.end or time < self.end)


@dataclass(frozen=True)
class Names:
    dialect: Dialect
    renames: dict[str, tuple[str, datetime]]  # By previous name: the dataset that claims it, and since when.

    @classmethod
    def read(cls, warehouse: Warehouse) -> Self:
        rest = f"""from (
                select dimension, dataset, min(recorded_at) as first_at, max(recorded_at) as last_at
                from {warehouse.relation(HISTORY)} where record = 'alias' group by dimension, dataset
            ) as aliases order by last_at desc, dataset"""
        renames: dict[str, tuple[str, datetime]] = {}
        for row in to_records(warehouse.select(_ALIASES, rest)):
            dataset, since = renames.get(row["dimension"], (row["dataset"], row["first_at"]))
            renames[row["dimension"]] = (dataset, min(since, row["first_at"]))
        return cls(warehouse.dialect, renames)

    def present(self, name: str, recorded_at: datetime) -> str:
        """The name under which the views show a row."""
        dataset, since = self.renames.get(name, (name, recorded_at))
        return dataset if recorded_at < since else name

    def shown(self, dataset: str) -> list[Tenure]:
        """Those whose rows the views show under this name."""
        start = self.renames[dataset][1] if dataset in self.renames else None
        return [Tenure(dataset, start), *self._before(dataset, None)]

    def every(self, dataset: str) -> list[Tenure]:
        """Also the previous names of its previous names."""
        tenures = self.shown(dataset)
        for tenure in tenures:  # Grows on the way.
            if tenure.end:
                tenures += self._before(tenure.name, tenure.end)
        return tenures

    def condition(self, tenures: list[Tenure]) -> str:
        literal = self.dialect.literal
        return any_of(
            f"dataset = {literal(tenure.name)}"
            + (f" and recorded_at >= {literal(tenure.start)}" if tenure.start else "")
            + (f" and recorded_at < {literal(tenure.end)}" if tenure.end else "")
            for tenure in tenures
        )

    def _before(self, name: str, end: datetime | None) -> Iterator[Tenure]:
        for previous, (dataset, since) in self.renames.items():
            if dataset == name and (end is None or since < end):
                yield Tenure(previous, end=since)
