"""The queries of docs/bi.md give what arithmetic does."""

import json
import re
from datetime import datetime, timedelta

import pytest
import yaml
from dbt_assay import Project

from integration_tests.harness.project import ROOT
from integration_tests.harness.table import Table

pytestmark = pytest.mark.one_engine
PAGE = (ROOT / "docs" / "bi.md").read_text(encoding="utf-8")
QUERIES = dict(re.findall(r"### (.*?)\n\n```sql\n(.*?)```", PAGE, re.DOTALL))
NOW = datetime(2024, 3, 11, 9)
EARLIER, YESTERDAY = datetime(2024, 3, 9), datetime(2024, 3, 10)
ORDERS = Table.of(
    "orders",
    {
        "at": ("timestamp", [EARLIER] * 30 + [YESTERDAY] * 20 + [NOW - timedelta(hours=1)]),
        "country": ("text", ["CA"] * 35 + ["US"] * 16),
        "amount": ("int", [None] * 4 + [1] * 26 + [None] * 6 + [-1] * 2 + [1] * 13),
    },
)
DATASET = "raw.orders"
EXPECTED = {
    "Scorecard": [(DATASET, 20, pytest.approx((100 + 100 + 100 * 14 / 20) / 3), 1)],
    "Rows per day": [(DATASET, EARLIER, 30), (DATASET, YESTERDAY, 20)],
    "Columns with gaps, over all days": [(DATASET, "amount", 100 * (50 - 4 - 6) / 50)],
    "Rules broken today": [(DATASET, "amount.numeric_range", 2, 100 * 18 / 20)],
    "Each text column's commonest value": [(DATASET, "country", 2, "US", 100 * 15 / 20)],
    "Open incidents and their alerts": [(DATASET, DATASET, "rule_violation", "amount.numeric_range", 2)],
}


@pytest.fixture(scope="module")
def built(project):
    settings = {"timestamp": "at", "delta": True, "segment": "country"}
    project.scan("scan_orders", project.source(ORDERS, settings, {"amount": {"expect": {"numeric_range": [0, None]}}}))
    project.configure(**yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]))
    assert not Project(project.directory, profiles_dir=project.directory, as_of=NOW).run().scan.errors
    return project


@pytest.mark.parametrize("title", sorted({*QUERIES, *EXPECTED}))
def test_a_query(built, title):
    assert [tuple(row) for row in built.engine.records(QUERIES[title])[1]] == EXPECTED[title]


def test_the_grant_reaches_every_view_and_no_table(built):
    nodes = json.loads((built.directory / "target" / "manifest.json").read_bytes())["nodes"].values()
    granted = {(node["config"]["materialized"], str(node["config"].get("grants"))) for node in nodes}
    assert granted == {("assay_view", "{'select': ['bi_reader']}"), ("assay_table", "{}"), ("table", "{}")}
