"""Proposing `id` and `timestamp`."""

from datetime import timedelta

from dbt_assay.services.suggest.naming import is_key, is_key_of, says
from dbt_assay.services.suggest.profiles import Column, Profile
from dbt_assay.services.suggest.result import Proposal

_MIN_ROWS = 20
# A table whose newest row is older has no freshness to watch.
_MAX_AGE = timedelta(days=31)
_NOT_OF_THE_ROW = "birth|birthday|birthdate|dob|born|expir[a-z]+|due|end|until|valid_to|deleted|first|last"
# The names that date a row, the best first.
_OF_THE_ROW = (
    "created|creation|event|occurred|inserted",
    "loaded|ingested|synced|received",
    "updated|modified",
)


def propose_id(profile: Profile, name: str) -> Proposal | None:
    """A column that is unique by chance is no key, so its name must agree. `name` is the dataset's."""
    unique = [column for column in profile.columns if is_key(column.name) and _is_unique(column, profile)]
    fitting = [column for column in unique if is_key_of(column.name, name)]
    if not fitting and not profile.is_delta:
        fitting = [column for column in unique if column is profile.columns[0]]
    if not fitting or profile.undated:
        return None
    scope = " within each period" if profile.is_delta else ""
    return Proposal(None, "id", fitting[0].name, f"filled and unique{scope} in all {profile.rows:,} rows")


def propose_timestamp(profile: Profile) -> Proposal | None:
    candidates = [column for column in profile.columns if _dates_rows(column, profile)]
    named = (column for pattern in _OF_THE_ROW for column in candidates if says(column.name, pattern))
    chosen = next(named, candidates[0] if len(candidates) == 1 else None)
    if not chosen:
        return None
    evidence = f"filled in all {profile.rows:,} rows, and recent"
    if not says(chosen.name, _OF_THE_ROW[-1]):
        evidence += "; if rows are only added, `delta: true` learns from their past"
    return Proposal(None, "timestamp", chosen.name, evidence)


def _is_unique(column: Column, profile: Profile) -> bool:
    unique = column.figures.get("unique_count")
    return unique is not None and unique.total == profile.rows >= _MIN_ROWS


def _dates_rows(column: Column, profile: Profile) -> bool:
    if column.type_class != "time" or "max" not in column.figures or says(column.name, _NOT_OF_THE_ROW):
        return False
    age = profile.scanned_at.timestamp() - column.figures["max"].highest
    # A wall-clock time east of Greenwich reads as some hours ahead.
    return column.filled == profile.rows >= _MIN_ROWS and -86_400 <= age <= _MAX_AGE.total_seconds()
