"""A dataset's profile as `assay suggest` reads it: its last full scan, or all the periods of a delta dataset."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Figure:
    """One metric, summarized over the observations that have it."""

    total: float
    lowest: float
    highest: float
    observed_rows: float
    ended_total: float  # This and `ended_rows` leave out the period that is still running.
    ended_rows: float
    estimates: float  # How many of the observations are estimates.
    first_at: datetime
    last_at: datetime


@dataclass(frozen=True)
class Column:
    name: str
    type_class: str
    figures: dict[str, Figure] = field(default_factory=dict)  # By metric.
    counts: dict[str, dict[str, Figure]] = field(default_factory=dict)  # By metric, then by value or pattern.

    @property
    def rows(self) -> int:
        return round(self.figures["empty_count"].observed_rows)

    @property
    def filled(self) -> int:
        """The number of rows in which the column is not empty."""
        return self.rows - round(self.figures["empty_count"].total)


@dataclass(frozen=True)
class Profile:
    scanned_at: datetime
    is_delta: bool
    rows: int
    undated: int  # The rows of a delta dataset that lie in no period. Rules check them, but no profile has them.
    columns: list[Column]  # In the table's order. Derived, excluded and `sensitive` columns are left out.
