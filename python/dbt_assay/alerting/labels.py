"""A column of text held as integer codes, like a pandas Categorical but with less overhead for each operation."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from dbt_assay.detection.arrays import Flags


@dataclass(frozen=True, eq=False)
class Labels:
    codes: np.ndarray  # Positions in `names`.
    names: np.ndarray  # The last name is None, whose code is -1.

    @classmethod
    def of(cls, texts: pd.Series | np.ndarray) -> Self:
        array = texts.array if isinstance(texts, pd.Series) else None
        codes, names = (array.codes, array.categories) if isinstance(array, pd.Categorical) else pd.factorize(texts)
        return cls(codes, np.array([*names.tolist(), None], dtype=object))

    @classmethod
    def repeated(cls, name: str | None, count: int) -> Self:
        return cls(np.full(count, -1 if name is None else 0), np.array([name, None], dtype=object))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        if all(part.names is parts[0].names for part in parts):
            return cls(np.concatenate([part.codes for part in parts]), parts[0].names)
        return cls.of(np.concatenate([part.names[part.codes] for part in parts]))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> "Labels":
        return Labels(self.codes[rows], self.names)

    @property
    def is_null(self) -> Flags:
        return self.codes < 0

    def equals(self, name: str | None) -> Flags:
        codes = [-1] if name is None else np.flatnonzero(self.names == name).tolist()
        flags: Flags = self.codes == codes[0] if codes else np.zeros(len(self), dtype=bool)
        return flags

    def is_in(self, names: Container[str | None]) -> Flags:
        return self.where(names.__contains__)

    def where(self, test: Callable[[Any], bool]) -> Flags:
        """Flags the rows whose label passes the test, which runs once for each label that occurs."""
        flags = self._occurs()
        flags[flags] = list(map(test, self.names[flags]))
        return flags.take(self.codes)

    def distinct(self) -> list[Any]:
        return list(self.names[self._occurs()])

    def tolist(self) -> list[Any]:
        return list(self.names[self.codes].tolist())

    def _occurs(self) -> Flags:
        flags = np.zeros(len(self.names), dtype=bool)
        flags[self.codes] = True
        return flags
