"""Proposes expectations. Each must hold for every profiled row, and be likely to hold for tomorrow's rows too."""

import re
from collections.abc import Iterator

from dbt_assay.model.profiles import Column, Profile
from dbt_assay.services.suggest.column_names import has_words, is_key
from dbt_assay.services.suggest.result import Proposal

MIN_ROWS = 100
_MAX_VALUES = 20
_MIN_ROWS_PER_VALUE = 20
_MAX_PATTERNS = 3
_MIN_DISTINCT_FOR_A_FORMAT = 10
_MAX_NUMBER_LENGTH = 200  # Rules do not read a longer text as a number.

# Words in the names of columns, as patterns for `has_words`.
_GAINS_VALUES = "zip|zipcode|postal|postcode|version|release|batch|run|file|filename|month|week|quarter|year"
_MAY_BE_NEGATIVE = (
    "balance|delta|change|diff|difference|profit|loss|margin|net|gain|growth|return|adjustment|variance|offset|delay"
    "|temp|temperature|score|error|x|y|z|altitude|elevation|lat|latitude|lon|lng|longitude"
)
_NATURAL_RANGES = (
    ("lat|latitude", -90, 90),
    ("lon|lng|longitude", -180, 180),
    ("(^month|month_of_year)$", 1, 12),
    ("day_of_month$", 1, 31),
    ("hour_of_day", 0, 23),
    ("probability|^is|^has", 0, 1),
)
_PAST = "created|updated|modified|inserted|loaded|ingested|synced|received|occurred|ordered|paid|shipped|birth"
_PLANNED = "expected|estimated|planned|scheduled|next|until|through|due"

# These match compressed patterns, in which L is a run of letters and D a run of digits.
_EMAIL = re.compile(r"[LD_+-]+(\.[LD_+-]+)*@([LD-]+\.)+L")
_NUMBER = re.compile(r"-?D(\.D)?")

_STARTS_WITH_YEAR = re.compile(r"(19|20)\d\d")


def propose_expectations(column: Column, profile: Profile) -> Iterator[Proposal]:
    """Yields `not_empty` if that holds, and at most one expectation about the values."""
    if column.filled < MIN_ROWS:
        return
    if column.filled == column.rows and not profile.undated:
        yield Proposal(column.name, "not_empty", True, f"none of {column.rows:,} rows is empty")
    proposal = None
    if column.type_class == "number":
        proposal = _numeric_range(column)
    elif column.type_class == "time":
        proposal = _not_in_future(column, profile)
    elif column.type_class == "text":
        proposal = _accepted_values(column, profile) or _email_or_number(column) or _patterns(column) or _length(column)
    if proposal:
        yield proposal


def _numeric_range(column: Column) -> Proposal | None:
    """Proposes natural bounds only. Today's minimum and maximum say nothing of tomorrow's."""
    if "min" not in column.figures or column.figures["non_finite_count"].total or is_key(column.name):
        return None
    lowest, highest = column.figures["min"].lowest, column.figures["max"].highest
    for words, low, high in _NATURAL_RANGES:
        if has_words(column.name, words) and low <= lowest and highest <= high:
            evidence = f"natural for this name, and true of all {column.filled:,} values"
            return Proposal(column.name, "numeric_range", [low, high], evidence)
    if lowest < 0 or highest == 0 or has_words(column.name, _MAY_BE_NEGATIVE):
        return None
    if has_words(column.name, "pct|percent|percentage") and highest <= 100:
        return Proposal(column.name, "numeric_range", [0, 100], f"a percentage in all {column.filled:,} values")
    return Proposal(column.name, "numeric_range", [0, None], f"none of {column.filled:,} values is negative")


def _not_in_future(column: Column, profile: Profile) -> Proposal | None:
    """The proposal allows one day, for time zones and for rows that arrive during a scan."""
    newest = column.figures.get("max")
    is_named_for_past = has_words(column.name, _PAST) and not has_words(column.name, _PLANNED)
    if not is_named_for_past or not newest or newest.highest > profile.scanned_at.timestamp() or profile.undated:
        return None
    return Proposal(column.name, "date_time_range", [None, "+1d"], f"none of {column.filled:,} times is in the future")


def _accepted_values(column: Column, profile: Profile) -> Proposal | None:
    values, empty = column.counts.get("top_value", {}), column.figures["empty_count"]
    if not 2 <= len(values) <= _MAX_VALUES or profile.undated:
        return None
    if is_key(column.name) or has_words(column.name, _GAINS_VALUES) or all(map(_STARTS_WITH_YEAR.match, values)):
        return None

    # The running period is not counted, since it may not yet have enough rows of each value to store it.
    filled = round(empty.ended_rows - empty.ended_total)
    if filled < max(MIN_ROWS, _MIN_ROWS_PER_VALUE * len(values)):
        return None
    # History stores no rare value and no PII. If the column has any, the stored values do not add up to its rows.
    listed_rows = sum(value.ended_total for value in values.values())
    if listed_rows != filled or column.figures["distinct_count"].highest > len(values):
        return None
    # A set that gained a value in the later half of history is still growing.
    halfway = empty.first_at + (empty.last_at - empty.first_at) / 2
    if any(value.first_at > halfway for value in values.values()):
        return None

    rarest = min(value.ended_total for value in values.values())
    evidence = f"all {filled:,} values; the rarest is in {rarest:,.0f} rows"
    return Proposal(column.name, "accepted_values", sorted(values), evidence)


def _email_or_number(column: Column) -> Proposal | None:
    patterns = _all_patterns(column, "compressed_pattern")
    if not patterns:
        return None
    emails = column.counts.get("pii_count", {}).get("email")
    if all(map(_EMAIL.fullmatch, patterns)) and emails and emails.total == column.filled:
        return Proposal(column.name, "is_email", True, f"all {column.filled:,} values are addresses")
    are_decimals = all(map(_NUMBER.fullmatch, patterns)) and any("." in pattern for pattern in patterns)
    is_version = has_words(column.name, "version|release")
    if are_decimals and not is_version and column.figures["max_length"].highest <= _MAX_NUMBER_LENGTH:
        return Proposal(column.name, "is_number", True, f"all {column.filled:,} values are numbers")
    return None


def _patterns(column: Column) -> Proposal | None:
    """Proposes patterns only for codes. Words and names may take a new shape any day, and a counter gains digits."""
    expanded, compressed = _all_patterns(column, "expanded_pattern"), _all_patterns(column, "compressed_pattern")
    if not compressed or not _is_varied(column) or any("@" in pattern for pattern in compressed):
        return None
    # A code has digits, and no words with spaces between them.
    is_code = all("D" in pattern and not ("L" in pattern and "S" in pattern) for pattern in compressed)
    evidence = f"all {column.filled:,} values"

    if len(expanded) == 1:
        (pattern,) = expanded
        may_gain_digits = is_key(column.name) or column.figures["distinct_count"].total == column.filled
        is_fixed_code = is_code and (pattern.startswith("DDDD-DD-DD") or not may_gain_digits)
        if is_fixed_code or pattern in ("LL", "LLL"):  # The latter are such as countries and currencies.
            return Proposal(column.name, "accepted_expanded_patterns", [pattern], evidence)
    if is_code and len(compressed) <= _MAX_PATTERNS and min(compressed.values()) >= _MIN_ROWS_PER_VALUE:
        return Proposal(column.name, "accepted_compressed_patterns", sorted(compressed), evidence)
    return None


def _length(column: Column) -> Proposal | None:
    """Proposes a length only where values of many shapes all have the same, as hashes and UUIDs do."""
    shortest, longest = round(column.figures["min_length"].lowest), round(column.figures["max_length"].highest)
    shapes = column.counts.get("compressed_pattern", {})
    if shortest != longest or len(shapes) <= _MAX_PATTERNS or not _is_varied(column):
        return None
    return Proposal(column.name, "length", [shortest, longest], f"all {column.filled:,} values have this length")


def _is_varied(column: Column) -> bool:
    return column.figures["distinct_count"].highest >= _MIN_DISTINCT_FOR_A_FORMAT


def _all_patterns(column: Column, metric: str) -> dict[str, float]:
    """Returns the rows of each pattern, or nothing unless exact counts of the patterns cover every value."""
    patterns = column.counts.get(metric, {})
    rows = {pattern: figure.total for pattern, figure in patterns.items() if not figure.estimates}
    return rows if sum(rows.values()) == column.filled else {}
