"""Random expectations on a text, each as the rule language and as a Python function of the value."""

import re
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from integration_tests.oracle import text

ALPHABET = "aabB1100 .-é'\\\n"
ATOMS = ["a", "b", "B", "1", ".", " ", "-", "'", r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\.", r"\\", r"\n"]
CLASSES = ["[ab]", "[^a1]", "[0-9.]", r"[\d-]", r"[^\s]", r"[\W1]", "[A-Z]", r"[\\\]]", r"[^\D0]"]
REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}", "+?"]


class Expectation(NamedTuple):
    """`passes` takes a value and whether the expectation is negated, since NULL passes a term and its opposite."""

    text: str
    passes: Callable[[str | None, bool], bool]


def number(value: str) -> float | None:
    return float(value) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", value) else None


def quoted(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def random_text(random: Random) -> str:
    return "".join(random.choices(ALPHABET, k=random.choice([0, 1, 1, 2, 2, 3, 5])))


def random_regex(random: Random, depth: int = 1) -> str:
    pieces = [
        f"({random_regex(random, 0)}|{random_regex(random, 0)})"
        if depth and random.random() < 0.2
        else random.choice(ATOMS + CLASSES)
        for _ in range(random.randint(1, 3))
    ]
    return "".join(piece + random.choice(REPEATS) for piece in pieces)


def passing_null(rule: str, holds: Callable[[str], bool | None]) -> Expectation:
    """An expectation that NULL passes. A value for which `holds` gives None fails it, whether negated or not."""
    return Expectation(rule, lambda value, negated: value is None or holds(value) is (not negated))


def regex_term(random: Random) -> Expectation:
    pattern = random.choice(["", "", "(?i)"]) + random.choice(["", "^"]) + random_regex(random)
    is_anchored = random.random() < 0.5
    compiled = re.compile(pattern + r"\Z" * is_anchored, re.ASCII)
    return passing_null(f"REGEX({quoted(pattern + '$' * is_anchored)})", lambda value: bool(compiled.search(value)))


def random_term(random: Random, rows: Sequence[str | None]) -> Expectation:
    numbers = {
        "NUMERIC_VALUE": number,
        "LENGTH": len,
        "FREQUENCY": rows.count,
        "SPACE_COUNT": text.spaces,
        "SPEC_CHAR_COUNT": text.special_chars,
        "TOKEN_COUNT": text.tokens,
        "WORD_COUNT": lambda value: len(value.split()),
    }
    texts = {"VALUE": str, "COMPRESSED_PATTERN": text.compressed, "EXPANDED_PATTERN": text.symbols}
    checks = {
        "IS_ALPHA": str.isalpha,
        "IS_DIGIT": lambda value: len(value) == 1 and value.isdigit(),
        "IS_NUMBER": lambda value: number(value) is not None,
        "IS_TRIMMED_STRING": lambda value: value == value.strip(),
    }
    failing_null = {"NOT_EMPTY": str.strip, "IS_TRUE": "1".__eq__, "IS_FALSE": "0".__eq__}
    name = random.choice([*numbers, *texts, *checks, *failing_null, "REGEX"])
    if name == "REGEX":
        return regex_term(random)
    if name in checks:
        return passing_null(name, checks[name])
    if name in failing_null:
        return Expectation(name, lambda value, negated: bool(value and failing_null[name](value)) != negated)

    read = (numbers | texts)[name]
    operator = random.choice(["", "NOT", "IN", "NOT_IN"] + ["IN_RANGE", "OUT_OF_RANGE"] * (name in numbers))
    if name in numbers:
        items = sorted(random.choices(range(4), k=2))
    else:
        items = [read(value or "") for value in random.choices(rows, k=2)]
    items = items[:1] if operator in ("", "NOT") else items
    listed = ", ".join(map(str if name in numbers else quoted, items))
    operand = f"({listed})" if "RANGE" in operator else f"[{listed}]" if "IN" in operator else listed

    def holds(value: str) -> bool | None:
        if (seen := read(value)) is None:
            return None
        is_inside = items[0] <= seen <= items[1] if "RANGE" in operator else seen in items
        return is_inside != operator.startswith(("NOT", "OUT"))

    return passing_null(f"{name} {operator} {operand}", holds)


def random_expectation(random: Random, rows: Sequence[str | None], depth: int = 2) -> Expectation:
    """An OR of ANDs, without brackets of its own."""

    def factor() -> Expectation:
        is_group, has_not = depth and random.random() < 0.3, random.random() < 0.3
        inner = random_expectation(random, rows, depth - 1) if is_group else random_term(random, rows)
        rule = "not " * has_not + (f"({inner.text})" if is_group else inner.text)
        return Expectation(rule, lambda value, negated: inner.passes(value, negated != has_not))

    choices = [[factor() for _ in range(random.randint(1, 2))] for _ in range(random.randint(1, 2))]

    def passes(value: str | None, negated: bool) -> bool:
        outer, inner = (all, any) if negated else (any, all)
        return outer(inner(part.passes(value, negated) for part in parts) for parts in choices)

    return Expectation(" // AND\nOR ".join(" And ".join(part.text for part in parts) for parts in choices), passes)
