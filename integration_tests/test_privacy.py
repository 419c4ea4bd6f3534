"""History holds no rare value, no PII and no value of a private column."""

from datetime import date, datetime, timedelta

import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.table import Table
from integration_tests.oracle.columns import epoch

NOW = datetime(2024, 2, 1, 12)
ORDERS = Table.of(
    "orders",
    {
        "customer": ("text", ["Ada Lovelace"] * 5 + [f"customer no{number}" for number in range(9995)]),
        "status": ("text", ["paid"] * 9991 + ["held"] * 5 + ["embezzled"] * 4),
        "contact": ("text", ["ann@example.com", "bob@example.com", "4111111111111111", "10001", "none"] * 2000),
        "stray": ("text", ["open"] * 9901 + ["ann@example.com"] * 99),
        "number": ("bigint", [7] * 9999 + [4111111111111111]),
        "account": ("text", ["DE89370400440532013000"] * 5 + [f"no{number}" for number in range(9995)]),
        "mood": ("text", ["-"] * 9991 + ["??"] * 5 + ["💀"] * 4),
        "note": ("text", ["call 212-555-0123", "ssn 123-45-6789", "from 192.0.2.17", "fine"] * 2500),
    },
)
STAFF = Table.of(
    "staff",
    {
        "team": ("text", ["large"] * 25 + ["small"] * 5),
        "diagnosis": ("text", ["gout", "asthma"] * 15),
        "salary": ("int", [71003, 72019, 73037, 74047, 75079] * 5 + [987653] * 5),
        "born": ("date", [date(1971, 3, 5), date(1988, 8, 9)] * 15),
    },
)
SENSITIVE = {name: {"sensitive": True} for name in ("diagnosis", "salary", "born")}
CASES = {
    "orders": Case(
        ORDERS,
        {
            "segment": "contact",
            "metrics": [{"name": "n", "aggregate": "count", "column": "status", "group_by": "note"}],
        },
    ),
    "staff": Case(
        STAFF,
        {
            "segment": "team",
            "metrics": [
                *({"name": name, "aggregate": name, "column": "salary"} for name in ("min", "max", "median", "count")),
                {"name": "heads", "aggregate": "count", "column": "team", "group_by": "diagnosis"},
            ],
        },
        SENSITIVE,
    ),
    "orders_by_status": Case(
        ORDERS,
        {
            "segment": "status",
            "columns": ["mood"],
            "metrics": [{"name": "n", "aggregate": "count", "column": "status", "group_by": "mood"}],
        },
    ),
    "staff_by_diagnosis": Case(STAFF, {"segment": "diagnosis"}, SENSITIVE),
}
# A pattern keeps what is no letter, digit or space, so the pattern of `grade` is the value itself.
INDIRECT = Case(
    STAFF.named("graded").with_column("grade", "text", lambda row: "+++" if row["team"] == "large" else "😟"),
    {
        "segment": "team",
        "expressions": {"shouted": "upper(diagnosis)", "same_salary": "SALARY + 0", "again": "lower(team)"},
        "metrics": [
            {"name": "best_paid", "sql": "max(salary)"},
            {"name": "mean_pay", "aggregate": "avg", "column": "salary"},
        ],
        "sensitive": ["grade"],
    },
    SENSITIVE,
)
# Two of the 20 ids pass for cards, as one long number in ten does.
IDS = [4500000000000 + number for number in range(20)]
NUMBERS = Case(
    Table.of(
        "numbers",
        {
            "visa": ("bigint", [1, 4111111111111111]),
            "amex": ("bigint", [1, 378282246310005]),
            "wide": ("bigint", [1, 4111111111111111110]),
            "exact": ("decimal(20,0)", [1, 5555555555554444]),
            "inexact": ("double", [1.5, 6011111111111117.0]),
            "cleared": ("bigint", [1, 4111111111111111]),
            "ids": ("bigint", IDS),
            "text_ids": ("text", map(str, IDS)),
        },
    ),
    {
        "metrics": [
            {"name": "highest", "aggregate": "max", "column": "visa"},
            {"name": "lowest", "aggregate": "min", "column": "visa"},
        ]
    },
    {"cleared": {"sensitive": False}},
)
CLEARED = Case(ORDERS, {"columns": ["contact"], "segment": "contact"}, {"contact": {"sensitive": False}})
SECRET_TEXTS = [
    *[
        "ada lovelace",
        "embezzled",
        "💀",
        "example.com",
        "4111111111111111",
        "212-555-0123",
        "123-45-6789",
        "192.0.2.17",
        "de89370400440532013000",
    ],
    *["gout", "asthma", "+++", "😟", "71003", "987653", "1971-03-05", "1988-08-09"],
    *(str(int(epoch(born))) for born in (date(1971, 3, 5), date(1988, 8, 9))),
]


@pytest.fixture(scope="module")
def scanned(project):
    others = {"indirect": INDIRECT, "numbers": NUMBERS, "cleared": CLEARED}
    add_cases(project, CASES | others)
    # Only another scan, which never runs, calls the status sensitive, and an expression that this one lacks.
    elsewhere = project.declare("elsewhere", table="orders")
    project.scan("scan_elsewhere", elsewhere, columns=["status", "note"], skip=["pii", "patterns"])
    project.scan("unrun", elsewhere, expressions={"loud": "upper(status)"}, sensitive=["status", "loud"])
    return scan(project, NOW, "package:assay", *(f"scan_{name}" for name in [*CASES, *others, "elsewhere"]))


@pytest.mark.parametrize("name", CASES)
def test_every_figure_agrees_with_the_oracle(scanned, name):
    scanned.assert_agrees(name, CASES[name])


def test_no_table_of_ours_holds_a_private_value(scanned):
    tables = ["prod_assay.assay_history", *(f"prod.scan_{name}" for name in [*CASES, "indirect"])]
    selects = [f"select * from {table} where dataset not in ('raw.cleared', 'raw.numbers')" for table in tables]
    rows = [row for select in selects for row in scanned.project.engine.records(select)[1]]
    # Times and ids are left out: their digits could match by chance.
    cells = {str(cell).lower() for row in rows for cell in row if not isinstance(cell, datetime)}
    cells -= {row["scan_id"].lower() for row in scanned.project.rows("assay_scans")}
    assert {"paid", "held", "open", "??"} <= cells
    assert [(secret, cell) for secret in SECRET_TEXTS for cell in cells if secret in cell] == []


def test_an_expression_over_a_sensitive_column_is_sensitive(scanned):
    rows = scanned.rows("assay_columns", "indirect")
    assert {row["column_name"] for row in rows if row["is_sensitive"]} == {
        *SENSITIVE,
        "grade",
        "shouted",
        "same_salary",
    }
    assert {row["column_name"] for row in scanned.rows("assay_values", "indirect")} == {"team", "again"}


def test_a_mean_of_a_sensitive_column_needs_five_values(scanned):
    rows = scanned.rows("assay_metrics", "indirect", metric="custom.mean_pay")
    means = {row["segment"]: row["value"] for row in rows}
    assert means["large"] == pytest.approx((71003 + 72019 + 73037 + 74047 + 75079) / 5)
    assert means.get("small") is None


def test_what_one_scan_calls_sensitive_no_other_stores(scanned):
    assert {row["column_name"] for row in scanned.rows("assay_values", "elsewhere")} == {"note"}


def test_a_number_column_holds_cards_only_if_most_of_its_long_numbers_are_cards(scanned):
    private = {row["column_name"] for row in scanned.rows("assay_columns", "numbers") if row["is_sensitive"]}
    assert private == {"visa", "amex", "wide", "exact", "inexact"}
    counts = {row["column_name"]: row["value"] for row in scanned.rows("assay_metrics", "numbers", metric="pii_count")}
    assert counts == dict.fromkeys([*private, "cleared"], 1) | {"text_ids": counts["text_ids"]}
    assert scanned.figures("numbers", "ids")["max"] == 4500000000019


def test_sensitive_false_keeps_what_looks_like_pii(scanned):
    assert scanned.figures("numbers", "cleared")["max"] == 4111111111111111
    assert [row["value"] for row in scanned.rows("assay_values", "cleared", column_name="contact")][:2] == [
        "10001",
        "4111111111111111",
    ]
    assert "ann@example.com" in {row["segment"] for row in scanned.rows("assay_metrics", "cleared")}


def test_a_custom_metric_is_not_stored_when_it_is_a_card_number(scanned):
    figures = scanned.figures("numbers", None)
    assert ("custom.highest" in figures, figures["custom.lowest"]) == (False, 1)


@pytest.mark.one_engine
def test_a_column_that_passes_200_values_across_delta_scans_loses_its_top_values(scanned):
    """Each day has 20 new names, and each scan reads 11 days at most. `kind` stops at exactly 200 values."""
    project, first = scanned.project, datetime(2024, 1, 1)
    rows = [(first + timedelta(days=n // 20), f"n{n}", f"k{n % 200}") for n in range(260)] * 5
    settings = {"timestamp": "seen", "delta": True, "lookback": 0, "columns": ["name", "kind"]}
    table = Table("visits", {"seen": "timestamp", "name": "text", "kind": "text"}, rows)
    project.scan("scan_visits", project.source(table, settings | {"skip": ["pii", "patterns"]}))
    for day in (9, 10, 12):
        project.run("scan_visits", as_of=first + timedelta(days=day, hours=12))
    stored = project.rows("assay_history", dataset="raw.visits", metric="top_value")
    assert {(row["column_name"], (row["scanned_at"] - first).days) for row in stored} == {
        *(("kind", day) for day in (9, 10, 12)),
        *(("name", day) for day in (9, 10)),
    }
