"""A request for part of the metric history."""

from dataclasses import dataclass
from datetime import datetime

NONE: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Need:
    """Some metrics of a dataset from a time on. The table's own figures come with any segments and columns."""

    dataset: str
    metrics: frozenset[str]
    since: datetime
    until: datetime | None = None
    segments: frozenset[str] | None = None  # None stands for all, here and in `columns`.
    columns: frozenset[str] | None = None
