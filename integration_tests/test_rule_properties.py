"""Seeded random rules: sound ones agree with the oracle, and damaged ones end in SQL or a located error."""

import re
from random import Random

import pytest

from integration_tests.harness.case import scan
from integration_tests.harness.rule_cases import NOW, REGEXES, TERMS, VARIABLES
from integration_tests.harness.rule_faults import validated
from integration_tests.harness.table import Table
from integration_tests.oracle.rules import quoted, random_expectation, random_text, regex_term

pytestmark = pytest.mark.one_engine

SEED = 1
SOUND = [
    *(f"VALIDATE word EXPECT {case[0]}" for case in TERMS if "carriers" not in case[0]),
    *(f"VALIDATE word EXPECT REGEX({quoted(case[0])})" for case in REGEXES * 4),
    *["WITH lower(`word`) AS w, row_no + 1 AS n\nVALIDATE w IN ['a', \"b\"] or n > 2 // why\nEXPECT IS_TRUE"] * 15,
]
DEBRIS = [*"()[]'\"`,.;\\-+*?^|@\n“é0", "", "", " NOT ", " AND ", " EXPECT ", " AS ", " null ", "/*", "1e999", "9999y"]


def test_random_rules_agree_with_the_oracle(new_project):
    random, project = Random(SEED), new_project()
    words = [None, "0", "1", "1.", "-1", *(random_text(random) for _ in range(55))]
    expectations = [random_expectation(random, words) for _ in range(40)] + [regex_term(random) for _ in range(70)]
    rules = [{"name": f"r{n}", "rule": f"VALIDATE word EXPECT {each.text}"} for n, each in enumerate(expectations)]
    table = Table("words", {"row_no": "int", "word": "text"}, list(enumerate(words)))
    settings = {"columns": ["row_no"], "segment": "row_no", "rules": rules}
    project.scan("scan_words", project.source(table, settings, {"row_no": {"sensitive": False}}))
    rows = scan(project, NOW, "scan_words", "+assay_metrics", views=["assay_metrics"]).rows("assay_metrics", "words")
    stored = {(row["dimension"], row["segment"]): row["value"] for row in rows if row["metric"] == "rule_violations"}

    wrong = [
        (expectation.text, word)
        for n, expectation in enumerate(expectations)
        for row, word in enumerate(words)
        if stored[f"r{n}", str(row)] == expectation.passes(word, False)
    ]
    assert not wrong
    assert sum(1 < stored[rule["name"], None] < len(words) - 1 for rule in rules) > len(rules) / 2


def damaged(random: Random, rule: str) -> str:
    start = random.randrange(len("VALIDATE word") if random.random() < 0.7 else 0, len(rule))
    end = random.choice([start, start, start + 1, start + 4, len(rule)])
    return rule[:start] + random.choice(DEBRIS) + rule[end:] or "?"


def test_damaged_rules_end_in_sql_or_a_located_error(new_project):
    random, project = Random(SEED), new_project()
    rules = {f"r{n}": damaged(random, random.choice(SOUND)) for n in range(400)}
    project.configure(vars={"assay_variables": VARIABLES})
    table = Table("words", {"row_no": "int", "word": "text"})
    project.scan("scan_words", project.source(table, {"rules": [{"name": n, "rule": r} for n, r in rules.items()]}))
    problems, compiled, refused = validated(project)

    assert problems.keys() | compiled | refused.keys() == rules.keys()
    assert not problems.keys() & compiled
    assert min(len(problems), len(compiled)) > 50
    # The SQL before EXPECT is the user's own. All that follows is ours, and must run.
    assert not {rules[n]: error for n, error in refused.items() if rules[n].startswith("VALIDATE word EXPECT ")}
    for name, problem in problems.items():
        place = re.match(r", line (\d+), column (\d+): ", problem)
        assert place or "cannot be compared" in problem, (rules[name], problem)
        assert not place or int(place[2]) <= len(rules[name].split("\n")[int(place[1]) - 1]) + 1
