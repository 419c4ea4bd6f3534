"""A request for part of the metric history."""

from dataclasses import dataclass
from datetime import datetime

# As `segments` or `columns`, this asks for the figures of the whole table alone.
TABLE_ONLY: frozenset[str] = frozenset()


@dataclass(frozen=True)
class MetricQuery:
    """Some metrics of one dataset over a span of time. The figures of the whole table are always included."""

    dataset: str
    metrics: frozenset[str]
    since: datetime
    until: datetime | None = None
    segments: frozenset[str] | None = None  # None asks for every segment.
    columns: frozenset[str] | None = None  # None asks for every column.
