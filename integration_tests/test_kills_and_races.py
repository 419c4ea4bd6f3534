"""Commands that are killed midway, or run at once: nothing is lost or doubled. The tests continue one story."""

import shutil
import signal
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import pytest
from dbt_assay.jobs.lock import RunLock

from integration_tests.harness.forks import Fatal, after_statement, start
from integration_tests.harness.project import Project
from integration_tests.harness.server import until
from integration_tests.harness.stored import day, everything, ordered, runner
from integration_tests.harness.table import Table
from python.tests.jira_site import BASIC, Site
from python.tests.servers import HttpServer, Reply, http_server

pytestmark = [pytest.mark.slow, pytest.mark.only_on("duckdb", "postgres")]
KILLED = -signal.SIGKILL


@dataclass(frozen=True)
class World:
    hook: HttpServer
    site: Site
    other: Path  # A second copy of the project, as on another machine.


def orders(number: int, city: str | None = "Ys") -> Table:
    return Table("orders", {"placed": "timestamp", "city": "text"}, [(day(number + 0.5), city)] * 10)


@pytest.fixture(scope="module", autouse=True)
def world(project: Project, tmp_path_factory: pytest.TempPathFactory) -> Iterator[World]:
    def slowly(request: Any) -> Reply:
        time.sleep(1)  # Long enough for another check to find the digest still unsent.
        return Reply()

    site = Site()
    with http_server(slowly) as hook, http_server(lambda request: Reply(*site.answer(request))) as jira:
        channels = {
            "hook": {"type": "webhook", "url": hook.url},
            "jira": {"type": "jira", "url": jira.url, "project": "DATA", **BASIC},
        }
        filled = {"metric": "completeness", "columns": "city", "range": {"min": 90}, "priority": "high"}
        routes = [{"channels": list(channels), "policies": "filled"}]
        project.write_yaml("assay.yml", {"channels": channels, "routes": routes, "policies": {"filled": filled}})
        project.scan("scan_all", project.source(orders(0), {"timestamp": "placed", "delta": True}))
        rows = (f"select {n} as n, date '2024-01-01' as assay_scan_date, '{n}' as assay_scan_id" for n in range(3))
        project.model("parts", "{{ config(tags=['assay']) }}" + " union all ".join(rows), materialized="table")
        other = tmp_path_factory.mktemp("other")
        shutil.copytree(project.directory, other, dirs_exist_ok=True)
        runner(project, 1.1).run()
        yield World(hook, site, other)


def counts(project: Project) -> list[float]:
    rows = project.rows("assay_metrics", metric="record_count", is_complete=True)
    return [row["value"] for row in sorted(rows, key=lambda row: row["observed_at"])]


def test_a_killed_scan_stores_nothing_and_the_next_catches_up(project: Project) -> None:
    project.append(orders(1, None))
    before = ordered(project.rows("assay_history"))
    start(project, 2.1, "scan", fatal=after_statement("(format_version, scan_id, scanned_at")).ends_with(KILLED)
    assert ordered(project.rows("assay_history")) == before
    today = runner(project, 2.2)
    assert today.scan().errors == []
    assert counts(project) == [10, 10]
    assert [job.status for job in today.jobs()] == ["FINISHED", "FAILED", "FINISHED"]


def test_killed_checks_lose_no_alert_and_make_one_ticket(project: Project, world: World) -> None:
    start(project, 2.2, "check", fatal=after_statement("'incident'")).ends_with(KILLED)
    assert project.rows("assay_alerts") == []
    # This one dies while it has the turn to send, with a ticket made and not yet linked.
    start(project, 2.2, "check", fatal=Fatal("dbt_assay.channels.jira.client", "Client.create")).ends_with(KILLED)
    today = runner(project, 2.2)
    assert [alert.policy for alert in today.check().open_alerts] == ["filled"]
    assert (len(world.hook.requests), list(world.site.issues)) == (1, [ticket.key for ticket in today.tickets()])
    assert len(world.site.issues) == 1


def test_a_killed_prune_leaves_all(project: Project) -> None:
    before, database = everything(project), getattr(project.engine, "database", "warehouse")
    start(
        project,
        2.2,
        "prune",
        "--yes",
        fatal=after_statement('delete from "' + database + '"."prod_assay"."assay_history"'),
    ).ends_with(KILLED)
    assert everything(project) == before


def test_a_killed_export_publishes_whole_partitions_and_two_at_once_add_the_rest_once(
    project: Project, world: World, tmp_path: Path
) -> None:
    command = ("export", "parts", str(tmp_path))
    start(project, 2.2, *command, fatal=Fatal("dbt_assay.services.export.stores", "Folder.publish")).ends_with(KILLED)
    published = list(tmp_path.glob("parts/assay_scan_date=*/*/*.parquet"))
    assert [pq.read_table(path).num_rows for path in published] == [1]
    elsewhere = world.other if project.engine.name == "postgres" else None
    for export in [start(project, 2.2, *command), start(project, 2.2, *command, folder=elsewhere)]:
        export.ends_with(0)
    assert sorted(pq.read_table(tmp_path / "parts", columns=["n"])["n"].to_pylist()) == [0, 1, 2]


@pytest.mark.only_on("duckdb")
def test_on_duckdb_commands_wait_for_the_job(project: Project) -> None:
    with RunLock(project.directory / "target/assay_jobs/prod").held(pytest.fail), project.engine._cursor():
        commands = [start(project, 2.2, *line.split()) for line in ("check", "health", "scan --dry-run")]
        until(lambda: all("Waiting for another job" in command.output for command in commands))
    for command, code in zip(commands, (1, 0, 0), strict=True):
        command.ends_with(code)


@pytest.mark.only_on("postgres")
def test_two_runs_at_once_take_turns(project: Project, world: World) -> None:
    project.append(orders(2))
    outputs = [run.ends_with(0) for run in [start(project, 3.1, "run", folder=each) for each in (None, world.other)]]
    assert sum("Waiting for another job" in output for output in outputs) == 1
    assert (counts(project), len(world.hook.requests)) == ([10, 10, 10], 2)
    assert set(Counter(row["scan_id"] for row in project.rows("assay_history", metric="kind")).values()) == {1}


@pytest.mark.only_on("postgres")
@pytest.mark.parametrize(("number", "has_locks"), [(3, True), (5, False)])
def test_two_checks_at_once_send_one_digest_and_make_one_ticket(
    project: Project, world: World, number: int, has_locks: bool
) -> None:
    """Without locks, as on Snowflake, BigQuery and Databricks, they go by claims."""
    if not has_locks:
        project.append(orders(number - 1))
        runner(project, number + 0.1).run()
    project.append(orders(number, None))
    runner(project, number + 1.1).scan()
    digests, tickets = len(world.hook.requests), len(world.site.issues)
    checks = [start(project, number + 1.1, "check", folder=each, has_locks=has_locks) for each in (None, world.other)]
    outputs = [check.ends_with(1) for check in checks]
    assert any("Waiting for another runner" in output for output in outputs)
    assert (len(world.hook.requests), len(world.site.issues)) == (digests + 1, tickets + 1)
    assert len(project.rows("assay_alerts", status="open", policy="filled")) == 1
    assert bool(project.rows("assay_events", event="claim")) != has_locks


@pytest.mark.only_on("postgres")
def test_two_prunes_beside_a_scan_delete_each_row_once(project: Project, world: World) -> None:
    before = ordered(project.rows("assay_metrics", period="day"), without=("scan_id",))
    prunes = [start(project, 6.1, "prune", "--yes", folder=each) for each in (None, world.other)]
    scan = start(project, 6.1, "scan")
    assert any("Rows deleted" in output for output in [prune.ends_with(0) for prune in prunes])
    scan.ends_with(0)
    assert ordered(project.rows("assay_metrics", period="day"), without=("scan_id",)) == before
    assert runner(project, 6.1).check().raised == []
