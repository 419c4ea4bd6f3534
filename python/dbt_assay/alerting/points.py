"""Rows of history as plain arrays.

A check takes hundreds of small steps for each dataset. For a dataset of a dozen columns, the same steps take about 15
times as long on a pandas frame and 3 times as long on a pyarrow table, because of their overhead for each call.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from dbt_assay.alerting.labels import Labels
from dbt_assay.detection.arrays import Flags, Ints
from dbt_assay.model.frames import to_datetimes

Point = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Points:
    """Columns of one length: text as `Labels`, times as UTC without a zone, and the rest as numbers or flags."""

    columns: Mapping[str, Any]

    @staticmethod
    def of(frame: pd.DataFrame) -> "Points":
        return Points({str(name): _array(column) for name, column in frame.items()})

    @staticmethod
    def concat(parts: Sequence["Points"]) -> "Points":
        """Returns the rows of all the parts, with the columns of the first."""
        columns = {name: [part[name] for part in parts] for name in parts[0].columns}
        return Points(
            {
                name: Labels.concat(pieces) if isinstance(pieces[0], Labels) else np.concatenate(pieces)
                for name, pieces in columns.items()
            }
        )

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def assign(self, **columns: Any) -> "Points":
        return Points({**self.columns, **columns})

    def only(self, names: Iterable[str]) -> "Points":
        return Points({name: self[name] for name in names})

    def take(self, rows: np.ndarray | slice) -> "Points":
        return Points({name: column[rows] for name, column in self.columns.items()})

    def where(self, flags: Flags) -> "Points":
        return self if flags.all() else self.take(np.flatnonzero(flags))

    def oldest_first(self) -> "Points":
        return self.take(np.argsort(self["observed_at"], kind="stable"))

    def groups(self, names: Sequence[str]) -> Ints:
        """Numbers each combination of these columns from 0, in the order in which they first occur."""
        key = np.zeros(len(self), dtype=np.int64)
        for name in names:
            column = self[name]
            codes, distinct = (column.codes, column.names) if isinstance(column, Labels) else pd.factorize(column)
            key *= len(distinct)
            key += codes
        return pd.factorize(key)[0]

    def find_in(self, other: "Points", names: Sequence[str]) -> Ints:
        """Returns for each point the first row of `other` that agrees in these columns, or -1 if none does."""
        groups = Points.concat([other.only(names), self.only(names)]).groups(names)
        rows = first_rows(groups)[groups[len(other) :]]
        return np.where(rows < len(other), rows, -1)

    def values(self, name: str) -> list[Any]:
        """Returns a column as plain Python values, with None for whatever is missing."""
        column = self[name]
        if isinstance(column, Labels):
            return column.tolist()
        if column.dtype.kind == "M":
            return to_datetimes(column)
        return [None if value != value else value for value in column.tolist()]

    def records(self) -> list[Point]:
        rows = zip(*map(self.values, self.columns), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]


NO_POINTS = Points({})


def by_dataset(frame: pd.DataFrame) -> Mapping[str, Points]:
    """Splits the rows by dataset, and keeps their order. A dataset that the frame lacks has no points."""
    datasets, points = Labels.of(frame["dataset"]), Points.of(frame.drop(columns="dataset"))
    nothing = points.take(np.arange(0))
    rows = np.split(np.argsort(datasets.codes, kind="stable"), np.cumsum(np.bincount(datasets.codes)))
    return defaultdict(lambda: nothing, zip(datasets.names, map(points.take, rows[:-1]), strict=False))


def first_rows(groups: Ints) -> Ints:
    """Returns the row where each group first occurs. The groups must be numbered as by `Points.groups`."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def take_or_nan(values: np.ndarray, rows: Ints) -> np.ndarray:
    """Returns the values at the rows that `find_in` gave, and NaN where it found none."""
    return np.append(values, np.nan)[rows]


def to_datetime64(time: datetime | None) -> np.datetime64:
    """Returns a time as points hold it. None becomes NaT, with which every comparison is false."""
    return np.datetime64(time and time.astimezone(UTC).replace(tzinfo=None), "us")


def _array(column: pd.Series) -> Labels | np.ndarray:
    if column.dtype.kind == "M":
        return column.to_numpy("datetime64[us]")
    return Labels.of(column) if column.dtype.kind == "O" else column.to_numpy()
