"""Suggestions hold back where today's data is no promise of tomorrow's."""

from datetime import UTC, datetime, timedelta

import pytest
from dbt_assay.model.profiles import Column, Figure, Profile
from dbt_assay.services.suggest.expectations import propose_expectations
from dbt_assay.services.suggest.keys import propose_id, propose_timestamp

NOW = datetime(2024, 3, 11, tzinfo=UTC)
ROWS = 200


def figure(value, estimates=0):
    return Figure(value, value, value, ROWS, value, ROWS, estimates, NOW, NOW)


def column(name, type_class, counts=None, estimates=0, **figures):
    figures = {
        "empty_count": 0,
        "non_finite_count": 0,
        "distinct_count": 50,
        "min_length": 1,
        "max_length": 9,
    } | figures
    counted = {
        metric: {item: figure(rows, estimates) for item, rows in items.items()}
        for metric, items in (counts or {}).items()
    }
    return Column(name, type_class, {metric: figure(value) for metric, value in figures.items()}, counted)


def profile(*columns, is_delta=False, undated=0):
    return Profile(NOW, is_delta, ROWS, undated, list(columns))


def of_values(given, **options):
    proposals = propose_expectations(given, profile(given, **options))
    return {found.key: found.value for found in proposals if found.key != "not_empty"}


@pytest.mark.parametrize(
    ("name", "low", "high", "expected"),
    [
        ("unitPrice", 3, 90, [0, None]),
        ("price", -3, 90, None),
        ("net_profit", 3, 90, None),
        ("discount_pct", 3, 90, [0, 100]),
        ("growth_pct", 3, 90, None),
        ("month", 3, 5, [1, 12]),
        ("month_total", 3, 5, [0, None]),
        ("is_paid", 0, 1, [0, 1]),
        ("customer_id", 3, 90, None),
    ],
)
def test_a_range_is_natural(name, low, high, expected):
    assert of_values(column(name, "number", min=low, max=high)).get("numeric_range") == expected


@pytest.mark.parametrize(
    ("patterns", "estimates", "expected"),
    [
        ({"L-D": 200}, 0, {"accepted_compressed_patterns": ["L-D"]}),
        ({"L-D": 200}, 1, {}),
        ({"L-D": 199}, 0, {}),
        ({"L-D": 198, "LD": 2}, 0, {}),
        ({"LSL": 200}, 0, {}),
        ({"D": 100, "-D.D": 100}, 0, {"is_number": True}),
    ],
)
def test_a_format_needs_every_value_counted_and_no_rare_shape(patterns, estimates, expected):
    assert of_values(column("code", "text", {"compressed_pattern": patterns}, estimates)) == expected


def test_undated_rows_may_hold_other_values():
    status = column("status", "text", {"top_value": {"a": 100, "b": 100}}, distinct_count=2)
    assert of_values(status, is_delta=True) == {"accepted_values": ["a", "b"]}
    assert list(propose_expectations(status, profile(status, is_delta=True, undated=1))) == []


def test_a_list_of_months_will_grow():
    assert of_values(column("cohort", "text", {"top_value": {"2024-01": 100, "2024-02": 100}}, distinct_count=2)) == {}


def test_a_key_that_is_unique_only_in_each_period_must_be_named_for_the_dataset():
    key = column("company_id", "number", unique_count=ROWS)
    assert propose_id(profile(key, is_delta=True), "stg_companies").value == "company_id"
    assert propose_id(profile(key, is_delta=True), "company_days") is None


def test_the_timestamp_dates_the_row():
    def time(name, days=1):
        return column(name, "time", max=(NOW - timedelta(days=days)).timestamp())

    assert propose_timestamp(profile(time("updated_at"), time("created_at"))).value == "created_at"
    assert propose_timestamp(profile(time("departs"), time("arrives"))) is None
    assert propose_timestamp(profile(time("birth_date"), time("created_at", 400), time("event_at", -9))) is None
