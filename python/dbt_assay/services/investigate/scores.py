"""How usual a value is in its column: the rows that share a trait with it, over the rows with the commonest such."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dbt_assay.model.investigations import SCORES, InvestigatedValue, Pattern

_SHORTENED_RUN = re.compile("([LDS])([0-9]+)")


class CountedValue(NamedTuple):
    value: str
    row_count: int
    share: float | None
    broken_rules: list[str]
    flags: list[str]
    compressed_pattern: str
    expanded_pattern: str


def scored(values: Sequence[CountedValue], patterns: Sequence[Pattern]) -> list[InvestigatedValue]:
    """`patterns` may lack the rare ones, so a value's own rows are the least that share a trait with it."""
    if not values:
        return []
    rows: defaultdict[str, Counter[str | int]] = defaultdict(Counter)
    for pattern in patterns:
        for name, trait in _traits(pattern.kind, pattern.pattern):
            rows[name][trait] += pattern.row_count
    commonest = {name: max(counts.values()) for name, counts in rows.items()}
    most_frequent = max(value.row_count for value in values)

    def scores(value: CountedValue) -> dict[str, float | None]:
        found: dict[str, float | None] = dict.fromkeys(SCORES)
        found["frequency"] = value.row_count / most_frequent
        for name, trait in _traits("compressed", value.compressed_pattern) + _traits(
            "expanded", value.expanded_pattern
        ):
            if name in commonest:
                found[name] = min(1.0, max(rows[name][trait], value.row_count) / commonest[name])
        return found

    return [
        InvestigatedValue(value.value, value.row_count, value.share, value.broken_rules, value.flags, scores(value))
        for value in values
    ]


@lru_cache(maxsize=16_384)
def _traits(kind: str, pattern: str) -> tuple[tuple[str, str | int], ...]:
    """What a pattern tells of its values, by the name of the score."""
    if kind == "compressed":
        return (("compressed_pattern", pattern),)
    symbols = _SHORTENED_RUN.sub(lambda run: run[1] * int(run[2]), pattern)
    return (
        ("expanded_pattern", pattern),
        ("length", len(symbols)),
        ("special_characters", len(symbols) - sum(map(symbols.count, "LDS"))),
        ("spaces", symbols.count("S")),
    )
