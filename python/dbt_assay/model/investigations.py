"""The result of an investigation, whether it read the dataset or history. Shares are percentages."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

SCORES = ("expanded_pattern", "compressed_pattern", "frequency", "length", "special_characters", "spaces")


@dataclass(frozen=True)
class InvestigatedValue:
    value: str
    row_count: int
    share: float | None
    broken_rules: list[str]
    flags: list[str]  # Such as date, number or credit_card: see docs/investigate.md.
    scores: dict[str, float | None]  # For each of `SCORES`: from 1 (usual) to 0 (odd), or None if it is not known.


@dataclass(frozen=True)
class Pattern:
    kind: Literal["compressed", "expanded"]
    pattern: str
    row_count: int
    share: float | None
    is_estimate: bool


@dataclass(frozen=True)
class ColumnInvestigation:
    column_name: str
    patterns: list[Pattern]  # Compressed, then expanded; the most frequent first.
    values: list[InvestigatedValue]  # The most frequent first.
    is_sensitive: bool = False  # This and the two counts are not known from history.
    empty_count: int | None = None
    distinct_count: int | None = None


@dataclass(frozen=True)
class InvestigatedRule:
    name: str
    severity: str
    description: str | None
    columns: list[str]  # The columns that the rule reads.
    violations: int
    share: float | None
    rows: list[dict[str, str | None]]  # A sample of the violating rows. A private column shows "(masked)".


@dataclass(frozen=True)
class Investigation:
    dataset: str
    row_count: int
    read_from: datetime | None
    read_to: datetime | None
    columns: list[str]
    columns_to_look_at: list[str]  # The columns that broken rules read, the one with most violations first.
    rules: list[InvestigatedRule]  # The most violated first.
    column: ColumnInvestigation | None
