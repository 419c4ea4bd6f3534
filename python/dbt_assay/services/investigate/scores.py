"""Scores how usual a value is in its column.

Each score looks at one trait, such as length. It is the number of rows that share the value's trait, divided by the
number of rows with the commonest trait.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dbt_assay.model.investigations import SCORES, InvestigatedValue, Pattern

# An expanded pattern writes a long run as its symbol and length, such as L12.
_SHORTENED_RUN = re.compile("([LDS])([0-9]+)")


class CountedValue(NamedTuple):
    value: str
    row_count: int
    share: float | None
    broken_rules: list[str]
    flags: list[str]
    compressed_pattern: str
    expanded_pattern: str


def score_values(values: Sequence[CountedValue], patterns: Sequence[Pattern]) -> list[InvestigatedValue]:
    """`patterns` may lack the rare ones, so at least a value's own rows are taken to share its trait."""
    if not values:
        return []
    rows_by_trait: defaultdict[str, Counter[str | int]] = defaultdict(Counter)
    for pattern in patterns:
        for name, trait in _traits(pattern.kind, pattern.pattern):
            rows_by_trait[name][trait] += pattern.row_count
    commonest = {name: max(counts.values()) for name, counts in rows_by_trait.items()}
    most_frequent = max(value.row_count for value in values)

    def scores(value: CountedValue) -> dict[str, float | None]:
        found: dict[str, float | None] = dict.fromkeys(SCORES)
        found["frequency"] = value.row_count / most_frequent
        traits = _traits("compressed", value.compressed_pattern) + _traits("expanded", value.expanded_pattern)
        for name, trait in traits:
            if name in commonest:
                found[name] = min(1.0, max(rows_by_trait[name][trait], value.row_count) / commonest[name])
        return found

    return [
        InvestigatedValue(value.value, value.row_count, value.share, value.broken_rules, value.flags, scores(value))
        for value in values
    ]


@lru_cache(maxsize=16_384)
def _traits(kind: str, pattern: str) -> tuple[tuple[str, str | int], ...]:
    """Returns the traits that all values with this pattern have, each with the name of its score."""
    if kind == "compressed":
        return (("compressed_pattern", pattern),)
    symbols = _SHORTENED_RUN.sub(lambda run: run[1] * int(run[2]), pattern)
    return (
        ("expanded_pattern", pattern),
        ("length", len(symbols)),
        ("special_characters", len(symbols) - sum(map(symbols.count, "LDS"))),
        ("spaces", symbols.count("S")),
    )
