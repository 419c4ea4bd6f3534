"""Each statement of `prune` and `forget`, and the claim by which one runner sends, on every engine."""

from datetime import timedelta

import pytest
from dbt_assay.store.claims import append_claim, read_claims

from integration_tests.harness.project import Project
from integration_tests.harness.stored import day, mentions, ordered, runner
from integration_tests.harness.table import Table

VALUE = "O'Brien"


def orders(days: int) -> Table:
    rows = [(day(number + 0.5), name) for number in range(days) for name in [VALUE, "Smith"] * 5]
    return Table("orders", {"placed": "timestamp", "maker": "text"}, rows)


@pytest.fixture(scope="module", autouse=True)
def scanned(project: Project) -> None:
    """The second scan measures days 2 to 6 again."""
    settings = {"timestamp": "placed", "delta": True, "skip": ["patterns", "pii"]}
    project.scan("scan_all", project.source(orders(6), settings))
    project.write_yaml("assay.yml", {"retention": "5d"})
    runner(project, 6.1).run()
    project.append(orders(7).where(lambda row: row["placed"] > day(6)))
    runner(project, 7).run()


def test_a_dry_run_counts_the_rows(project: Project) -> None:
    history = project.rows("assay_history")
    first = min(history, key=lambda row: row["recorded_at"])["scan_id"]
    measured = [
        row["observed_at"]
        for row in history
        if row["scan_id"] == first and row["record"] in ("metric", "observation") and row["period"] == "day"
        if row["metric"] != "record_count"
    ]
    found = {change.what: change.rows for change in runner(project, 7).prune(dry_run=True).changes}
    assert found["superseded measurements"] == sum(time >= day(2) for time in measured)
    assert found["old measurements"] == sum(time < day(2) for time in measured) - 2  # Less their observations.
    assert ordered(project.rows("assay_history")) == ordered(history)


def test_a_claim_holds_until_it_is_released_or_runs_out(project: Project) -> None:
    with runner(project, 7).context.target.connect() as warehouse:
        for claim_id, minutes in (("live", 5), ("dead", -1), ("done", 5)):
            append_claim(warehouse, claim_id, "held", timedelta(minutes=minutes))
        append_claim(warehouse, "done", "released", timedelta(minutes=5))
        assert read_claims(warehouse) == {"live"}


def test_deleting_by_age_leaves_the_retained_time_and_the_row_counts(project: Project) -> None:
    before, size = project.rows("assay_metrics"), len(project.rows("assay_history"))
    removal = runner(project, 7).prune()
    kept = [row for row in before if row["observed_at"] >= day(2) or row["metric"] == "record_count"]
    assert len(kept) < len(before)
    assert ordered(project.rows("assay_metrics")) == ordered(kept)
    deleted = sum(change.rows for change in removal.changes if change.table == "assay_history")
    assert len(project.rows("assay_history")) == size - deleted


def test_deleting_a_value_then_its_column_then_the_dataset(project: Project) -> None:
    for text, arguments in (
        (VALUE, {"value": VALUE}),
        ("maker", {"column": "maker"}),
        ("raw.orders", {"select": "raw.orders"}),
    ):
        assert mentions(project, text, "scan_all")
        runner(project, 7).forget(**arguments)
        assert mentions(project, text, "scan_all") == []
        if text == VALUE:
            assert [row["value"] for row in project.rows("assay_values", column_name="maker")] == ["Smith"]
