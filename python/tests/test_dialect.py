"""Literals, bounded inserts and result types, against an in-memory DuckDB."""

import math
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import pytest
from dbt_assay import AssayError
from dbt_assay.model.frames import to_frame, to_records
from dbt_assay.store.engines import dialect_of
from hypothesis import given, settings
from hypothesis import strategies as st

DUCKDB = dialect_of("duckdb")
DATABASE = duckdb.connect()


@settings(deadline=None)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.floats(allow_nan=False, allow_infinity=False)
)
def test_a_literal_is_read_back_as_its_value(value: str | float) -> None:
    assert DATABASE.execute(f"select {DUCKDB.literal(value)}").fetchall() == [(value,)]


def test_times_are_written_in_utc_and_infinities_as_null() -> None:
    row = [
        datetime(2024, 1, 1, 5, 45, tzinfo=timezone(timedelta(hours=5, minutes=45))),
        math.inf,
        math.nan,
        True,
        "a\0",
    ]
    assert DATABASE.execute(f"values {DUCKDB.list(row)}").fetchall() == [
        (datetime(2024, 1, 1), None, None, True, "a\N{REPLACEMENT CHARACTER}")
    ]


def test_inserts_are_bounded_in_bytes_and_lose_nothing() -> None:
    rows = [(number, "größe " * 20) for number in range(20_000)]
    statements = list(DUCKDB.inserts("stored", ["number", "label"], rows))
    assert max(len(statement.encode()) for statement in statements) <= DUCKDB.max_statement_bytes
    assert len(statements) == 7
    DATABASE.execute(";".join(["create table stored (number int, label text)", *statements]))
    assert DATABASE.execute("from stored order by number").fetchall() == rows


def test_results_have_the_same_types_whatever_the_driver_gives() -> None:
    zoned = datetime(2024, 1, 1, 1, tzinfo=timezone(timedelta(hours=1)))
    rows = [(datetime(2024, 1, 1), Decimal("1.5"), "null", 3), (zoned, None, None, None)]
    midnight = datetime(2024, 1, 1, tzinfo=UTC)
    assert to_records(to_frame(rows, {"time": "timestamp", "value": "double", "label": "text", "n": "integer"})) == [
        {"time": midnight, "value": 1.5, "label": "null", "n": 3},
        {"time": midnight, "value": None, "label": None, "n": None},
    ]


def test_an_unknown_adapter_is_refused_by_name() -> None:
    with pytest.raises(AssayError, match='"oracle" adapter'):
        dialect_of("oracle")
