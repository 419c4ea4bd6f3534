"""Scans as records, and what they say about their dataset."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from dbt_assay.model.config.scope import Subject

Scan = Mapping[str, Any]  # A row of `history.SCANS`.


def subject_of(scan: Scan) -> Subject:
    """Returns the dataset as this scan describes it."""
    return Subject(scan["dataset"], scan["project"], tuple(lineage_of(scan).get("tags", ())))


def lineage_of(scan: Scan) -> dict[str, Any]:
    return dict(json.loads(scan["lineage"] or "{}"), node_id=scan["node_id"])


def scan_ids_of(scans: Iterable[Scan]) -> frozenset[str]:
    return frozenset(scan["scan_id"] for scan in scans)


def since_last_change(scans: Sequence[Scan], setting: Callable[[Scan], object]) -> Sequence[Scan]:
    """Returns the last scans, oldest first, that all have the same `setting` as the very last."""
    present = setting(scans[-1])
    return list(takewhile(lambda scan: setting(scan) == present, reversed(scans)))[::-1]


def folded(names: str | Sequence[str] | None) -> list[str]:
    """Returns the columns that a setting names, as a list in folded case."""
    return [name.casefold() for name in ([names] if isinstance(names, str) else names or [])]
