"""The result of `assay prune` and `assay forget`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Affected:
    """How many rows of one kind are deleted or rewritten in one table."""

    table: str
    action: Literal["delete", "rewrite"]
    what: str
    rows: int


@dataclass(frozen=True)
class Removal:
    """What the command did. If `is_done` is false, this was a dry run and it is what the command would do."""

    is_done: bool
    changes: list[Affected]
    notes: list[str]
