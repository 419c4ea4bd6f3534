"""The server's jobs and schedules, its pages in a browser, and Schemathesis."""

import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from integration_tests.harness.browser import chromium, rows_of, settle, watched_page
from integration_tests.harness.company import AS_OF, channels, company
from integration_tests.harness.project import ROOT
from integration_tests.harness.server import ASSAY, serving, until
from python.tests.servers import Reply, http_server

pytestmark = [pytest.mark.slow, pytest.mark.only_on("duckdb", "postgres")]
ENDLESS = {"duckdb": "select sum(hash(range)) from range(200000000000)", "postgres": "select pg_sleep(600)"}


@pytest.fixture(scope="module")
def tokens(project):
    users = company(project).users()
    return SimpleNamespace(
        admin=users.add("admin", is_admin=True).token,
        **{role: users.add(role, roles={"sales": role}).token for role in ("viewer", "operator", "editor")},
    )


@pytest.fixture
def endless(project, request):
    """Scans do not end, and say when they have begun."""
    hook = f"{{{{ log('begun', info=true) if execute }}}} {ENDLESS[request.config.getoption('engine')]}"
    project.configure(models={"shop": {"scan_all": {"+pre-hook": hook}}})
    log = project.directory / "logs" / "dbt.log"
    log.unlink(missing_ok=True)
    yield lambda: until(lambda: log.exists() and "begun" in log.read_text())
    project.configure(models={})


def test_the_documented_circuit_breaker(project, tokens):
    script = re.search(r"```python\n(# breaker.py.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)[1]

    def breaker(token, dataset):
        environment = {**os.environ, "ASSAY_URL": server.url, "ASSAY_TOKEN": token, "NO_PROXY": "127.0.0.1"}
        done = subprocess.run([sys.executable, "-c", script, dataset], env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    with serving(project.directory, *AS_OF) as server:
        assert breaker(tokens.admin, "ledger_totals") == (0, "")
        # Only the job's own check can raise this alert, so it must be readable by the time the job is FINISHED.
        project.write_yaml(
            "assay.yml", {"policies": {"big": {"metric": "record_count", "range": {"min": 2}, "priority": "high"}}}
        )
        code, printed = breaker(tokens.admin, "ledger_totals")
        assert (code, printed.startswith("Row count is 1")) == (1, True), printed
        assert breaker(tokens.viewer, "orders")[0] == 2
        project.write("assay.yml", "policies: nonsense")
        code, printed = breaker(tokens.operator, "orders")
        assert (code, "its check failed" in printed) == (2, True), printed
    project.write("assay.yml", "")


def test_pages_answer_during_a_scan_and_jobs_queue_and_cancel(project, tokens, endless, request):
    with serving(project.directory, *AS_OF) as server:
        admin, operator = server.client(tokens.admin), server.client(tokens.operator)
        first = admin.call("POST", "jobs")
        second, again = (operator.call("POST", "jobs") for _ in range(2))
        assert (second["status"], second["selection"], again["job_id"]) == ("BATCH_WAIT", ["orders"], second["job_id"])
        endless()
        assert admin.job_when(first, "IN_PROGRESS")["status"] == "IN_PROGRESS"
        [alert] = admin.items("alerts?dataset=ledger&policy=record_count_drift")
        for path in (
            "pages/summary",
            "pages/dataset?dataset=orders",
            "metrics?dataset=orders",
            f"alerts/{alert['alert_id']}/series",
        ):
            assert admin.call("GET", path)
        is_shut = request.config.getoption("engine") == "duckdb"
        assert admin.request("POST", f"alerts/{alert['alert_id']}/acknowledge").status_code == (409 if is_shut else 200)

        assert operator.request("POST", f"jobs/{first['job_id']}/cancel").status_code == 403
        assert operator.call("POST", f"jobs/{second['job_id']}/cancel")["status"] == "CANCELLED"
        admin.call("POST", f"jobs/{first['job_id']}/cancel")
        assert admin.job_when(first)["status"] == "CANCELLED"


def test_a_job_that_is_cancelled_during_its_check_is_cancelled_everywhere(project, tokens):
    """The check is held up by a channel that does not answer, to which it sends a new alert."""
    is_sending, may_answer = threading.Event(), threading.Event()

    def hold(request):
        is_sending.set()
        may_answer.wait(180)
        return Reply()

    with http_server(hold) as channel, http_server() as job_webhook:
        config = {
            "policies": {"huge": {"metric": "record_count", "range": {"min": 1000}, "datasets": "ledger_totals"}},
            "channels": {"slow": {"type": "webhook", "url": channel.url}},
            "routes": [{"channels": "slow", "policies": "huge"}],
            "job_webhook": {"url": job_webhook.url},
        }
        project.write_yaml("assay.yml", config)
        try:
            with serving(project.directory, *AS_OF) as server:
                admin = server.client(tokens.admin)
                job = admin.call("POST", "jobs", {"datasets": ["ledger_totals"]})
                assert is_sending.wait(180)
                assert admin.call("POST", f"jobs/{job['job_id']}/cancel")["status"] == "IN_PROGRESS"
                assert admin.job_when(job)["status"] == "CANCELLED"
        finally:
            may_answer.set()
            project.write("assay.yml", "")
    expected = ["PREPARING", "IN_PROGRESS", "CANCELLED"]
    rows = sorted(project.rows("assay_jobs", job_id=job["job_id"], event="status"), key=lambda row: row["step"])
    assert [row["status"] for row in rows] == expected
    assert [post.json["status"] for post in job_webhook.requests if post.json["jobId"] == job["job_id"]] == expected


def test_a_restart_leaves_no_job_running(project, tokens, endless):
    with serving(project.directory, *AS_OF) as server:
        admin = server.client(tokens.admin)
        running, waiting = (admin.call("POST", "jobs", {"datasets": [name]}) for name in ("orders", "ledger"))
        endless()
        tasks = Path(f"/proc/{server.process.pid}/task")
        children = (int(pid) for listed in tasks.glob("*/children") for pid in listed.read_text().split())
        [worker] = [pid for pid in children if running["job_id"] in Path(f"/proc/{pid}/cmdline").read_text()]
        server.process.kill()
    try:
        with serving(project.directory, *AS_OF) as server:
            admin = server.client(tokens.admin)
            assert admin.job_when(waiting)["status"] == "FAILED"
            assert admin.call("GET", f"jobs/{running['job_id']}")["status"] == "IN_PROGRESS"
            os.kill(worker, signal.SIGKILL)
            worker = None
            assert admin.job_when(running)["status"] == "FAILED"
            until(lambda: admin.request("GET", "health").ok)
            stopped = admin.call("POST", "jobs", {"datasets": ["ledger_totals"]})
            admin.job_when(stopped, "IN_PROGRESS")
    finally:
        if worker:
            os.kill(worker, signal.SIGKILL)
    last = {row["job_id"]: row["status"] for row in sorted(project.rows("assay_jobs"), key=lambda row: row["step"])}
    assert [last[job["job_id"]] for job in (running, waiting, stopped)] == ["FAILED", "FAILED", "CANCELLED"]


@pytest.mark.one_engine
def test_a_schedule_runs_once_on_a_target_with_no_history(project, tokens):
    project.write_yaml("assay.yml", {"schedules": {"yearly": {"cron": "0 0 1 1 *"}}})
    project.run("+orders", "ledger_totals", "--exclude", "tag:assay", "--target", "ci")
    with serving(project.directory, "--target", "ci", *AS_OF) as server:
        admin = server.client(tokens.admin)
        assert admin.call("GET", "pages/summary")["datasets"] == []
        job = admin.job_when(until(lambda: admin.items("jobs"))[0])
        assert (job["status"], job["schedules"]) == ("FINISHED", ["yearly"])
        assert {row["dataset"] for row in admin.items("health")} == {"ledger", "ledger_totals", "orders"}
    with serving(project.directory, "--target", "ci", *AS_OF) as server:
        admin = server.client(tokens.admin)
        admin.job_when(admin.call("POST", "jobs", {"datasets": ["ledger_totals"]}))
        assert sorted(job["schedules"] for job in admin.items("jobs")) == [[], ["yearly"]]
    project.write("assay.yml", "")


@pytest.mark.browser
@pytest.mark.one_engine
def test_in_a_browser_each_role_has_its_buttons(project, tokens):
    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", level=1)).not_to_have_text("Sign in to Assay")

    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    expect.set_options(timeout=120_000)
    with serving(project.directory, *AS_OF) as server, chromium() as browser, watched_page(browser, server.url) as page:
        admin = server.client(tokens.admin)
        [alert] = admin.items("alerts?dataset=orders&policy=record_count_drift")
        page.goto(f"{server.url}/#/alerts/{alert['alert_id']}")
        sign_in(tokens.viewer)
        expect(page.locator("canvas")).to_be_visible()
        expect(button("Acknowledge")).to_have_count(0)
        button("Sign out").click()

        sign_in(tokens.editor)
        button("Acknowledge").click()
        expect(page.locator(".title")).to_contain_text("acknowledged")
        assert admin.call("GET", f"alerts/{alert['alert_id']}")["status"] == "acknowledged"

        before = admin.call("GET", "scans?dataset=orders")["total"]
        page.get_by_role("navigation").get_by_role("link", name="Trends").click()
        button("Scan now").click()
        expect(page.locator(".notice")).to_contain_text("Scan of orders")
        expect(page.locator(".notice")).to_have_count(0)
        assert admin.call("GET", "scans?dataset=orders")["total"] == before + 1

        page.get_by_role("combobox", name="What to exclude").select_option(label="The scan of 2024-03-22 06:00 UTC")
        page.get_by_placeholder("Reason").fill("a rehearsal")
        button("Exclude").click()
        expect(button("Include again")).to_be_visible()
        assert rows_of(page, "Excluded scans")[0]["Reason"] == "a rehearsal"
        assert admin.items("scans?dataset=orders")[0]["is_excluded"]
        button("Include again").click()
        page.get_by_text(re.compile(r"\d+ of \d+ are on")).click()
        button("Switch on: format_drift").click()
        expect(page.get_by_text("Switched: format_drift on")).to_be_visible()
        page.get_by_role("link", name="Jobs").click()
        expect(page.get_by_role("row").nth(1)).to_contain_text("finished")
        expect(page.get_by_role("link", name="Admin")).to_have_count(0)
        expect(page.locator("body")).not_to_contain_text("ledger")
        button("Sign out").click()

        sign_in(tokens.admin)
        page.get_by_role("link", name="Admin").click()
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Roles").fill("finance = operator, *=viewer")
        button("Add the user").click()
        token = page.locator(".notice code").inner_text()
        assert server.client(token).call("GET", "me")["roles"] == {"finance": "operator", "*": "viewer"}


@pytest.mark.browser
@pytest.mark.one_engine
def test_in_a_browser_a_double_click_acts_once(project, tokens):
    def double_click(target):
        """As a person does it: slowly enough for the page to have changed under the pointer."""
        target.hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            page.wait_for_timeout(500)

    def button(name, within=None):
        return (within or page).get_by_role("button", name=name, exact=True)

    def token_ids():
        users = [user for user in admin.items("users") if user["name"].startswith("guest")]
        return {user["name"]: [token["token_id"] for token in user["tokens"]] for user in users}

    expect.set_options(timeout=20_000)
    with serving(project.directory, *AS_OF) as server, chromium() as browser, watched_page(browser, server.url) as page:
        admin, dialog = server.client(tokens.admin), page.get_by_role("dialog")
        guests = ["guest1", "guest2", "guest3", "guest4"]
        for name in guests:
            admin.call("POST", "users", {"name": name, "roles": {"sales": "viewer"}})
        page.get_by_label("Token").fill(tokens.admin)
        button("Sign in").click()
        page.get_by_role("link", name="Admin").click()

        double_click(button("Remove guest1"))
        assert list(token_ids()) == guests
        expect(dialog).to_contain_text("Remove the user guest1?")
        button("Cancel", dialog).click()
        expect(dialog).to_have_count(0)
        assert list(token_ids()) == guests

        double_click(button("Remove guest1"))
        double_click(button("Remove", dialog))
        expect(button("Remove guest1")).to_have_count(0)
        page.keyboard.press("Enter")
        settle(page)
        expect(dialog).to_have_count(0)
        assert list(token_ids()) == guests[1:]

        # On a slow network, the row above goes while the question about the next is open.
        delayed = []
        page.route("**/api/users/guest2", lambda route: delayed.append(route))
        button("Remove guest2").click()
        button("Remove", dialog).click()
        expect(button("Remove guest2")).to_be_disabled()
        button("Remove guest3").click()
        expect(button("Cancel", dialog)).to_be_focused()
        [removal] = delayed
        removal.continue_()
        expect(page.get_by_text("guest2")).to_have_count(0)
        expect(dialog).to_contain_text("Remove the user guest3?")
        button("Remove", dialog).click()
        expect(button("Remove guest3")).to_have_count(0)
        assert list(token_ids()) == ["guest4"]

        double_click(button("New token", page.get_by_role("row").filter(has_text="guest4")))
        expect(page.locator(".notice code")).to_be_visible()
        first, second = token_ids()["guest4"]
        double_click(button(f"Revoke {first}"))
        page.keyboard.press("Escape")
        expect(dialog).to_have_count(0)
        assert token_ids() == {"guest4": [first, second]}
        double_click(button(f"Revoke {first}"))
        double_click(button("Revoke", dialog))
        expect(button(f"Revoke {first}")).to_have_count(0)
        assert token_ids() == {"guest4": [second]}


@pytest.mark.one_engine
def test_schemathesis_finds_no_server_error(project, tokens, tmp_path):
    """Jobs would shut DuckDB to the other routes, and the admin may lose their token, so those routes go last."""
    with channels() as mocks:
        project.write_yaml("assay.yml", {"channels": mocks})
        with serving(project.directory, *AS_OF) as server:
            alert = server.client(tokens.admin).items("alerts?dataset=orders")[0]
            known = {"dataset": "orders", "alert_id": alert["alert_id"], "incident_id": alert["incident_id"]}
            settings = "".join(f'{name} = "{value}"\n' for name, value in known.items())
            (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{settings}")
            for choice in ("--exclude-path-regex", "--include-path-regex"):
                command = [
                    *(ASSAY.with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed", "1"),
                    *("--header", f"Authorization: Bearer {tokens.admin}", choice, "^/api/(jobs|users|tokens)"),
                    *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
                    *("--phases", "coverage,fuzzing", "--max-examples", "10"),
                ]
                done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
                assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in server.log.read_text()
