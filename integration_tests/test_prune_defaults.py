"""With no `retention` set, `prune` keeps what checks learn from, however far back that reaches."""

from datetime import datetime, timedelta

import pytest

from integration_tests.harness.project import Project
from integration_tests.harness.stored import day, runner
from integration_tests.harness.table import Table

pytestmark = pytest.mark.one_engine
# Four scans, of which the first two are more than 400 days old in the end. Day 0 is Monday, 1 January 2024.
SCAN_DAYS = (-600, -599.9, 0.1, 0.2)
MONTHS = [datetime(year, month, 1) for year in range(2015, 2024) for month in range(1, 13)]
WEEKS = [day(-7 * number) for number in range(200, 0, -1)]
DAYS = [day(-number) for number in range(700, 0, -1)]
STARTS = {"month": MONTHS, "week": WEEKS, "day": DAYS}


def measured(project: Project, dataset: str) -> list[datetime]:
    """When the dataset has a figure other than its row count, which `prune` keeps in any case."""
    rows = project.rows("assay_metrics", dataset=f"raw.{dataset}", metric="mean")
    return sorted(row["observed_at"] for row in rows if row["period"] != "older" and row["value"] is not None)


@pytest.fixture(scope="module", autouse=True)
def scanned(project: Project) -> None:
    """The figures never change, since an open alert would hold history back too."""
    delta = {"timestamp": "placed", "delta": True, "lookback": 1, "skip": ["patterns", "pii", "top_values"]}
    sources = [project.source(Table.of("rare", {"amount": ("int", [1, 2])}))]
    for number in SCAN_DAYS:
        for period, starts in STARTS.items():
            rows = [(start, 1) for start in starts if start < day(number)]
            project.load(Table(period, {"placed": "timestamp", "amount": "int"}, rows))
        delta_sources = [project.declare(period, delta | {"period": period}) for period in STARTS]
        project.scan("scan_all", *sources, *delta_sources)
        assert not runner(project, number).run().scan.errors
    assert [alert.message for alert in runner(project, 0.2).alerts()] == []


def test_by_default_the_next_check_learns_from_as_much_as_before(project: Project) -> None:
    assert measured(project, "month")[0] < MONTHS[-62] and measured(project, "week")[0] < WEEKS[-106]
    removal = runner(project, 0.2).prune()
    # The next scan measures the last complete period and one more again, and each is judged by those before it.
    assert measured(project, "month") == MONTHS[-(2 + 60) :]
    assert measured(project, "week") == WEEKS[-(2 + 104) :]
    assert measured(project, "day") == DAYS[-400:]
    assert measured(project, "rare") == [day(number) for number in SCAN_DAYS]
    assert len(project.rows("assay_scans", dataset="raw.day")) == len(SCAN_DAYS), "the usual wait is learned from them"
    assert removal.notes == []
    assert runner(project, 0.2).prune().changes == []


def test_a_retention_that_is_set_holds(project: Project) -> None:
    project.write_yaml("assay.yml", {"datasets": {name: {"retention": "400d"} for name in ("raw.month", "raw.rare")}})
    runner(project, 0.2).prune()
    assert measured(project, "month") == [start for start in MONTHS if start > day(-400) - timedelta(days=31)]
    assert measured(project, "rare") == [day(number) for number in (0.1, 0.2)]
    assert measured(project, "week") == WEEKS[-(2 + 104) :]
