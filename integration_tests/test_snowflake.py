"""What only Snowflake does, and the lint that stands in for its refusals."""

import re
from datetime import datetime, timedelta

import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.engines.snowflake_lint import MAX_STATEMENT_BYTES, lint, tokens_of
from integration_tests.harness.table import Table

pytestmark = pytest.mark.only_on("snowflake")

NOW = datetime(2024, 2, 2, 12)
KINDS = ["int", "text", "timestamptz", "double"]
CASES = {
    # Snowflake prints ten digits of a double and three decimals of a time, unless it is told otherwise.
    "close": Case(
        Table.of(
            "close",
            {
                "ratio": ("double", [1 / 3, 0.33333333333, 0.1 + 0.2, 0.3, 1e-5] * 5),
                "moment": ("timestamp", [NOW + timedelta(microseconds=row // 5) for row in range(25)]),
            },
        ),
        {"id": ["ratio", "moment"]},
    ),
    "variant": Case(
        Table.of("parcels", {"body": ("json", [{"to": {"City": "Oslo"}}, {"to": {"City": None}}, [1], None] * 5)}),
        {"columns": ["body.to.City"]},
        measured=Table.of("parcels", {"body.to.City": ("text", ["Oslo", None, None, None] * 5)}),
    ),
}


@pytest.fixture(scope="module")
def scanned(project):
    add_cases(project, CASES)
    project.engine.execute(
        'create table raw.spellings (Plain integer, "MixedCase" integer, "quiet" integer, "Two Words" integer)',
        "insert into raw.spellings values (1, 2, 3, 4), (5, 6, 7, 8)",
    )
    metrics = [
        {"name": name, "aggregate": "sum", "column": column}
        for name, column in {"lower": "plain", "upper": "PLAIN", "mixed": "pLaIn", "kept": "MixedCase"}.items()
    ]
    settings = {"metrics": metrics, "expressions": {"twice": "plain + PLAIN"}, "where": "twice > 0"}
    project.scan("scan_spellings", project.declare("spellings", settings))
    return scan(project, NOW, views=["assay_metrics", "assay_columns"])


def statement_of(project, model):
    (file,) = (project.directory / "target").glob(f"run/**/{model}.sql")
    return file.read_text(encoding="utf-8")


def test_a_name_made_unquoted_is_stored_in_lower_case_and_a_quoted_one_as_it_is(scanned):
    highest = {row["column_name"]: row["max_value"] for row in scanned.rows("assay_columns", "spellings")}
    assert highest == {"plain": 5, "MixedCase": 6, "quiet": 7, "Two Words": 8, "twice": 10}


def test_a_name_made_unquoted_is_matched_in_any_case(scanned):
    figures = scanned.figures("spellings", None)
    assert [figures[f"custom.{name}"] for name in ("lower", "upper", "mixed", "kept")] == [6, 6, 6, 8]


def test_close_doubles_and_times_stay_apart(scanned):
    scanned.assert_agrees("close", CASES["close"])
    assert scanned.figures("close", None)["uniqueness"] == 100


def test_a_field_of_a_variant_is_text(scanned):
    scanned.assert_agrees("variant", CASES["variant"])


def test_history_is_not_transient(scanned):
    """The emulator's catalog calls no table transient, so this reads the statements that made them."""
    kinds = {
        model: re.search(r"create (?:or replace)?\s*(transient\s+)?table", statement_of(scanned.project, model))[1]
        for model in ("assay_history", "assay_events", "scan_close")
    }
    assert [model for model, is_transient in kinds.items() if is_transient] == ["scan_close"]


def test_a_wide_table_takes_no_more_subqueries_and_under_a_megabyte(scanned):
    project = scanned.project
    for width in (16, 500):
        table = Table(f"wide_{width}", {f"a_column_of_the_table_{place}": KINDS[place % 4] for place in range(width)})
        project.scan(f"scan_{table.name}", project.source(table))
    project.dbt("compile", "--select", "scan_wide_16", "scan_wide_500")
    narrow, wide = (file.read_text() for file in sorted(project.directory.glob("target/compiled/**/scan_wide_*.sql")))
    assert "A_COLUMN_OF_THE_TABLE_499" in wide
    assert tokens_of(wide).count("select") == tokens_of(narrow).count("select")
    assert tokens_of(wide).count('"WIDE_500"') == 1
    assert len(wide.encode()) < MAX_STATEMENT_BYTES
    assert lint(wide) == []


def test_a_finding_in_what_dbt_sends_fails_the_test(scanned):
    with pytest.raises(AssertionError, match="division that can meet zero"):
        scanned.project.dbt("show", "--inline", "select 1 / plain as share from raw.spellings")


@pytest.mark.parametrize(
    ("rule", "refused", "accepted"),
    [
        ("try_cast of what may not be text", "try_cast(n as double)", "try_cast(cast(n as varchar) as double)"),
        ("division that can meet zero", "a / b", "a / nullif(b, 0)"),
        ("division that can meet zero", "a / 0.0", "a / 1e180, 'a / b' -- a / b"),
        ("regex outside POSIX", "regexp_instr(a, '(?i)x')", "regexp_instr(a, '[(?]i')"),
        ("regex outside POSIX", "regexp_replace(f.trim(a, 'b'), '(?:x)', '')", "regexp_replace(a, '(x)?', '(?:')"),
        ("regex outside POSIX", r"regexp_instr(a, '[\\p{L}]')", r"regexp_instr(a, '\\d\\(?')"),
        ("regex outside POSIX", "regexp_instr(a, 'x+?')", "regexp_instr(a, '[+]?')"),
        ("filter clause", "count(*) filter (where a)", "count(case when a then 1 end)"),
        ("unknown function", "regexp_matches(a, 'x')", "regexp_count(a, 'x')"),
        ("unknown function", "strftime(a, '%Y')", "to_char(a, 'YYYY')"),
        ("lower-case quoted name", '"amount"', '"AMOUNT", "Amount", "quiet", place:"city", 1 as "own"'),
        ("reserved word as an alias", "1 as sample", "1 as sampled"),
        ("reserved word as an alias", "1 as rows", '1 as "ROWS"'),
        ("syntax of another engine", "a ->> 'b'", "get(a, 'b')"),
        ("syntax of another engine", "a ~ 'b'", "a like 'b'"),
        ("syntax of another engine", 'a collate "C"', "collate(a, '')"),
        ("syntax of another engine", "* from (with a as materialized (select 1))", "* from (with a as (select 1))"),
        ("week that follows WEEK_START", "date_trunc('week', a)", "date_trunc('day', a)"),
        (
            "fixed-point exponent in values",
            "* from values (1, 2), (3, -4e-18)",
            "* from values (cast('4e-18' as real))",
        ),
        pytest.param("statement over 1 MB", f"'{'é' * 500_000}'", f"'{'e' * 500_000}'", id="size"),
    ],
)
def test_the_lint_tells_what_snowflake_refuses(rule, refused, accepted):
    assert [finding.rule for finding in lint(f"select {refused}", {"quiet"})] == [rule]
    assert lint(f"select {accepted}", {"quiet"}) == []
