"""The result of comparing two datasets."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Diff:
    """One run of a diff model, which compares `dataset`, its target, with `source`. The counts are of rows."""

    model_id: str
    dataset: str
    source: str
    project: str | None = None
    scan_id: str
    scanned_at: datetime
    recorded_at: datetime
    new: int = 0
    missing: int = 0
    changed: int = 0
    columns: int = 0  # How many columns are added, missing or of another type.
    changed_by_column: dict[str, int] = field(default_factory=dict, hash=False)
