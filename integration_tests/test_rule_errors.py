"""What a faulty rule is told, and the limits of rules."""

from datetime import date, datetime

import pytest

from integration_tests.harness.case import scan
from integration_tests.harness.rule_faults import validated
from integration_tests.harness.table import Table

pytestmark = pytest.mark.one_engine

PEOPLE = Table("people", {"email": "text", "age": "int", "born": "date", "tags": "array"}, [("a", 1, None, None)])
EMAIL = "VALIDATE email EXPECT "


def regex(pattern):
    return f"{EMAIL}REGEX('{pattern}')"


def listing(values):
    return {"rule": EMAIL + "VALUE IN listed", "vars": {"listed": values}}


FAULTS = [
    ("VALIDATE emial EXPECT IS_EMAIL", 'line 1, column 10: unknown column "emial". Did you mean "email"?'),
    ("email EXPECT IS_EMAIL", 'line 1, column 1: expected VALIDATE or WITH, found "email"'),
    ("VALIDATE email", "column 15: expected EXPECT, found the end of the rule"),
    ("VALIDATE email\n  EXPECT IS_EMIAL", 'line 2, column 10: unknown check or context "IS_EMIAL". Did you mean "IS_E'),
    ("VALIDATE (age EXPECT IS_TRUE", 'column 15: expected ")"'),
    ("VALIDATE age; EXPECT IS_TRUE", 'column 13: expected EXPECT, found ";"'),
    ('VALIDATE lower("email") EXPECT IS_EMAIL', '"email" could be a column or text'),
    ('VALIDATE "emial" EXPECT NOT_EMPTY', 'column 10: "emial" is text, the same in every row'),
    ("VALIDATE age /* EXPECT IS_TRUE", "column 14: this /* is never closed"),
    ("VALIDATE tags EXPECT LENGTH 1", "can only be tested with NOT_EMPTY"),
    ("VALIDATE born EXPECT NUMERIC_VALUE 1", "DATE cannot be read as a number"),
    ("VALIDATE born EXPECT VALUE ('soon', @now)", '"soon" is not a time'),
    ("VALIDATE age EXPECT VALUE 'x'", 'line 1, column 21: "x" cannot be compared with "age"'),
    (EMAIL + "NOT_EMPTY\n  AND LENGTH (1, 'x')", 'line 2, column 7: "x" cannot be compared with "LENGTH"'),
    (EMAIL + "VALUE “a”", "column 29: “ is a typographic quote"),
    (EMAIL + "VALUE 'a", "column 29: this ' is never closed"),
    (EMAIL + "IS_EMAIL /* OR IS_URL", "column 32: this /* is never closed"),
    (EMAIL + "IS_EMAIL IS_URL", "expected AND, OR or the end of the rule"),
    (EMAIL + "VALUE IN nowhere", 'unknown variable "nowhere"'),
    (EMAIL + "VALUE IN ('a', 'b')", "write a list in [ ]"),
    (EMAIL + "LENGTH IN_RANGE (3, 1)", "the range starts above its end"),
    (EMAIL + "LENGTH IN_RANGE (null, null)", "a range needs at least one end"),
    (EMAIL + "LENGTH IN_RANGE (1, 2, 3)", "a range is two values"),
    (regex("a(?=b)"), "look-around"),
    (regex("(?<!b)a"), "look-around"),
    (regex(r"(a)\1"), "the back-reference"),
    (regex(r"\ba"), "the word boundary"),
    (regex("a++"), "the possessive repeat"),
    (regex("(?>a)"), "the atomic group"),
    (regex("(?s)a"), "the flag or group"),
    (regex("[[:alpha:]]"), "the POSIX class"),
    (regex("a{256}"), "over 255"),
    (regex("[z-a]"), "the backward range"),
    (regex("(a"), "never closed"),
    (listing([False]), "put it in quotes"),
    (listing([0o1234]), "put it in quotes"),
    (listing([]), "it lists no value"),
    (listing({"from": "raw.other.email"}), "uses=[source('raw', 'other')]"),
    (listing({"from": "raw.ohter.email"}), 'Did you mean "raw.other"?'),
    ({"template": "emial"}, 'unknown template "emial". Did you mean "email"?'),
    ({"template": "email"}, 'needs a column for its input "address"'),
    ({"template": "email", "rule": EMAIL + "IS_EMAIL"}, 'needs either "rule" or "template"'),
    ((EMAIL + "IS_EMAIL //").ljust(20_001, "x"), "20001 characters, and the limit is 20,000"),
    (EMAIL + "(" * 33 + "IS_EMAIL" + ")" * 33, "column 55: brackets may be 32 levels deep"),
    (f"VALIDATE {'(' * 33}age{')' * 33} EXPECT IS_TRUE", "column 42: brackets may be 32 levels deep"),
    (listing(["a"] * 10_001), "10001 values, and the limit is 10,000"),
    (
        "WITH age AS a0, " + ", ".join(f"a{n} + a{n} AS a{n + 1}" for n in range(60)) + " VALIDATE a60 EXPECT IS_TRUE",
        "over 200,000 characters",
    ),
]
SOUND = {
    "longest": (EMAIL + "IS_EMAIL //").ljust(20_000, "x"),
    "deepest": EMAIL + "NOT (" * 32 + "IS_EMAIL" + ")" * 32,
    "deepest_sql": f"VALIDATE {'(' * 32}age{')' * 32} EXPECT IS_TRUE",
    "many_terms": EMAIL + " OR ".join(["LENGTH 1"] * 400),
    "most_values": listing(["a"] * 10_000),
    "yaml_date": listing([date(2024, 1, 1)]),
}


def entry(name, rule):
    return {"name": name, **({"rule": rule} if isinstance(rule, str) else rule)}


@pytest.fixture(scope="module")
def verdicts(project):
    rules = [entry(f"r{n}", rule) for n, (rule, _) in enumerate(FAULTS)] + [entry(*each) for each in SOUND.items()]
    project.scan("scan_people", project.source(PEOPLE, {"rules": rules}))
    project.declare("other", table="people")
    return validated(project)


@pytest.mark.parametrize("number", range(len(FAULTS)), ids=[message for _, message in FAULTS])
def test_a_fault_is_named(verdicts, number):
    assert FAULTS[number][1] in verdicts.problems[f"r{number}"]
    assert f"r{number}" not in verdicts.compiled


@pytest.mark.parametrize("name", SOUND)
def test_a_rule_at_a_limit_is_accepted(verdicts, name):
    assert name in verdicts.compiled, verdicts.problems.get(name) or verdicts.refused.get(name)


def test_a_faulty_rule_fails_the_whole_scan_and_stores_nothing(new_project):
    project = new_project()
    rules = {
        "misspelt": [entry("bad", "VALIDATE emial EXPECT IS_EMAIL")],
        "invalid": [entry("bad", "VALIDATE no_such_function(age) EXPECT IS_TRUE")],
        "twice": [entry("good", EMAIL + "IS_URL")],
        "too_many": [entry(f"r{n}", EMAIL + "IS_URL") for n in range(1000)],
        "sound": [],
    }
    project.load(PEOPLE)
    for name, own in rules.items():
        settings = {"columns": ["age"], "rules": [entry("good", EMAIL + "IS_EMAIL"), *own]}
        project.scan(f"scan_{name}", project.declare(name, settings, table="people"))
    scanned = scan(project, datetime(2024, 1, 1), "shop", "+assay_metrics", views=["assay_metrics"])
    errors = scanned.run.errors
    assert 'raw.misspelt: rule "bad", line 1, column 10: unknown column "emial"' in errors["scan_misspelt"]
    assert "no_such_function" in errors["scan_invalid"]
    assert "two rules have this name" in errors["scan_twice"]
    assert "1001 rules, and the limit is 1,000" in errors["scan_too_many"]
    assert {row["dataset"] for row in scanned.views["assay_metrics"]} == {"raw.sound"}
