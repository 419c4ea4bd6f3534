"""What a user finds in a scan model's compiled SQL, and what a scan leaves of dbt's own state."""

from datetime import datetime

import pytest

from integration_tests.harness.case import scan
from integration_tests.harness.table import Table

NUMBERS = Table.of("numbers", {"number": ("int", range(10))})
# Several of these names give the same identifier, and some would end a comment or a string.
RULE_NAMES = ["known country", "Known-Country", "known_country__2", "a */ b\n'c' --", "größe", "数", "量"]
RULE_NAMES += ["x" * 70 + ending for ending in "ab"]
LIST_GRAPH_KEYS = "{% do log('graph keys: ' ~ graph | join(' '), info=true) if execute %}"


@pytest.fixture(scope="module")
def scanned(project):
    # The rule at each position is broken by that many numbers.
    rules = [
        {"name": name, "rule": f"VALIDATE number >= {position} EXPECT IS_TRUE"}
        for position, name in enumerate(RULE_NAMES)
    ]
    metrics = [{"name": "revenue", "aggregate": "sum", "column": "number"}]
    project.scan("scan_numbers", project.source(NUMBERS, {"rules": rules, "metrics": metrics}))
    project.configure(**{"on-run-end": LIST_GRAPH_KEYS})
    return scan(project, datetime(2024, 1, 1), "+scan_numbers", views=["assay_metrics"])


def test_aggregates_are_named_after_their_rule_or_metric(scanned):
    sql = (scanned.project.directory / "target/compiled/shop/models/scan_numbers.sql").read_text(encoding="utf-8")
    assert "as assay_rule_violations_known_country," in sql
    assert "when 'custom_revenue' then assay_custom_revenue" in sql


def test_rules_with_awkward_or_similar_names_keep_their_own_counts(scanned):
    rows = scanned.rows("assay_metrics", "numbers", metric="rule_violations")
    assert {row["dimension"]: row["value"] for row in rows} == {name: count for count, name in enumerate(RULE_NAMES)}


def test_nothing_is_added_to_the_graph(scanned):
    (keys,) = {line for line in scanned.run.log.splitlines() if line.startswith("graph keys: ")}
    assert "nodes" in keys
    assert "assay" not in keys
