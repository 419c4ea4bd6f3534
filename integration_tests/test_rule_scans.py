"""Rules over several columns, the figures that a scan derives from rules, and the dbt tests that must agree with it."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from integration_tests.harness.case import scan
from integration_tests.harness.table import Table

NOW = datetime(2024, 3, 3, 12)
FIRST, SECOND = datetime(2024, 3, 1), datetime(2024, 3, 2)
VIEWS = ["assay_rule_results", "assay_metrics"]

FLIGHTS = Table.of(
    "flights",
    {
        "id": ("int", [1, 2, 3, 4, 5, 6, 7]),
        "day": ("int", [1, 1, 1, 1, 1, 1, 2]),
        "carrier": ("text", ["HA", "AS", "UA", "UA", "UA", "n/a", "HA"]),
        "origin": ("text", ["JFK", "JFK", "JFK", "EWR", "LGA", "SFO", "JFK"]),
        "dest": ("text", ["HNL", "LGA", "LGA", "EWR", "ORD", "ORD", "LGA"]),
        "air_time": ("int", [600, 20, None, None, 90, 100, 20]),
        "cancelled": ("boolean", [False, False, True, False, False, False, False]),
        "distance": ("int", [4983, 10, 10, 0, 0, 1846, 10]),
        "tailnum": ("text", ["N380HA", "N1234", "UNKNOWN", "N1", "380HAN", "N1234", "N1"]),
        "landed": ("timestamptz", [FIRST.replace(tzinfo=UTC) + timedelta(hours=hours) for hours in (4, 5, 28, 29)]),
        "place": ("struct", [{"city": "Oslo", "floors": 2}, {"city": "Rome", "floors": 0}]),
        "extra": ("json", [{"gate": {"name": "A"}}, None, {"gate": {"name": "9"}}]),
    },
)
LONG_HAUL = """WITH lower(carrier) AS c, concat(origin, "-", dest) AS route
VALIDATE case when c IN ['ha', 'as'] then route <> 'JFK-LGA'   // long haul only
              when air_time IS NULL then cancelled
              else distance > 0 end
EXPECT is_true"""
TAIL = 'VALIDATE tailnum EXPECT COMPRESSED_PATTERN IN ["LD", "LDL"] AND LENGTH IN_RANGE (5, 6) OR VALUE "UNKNOWN"'
# Each rule, and the ids that break it. Row 7 would break most, but is outside the filter.
RULES = {
    "long_haul": ({"rule": LONG_HAUL, "description": "It's too near"}, [2, 4, 5]),
    "tail": ({"rule": TAIL}, [4, 5]),
    "frequency_inside_the_filter": ({"rule": "VALIDATE tailnum EXPECT FREQUENCY 1"}, [2, 6]),
    "placeholder_passes": ({"rule": "VALIDATE carrier EXPECT LENGTH 2"}, []),
    "placeholder_is_empty": ({"rule": "VALIDATE /* ( */ `carrier` -- EXPECT\nEXPECT NOT_EMPTY"}, [6]),
    "struct_field": ({"rule": "VALIDATE place.floors EXPECT NUMERIC_VALUE IN_RANGE (1, null)"}, [2]),
    "json_field": ({"rule": "VALIDATE extra.gate.name EXPECT IS_ALPHA"}, [3]),
    "expression": ({"rule": "VALIDATE doubled EXPECT VALUE NOT 20"}, [2, 3]),
    "mapped": ({"rule": "VALIDATE a EXPECT VALUE NOT b", "map": {"a": "origin", "b": "dest"}}, [4]),
    "variables_in_sql": (
        {"rule": "VALIDATE origin IN hubs or distance > far EXPECT IS_TRUE", "vars": {"hubs": ["JFK"], "far": 99}},
        [4, 5],
    ),
    "keywords_in_text": ({"rule": "VALIDATE replace(dest, 'ORD', ' EXPECT // \\''') EXPECT LENGTH 3"}, [5, 6]),
    "shipped_template": ({"template": "in_order", "map": {"first": "air_time", "second": "distance"}}, [2, 5]),
    "own_template": ({"template": "listed", "map": {"code": "dest"}, "vars": {"also": "HNL"}}, [2, 3, 4]),
    "local_day": ({"rule": "VALIDATE landed EXPECT VALUE (2024-03-01, 2024-03-01)"}, [1, 4]),
    "listed_hub": ({"rule": "VALIDATE origin EXPECT VALUE IN hubs", "vars": {"hubs": {"from": "raw.hubs.code"}}}, [6]),
    "only_warns": ({"rule": "VALIDATE id EXPECT VALUE NOT 1", "severity": "warn"}, [1]),
}
TEMPLATES = {
    "listed": {
        "rule": "VALIDATE code EXPECT VALUE IN usual OR VALUE also",
        "description": "Is listed",
        "inputs": ["code"],
        "vars": {"usual": ["ORD"], "also": "LGA"},
    }
}
HUBS = "source('raw', 'hubs')"
STORED = {"store_failures": True}
TESTS = [
    {"assay.all_rules": {"name": "every_rule", "arguments": {"uses": [HUBS]}, "config": STORED}},
    {"assay.rule": {"name": "written", "arguments": {"rule": TAIL}, "config": STORED}},
    {"assay.rule": {"name": "named", "arguments": {"rule": "long_haul"}, "config": {"where": "id > 2"}}},
    {"assay.rule": {"name": "warning", "arguments": {"rule": "only_warns"}, "config": {"severity": "warn"}}},
    {"assay.expect": {"name": "given", "arguments": {"column_name": "origin", "regex": "^[JE]", "length": [3, 3]}}},
    {"assay.expect": {"name": "own", "arguments": {"column_name": "id"}}},
]

EVENTS = Table(
    "events",
    {"seen": "timestamp", "shop": "text", "code": "text", "amount": "int", "free": "int"},
    [
        (FIRST, "a", "x", 1, 0),
        (FIRST, "a", "y", -1, 0),
        (FIRST, "b", "y", 200, 0),
        (FIRST, "b", "z", 5, 0),
        (SECOND, "a", "x", -1, 0),
        (SECOND, None, "y", 1, 0),
        (None, "a", "p", -1, 0),
        (datetime(2030, 1, 1), "a", "q", -1, 0),
    ],
)
EVENT_SETTINGS = {
    "timestamp": "seen",
    "delta": True,
    "segment": "shop",
    "columns": ["code", "amount", "free"],
    "skip": ["patterns", "pii", "top_values"],
    "rules": [
        {"name": "positive", "rule": "VALIDATE amount > 0 EXPECT IS_TRUE"},
        {"name": "small", "rule": "VALIDATE amount EXPECT VALUE (null, 100)"},
        {"name": "once", "template": "primary_key", "map": {"id": "code"}},
    ],
}

# Two of the names are also those of columns in history.
TICKETS = Table.of(
    "tickets",
    {
        "metric": ("text", ["ok", "it's bad", "x"] * 5),
        "value": ("int", [1, -2, 3] * 5),
        "price": ("decimal(10,2)", [Decimal("0.25"), Decimal("0.50"), Decimal("0.50")] * 5),
        "ratio": ("double", [0.1, 0.3, 0.3] * 5),
        "due": ("date", [date(2024, 3, 3), date(2024, 3, 4), date(2024, 3, 4)] * 5),
        "seen": ("timestamptz", [FIRST.replace(tzinfo=UTC), *[SECOND.replace(tzinfo=UTC)] * 2] * 5),
        "paid": ("boolean", [True, False, False] * 5),
    },
)
TICKET_RULES = {
    'a "known" one': "VALIDATE metric EXPECT VALUE IN ['ok', 'x']",
    "two_letters": "VALIDATE metric EXPECT NOT_EMPTY AND LENGTH 2",
    "positive": "VALIDATE value * 2 > 0 EXPECT IS_TRUE",
    "small": "VALIDATE tripled EXPECT VALUE (null, 3)",
    "cheap": "VALIDATE price EXPECT VALUE (0, 0.25)",
    "low": "VALIDATE ratio EXPECT VALUE 0.1",
    "past": "VALIDATE due EXPECT VALUE (null, @now)",
    "first_day": "VALIDATE seen EXPECT VALUE (2024-03-01, 2024-03-01)",
    "is_paid": "VALIDATE paid EXPECT IS_TRUE",
    # Rows break these, but no value does on its own.
    "rare": "VALIDATE metric EXPECT FREQUENCY 1",
    "two_columns": "VALIDATE value > price EXPECT IS_TRUE",
    "window": "VALIDATE count(*) over (partition by value) EXPECT VALUE 1",
}


@pytest.fixture(scope="module")
def scanned(project):
    settings = {
        "columns": ["id"],
        "filter": {"day": [1]},
        "timezone": "America/New_York",
        "expressions": {"doubled": "distance * 2"},
        "rules": [{"name": name, **rule} for name, (rule, _) in RULES.items()],
        "segment": "id",
    }
    columns = {"carrier": {"empty_values": ["n/a"]}, "id": {"expect": {"numeric_range": [1, 6]}, "sensitive": False}}
    project.configure(vars={"assay_templates": TEMPLATES})
    project.load(FLIGHTS)
    # The tests must find these among the scan's arguments, and not take them for those of the dataset in `uses`.
    given = ", ".join(f"{key}={settings.pop(key)!r}" for key in ("filter", "rules"))
    flights = project.declare("flights", settings, columns, tests=TESTS)
    project.write("models/scan_flights.sql", f"{{{{ assay.scan({flights}, uses=[{HUBS}], {given}) }}}}")
    project.source(Table.of("hubs", {"code": ("text", ["JFK", "EWR", "LGA", "SFO"])}))
    project.scan("scan_hubs", HUBS, where="code <> 'SFO'")
    project.scan("scan_events", project.source(EVENTS, EVENT_SETTINGS, {"shop": {"sensitive": False}}))
    rules = [{"name": name, "rule": rule} for name, rule in TICKET_RULES.items()]
    settings = {"rules": rules, "expressions": {"tripled": "value * 3"}, "skip": ["patterns", "pii"]}
    project.scan("scan_tickets", project.source(TICKETS, settings))
    return scan(project, NOW, "scan_flights", "scan_events", "scan_tickets", "+assay_rule_results", views=VIEWS)


@pytest.fixture(scope="module")
def tested(scanned):
    run = scanned.project.dbt("test", as_of=NOW, check=False)
    assert not run.errors and not run.failure, run.explain()
    return run


def stored_failures(project, test, columns):
    return sorted(map(tuple, project.engine.records(f"select {columns} from prod_dbt_test__audit.{test}")[1]))


@pytest.mark.parametrize("name", RULES)
def test_a_rule_is_broken_by_these_rows(scanned, name):
    rows = scanned.rows("assay_rule_results", "flights", rule_name=name)
    expected = {str(row): int(row in RULES[name][1]) for row in range(1, 7)} | {None: len(RULES[name][1])}
    assert {row["segment"]: row["violations"] for row in rows} == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("long_haul", ("It's too near", "error", "broken", 50)),
        ("own_template", ("Is listed", "error", "broken", 50)),
        ("only_warns", (None, "warn", "broken", pytest.approx(500 / 6))),
        ("id.numeric_range", (None, "error", "passed", 100)),
    ],
)
def test_the_view_describes_a_rule(scanned, name, expected):
    row = scanned.row("assay_rule_results", "flights", rule_name=name, segment=None)
    assert (row["description"], row["severity"], row["status"], row["correctness"]) == expected


@pytest.mark.parametrize(
    ("day", "segment", "violations", "correctness", "valid_records"),
    [
        (FIRST, None, (1, 1, 2), (50, 50, 100), 50),
        (FIRST, "a", (1, 0, 1), (50, 50, 100), 50),
        (FIRST, "b", (0, 1, 1), (50, 50, 100), 50),
        (SECOND, None, (1, 0, 0), (100, 50, 100), 50),
        (SECOND, "a", (1, 0, 0), (100, 0, 100), 0),
        (SECOND, "(null)", (0, 0, 0), (100, 100, 100), 100),
        (datetime(2024, 3, 3), None, (0, 0, 0), (None, None, None), None),
    ],
)
def test_figures_by_period_and_segment(scanned, day, segment, violations, correctness, valid_records):
    rows = scanned.rows("assay_metrics", "events", period="day", observed_at=day, segment=segment)
    stored = [
        ((row["metric"], row["column_name"] or row["dimension"]), row["value"])
        for row in rows
        if row["metric"] in ("rule_violations", "correctness", "valid_records")
    ]
    expected = {
        **{("rule_violations", name): n for name, n in zip(("positive", "small", "once"), violations, strict=True)},
        **{("correctness", name): n for name, n in zip(EVENT_SETTINGS["columns"], correctness, strict=True)},
        ("correctness", None): None if None in correctness else pytest.approx(sum(correctness) / 3),
        ("valid_records", None): valid_records,
    }
    assert dict(stored) == expected
    assert len(stored) == len(expected)


def test_a_top_value_is_stored_with_the_rules_that_it_breaks(scanned):
    assert "scan_tickets" not in scanned.run.errors, scanned.run.explain()
    rows = scanned.project.rows("assay_history", dataset="raw.tickets", record="metric")
    assert sum(row["metric"] == "top_value" for row in rows) == 19
    assert {(row["column_name"], row["dimension"]): json.loads(row["detail"]) for row in rows if row["detail"]} == {
        ("metric", "it's bad"): ['a "known" one', "two_letters"],
        ("metric", "x"): ["two_letters"],
        ("value", "-2"): ["positive"],
        ("tripled", "9"): ["small"],
        ("price", "0.5"): ["cheap"],
        ("ratio", "0.3"): ["low"],
        ("due", "2024-03-04"): ["past"],
        ("seen", "2024-03-02T00:00:00"): ["first_day"],
        ("paid", "false"): ["is_paid"],
    }


def test_undated_rows_are_judged(scanned):
    rows = scanned.rows("assay_rule_results", "events", period=None)
    judged = {row["rule_name"]: (row["violations"], row["row_count"]) for row in rows}
    assert judged == {"positive": (2, 2), "small": (0, 2), "once": (0, 2)}


def test_all_rules_agrees_with_the_scan(scanned, tested):
    broken = scanned.rows("assay_rule_results", "flights", segment=None, status="broken", severity="error")
    assert len(broken) == len(RULES) - 2
    expected = sorted((row["rule_name"], row["violations"], row["row_count"]) for row in broken)
    assert stored_failures(scanned.project, "every_rule", "rule_name, violations, row_count") == expected


def test_a_test_stores_the_rows_that_the_scan_counted(scanned, tested):
    assert stored_failures(scanned.project, "written", "id, tailnum") == [(4, "N1"), (5, "380HAN")]


@pytest.mark.parametrize(
    ("test", "status", "rows"), [("named", "fail", 2), ("warning", "warn", 1), ("given", "fail", 2), ("own", "pass", 0)]
)
def test_dbt_tests_honour_severity_and_where(tested, test, status, rows):
    assert (tested.statuses[test], tested.failing_rows[test]) == (status, rows)


def test_every_row_breaks_a_rule_whose_column_has_vanished(scanned):
    scanned.project.load(EVENTS.select("seen", "shop", "code", "free"))
    later = scan(scanned.project, NOW.replace(hour=13), "scan_events", views=VIEWS[:1])
    rows = later.rows("assay_rule_results", "events", observed_at=FIRST, segment=None)
    assert {row["rule_name"]: row["violations"] for row in rows} == {"positive": 4, "small": 4, "once": 2}
