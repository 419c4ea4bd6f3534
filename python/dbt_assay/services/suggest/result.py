"""What `assay suggest` proposes."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Proposal:
    """One line of YAML to add, and the evidence for it."""

    column: str | None  # None for a setting of the dataset.
    key: str  # A setting, or a key of `expect`.
    value: Any
    evidence: str


@dataclass(frozen=True)
class Suggestion:
    """The proposals for one dataset, and where in the project's YAML they belong."""

    dataset: str
    block: str  # The top-level key in dbt's YAML: models, sources, seeds or snapshots.
    name: str  # The name of its entry in dbt's YAML.
    source: str | None = None
    version: str | float | None = None
    file: str | None = None  # The YAML file that already has an entry for it, if any.
    proposals: list[Proposal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
