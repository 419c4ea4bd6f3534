"""Proposing expectations. Each must hold for every profiled row, and be of a kind that tomorrow's rows keep."""

import re
from collections.abc import Iterator

from dbt_assay.services.suggest.naming import is_key, says
from dbt_assay.services.suggest.profiles import Column, Profile
from dbt_assay.services.suggest.result import Proposal

MIN_ROWS = 100
_MAX_VALUES = 20
_MIN_ROWS_PER_VALUE = 20
_MAX_PATTERNS = 3
_MIN_DISTINCT_FOR_A_FORMAT = 10

_OPEN_SET = "zip|zipcode|postal|postcode|version|release|batch|run|file|filename|month|week|quarter|year"
_SIGNED = (
    "balance|delta|change|diff|difference|profit|loss|margin|net|gain|growth|return|adjustment|variance|offset|delay"
    "|temp|temperature|score|error|x|y|z|altitude|elevation|lat|latitude|lon|lng|longitude"
)
_NATURAL_RANGES = (
    ("lat|latitude", -90, 90),
    ("lon|lng|longitude", -180, 180),
    ("^month|month_of_year", 1, 12),
    ("day_of_month", 1, 31),
    ("hour_of_day", 0, 23),
    ("probability|^is|^has", 0, 1),
)
_PAST = "created|updated|modified|inserted|loaded|ingested|synced|received|occurred|ordered|paid|shipped|birth"
_PLANNED = "expected|estimated|planned|scheduled|next|until|through|due"
# Over compressed patterns.
_EMAIL = re.compile(r"[LD_+-]+(\.[LD_+-]+)*@([LD-]+\.)+L")
_NUMBER = re.compile(r"-?D(\.D)?")
_DATED = re.compile(r"(19|20)\d\d")


def propose_expectations(column: Column, profile: Profile) -> Iterator[Proposal]:
    if column.filled < MIN_ROWS:
        return
    if column.filled == column.rows and not profile.undated:
        yield Proposal(column.name, "not_empty", True, f"none of {column.rows:,} rows is empty")
    if column.type_class == "number":
        found = _numeric_range(column)
    elif column.type_class == "time":
        found = _not_in_future(column, profile)
    elif column.type_class == "text":
        found = _accepted_values(column, profile) or _kind_of_text(column) or _patterns(column) or _length(column)
    else:
        found = None
    if found:
        yield found


def _numeric_range(column: Column) -> Proposal | None:
    if "min" not in column.figures or column.figures["non_finite_count"].total or is_key(column.name):
        return None
    lowest, highest = column.figures["min"].lowest, column.figures["max"].highest
    for pattern, low, high in _NATURAL_RANGES:
        if says(column.name, f"({pattern})" + ("$" if low == 1 else "")) and low <= lowest and highest <= high:
            evidence = f"natural for this name, and true of all {column.filled:,} values"
            return Proposal(column.name, "numeric_range", [low, high], evidence)
    if lowest < 0 or highest == 0 or says(column.name, _SIGNED):
        return None
    if says(column.name, "pct|percent|percentage") and highest <= 100:
        return Proposal(column.name, "numeric_range", [0, 100], f"a percentage in all {column.filled:,} values")
    return Proposal(column.name, "numeric_range", [0, None], f"none of {column.filled:,} values is negative")


def _not_in_future(column: Column, profile: Profile) -> Proposal | None:
    """The day's grace is for time zones, and for rows that land during a scan."""
    newest = column.figures.get("max")
    is_past = says(column.name, _PAST) and not says(column.name, _PLANNED)
    if not is_past or not newest or newest.highest > profile.scanned_at.timestamp() or profile.undated:
        return None
    return Proposal(column.name, "date_time_range", [None, "+1d"], f"none of {column.filled:,} times is in the future")


def _accepted_values(column: Column, profile: Profile) -> Proposal | None:
    """History stores no rare value and no PII, so a column that has any is not accounted for."""
    values, empty = column.counts.get("top_value", {}), column.figures["empty_count"]
    if not 2 <= len(values) <= _MAX_VALUES or profile.undated or is_key(column.name) or says(column.name, _OPEN_SET):
        return None
    # The running period is too young to hold five rows of each value.
    filled = round(empty.ended_rows - empty.ended_total)
    is_accounted = sum(value.ended_total for value in values.values()) == filled
    is_accounted &= column.figures["distinct_count"].highest <= len(values)
    is_settled = (
        max(value.first_at for value in values.values()) <= empty.first_at + (empty.last_at - empty.first_at) / 2
    )
    is_enough = filled >= max(MIN_ROWS, _MIN_ROWS_PER_VALUE * len(values))
    if not (is_accounted and is_settled and is_enough) or all(map(_DATED.match, values)):
        return None
    rarest = min(value.ended_total for value in values.values())
    evidence = f"all {filled:,} values; the rarest is in {rarest:,.0f} rows"
    return Proposal(column.name, "accepted_values", sorted(values), evidence)


def _kind_of_text(column: Column) -> Proposal | None:
    patterns = _every_pattern(column, "compressed_pattern")
    emails = column.counts.get("pii_count", {}).get("email")
    if patterns and all(map(_EMAIL.fullmatch, patterns)) and emails and emails.total == column.filled:
        return Proposal(column.name, "is_email", True, f"all {column.filled:,} values are addresses")
    if patterns and all(map(_NUMBER.fullmatch, patterns)) and any("." in pattern for pattern in patterns):
        is_readable = column.figures["max_length"].highest <= 200 and not says(column.name, "version|release")
        return (
            Proposal(column.name, "is_number", True, f"all {column.filled:,} values are numbers")
            if is_readable
            else None
        )
    return None


def _patterns(column: Column) -> Proposal | None:
    """For codes. Words and names take a new shape any day, and a counter gains a digit."""
    expanded, compressed = (_every_pattern(column, f"{kind}_pattern") for kind in ("expanded", "compressed"))
    is_code = all("D" in pattern and not {"L", "S"} <= set(pattern) for pattern in compressed)
    if not compressed or not _is_varied(column) or "@" in "".join(compressed):
        return None
    is_counter = is_key(column.name) or column.figures["distinct_count"].total == column.filled
    is_date = any(pattern.startswith("DDDD-DD-DD") for pattern in expanded)
    if len(expanded) == 1 and ((is_code and (is_date or not is_counter)) or expanded.keys() <= {"LL", "LLL"}):
        return Proposal(column.name, "accepted_expanded_patterns", list(expanded), f"all {column.filled:,} values")
    if is_code and len(compressed) <= _MAX_PATTERNS and min(compressed.values()) >= _MIN_ROWS_PER_VALUE:
        return Proposal(
            column.name, "accepted_compressed_patterns", sorted(compressed), f"all {column.filled:,} values"
        )
    return None


def _length(column: Column) -> Proposal | None:
    """One length in many shapes: a hash or a UUID. Today's shortest and longest are no bounds."""
    shortest, longest = round(column.figures["min_length"].lowest), round(column.figures["max_length"].highest)
    shapes = column.counts.get("compressed_pattern", {})
    if shortest != longest or len(shapes) <= _MAX_PATTERNS or not _is_varied(column):
        return None
    return Proposal(column.name, "length", [shortest, longest], f"all {column.filled:,} values have this length")


def _is_varied(column: Column) -> bool:
    return column.figures["distinct_count"].highest >= _MIN_DISTINCT_FOR_A_FORMAT


def _every_pattern(column: Column, metric: str) -> dict[str, float]:
    """The rows of each pattern; none unless they were counted in full and cover every value."""
    patterns = column.counts.get(metric, {})
    rows = {pattern: figure.total for pattern, figure in patterns.items() if not figure.estimates}
    return rows if sum(rows.values()) == column.filled else {}
