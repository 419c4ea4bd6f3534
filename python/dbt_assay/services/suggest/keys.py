"""Proposes the settings `id` and `timestamp`."""

from datetime import timedelta

from dbt_assay.model.profiles import Column, Profile
from dbt_assay.services.suggest.column_names import has_words, is_key, is_key_of
from dbt_assay.services.suggest.result import Proposal

_MIN_ROWS = 20
# A table whose newest row is older than this has no freshness to watch.
_MAX_AGE = timedelta(days=31)
# A time without a zone from east of Greenwich reads as some hours in the future.
_MIN_AGE = timedelta(days=-1)

# Words in the names of time columns.
_CREATED = "created|creation|event|occurred|inserted"
_LOADED = "loaded|ingested|synced|received"
_UPDATED = "updated|modified"
_NOT_THE_ROWS_TIME = "birth|birthday|birthdate|dob|born|expir[a-z]+|due|end|until|valid_to|deleted|first|last"


def propose_id(profile: Profile, dataset_name: str) -> Proposal | None:
    """A column may be unique by chance, so its name must be that of a key too."""
    unique = [column for column in profile.columns if is_key(column.name) and _is_unique(column, profile)]
    candidates = [column for column in unique if is_key_of(column.name, dataset_name)]
    if not candidates and not profile.is_delta:
        candidates = [column for column in unique if column is profile.columns[0]]
    if not candidates or profile.undated:
        return None
    scope = " within each period" if profile.is_delta else ""
    return Proposal(None, "id", candidates[0].name, f"filled and unique{scope} in all {profile.rows:,} rows")


def propose_timestamp(profile: Profile) -> Proposal | None:
    """Takes the only candidate, or else one named for creation, loading or update, in that order."""
    candidates = [column for column in profile.columns if _may_be_timestamp(column, profile)]
    if len(candidates) > 1:
        preferred = (_CREATED, _LOADED, _UPDATED)
        candidates = [column for words in preferred for column in candidates if has_words(column.name, words)]
    if not candidates:
        return None
    name = candidates[0].name
    evidence = f"filled in all {profile.rows:,} rows, and recent"
    if not has_words(name, _UPDATED):
        evidence += "; if rows are only added, `delta: true` learns from their past"
    return Proposal(None, "timestamp", name, evidence)


def _is_unique(column: Column, profile: Profile) -> bool:
    unique = column.figures.get("unique_count")
    return unique is not None and unique.total == profile.rows and profile.rows >= _MIN_ROWS


def _may_be_timestamp(column: Column, profile: Profile) -> bool:
    if column.type_class != "time" or "max" not in column.figures or has_words(column.name, _NOT_THE_ROWS_TIME):
        return False
    age_seconds = profile.scanned_at.timestamp() - column.figures["max"].highest
    is_recent = _MIN_AGE.total_seconds() <= age_seconds <= _MAX_AGE.total_seconds()
    return is_recent and column.filled == profile.rows and profile.rows >= _MIN_ROWS
