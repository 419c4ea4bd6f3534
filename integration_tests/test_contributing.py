"""The example in CONTRIBUTING.md adds a metric and a policy, with no other change."""

import re
from datetime import datetime, timedelta

import dbt_assay
import pytest
from dbt_assay.alerting.monitors import built_in_monitors
from dbt_assay.model import metrics, policies
from dbt_assay.model.config import root
from dbt_assay.model.config.policies import Policy

from integration_tests.harness.project import ROOT
from integration_tests.harness.table import Table

pytestmark = pytest.mark.one_engine
GUIDE = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
FIRST_DAY = datetime(2024, 1, 1)


def line_after(comment):
    return re.search(f"^# {re.escape(comment)}\n(.*)$", GUIDE, re.MULTILINE)[1]


@pytest.fixture
def example(project, monkeypatch):
    table = project.directory / "dbt_packages" / "assay" / "macros" / "profile" / "metrics.sql"
    entry, neighbour = line_after("macros/profile/metrics.sql"), "- {name: zero_count"
    table.write_text(table.read_text().replace(neighbour, f"{entry}\n        {neighbour}"))
    for module, name in ((metrics, "METRICS"), (policies, "BUILT_IN")):
        row = line_after(f"model/{module.__name__.rpartition('.')[2]}.py, in {name}")
        [(key, value)] = eval("{" + row + "}", vars(module)).items()
        monkeypatch.setitem(getattr(module, name), key, value)
    # These two are worked out from the table when the runner starts.
    monkeypatch.setitem(root._DEFAULT_POLICIES, key, Policy())
    built_in_monitors.cache_clear()
    yield
    built_in_monitors.cache_clear()


def test_the_new_policy_alerts_on_the_new_metric(project, example):
    """On the last of 30 days, 40 of the 100 amounts turn negative."""
    rows = [
        (FIRST_DAY + timedelta(days=day), -1 if day == 29 and row < 40 else 1)
        for day in range(30)
        for row in range(100)
    ]
    table = Table("orders", {"at": "timestamp", "amount": "int"}, rows)
    project.scan("scan_orders", project.source(table, {"timestamp": "at", "delta": True}))
    now = FIRST_DAY + timedelta(days=30)
    result = dbt_assay.Project(project.directory, profiles_dir=project.directory, as_of=now, in_process=True).run()
    [alert] = [alert for alert in result.check.raised if alert.policy == "negative_drift"]
    assert alert.message.startswith("Negative values of amount is 40;")
