"""`assay investigate`, and the Investigator's data in the views."""

import json
import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from functools import partial

import dbt_assay
import pytest
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.model.privacy import Privacy
from dbt_assay.services.investigate.stored import stored_investigations

from integration_tests.harness.project import ROOT
from integration_tests.harness.table import Table
from integration_tests.oracle import text

one_engine = pytest.mark.one_engine
NOW = datetime(2024, 3, 11, 9)
AWKWARD = "it's [red]\\ \x1b[2J{{x}}"
FLAGS = {
    "AB-12": [],
    "CD-34": [],
    "Zoë": ["alphabetic"],
    "90210": ["number", "zip_code"],
    "2024-02-29": ["date"],
    "2024-02-29T10:00:00": ["datetime"],
    "4111111111111111": ["number", "credit_card"],
    "10.0.0.1": ["ip_address"],
    "212-555-0188": ["phone"],
    "078-05-1120": ["ssn"],
    AWKWARD: [],
}
FILLED = ["AB-12"] * 20 + ["CD-34"] * 10 + ["Zoë"] * 6 + ["90210"] * 5 + list(FLAGS)[4:]
CODES = [*FILLED, "N/A", " ", None]
COUNT = len(CODES)
SECRETS = ["#?#", *(f"hush{number}" for number in range(1, COUNT))]
# Rows 0 to 50 are read: the last two are another shop's, and too old.
ORDERS = Table.of(
    "orders",
    {
        "id": ("int", range(COUNT + 2)),
        "made": ("timestamp", [NOW - timedelta(days=1, minutes=n) for n in range(COUNT + 1)] + [datetime(2024, 3, 1)]),
        "shop": ("text", ["a"] * COUNT + ["b", "a"]),
        "code": ("text", [*CODES, "elsewhere", "older"]),
        "amount": ("double", [-1.5, *[2.0] * (COUNT + 1)]),
        "secret": ("text", SECRETS),
    },
)
SETTINGS = {
    "id": "id",
    "timestamp": "made",
    "delta": True,
    "filter": {"shop": ["a"]},
    "empty_values": ["N/A"],
    "expressions": {"loud": "upper(secret)"},
    "rules": [
        {"name": "known", "rule": "VALIDATE code EXPECT VALUE IN codes", "vars": {"codes": {"from": "raw.codes.code"}}},
        {"name": "no_word", "rule": "VALIDATE code EXPECT NOT IS_ALPHA"},
        {"name": "paid", "rule": "VALIDATE amount + id EXPECT NUMERIC_VALUE IN_RANGE (0, null)"},
        {"name": "long", "rule": "VALIDATE secret EXPECT LENGTH IN_RANGE (4, null)", "severity": "warn"},
    ],
}


@pytest.fixture(scope="module")
def runner(project):
    project.source(Table("codes", {"code": "text"}, [("AB-12",), ("CD-34",), ("90210",)]))
    orders = project.source(ORDERS, SETTINGS, {"secret": {"sensitive": True}, "code": {"sensitive": False}})
    project.write("models/scan_orders.sql", f"{{{{ assay.scan({orders}, uses=[source('raw', 'codes')]) }}}}")
    project.run(as_of=NOW)
    return dbt_assay.Project(project.directory, profiles_dir=project.directory, as_of=NOW, in_process=True)


def assay(project, *arguments):
    command = ["investigate", *arguments, "--as-of", NOW.isoformat(), *project.flags]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def expanded(value):
    return text.shortened(text.symbols(value))


def expected_scores(value):
    traits = {
        "expanded_pattern": text.symbols,
        "compressed_pattern": text.compressed,
        "frequency": str,
        "length": len,
        "special_characters": text.special_chars,
        "spaces": text.spaces,
    }
    counts = {name: Counter(map(trait, FILLED)) for name, trait in traits.items()}
    return {name: counts[name][trait(value)] / max(counts[name].values()) for name, trait in traits.items()}


def assert_agrees(column, values, rules):
    assert [each.value for each in column.values] == values
    for each in column.values:
        assert (each.row_count, each.flags) == (FILLED.count(each.value), FLAGS[each.value])
        assert each.share == pytest.approx(100 * each.row_count / COUNT)
        assert each.scores == pytest.approx(expected_scores(each.value))
        breaks = {"known": each.value not in ("AB-12", "CD-34", "90210"), "no_word": each.value.isalpha()}
        assert each.broken_rules == [rule for rule in rules if breaks[rule]]
    for kind, pattern_of in (("compressed", text.compressed), ("expanded", expanded)):
        found = {each.pattern: each.row_count for each in column.patterns if each.kind == kind}
        assert found == Counter(map(pattern_of, FILLED))


def test_a_column_agrees_with_the_oracle_live_and_stored(runner):
    found = runner.investigate("raw.orders", "code", limit=20)
    assert (found.row_count, found.read_from) == (COUNT, datetime(2024, 3, 7, tzinfo=UTC))
    assert (found.column.empty_count, found.column.distinct_count) == (3, len(FLAGS))
    assert_agrees(found.column, [*list(FLAGS)[:4], *sorted(list(FLAGS)[4:])], ["known", "no_word"])
    rule, _ = found.rules
    ids = [number for number, code in enumerate(CODES) if code not in ("AB-12", "CD-34", "90210", "N/A", None)]
    assert (rule.name, rule.violations) == ("known", len(ids))
    assert rule.rows == [
        {"id": str(number), "made": text.canonical(ORDERS.rows[number][1]), "code": CODES[number]} for number in ids
    ]

    with runner.context.target.connect() as warehouse:
        stored = stored_investigations(warehouse, ["raw.orders", "unscanned"], Privacy())
    columns = {column.column_name: column for column in stored["raw.orders"]}
    assert_agrees(columns["code"], list(FLAGS)[:4], ["no_word"])  # A scan tries no lookup on its top values.
    assert stored["unscanned"] == columns["secret"].values == []
    assert [(each.value, each.scores["length"]) for each in columns["amount"].values] == [("2", None)]


@one_engine
def test_a_dataset_shows_its_rules_and_the_columns_to_look_at(project, runner):
    found = json.loads(assay(project, "raw.orders", "--json").stdout)
    rules = {rule["name"]: rule for rule in found["rules"]}
    assert {name: rule["violations"] for name, rule in rules.items()} == {
        "known": 14,
        "no_word": 6,
        "paid": 1,
        "long": 1,
    }
    assert len(rules["known"]["rows"]) == 5
    assert rules["paid"]["rows"] == [{"id": "0", "made": "2024-03-10T09:00:00", "amount": "-1.5"}]
    assert found["columns_to_look_at"] == ["code", "amount", "id", "secret"]


@one_engine
def test_a_limit_keeps_the_most_frequent_the_rarest_and_the_most_violating(runner):
    found = runner.investigate("raw.orders", "CODE", limit=1)
    assert [each.value for each in found.column.values] == ["AB-12", "Zoë", "078-05-1120"]
    assert found.column.values[2].scores == pytest.approx(expected_scores("078-05-1120"))


@one_engine
def test_a_range_takes_whole_days(runner):
    found = runner.investigate("raw.orders", "code", start=date(2024, 2, 1), end="2024-03-01")
    assert [each.value for each in found.column.values] == ["older"]


@one_engine
def test_sensitive_values_are_never_shown(project, runner):
    result = assay(project, "raw.orders", "loud", "--rule", "long", "--json")
    found = json.loads(result.stdout)
    assert found["column"]["values"] == []
    assert [each["pattern"] for each in found["column"]["patterns"]] == ["LD", "LLLLDD", "LLLLD"]
    assert [(row["code"], row["secret"], row["loud"]) for row in found["rules"][0]["rows"]] == [
        ("AB-12", "(masked)", "(masked)")
    ]
    assert "#?#" not in result.output


@one_engine
def test_values_are_printed_as_text_and_left_nowhere(project, runner):
    stored = len(project.rows("assay_history"))
    result = assay(project, "raw.orders", "code")
    assert result.exit_code == 0 and "\x1b" not in result.output
    assert "it's [red]\\ \\x1b[2J{{x}}" in result.stdout and "212-555-0188" in result.stdout
    assert len(project.rows("assay_history")) == stored
    files = [
        path for folder in ("logs", "target") for path in (project.directory / folder).rglob("*") if path.is_file()
    ]
    assert any(path.name == "dbt.log" for path in files)
    assert not [path for path in files if b"212-555-0188" in path.read_bytes()]


@one_engine
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["raw.order"], 'investigate: unknown dataset "raw.order". Did you mean "raw.orders"?'),
        (["raw.orders", "cod"], 'raw.orders: unknown column "cod". Did you mean "code"?'),
        (["raw.orders", "--rule", "payd"], 'raw.orders: unknown rule "payd". Did you mean "paid"?'),
        (["raw.orders", "--from", "2024-03-02", "--to", "2024-03-01"], "--to: lies before --from."),
        (["raw.orders", "--limit", "0"], "--limit must be a whole number from 1 to 10,000, not 0."),
    ],
)
def test_bad_input_is_named(project, runner, arguments, message):
    result = assay(project, *arguments)
    assert result.exit_code == 2
    assert result.stderr.endswith(f"Error: {message}\n")


@one_engine
def test_the_scan_s_arguments_hold_and_a_refusal_quotes_no_sensitive_value(project, runner):
    rule = {"name": "whole", "rule": "VALIDATE cast(secret as integer) EXPECT NOT_EMPTY"}
    capped = project.declare("capped", {"rules": [rule]}, table="orders", source="more")
    project.scan("scan_capped", capped, sensitive=["secret"], timestamp="made", max_scan_rows=COUNT + 1)
    with pytest.raises(dbt_assay.AssayError, match=r"more than max_scan_rows \(52\) rows. Read less with --from"):
        runner.investigate("more.capped")
    with pytest.raises(dbt_assay.AssayError, match="withheld") as refusal:
        runner.investigate("more.capped", start="2024-03-05")
    assert "#?#" not in str(refusal.value) and refusal.value.__context__ is None


@one_engine
def test_a_delta_scan_s_window_and_periods_hold(project, runner):
    """Shop `a` has 51 rows on one day and one on another, and `b` has one."""
    rule = {"name": "once", "rule": "VALIDATE shop EXPECT FREQUENCY 1"}
    daily = project.declare("daily", {"rules": [rule]}, table="orders", source="more")
    project.scan("scan_daily", daily, timestamp="made", delta=True)
    recent, whole = runner.investigate("more.daily"), runner.investigate("more.daily", start="2024-01-01")
    assert [(found.row_count, found.rules[0].violations) for found in (recent, whole)] == [(52, 51), (53, 51)]


@one_engine
def test_the_manual_s_examples(project, runner, monkeypatch):
    page = (ROOT / "docs" / "investigate.md").read_text(encoding="utf-8")
    rare = [f"X{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXY"]
    countries = ["US"] * (900 - len(rare)) + rare + ["USA"] * 9
    sales = project.source(Table.of("sales", {"country": ("text", countries), "amount": ("int", [])}))
    rules = [{"name": "known_country", "rule": "VALIDATE country EXPECT VALUE 'US'"}]
    project.model("orders", f"select * from {{{{ {sales} }}}}", {"rules": rules})
    project.run("orders")

    commands = re.findall(r"^\| `assay investigate (.*?)`", page, re.MULTILINE)
    found = [json.loads(assay(project, *command.split(), "--json").stdout) for command in commands]
    assert [[rule["violations"] for rule in each["rules"]] for each in found] == [[len(rare) + 9]] * 4
    dataset, rule, column, column_and_rule = found
    rows = [each["rules"][0]["rows"] for each in (dataset, rule)]
    assert [(len(each), list(each[0])) for each in rows] == [(5, ["country"]), (20, ["country", "amount"])]
    assert dataset["columns_to_look_at"] == ["country"]
    assert column["column"] == column_and_rule["column"]

    monkeypatch.chdir(project.directory)
    call = re.search(r"`(Project\(\).*?)`", page)[1]
    values = eval(call, {"Project": partial(dbt_assay.Project, in_process=True)}).column.values
    assert [each.value for each in values] == [each["value"] for each in column["column"]["values"]]
    assert [each.scores["length"] for each in values if each.value == "USA"] == [pytest.approx(9 / 900)]


@one_engine
def test_views_of_an_earlier_release_ask_for_a_scan(runner):
    with runner.context.target.connect() as warehouse:
        # Never committed, so the view is as it was afterwards.
        view = warehouse.relation("assay_values")
        assert not warehouse.refusal(f"drop view {view}; create view {view} as select 'x' as dataset, 'y' as value")
        with pytest.raises(dbt_assay.AssayError, match="Run `assay scan`"):
            stored_investigations(warehouse, ["raw.orders"], Privacy())
