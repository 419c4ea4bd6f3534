"""Finds the stored rows of a dataset that has been renamed. A row keeps the name that the dataset had at the time.

The views give a present name only to the scans that they list, and follow one rename. Deleting must also reach labels
and aliases that have outlived their scan, events, and the names before a previous name. So this reads the `alias`
records itself, with the query of the macro `_named_history`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.statements import any_of

_RENAMES: Columns = {"previous_name": "text", "dataset": "text", "renamed_at": "timestamp"}


@dataclass(frozen=True)
class NameSpan:
    """A name, and the range of `recorded_at` in which it stood for one dataset. None leaves that side open."""

    name: str
    start: datetime | None = None
    end: datetime | None = None

    def covers(self, name: str | None, recorded_at: datetime) -> bool:
        return (
            name == self.name
            and (self.start is None or recorded_at >= self.start)
            and (self.end is None or recorded_at < self.end)
        )


@dataclass(frozen=True)
class Renames:
    new_names: dict[str, str]  # For each previous name, the dataset that claimed it last.
    renamed_at: dict[str, datetime]  # For each previous name, when it was first claimed. It is free from then on.

    @classmethod
    def read(cls, warehouse: Warehouse) -> Self:
        query = f"""from (
                select
                    dimension as previous_name,
                    dataset,
                    min(min(recorded_at)) over (partition by dimension) as renamed_at,
                    row_number() over (partition by dimension order by max(recorded_at) desc, dataset) as age
                from {warehouse.relation(HISTORY)}
                where record = 'alias'
                group by dimension, dataset
            ) as renames
            where age = 1"""
        rows = to_records(warehouse.select(_RENAMES, query))
        return cls(
            new_names={row["previous_name"]: row["dataset"] for row in rows},
            renamed_at={row["previous_name"]: row["renamed_at"] for row in rows},
        )

    def present_name(self, name: str, recorded_at: datetime) -> str:
        """Returns the name under which the views show a stored row."""
        is_renamed = name in self.new_names and recorded_at < self.renamed_at[name]
        return self.new_names[name] if is_renamed else name

    def spans_in_views(self, dataset: str) -> list[NameSpan]:
        """Returns the spans whose rows the views show under this name."""
        return [NameSpan(dataset, start=self.renamed_at.get(dataset)), *self._previous_spans(dataset)]

    def all_spans(self, dataset: str) -> list[NameSpan]:
        """Returns the spans of the views, and those of the previous names' own previous names."""
        spans = self.spans_in_views(dataset)
        for span in spans:  # The loop also visits the spans that it appends.
            if span.end:
                spans += self._previous_spans(span.name, before=span.end)
        return spans

    def _previous_spans(self, name: str, before: datetime | None = None) -> list[NameSpan]:
        return [
            NameSpan(previous, end=renamed_at)
            for previous, renamed_at in self.renamed_at.items()
            if self.new_names[previous] == name and (before is None or renamed_at < before)
        ]


def in_spans(dialect: Dialect, spans: Iterable[NameSpan]) -> str:
    """Returns the SQL condition that a row of history or of the events lies in one of these spans."""
    conditions = []
    for span in spans:
        condition = f"dataset = {dialect.literal(span.name)}"
        if span.start:
            condition += f" and recorded_at >= {dialect.literal(span.start)}"
        if span.end:
            condition += f" and recorded_at < {dialect.literal(span.end)}"
        conditions.append(condition)
    return any_of(conditions)
