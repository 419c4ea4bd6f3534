"""What `assay suggest` proposes."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Proposal:
    column: str | None  # None for a setting of the dataset.
    key: str  # A setting, or a key of `expect`.
    value: Any
    evidence: str


@dataclass(frozen=True)
class Suggestion:
    dataset: str
    block: str  # models, sources, seeds or snapshots.
    name: str  # Of its entry in dbt's YAML.
    source: str | None = None
    version: str | float | None = None
    file: str | None = None  # The one that holds its entry, if it has one.
    proposals: list[Proposal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
