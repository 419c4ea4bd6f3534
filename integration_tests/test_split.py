"""Valid and invalid rows are exactly the input, on seeded random rows with duplicates and NULLs."""

import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from integration_tests.harness.table import Table

NOW = datetime(2024, 2, 2, 12)
TYPES = {"day": "int", "code": "text", "amount": "double"}
RULES = [
    {"name": "it's rare", "rule": "VALIDATE code EXPECT FREQUENCY IN_RANGE (1, 17) OR VALUE 'a'"},
    {"name": "small", "rule": "VALIDATE amount EXPECT VALUE IN_RANGE (null, 1)", "severity": "warn"},
]
EXPECT = {"amount": {"expect": {"numeric_range": [0, None]}}, "code": {"expect": {"not_empty": True}}}


def random_rows(seed, count):
    pick = random.Random(seed).choice
    return [
        (pick([1, 1, 2, None]), pick(["a", "b", "b", "c", " ", None]), pick([-1.0, 0.5, 2.0, None]))
        for _ in range(count)
    ]


def broken(row, rows):
    """The rules that a row breaks, in their order, with the warning apart. Only day 1 is judged."""
    day, code, amount = row
    if day != 1:
        return [], []
    frequency = sum(other[:2] == (1, code) for other in rows)
    verdicts = {
        "it's rare": code not in (None, "a") and frequency > 17,
        "small": amount is not None and amount > 1,
        "amount.numeric_range": amount is not None and amount < 0,
        "code.not_empty": not (code or "").strip(),
    }
    names = [name for name, is_broken in verdicts.items() if is_broken]
    return [name for name in names if name != "small"], names


ROWS = random_rows(1, 150)


def read(project, model, *more):
    columns = ", ".join([*map(project.engine.quote, map(project.engine.stored_name, TYPES)), *more])
    return Counter(map(tuple, project.engine.records(f"select {columns} from prod.{model}")[1]))


@pytest.fixture(scope="module")
def shop(project):
    orders = project.source(Table("orders", TYPES, ROWS), None, EXPECT)
    project.scan("scan_orders", orders, rules=RULES[:1], filter={"day": [1]})
    project.scan("scan_orders_again", orders, rules=RULES)
    # dbt-databricks merges by default, which takes Delta, and a local Spark has none.
    appended = "{{ config(incremental_strategy='append') if target.type == 'databricks' }}"
    project.model("good", f"{appended}{{{{ assay.valid_rows({orders}) }}}}", materialized="incremental")
    project.model("bad", f"{{{{ assay.invalid_rows({orders}) }}}}", materialized="table")
    project.model("negative", f"{{{{ assay.invalid_rows({orders}, rules=['amount.numeric_range']) }}}}")
    project.model("flagged", f"{{{{ assay.flag_rows({orders}) }}}}", materialized="table")
    project.model("audit", "{{ assay.audit_dimension(ref('flagged')) }}")
    project.run("good", "bad", "negative", "flagged", "audit", as_of=NOW)
    return project


def test_each_row_lands_in_exactly_one_half(shop):
    good, bad = read(shop, "good"), read(shop, "bad")
    assert good + bad == Counter(ROWS)
    assert good == Counter(row for row in ROWS if not broken(row, ROWS)[0])
    assert good[2, None, -1.0] > 0, "a bad row outside the filter is not quarantined"


def test_invalid_rows_name_their_rules_and_the_day(shop):
    expected = Counter((*row, ", ".join(names), date(2024, 2, 2)) for row in ROWS if (names := broken(row, ROWS)[0]))
    assert read(shop, "bad", "assay_broken_rules", "assay_scan_date") == expected
    assert any("it's rare" in row[3] for row in expected)


def test_only_the_named_rules_apply(shop):
    assert read(shop, "negative") == Counter(row for row in ROWS if row[0] == 1 and row[2] == -1)


def test_flags_keep_every_row_and_lead_to_the_audit_dimension(shop):
    expected = Counter((*row, bool(broken(row, ROWS)[0]), ", ".join(broken(row, ROWS)[1])) for row in ROWS)
    assert read(shop, "flagged", "assay_is_suspect", "assay_broken_rules") == expected
    _, audit = shop.engine.records("select assay_audit_key, assay_broken_rules, row_count from prod.audit")
    assert {names: count for _, names, count in audit} == Counter(row[4] for row in expected.elements())
    assert len({key for key, _, _ in audit}) == len(audit)


def test_a_corrected_row_comes_through_and_nothing_comes_twice(shop):
    corrected = [(1, "a", 0.5) if row == (1, "a", -1.0) else row for row in ROWS]
    assert corrected != ROWS
    shop.load(Table("orders", TYPES, corrected))
    shop.run("good")
    assert read(shop, "good") == Counter(row for row in corrected if not broken(row, corrected)[0])


@pytest.mark.only_on("duckdb", "postgres", "snowflake", "bigquery")  # A local Spark cannot delete.
def test_a_changed_rule_moves_rows_between_incremental_halves(shop):
    def run(amounts, accepted):
        table = Table.of("amounts", {"amount": ("int", amounts)})
        source = shop.source(table, None, {"amount": {"expect": {"numeric_range": accepted}}})
        for half in ("valid", "invalid"):
            shop.model(f"{half}_amounts", f"{{{{ assay.{half}_rows({source}) }}}}", materialized="incremental")
        shop.run("valid_amounts", "invalid_amounts")
        held = (shop.engine.records(f"select * from prod.{half}_amounts")[1] for half in ("valid", "invalid"))
        return [sorted(row[0] for row in rows) for rows in held]

    assert run([0, 1, 1, 2, 3, 9], [0, 2]) == [[0, 1, 1, 2], [3, 9]]
    assert run([1, 1, 2, 3], [2, 3]) == [[0, 2, 3], [1, 1, 9]], "0 and 9 have left the dataset, and stay where they are"


def test_a_view_judges_by_the_time_of_the_query(shop):
    """The bounds would stand at the time of the build, if they were constants."""
    types = {"at": "timestamptz", "local": "timestamp", "day": "date"}
    past = {name: {"expect": {"date_time_range": ["2d", "@now"]}} for name in types}
    source = shop.source(Table("events", types, []), {"timezone": "Asia/Tokyo"}, past)
    shop.model("past_events", f"{{{{ assay.valid_rows({source}) }}}}")
    shop.run("past_events")
    now = datetime.now(UTC)
    times = [now + timedelta(days=days) for days in (-4, 0, 2)]
    local = [time.astimezone(ZoneInfo("Asia/Tokyo")).replace(tzinfo=None) for time in times]
    rows = [(time, None, None) for time in times] + [(None, time, None) for time in local]
    shop.append(Table("events", types, rows + [(None, None, time.date()) for time in local]))
    assert shop.engine.records("select count(*) from prod.past_events")[1][0][0] == 3


@pytest.mark.one_engine
def test_a_split_needs_rules_that_exist_and_scans_that_agree(shop):
    shop.write("models/scan_second.sql", "{{ assay.scan_source('other', filter={'day': [2]}) }}")
    shop.scan("scan_third", shop.declare("orders", {"rules": RULES}, source="other"), filter={"day": [1]})
    shop.model("torn", "{{ assay.valid_rows(source('other', 'orders')) }}")
    shop.model("misspelt", "{{ assay.valid_rows(source('raw', 'orders'), rules=['smal']) }}")
    shop.model("ruleless", "{{ assay.valid_rows(ref('bad')) }}")
    hidden = f"{{% set own, others = {shop.declare('hidden', table='orders')}, [ref('audit')] %}}"
    shop.write("models/scan_hidden.sql", hidden + "{{ assay.scan(own, uses=others, where='day = 1') }}")
    shop.model("unsure", "{{ assay.valid_rows(source('raw', 'hidden')) }}")
    errors = shop.run("misspelt", "ruleless", "torn", "unsure", check=False).errors
    assert 'unsure cannot tell whether the "where" of scan_hidden applies' in errors["unsure"]
    assert 'scan_second and scan_third give it different values of "filter"' in errors["torn"]
    assert 'unknown rule "smal". Did you mean "small"?' in errors["misspelt"]
    assert "has no rule" in errors["ruleless"]
