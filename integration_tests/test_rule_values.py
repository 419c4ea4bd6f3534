"""Each expectation, context, operator and check. A case is a column, and each row is a segment of its own."""

import pytest

from integration_tests.harness.case import scan
from integration_tests.harness.rule_cases import CASES, NOW, VARIABLES
from integration_tests.harness.table import Table

SIZE = 1 + max(len(case.passing + case.failing) for case in CASES)
COLUMNS = {f"c{number}": case for number, case in enumerate(CASES)}
VALUES = Table.of(
    "samples",
    {"row_no": ("int", range(SIZE))}
    | {name: (case.type, case.failing + case.passing) for name, case in COLUMNS.items()},
)
CODES = Table(
    "codes",
    {"code": "text", "number": "int", "state": "text"},
    [("HA", 1, "live"), ("HA", 1, "live"), ("AS", 2, "live"), (None, None, "live"), ("OLD", 9, "retired")],
)


@pytest.fixture(scope="module")
def violations(project):
    """By column and row."""
    written = {name: case.rule for name, case in COLUMNS.items() if isinstance(case.rule, str)}
    rules = [{"name": name, "rule": f"VALIDATE {name} EXPECT {rule}"} for name, rule in written.items()]
    columns = {name: {"expect": case.rule} for name, case in COLUMNS.items() if name not in written}
    columns["row_no"] = {"sensitive": False}  # So that one row is a segment.
    samples = project.source(VALUES, {"columns": ["row_no"], "segment": "row_no", "rules": rules}, columns)
    codes = project.source(CODES, {"filter": {"state": ["live"]}})
    project.configure(vars={"assay_variables": VARIABLES})
    project.scan("scan_samples", samples, f"uses=[{codes}]")
    rows = scan(project, NOW, "scan_samples", "+assay_rule_results", views=["assay_rule_results"]).rows(
        "assay_rule_results", "samples"
    )
    return {(row["rule_name"].partition(".")[0], row["segment"]): row["violations"] for row in rows}


@pytest.mark.parametrize("name", COLUMNS, ids=[f"{case.rule} on {case.type}" for case in CASES])
def test_a_rule_is_broken_by_the_failing_values_alone(violations, name):
    values, failing = [row[name] for row in VALUES.records], COLUMNS[name].failing
    expected = [(value, int(value in failing)) for value in values]
    assert [(value, violations[name, str(row)]) for row, value in enumerate(values)] == expected
    assert violations[name, None] == sum(broken for _, broken in expected)
