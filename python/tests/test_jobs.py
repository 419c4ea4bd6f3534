"""Schedules, the files of jobs, and the job webhook."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from dbt_assay import AssayError
from dbt_assay.channels import http
from dbt_assay.dbt import interruption
from dbt_assay.dbt.command import run_dbt
from dbt_assay.dbt.invocation import Invocation
from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import Journal, LocalJobs
from dbt_assay.jobs.owner import JobOwner
from dbt_assay.model.config.file import parse
from dbt_assay.model.config.jobs import ScanSchedule
from dbt_assay.model.results import ScanResult
from dbt_assay.services.jobs.commands import list_jobs
from dbt_assay.services.jobs.schedules import due_schedules, joint_selection, last_starts
from dbt_assay.services.jobs.webhook import Webhook

from python.tests.servers import Reply, http_server

NOW = datetime(2024, 1, 1, tzinfo=UTC)


def utc(text: str) -> datetime:
    return datetime.fromisoformat(f"2024-{text}Z")


@pytest.mark.parametrize(
    ("cron", "zone", "last", "now", "is_due"),
    [
        ("0 6 * * *", "UTC", "01-01T06:00", "01-02T05:59", False),
        ("0 6 * * *", "UTC", "01-01T06:00", "01-02T06:00", True),
        ("0 6 * * *", "UTC", "01-09T07:00", "01-09T07:01", False),
        ("0 6 * * *", "Asia/Tokyo", "01-01T07:00", "01-01T21:00", True),
        ("30 2 * * *", "Europe/Paris", "10-27T00:30", "10-27T23:00", False),  # 02:30 comes twice.
        ("30 2 * * *", "Europe/Paris", "03-30T01:30", "03-31T01:30", True),  # 02:30 does not come.
    ],
)
def test_due(cron: str, zone: str, last: str, now: str, is_due: bool) -> None:
    schedule = ScanSchedule(cron=cron, timezone=zone)
    jobs = [Job(started_at=time, schedules=("old",)) for time in (utc(last), utc(last) - timedelta(days=30))]
    assert due_schedules({"old": schedule, "new": schedule}, last_starts(jobs), utc(now)) == ["old"] * is_due + ["new"]


def test_schedules_share_a_scan() -> None:
    one, two, every = (ScanSchedule(cron="@daily", select=select) for select in (("a",), ("b*", "a"), ()))
    assert (joint_selection([one, two]), joint_selection([one, every])) == (["a", "b*"], [])


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ("cron: 61 * * * *", "is not a cron line"),
        ("cron: 0 0 6 * * *", "is not a cron line"),
        ("cron: 0 0 30 2 *", "never comes"),
        ("cron: 0 6 * * *, timezone: paris", 'Write it as "Europe/Paris"'),
        ("cron: 0 6 * * *, select: ''", "a name is empty"),
    ],
)
def test_a_bad_schedule_is_located(schedule: str, message: str) -> None:
    with pytest.raises(AssayError, match=rf"line 2: schedules\.daily\.\w+: .*{message}"):
        parse(f"schedules:\n  daily: {{{schedule}}}")


def test_a_silent_job_has_failed_unless_it_had_ended() -> None:
    job = Job(started_at=NOW, recorded_at=NOW)
    assert [job.seen_at(NOW + timedelta(minutes=wait)).status for wait in (4, 6)] == ["PREPARING", "FAILED"]
    assert replace(job, status="FINISHED").seen_at(NOW + timedelta(days=1)).status == "FINISHED"


def test_a_job_lives_as_long_as_its_process(tmp_path: Path) -> None:
    local, job = LocalJobs(tmp_path), Job(started_at=NOW)
    local.write(Journal([job]))
    code = (
        "import sys, pathlib; from dbt_assay.jobs.lock import Lock;"
        "lock = Lock(pathlib.Path(sys.argv[1])); print(lock.acquire(), flush=True); input()"
    )
    command = [sys.executable, "-c", code, str(tmp_path / f"{job.job_id}.lock")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline() == b"True\n"
        assert local.jobs() == {job.job_id: job}
        process.kill()
    assert local.jobs()[job.job_id].status == "FAILED"


def test_two_readers_do_not_take_each_other_for_a_dead_job(tmp_path: Path) -> None:
    lock = LocalJobs(tmp_path).process_lock("dead")
    assert lock.acquire() and lock.is_taken()
    lock.release()
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(lambda _: lock.is_taken(), range(400)))


def test_a_job_enters_each_status_once_and_its_last_is_final(tmp_path: Path) -> None:
    local, scan = LocalJobs(tmp_path), ScanResult(["orders"], [], [])
    owner = JobOwner(local, Journal([Job(started_at=NOW)]))
    owner.wait()
    owner.wait()
    owner.start()
    owner.start_check(scan)
    owner.cancel()
    owner.finish(scan)
    owner.abandon()
    changes = local.read(owner.job.job_id).changes
    assert [job.status for job in changes] == ["PREPARING", "BATCH_WAIT", "IN_PROGRESS", "CANCELLED"]
    assert ([job.step for job in changes], changes[-1].datasets) == ([0, 1, 2, 3], ("orders",))


def test_a_job_is_listed_once_as_it_last_stood() -> None:
    silent, alive, ended = (Job(started_at=NOW - timedelta(days=age), recorded_at=NOW) for age in range(3))
    published = [ended.next_step("FINISHED", "Done."), alive, silent]
    listed = list_jobs([alive.next_step("IN_PROGRESS", "Running."), ended], published)
    assert [(job.job_id, job.status) for job in listed] == [
        (silent.job_id, "FAILED"),
        (alive.job_id, "IN_PROGRESS"),
        (ended.job_id, "FINISHED"),
    ]


@pytest.mark.parametrize("is_deaf", [False, True])
def test_another_dbt_is_interrupted_and_then_killed(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, is_deaf: bool
) -> None:
    event = '{"info": {"name": "LogStartLine"}, "data": {"node_info": {"node_name": "a"}, "index": 1, "total": 1}}'
    dbt = tmp_path / "dbt"
    trap = "" if is_deaf else "echo interrupted; exit 1"
    dbt.write_text(f"#!/bin/sh\ntrap '{trap}' INT\necho '{event}'\nfor i in $(seq 99); do sleep 0.1; done; exit 0\n")
    dbt.chmod(0o755)
    monkeypatch.setattr(interruption, "GRACE_SECONDS", 1)
    stop = interruption.Interruption()
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # As in a shell's background job.
    try:
        outcome = run_dbt([], Invocation(tmp_path, tmp_path, None, {}), str(dbt), lambda _: stop.request(), None, stop)
    finally:
        signal.signal(signal.SIGINT, before)
    assert outcome.errors
    assert ("interrupted" in outcome.errors[0]) != is_deaf


def tell(settings: str, target: str = "prod") -> list[str]:
    job = Job(started_at=NOW, datasets=("orders", "raw.a"))
    with Webhook(lambda: parse(settings), "shop", target) as webhook:
        webhook.send([job])
        webhook.send([job, job.next_step("FINISHED", "Done.")])
    return webhook.notes


def test_the_webhook_hears_of_its_datasets_on_its_targets() -> None:
    with http_server() as server:
        settings = f"job_webhook: {{url: '{server.url}', datasets: 'raw.*'}}"
        assert "is not in notify_targets" in tell(settings, "dev")[0]
        assert tell(settings) == []
    sent = [(request.json["source"], request.json["status"]) for request in server.requests]
    assert sent == [("raw.a", "PREPARING"), ("raw.a", "FINISHED")]


def test_a_failing_webhook_is_a_note_without_its_secret(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(http, "BACKOFF", 0)
    settings = """job_webhook: {url: "{{ env_var('JOB_URL') }}"}"""
    assert "JOB_URL is not set" in tell(settings)[0]
    with http_server(lambda request: Reply(500, request.path)) as server:
        monkeypatch.setenv("JOB_URL", f"{server.url}/very-secret-token")
        (note,) = tell(settings)
    assert "HTTP 500" in note and "very-secret" not in note
