"""Names, types, numbers, texts and sizes that tend to break a profiler."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from math import inf, nan
from uuid import UUID

import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.table import Table

NOW = datetime(2024, 2, 2, 12)
ODD_NAMES = ["order", "Mixed Case", "it's", 'a"b', "größe", "value", "n", "a.b", "50%", "back\\slash"]
OUR_WORDS = ["segment", "period", "column_name", "metric", "dimension", "row_count", "dataset", "observed_at", "rows"]
# The SQL calls a column by its number and its name. The first two differ only beyond where Postgres cuts such an alias.
HARD_TO_ALIAS = ["界" * 20 + "aaa", "界" * 20 + "aab", "2_order", "counted_value", "frequency", "a */ b -- c"]
INTEGER_NAMES = ODD_NAMES + OUR_WORDS + HARD_TO_ALIAS
NAMES = Table.of(
    "Odd Names",
    {name: ("int", [row % (place + 2) for row in range(30)]) for place, name in enumerate(INTEGER_NAMES)}
    | {"it's": ("text", ["O'Neil", "a\\b", "50%", "{x}", None] * 6)}
    | {name: ("timestamp", [NOW - timedelta(hours=2 * row) for row in range(30)]) for name in ('a"b', "period")},
)
TYPES = Table.of(
    "types",
    {
        "text": ("text", ["b", "a", None] * 5),
        "date": ("date", [date(2024, 1, 31), date(1969, 12, 31)] * 5),
        "int": ("int", [10, 9, -1] * 5),
        "boolean": ("boolean", [True, False] * 6 + [True]),
        "uuid": ("uuid", [UUID("550e8400-e29b-41d4-a716-446655440000"), UUID(int=2**127 + 12345)] * 5),
        "enum": ("enum", ["happy", "sad", "ok"] * 5),
        "json": ("json", [{"a": 1}, [1, 2], {"a": 1}]),
        "array": ("array", [[1, 2], [3]]),
        "binary": ("binary", [b"\x00\xff", b"abc"]),
        "struct": ("struct", [{"city": "Oslo", "floors": 2}]),
        "collated": ("collated", ["abc", "ABC", "Zoë"] * 5),
        "ascii_collated": ("ascii_collated", ["Zoë", "Ünal"] * 5),
        "decimal": ("decimal(10,3)", [Decimal("1.500"), Decimal("100.000"), Decimal("-0.001")] * 5),
        "double": ("double", [0.0001, 1e14, 0.1] * 5),
        "float": ("float", [0.5, 1024.0] * 5),
        "timestamp": ("timestamp", [datetime(2024, 1, 31, 10), datetime(2024, 1, 31, 10, 0, 0, 123456)] * 5),
        "zoned": ("timestamptz", [datetime(2024, 1, 31, 23, tzinfo=timezone(timedelta(hours=-8)))] * 5),
        "extremes": ("timestamptz", [datetime(1900, 1, 1, tzinfo=UTC), datetime(9999, 12, 30, tzinfo=UTC)]),
    },
)
NUMBERS = Table.of(
    "numbers",
    {
        "non_finite": ("double", [1.0, 2.0, inf, nan]),
        "only_non_finite": ("double", [inf, -inf, nan] * 5),
        "wide_decimal": ("decimal(38,0)", [Decimal(1), Decimal(10**30)] * 5),
        "widest_decimal": ("decimal(38,0)", [Decimal(10**38 - 1)] * 5 + [Decimal(10**37)]),
        "widest_integer": ("bigint", [2**63 - 1] * 5 + [2**62]),
        "close_integers": ("bigint", [2**53, 2**53 + 1, 0]),
        "large_mean": ("double", [1e9 + step / 4 for step in range(9)]),
        "constant": ("double", [82311.48] * 15),
        "huge": ("double", [1e300, 3e300, -1e299]),
        "at_the_range": ("double", [1e140, 3e139, -1e140, 2e140, -2e140, 0.0]),
        "tiny": ("double", [1e-300, 3e-300]),
        "tiny_and_zero": ("double", [0.0, 1e-160]),
        "zeros": ("double", [0.0, -0.0] * 3 + [1.0]),
    },
)
SAMPLES = [
    *["Zoë 12-b", "Zoe\u0308 12-b", "東京 タワー", "हिन्दी", "٣٤٥", "x²½", "😀 ok", "a_b", "a--b", "LDS"],
    *["abcdefg", "abcdefgh", "abcdefghijkl 123456789", "---------", "a\tb\nc", "a\u00a0b", " padded ", "end\n"],
    *["", " ", "\t\n", "\u00a0", None],
]
TEXTS = Table.of(
    "texts",
    {
        "sample": ("text", SAMPLES * 5),
        "tied": ("text", [start + end for start in "aB_éZ" for end in "aB1-é"] * 5),
        "tied_numbers": ("int", list(range(25)) * 5),
        "tied_patterns": ("text", ["a" * length for length in range(1, 26)]),
        "at_the_limit": ("int", [*range(200), *[0] * 5]),
        "over_the_limit": ("int", [*range(201), *[0] * 5]),
    },
)
WIDE_KINDS = [("int", [1, 2, 2]), ("text", ["a", "b c", None]), ("date", [date(2024, 1, 1)]), ("double", [0.5, 2.0])]
SMALL = Table.of("one_row", {"id": ("int", [7]), "at": ("date", [date(2024, 2, 1)]), "note": ("text", ["x"])})
SMALL_SETTINGS = {"id": "id", "timestamp": "at", "metrics": [{"name": "ids", "aggregate": "count", "column": "id"}]}
GROUP = {
    "empty": Case(Table("empty", SMALL.types), {**SMALL_SETTINGS, "segment": "note"}),
    "one_row": Case(SMALL, SMALL_SETTINGS),
    "all_null": Case(Table("all_null", SMALL.types, [(None, None, None)] * 3), SMALL_SETTINGS),
}
CASES = {
    "names": Case(NAMES, {"id": ["order", "größe"], "timestamp": "period", "segment": "Mixed Case"}),
    "names_by_day": Case(
        NAMES,
        {
            "delta": True,
            "timestamp": 'a"b',
            "id": "n",
            "segment": "it's",
            "metrics": [{"name": "total", "aggregate": "sum", "column": "value", "group_by": "order"}],
        },
    ),
    "types": Case(TYPES, {"segment": "collated", "id": "uuid"}),
    "numbers": Case(NUMBERS),
    "texts": Case(TEXTS),
    "ids": Case(Table.of("ids", {"id": ("int", [1, 2, 3, 3])}), {"id": "id"}),
    "only_other": Case(TYPES, {"columns": ["json", "array"]}),
    "wide": Case(Table.of("wide", {f"c{place}": WIDE_KINDS[place % 4] for place in range(500)})),
}


@pytest.fixture(scope="module")
def cases(project):
    """CASES, with the odd names as odd as the warehouse allows."""
    legal = str.maketrans({character: f"+{ord(character)}" for character in project.engine.NOT_IN_NAMES})
    table = replace(NAMES, types={name.translate(legal): kind for name, kind in NAMES.types.items()})
    return CASES | {
        name: Case(table, case.settings | {"timestamp": case.settings["timestamp"].translate(legal)})
        for name, case in CASES.items()
        if case.table is NAMES
    }


@pytest.fixture(scope="module")
def scanned(project, cases):
    add_cases(project, cases)
    project.scan("scan_small", *(project.source(case.table, case.settings) for case in GROUP.values()))
    return scan(project, NOW)


@pytest.mark.parametrize("name", CASES | GROUP)
def test_every_figure_agrees_with_the_oracle(scanned, cases, name):
    scanned.assert_agrees(name, (cases | GROUP)[name])


def test_infinity_and_nan_are_set_aside(scanned):
    figures = scanned.figures("numbers", "non_finite")
    assert (figures["mean"], figures["max"], figures["non_finite_count"]) == (1.5, 2, 2)


def test_numbers_beyond_1e140_are_set_aside_too(scanned):
    figures = scanned.figures("numbers", "at_the_range")
    assert (figures["min"], figures["max"], figures["non_finite_count"]) == (-1e140, 1e140, 2)
    figures = scanned.figures("numbers", "huge")
    assert (figures["mean"], figures["distinct_count"], figures["non_finite_count"]) == (None, 3, 3)


def test_the_compiled_sql_names_columns_and_metrics(scanned):
    sql = (scanned.project.directory / "target/compiled/shop/models/scan_numbers.sql").read_text()
    assert "when 'stddev' then sqrt(" in sql
    assert not re.search(r"cell_[0-9]|when [0-9]+ then", sql)


def test_uniqueness_is_the_share_of_rows_whose_id_occurs_once(scanned):
    assert scanned.figures("ids", None)["uniqueness"] == 50
    assert "uniqueness" not in scanned.figures("numbers", None)


def test_a_letter_with_its_marks_is_one_symbol(scanned):
    rows = scanned.rows("assay_patterns", "texts", column_name="sample")
    patterns = {(row["kind"], row["pattern"]): row["row_count"] for row in rows}
    assert patterns["expanded", "LLLSDD-L"] == patterns["compressed", "LSD-L"] == 2 * 5
    assert patterns["expanded", "L12SD9"] == 5


def test_an_empty_table_shows_no_data(scanned):
    health = scanned.row("assay_health", "empty")
    assert (health["status"], health["record_count"], health["completeness"]) == ("no_data", 0, None)
    assert scanned.row("assay_health", "one_row")["status"] != "no_data"


def test_a_custom_metric_of_zero_is_stored(scanned):
    assert scanned.row("assay_metrics", "all_null", metric="custom.ids")["value"] == 0
