"""How a first scan reads time: column types, zones, period lengths, older rows, `since` and freshness."""

from datetime import UTC, date, datetime, timedelta

import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.table import Table

# New York's clocks went back on 3 November, so that day had 25 hours there.
NOW = datetime(2024, 11, 5, 21)
NEW_YORK = {"timezone": "America/New_York"}


def events(name, kind, times):
    return Table.of(name, {"at": (kind, times), "amount": ("int", [place % 3 for place in range(len(times))])})


def delta(table, **settings):
    return Case(table, {"timestamp": "at", "delta": True, **settings})


HOURS = [NOW - timedelta(minutes=50 * step) for step in range(-2, 100)]
ZONED = events("zoned", "timestamptz", [None, *(moment.replace(tzinfo=UTC) for moment in HOURS)])
NAIVE = events("naive", "timestamp", [None, *HOURS])
DATES = events("dates", "date", [None, *(NOW.date() - timedelta(days) for days in (-1, 0, 1, 1, 2, 6, 9, 40, 70, 260))])
TEXTS = events(
    "texts",
    "text",
    [
        *["2024-11-03T10:00:00", "2024-11-04 02:00:00", "2024-11-04T02:00:00Z", "2024-11-05T01:30:00.250+05:30"],
        *["2024-11-03T23:00:00-08:00", "2024-11-02", "2024-11-05T20:00:00Z", "2024-11-05T22:00:00Z"],
        *["2024-02-30T00:00:00", "2024-11-04T25:00:00", "2024-13-01", "yesterday", "infinity", "", None],
    ],
)
LONG = events("long", "date", [NOW.date() - timedelta(days) for days in (1, 399, 400, 401, 402, 900, 900)])
YESTERDAY = events("yesterday", "date", [date(2024, 11, 4), date(2024, 11, 3)])
CASES = {
    "zoned_days": delta(ZONED, **NEW_YORK),
    "zoned_hours": delta(ZONED, period="hour", **NEW_YORK),
    "half_hour_zone": delta(ZONED, period="hour", timezone="Asia/Kolkata", since="2024-11-05"),
    "naive_days": delta(NAIVE, fresh_within="5h"),
    "naive_in_zone": delta(NAIVE, since="2024-11-03", **NEW_YORK),
    "date_weeks": delta(DATES, period="week", fresh_within="1w"),
    "date_months": delta(DATES, period="month", timezone="Pacific/Auckland"),
    "text_days": delta(TEXTS, **NEW_YORK),
    "older_rows": delta(LONG, columns=["amount"]),
    "yesterday": Case(YESTERDAY, {"timestamp": "at", "fresh_within": "1d"}),
    "full_in_zone": Case(NAIVE, {"timestamp": "at", "segment": "amount", "fresh_within": "12h", **NEW_YORK}),
}
UNDATED = delta(events("undated", "date", [None, date(2030, 1, 1)]))


@pytest.fixture(scope="module")
def scanned(project):
    add_cases(project, CASES | {"undated": UNDATED})
    return scan(project, NOW)


def counts(scanned, name, period):
    rows = scanned.rows("assay_metrics", name, metric="record_count", period=period)
    return {row["observed_at"]: row["value"] for row in rows}


@pytest.mark.parametrize("name", CASES)
def test_every_figure_agrees_with_the_oracle(scanned, name):
    scanned.assert_agrees(name, CASES[name])


def test_the_day_the_clocks_go_back_has_25_hours(scanned):
    start, end = datetime(2024, 11, 3, 4), datetime(2024, 11, 4, 5)
    assert counts(scanned, "zoned_days", "day")[start] == 25 * 60 / 50
    assert sum(start <= hour < end for hour in counts(scanned, "zoned_hours", "hour")) == 25


def test_weeks_start_on_monday(scanned):
    assert {start.strftime("%A %H:%M") for start in counts(scanned, "date_weeks", "week")} == {"Monday 00:00"}


def test_rows_before_the_last_400_complete_periods_are_measured_together(scanned):
    days = counts(scanned, "older_rows", "day")
    assert (len(days), sum(days.values())) == (400 + 1, 3)
    assert counts(scanned, "older_rows", "older") == {min(days) - timedelta(days=1): 4}


def test_a_date_lasts_to_the_end_of_its_day(scanned):
    figures = scanned.figures("yesterday", None)
    assert (figures["table_freshness"], figures["record_freshness"]) == (21 * 3600, 50)


def test_a_dataset_with_no_dated_row_has_no_past(scanned):
    health = scanned.row("assay_health", "undated")
    assert (health["total_record_count"], health["undated_count"], health["table_freshness"]) == (2, 2, None)
    assert scanned.rows("assay_observations", "undated", period="day", is_complete=True) == []
