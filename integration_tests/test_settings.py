"""What each dataset setting does, where settings come from, and which kinds of dataset can be scanned."""

import json
from datetime import date, datetime

import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.project import described
from integration_tests.harness.table import Table

NOW = datetime(2024, 2, 1, 12)
ORDERS = Table.of(
    "orders",
    {
        "id": ("int", [*range(37), 0, None, None]),
        "day": ("date", [date(2024, 1, 30), date(2024, 1, 31)] * 20),
        "status": ("text", ["paid", "O'Neil", "a\\b", "50%", "{x}", "N/A", "unknown", None] * 5),
        "country": ("text", ["US"] * 14 + ["DE"] * 10 + ["FR"] * 7 + ["NO"] * 6 + ["SE"] * 3),
        "amount": ("int", [10, 20, -999, 0, None] * 8),
        "gift": ("boolean", [True, False, None, False] * 10),
        "place": ("struct", [{"city": "Oslo", "floors": 2}, {"city": "Rome", "floors": None}, None, None] * 10),
    },
)
ODD_STATUSES = ["O'Neil", "a\\b", "50%", "{x}"]
CASES = {
    "filtered": Case(
        ORDERS,
        {"filter": {"status": ODD_STATUSES, "day": [date(2024, 1, 31)]}, "where": "amount > 10 or country = 'US'"},
        measured=ORDERS.where(
            lambda row: (
                row["status"] in ODD_STATUSES
                and row["day"].day == 31
                and ((row["amount"] or 0) > 10 or row["country"] == "US")
            )
        ),
    ),
    "filtered_delta": Case(
        ORDERS,
        {"delta": True, "timestamp": "day", "mutable": True, "filter": {"amount": [0, 10], "gift": [False]}},
        measured=ORDERS.where(lambda row: row["amount"] in (0, 10) and row["gift"] is False),
    ),
    "within_limit": Case(ORDERS, {"delta": True, "timestamp": "day", "since": "2024-01-31", "max_scan_rows": 20}),
    "chosen": Case(ORDERS, {"columns": ["amount", "status"], "id": "id", "segment": "gift"}),
    "excluded": Case(ORDERS, {"exclude": ["amount", "place"], "skip": ["top_values", "patterns", "pii"]}),
    "placeholders": Case(
        ORDERS, {"empty_values": ["N/A"]}, {"status": {"empty_values": ["unknown"]}, "amount": {"empty_values": [-999]}}
    ),
    "expressions": Case(
        ORDERS,
        {
            "expressions": {"doubled": "amount + amount", "region": "lower(country)"},
            "segment": "region",
            "metrics": [{"name": "twice", "aggregate": "sum", "column": "doubled", "group_by": "gift"}],
        },
        measured=ORDERS.with_column("doubled", "int", lambda row: row["amount"] and 2 * row["amount"]).with_column(
            "region", "text", lambda row: row["country"].lower()
        ),
    ),
    "nested": Case(
        ORDERS,
        {"columns": ["place.city", "place.floors"]},
        measured=ORDERS.with_column("place.city", "text", lambda row: (row["place"] or {}).get("city")).with_column(
            "place.floors", "int", lambda row: (row["place"] or {}).get("floors")
        ),
    ),
    "folded": Case(
        ORDERS,
        {
            "segment": "country",
            "max_segments": 3,
            "metrics": [{"name": "typical", "aggregate": "median", "column": "id", "group_by": "country"}],
        },
    ),
}
MANY = Table.of("many", {"key": ("int", range(30_000)), "kind": ("text", ["a", "b"] * 15_000)})
OTHERS = {
    "any_case": Case(ORDERS, {"columns": ["AMOUNT"], "id": "ID", "segment": "Gift"}),
    "by_sql": Case(
        ORDERS, {"metrics": [{"name": "spread", "sql": "max(id) - min(id)", "group_by": "country"}], "columns": ["id"]}
    ),
    "approximate": Case(MANY, {"approximate": True, "max_scan_rows": 100}),
    "too_big": Case(MANY, {"max_scan_rows": 100}),
    "sampled": Case(Table.of("codes", {"code": ("text", [f"c {number}" for number in range(120_000)])})),
}
SEED = Table("countries", {"code": "text", "people": "int"}, [("US", 335), ("DE", 84), ("DE", None)])


def add_other_kinds(project):
    project.write("seeds/countries.csv", "code,people\nUS,335\nDE,84\nDE,\n")
    project.write_yaml("seeds/countries.yml", {"seeds": [described("countries", {"id": "code"})]})
    snapshot = described("country_history", {"columns": ["code", "people"]})
    snapshot["config"] |= {"strategy": "check", "unique_key": "code", "check_cols": "all"}
    project.write_yaml("snapshots/history.yml", {"snapshots": [{**snapshot, "relation": "ref('country_view')"}]})
    project.model("country_view", "select * from {{ ref('countries') }}", {"children": ["raw.chosen"]})
    project.model(
        "country_table",
        "select * from {{ ref('country_view') }}",
        {"parents": ["raw.chosen"], "project": "from_dataset"},
        materialized="table",
    )
    kinds = [f"ref('{name}')" for name in ("countries", "country_history", "country_view", "country_table")]
    project.scan("scan_kinds", *kinds, project="from_scan", fresh_within="2d")
    exposure = {"name": "atlas", "type": "dashboard", "owner": {"name": "Maps"}, "depends_on": ["ref('country_table')"]}
    project.write_yaml("models/exposures.yml", {"exposures": [exposure]})
    project.load(SEED)
    project.declare("first", {"id": "code"}, table="countries", source="erp")
    project.declare("second", table="countries", source="erp")
    project.write("models/scan_erp.sql", "{{ assay.scan_source('erp') }}")


@pytest.fixture(scope="module")
def scanned(project):
    project.configure(vars={"assay_defaults": {"project": "from_defaults", "fresh_within": "1d", "lookback": 7}})
    add_cases(project, CASES | OTHERS)
    add_other_kinds(project)
    project.scan("scan_big_view", project.model("big_view", "select * from raw.many", {"max_scan_rows": 100}))
    return scan(project, NOW, command="build")


@pytest.mark.parametrize("name", CASES)
def test_every_figure_agrees_with_the_oracle(scanned, name):
    scanned.assert_agrees(name, CASES[name])


def test_column_names_match_as_the_warehouse_folds_them(scanned):
    scanned.assert_agrees("any_case", Case(ORDERS, {"columns": ["amount"], "id": "id", "segment": "gift"}))


def test_a_custom_metric_in_sql(scanned):
    rows = scanned.rows("assay_metrics", "by_sql", metric="custom.spread")
    ids = {}  # Too few rows are from SE to name it.
    for row in ORDERS.where(lambda row: row["id"] is not None).records:
        ids.setdefault(row["country"].replace("SE", "(other)"), []).append(row["id"])
    assert {row["dimension"]: row["value"] for row in rows} == {key: max(own) - min(own) for key, own in ids.items()}


def test_approximate_estimates_only_columns_with_many_values(scanned):
    estimate = scanned.row("assay_metrics", "approximate", column_name="key", metric="distinct_count")
    assert estimate["is_estimate"]
    assert estimate["value"] == pytest.approx(30_000, rel=0.3)
    figures = scanned.figures("approximate", "key")
    assert "unique_count" not in figures
    assert (figures["max"], figures["empty_count"]) == (29_999, 0)
    exact = scanned.row("assay_metrics", "approximate", column_name="kind", metric="distinct_count")
    assert (exact["value"], exact["is_estimate"]) == (2, False)


def test_patterns_of_very_many_values_are_estimates_and_counts_are_not(scanned):
    rows = scanned.rows("assay_metrics", "sampled", column_name="code")
    estimated = {"compressed_pattern", "expanded_pattern", "mean_spaces", "mean_special_chars", "mean_tokens"}
    assert {row["metric"] for row in rows if row["is_estimate"]} == estimated
    patterns = {row["dimension"]: row["value"] for row in rows if row["metric"] == "expanded_pattern"}
    assert (patterns["LSDDDDD"], patterns["LSDDDDDD"]) == pytest.approx((90_000, 20_000), rel=0.1)
    figures = scanned.figures("sampled", "code")
    assert (figures["distinct_count"], figures["mean_tokens"]) == (120_000, 2)


def test_the_size_comes_from_the_catalog(scanned):
    size = scanned.project.engine.size_bytes("raw", "many")
    # Housekeeping may have added a few pages since the scan.
    assert scanned.row("assay_health", "approximate")["size_bytes"] == (size and pytest.approx(size, rel=0.1))


@pytest.mark.parametrize("dataset", ["raw.too_big", "big_view"])
def test_the_size_guard_refuses_and_names_the_remedies(scanned, dataset):
    message = scanned.run.errors[f"scan_{dataset.removeprefix('raw.')}"]
    remedies = [f"{dataset}:", "max_scan_rows", "delta", "since", "approximate"]
    assert [word for word in remedies if word not in message] == []
    assert scanned.project.rows("assay_history", dataset=dataset) == []


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("countries", {"id": "code"}),
        ("country_history", {}),
        ("country_view", {}),
        ("country_table", {}),
        ("erp.first", {"id": "code"}),
        ("erp.second", {}),
    ],
)
def test_seeds_snapshots_views_tables_and_whole_sources(scanned, name, settings):
    scanned.assert_agrees(name, Case(SEED, settings))


def test_a_datasets_settings_beat_the_scans_which_beat_the_defaults(scanned):
    def merged(name):
        scan_row = scanned.row("assay_scans", name)
        settings = json.loads(scan_row["settings"])
        return scan_row["project"], settings["fresh_within"], settings["lookback"]

    assert merged("chosen") == ("from_defaults", "1d", 7)
    assert merged("country_view") == ("from_scan", "2d", 7)
    assert merged("country_table") == ("from_dataset", "2d", 7)


def test_a_scan_records_its_settings_and_lineage(scanned):
    table, view = (scanned.row("assay_scans", name) for name in ("country_table", "country_view"))
    assert json.loads(table["lineage"])["ancestors"] == {"model.shop.country_view": 1, "seed.shop.countries": 2}
    assert json.loads(table["settings"])["parents"] == json.loads(view["settings"])["children"] == ["raw.chosen"]
    assert "model.shop.country_table" in json.loads(view["lineage"])["descendants"]
    assert json.loads(view["lineage"])["exposures"] == ["exposure.shop.atlas"]
    assert json.loads(scanned.row("assay_scans", "filtered_delta")["settings"])["mutable"] is True
    placeholders = json.loads(scanned.row("assay_scans", "placeholders")["settings"])["column_settings"]
    assert placeholders["status"]["empty_values"] == ["unknown"]
