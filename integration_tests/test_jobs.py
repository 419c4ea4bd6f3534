"""Jobs, schedules and cancelling, through the runner."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import dbt_assay
import pytest
import yaml
from click.testing import CliRunner, Result
from croniter import croniter
from dbt_assay.cli import main
from dbt_assay.dbt.command import own_script
from dbt_assay.jobs.job import Job, JobCancelled
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.services.jobs import running
from dbt_assay.store.jobs import STORED_COLUMNS

from integration_tests.harness.project import ROOT, Project
from integration_tests.harness.server import until
from integration_tests.harness.table import Table
from python.tests.servers import HttpServer, http_server

pytestmark = pytest.mark.only_on("duckdb", "postgres")
ENDLESS = {
    "duckdb": "select sum(hash(range)) as endless from range(20000000000)",
    "postgres": "select pg_sleep(60) as endless",
}
ACTIVE = """select 1 from pg_stat_activity
    where datname = current_database() and query like '%as endless%' and pid <> pg_backend_pid()"""


def assay(project: Project, *arguments: str) -> Result:
    return CliRunner().invoke(main, [*arguments, *project.flags], catch_exceptions=False)


def local_jobs(project: Project) -> LocalJobs:
    return LocalJobs(project.directory / "target/assay_jobs/prod")


def statuses(project: Project, job_id: str) -> list[str]:
    rows = project.rows("assay_jobs", job_id=job_id, event="status")
    return [row["status"] for row in sorted(rows, key=lambda row: row["step"])]


def heard(server: HttpServer, job_id: str) -> list[tuple[str | None, str]]:
    return [(one.json["source"], one.json["status"]) for one in server.requests if one.json["jobId"] == job_id]


def hook(project: Project, sql: str) -> None:
    """Runs within the scan model's transaction, after its insert."""
    project.configure(models={"shop": {"scan_all": {"+post-hook": sql}}})


def recipes() -> list[tuple[str, str]]:
    """The cron line and the command of each."""
    page = (ROOT / "docs/scheduling.md").read_text(encoding="utf-8").partition("## Recipes")[2]
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    *fields, command = blocks["crontab"].split(maxsplit=5)
    workflow = yaml.load(blocks["yaml"], yaml.BaseLoader)
    dag = {node.arg: node.value for node in ast.walk(ast.parse(blocks["python"])) if isinstance(node, ast.keyword)}
    return [
        (" ".join(fields), command.partition(".venv/bin/")[2].partition(">>")[0]),
        (workflow["on"]["schedule"][0]["cron"], workflow["jobs"]["run"]["steps"][-1]["run"]),
        (ast.literal_eval(dag["schedule"]), ast.literal_eval(dag["bash_command"])),
    ]


@pytest.fixture(scope="module")
def server(project: Project) -> Iterator[HttpServer]:
    """The webhook's receiver, after the project's first job."""
    project.scan("scan_all", project.source(Table.of("orders", {"name": ("text", ["private-value"])})))
    with http_server() as server:
        schedules = {"daily": {"cron": "0 6 * * *", "select": "raw.orders"}}
        project.write_yaml("assay.yml", {"job_webhook": {"url": server.url}, "schedules": schedules})
        first = assay(project, "run", "--due", "--as-of", "2024-01-01T07:00")
        assert first.exit_code == 0, first.stderr
        yield server


def test_the_first_job_is_stored_though_its_table_came_later(project: Project, server: HttpServer) -> None:
    last = server.requests[-1].json
    job_id = last.pop("jobId")
    assert last == {"tenant": "shop", "source": "raw.orders", "status": "FINISHED", "details": "Datasets scanned: 1."}
    assert statuses(project, job_id) == ["PREPARING", "IN_PROGRESS", "FINISHED"]
    assert list(project.rows("assay_jobs")[0]) == list(STORED_COLUMNS)
    listing = assay(project, "scans").stdout
    assert job_id[:8] in listing and project.row("assay_scans")["scan_id"][:8] in listing


def test_the_recipes_run_a_schedule_once_after_missed_ticks(project: Project, server: HttpServer) -> None:
    dead = Job(started_at=datetime(2024, 1, 2, tzinfo=UTC))
    local_jobs(project).write(Journal([dead]))
    results = []
    for cron, command in recipes():
        program, *arguments = shlex.split(command)
        assert croniter.is_valid(cron) and program == "assay"
        results.append(json.loads(assay(project, *arguments, "--as-of", "2024-01-09T07:00", "--json").stdout))
        shutil.rmtree(project.directory / "target/assay_jobs")
    assert [result["scan"]["schedules"] for result in results] == [["daily"], [], []]
    assert [len(result["check"]["datasets"]) for result in results] == [1, 1, 1]
    expected = [("raw.orders", status) for status in ("PREPARING", "IN_PROGRESS", "FINISHED")]
    assert heard(server, results[0]["scan"]["job_id"]) == expected
    assert (statuses(project, dead.job_id), heard(server, dead.job_id)) == (["PREPARING", "FAILED"], [(None, "FAILED")])


@pytest.mark.parametrize("place", ["same folder", "elsewhere"])
def test_cancel_stops_the_query(
    project: Project, server: HttpServer, place: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The job that is cancelled from elsewhere also runs dbt as a separate process."""
    if place == "elsewhere" and project.engine.name != "postgres":
        pytest.skip("DuckDB admits one process")
    monkeypatch.setattr(running, "WAREHOUSE_POLL_SECONDS", 0.3)
    is_postgres, folder = project.engine.name == "postgres", project.directory
    if place == "elsewhere":
        monkeypatch.setattr("dbt_assay.services.context.project_dbt", lambda: str(own_script("dbt")))
        folder = tmp_path
        for name in ("dbt_project.yml", "profiles.yml"):
            shutil.copy(project.directory / name, folder)
    before = len(project.rows("assay_history")), len(project.rows("assay_events"))
    hook(project, ENDLESS[project.engine.name])
    log = project.directory / "logs/dbt.log"
    log.write_text("")

    def cancel() -> tuple[str, float]:
        until(lambda: len(project.engine.query(ACTIVE)) if is_postgres else "as endless" in log.read_text())
        (job_id,) = local_jobs(project).jobs()
        subprocess.run([own_script("assay"), "scans", "cancel", job_id[:8]], cwd=folder, check=True)
        return job_id, time.monotonic()

    with ThreadPoolExecutor() as pool:
        cancelling = pool.submit(cancel)
        result = assay(project, "run")
        job_id, asked_at = cancelling.result()
    assert time.monotonic() - asked_at < 15
    assert (result.exit_code, f"Job {job_id} was cancelled." in result.stderr) == (2, True)
    assert not (is_postgres and len(project.engine.query(ACTIVE)))
    assert statuses(project, job_id) == ["PREPARING", "IN_PROGRESS", "CANCELLED"]
    assert heard(server, job_id)[-1] == ("raw.orders", "CANCELLED")
    assert (len(project.rows("assay_history")), len(project.rows("assay_events"))) == before
    assert "has ended already" in assay(project, "scans", "cancel", job_id).stderr


def test_a_queued_job_can_be_cancelled(project: Project, server: HttpServer) -> None:
    local = local_jobs(project)

    def cancel() -> str:
        (job_id,) = until(lambda: [key for key, job in local.jobs().items() if job.status == "BATCH_WAIT"])
        local.request_cancel(job_id)
        return str(job_id)

    assert local.run_lock.acquire()
    with ThreadPoolExecutor() as pool:
        cancelling = pool.submit(cancel)
        result = assay(project, "scan")
    local.run_lock.release()
    assert result.exit_code == 2
    assert [status for _, status in heard(server, cancelling.result())] == ["PREPARING", "BATCH_WAIT", "CANCELLED"]
    newest = json.loads(assay(project, "scans", "--jobs", "--json").stdout)[0]
    assert (newest["job_id"], newest["status"]) == (cancelling.result(), "CANCELLED")


def test_a_job_that_is_cancelled_during_its_check_is_cancelled_everywhere(
    project: Project, server: HttpServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    def slow_check(*arguments: object) -> None:
        (job,) = local_jobs(project).jobs().values()
        during_check.append(job)
        runner.cancel(job.job_id)
        time.sleep(60)

    during_check: list[Job] = []
    project.configure(models={})
    monkeypatch.setattr("dbt_assay.services.run.check", slow_check)
    runner = dbt_assay.Project(project.directory, profiles_dir=project.directory, in_process=True)
    scans_before = len(project.rows("assay_scans"))
    with pytest.raises(JobCancelled):
        runner.run()
    (job,) = during_check
    expected = ["PREPARING", "IN_PROGRESS", "CANCELLED"]
    assert (job.status, len(project.rows("assay_scans"))) == ("IN_PROGRESS", scans_before + 1)
    assert statuses(project, job.job_id) == expected
    assert heard(server, job.job_id) == [("raw.orders", status) for status in expected]
    assert (runner.jobs()[0].job_id, runner.jobs()[0].status) == (job.job_id, "CANCELLED")


def test_a_job_whose_check_fails_was_never_finished(
    project: Project, server: HttpServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    def failing_check(*arguments: object) -> None:
        raise dbt_assay.AssayError("The check broke.")

    monkeypatch.setattr("dbt_assay.services.run.check", failing_check)
    result = assay(project, "run")
    assert (result.exit_code, "The check broke." in result.stderr) == (2, True)
    last = server.requests[-1].json
    assert "its check failed" in last["details"]
    expected = ["PREPARING", "IN_PROGRESS", "FAILED"]
    assert statuses(project, last["jobId"]) == [status for _, status in heard(server, last["jobId"])] == expected


def test_a_failed_job_alerts_and_quotes_no_value(project: Project, server: HttpServer) -> None:
    hook(project, "select cast(name as integer) from raw.orders")
    result = dbt_assay.Project(project.directory, profiles_dir=project.directory, in_process=True).run()
    assert "private-value" in result.scan.errors[0]
    assert statuses(project, str(result.scan.job_id))[-1] == server.requests[-1].json["status"] == "FAILED"
    assert "private-value" not in str([project.rows("assay_jobs"), [request.body for request in server.requests]])
    assert [alert.metric for alert in result.check.open_alerts if alert.policy == "process_failure"] == ["scan_failed"]
