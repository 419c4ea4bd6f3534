"""One upstream outage, from the scan to the messages and the ticket, with the runner dying on the way."""

import json
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import pytest
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.store.connection import Warehouse

from integration_tests.harness.project import Project
from integration_tests.harness.table import Table
from python.tests.jira_site import BASIC, TOKEN, Site
from python.tests.servers import LOOPBACK, Reply, http_server, smtp_server

pytestmark = pytest.mark.one_engine
COLUMNS = [f"c{number}" for number in range(25)]
HOOK_SECRET = "hook-5d41402abc4b"


def day(number: float) -> datetime:
    return datetime(2024, 1, 1) + timedelta(days=number)


def assay(project: Project, *arguments: str, exits: int = 0, as_of: float = 3.3) -> str:
    result = CliRunner().invoke(main, [*arguments, "--as-of", day(as_of).isoformat(), *project.flags])
    assert result.exit_code == exits, result.output
    assert TOKEN not in result.output and HOOK_SECRET not in result.output
    return result.output


def check_and_die(project: Project, event: str, status: str | None = None, *, is_stored: bool = False) -> None:
    """Stops the runner just before or just after it stores such an event."""
    append = Warehouse.append

    def dying(warehouse: Warehouse, model: str, columns: Any, rows: Any) -> None:
        rows = list(rows)
        is_fatal = any(event in row and (status is None or status in row) for row in rows)
        if is_stored or not is_fatal:
            append(warehouse, model, columns, rows)
        if is_fatal:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Warehouse, "append", dying)
        assert "Interrupted" in assay(project, "check", exits=2)


@pytest.fixture(scope="module")
def story(project: Project) -> Iterator[dict[str, Any]]:
    """On day 2 every column of a source turns NULL, and so of the model on it."""
    rows = [(day(number + 0.5), *[None if number == 2 else 1] * len(COLUMNS)) for number in range(3) for _ in range(50)]
    settings = {"timestamp": "at", "delta": True}
    source = project.source(Table("orders", {"at": "timestamp"} | dict.fromkeys(COLUMNS, "int"), rows), settings)
    report = project.model("report", "{{ config(tags=['assay']) }} select * from {{ " + source + " }}", settings)
    project.scan("scan_all", source, report)
    assay(project, "scan", as_of=3.25)
    site, steps = Site(), {}
    with (
        smtp_server() as smtp,
        http_server() as hook,
        http_server(lambda request: Reply(*site.answer(request))) as jira,
    ):
        mail = {"host": LOOPBACK, "port": smtp.port, "security": "none", "from": "assay@example.com"}
        channels = {
            "hook": {"type": "webhook", "url": f"{hook.url}/{HOOK_SECRET}"},
            "mail": {"type": "email", "to": "team@example.com", **mail},
            "jira": {"type": "jira", "url": jira.url, "project": "DATA", **BASIC},
        }
        filled = {"metric": "completeness", "columns": "c*", "range": {"min": 90}, "priority": "high"}
        routes = [{"channels": list(channels), "policies": "filled"}]
        config = {"channels": channels, "routes": routes, "policies": {"filled": filled}}
        project.write_yaml("assay.yml", config)

        def sent() -> tuple[int, int, int]:
            return len(hook.requests), len(smtp.received), len(site.issues)

        steps["sent"] = []
        for event, status, is_stored in [
            ("alert", None, False),
            ("alert", None, True),
            ("delivery", None, False),
            ("ticket", "linked", False),
        ]:
            check_and_die(project, event, status, is_stored=is_stored)
            steps["sent"].append(sent())
        steps["recovery"] = assay(project, "check", exits=1)
        steps["sent"].append(sent())
        for folder in ("target", "logs"):
            shutil.rmtree(project.directory / folder, ignore_errors=True)
        assay(project, "check", exits=1, as_of=3.5)
        steps["sent"].append(sent())
        steps["hook"], (_, steps["mail"]) = hook.requests[0], smtp.received[0]
        yield steps | {"site": site, "config": config, "server": hook}


def test_a_runner_that_dies_at_any_step_loses_nothing(story: dict[str, Any]) -> None:
    # Only the digest that was sent and not stored arrives twice.
    assert story["sent"][:5] == [(0, 0, 0), (0, 0, 0), (1, 0, 0), (2, 1, 1), (2, 1, 1)]
    assert "DATA-1" in story["recovery"]


def test_a_check_with_no_local_state_repeats_nothing(story: dict[str, Any], project: Project) -> None:
    assert story["sent"][-1] == story["sent"][-2]
    stored = str(project.rows("assay_events"))
    assert TOKEN not in stored and HOOK_SECRET not in stored


def test_fifty_alerts_from_one_outage_are_one_message(story: dict[str, Any], project: Project) -> None:
    deliveries = project.rows("assay_events", event="delivery", channel="mail")
    assert (len(deliveries), len({each["incident_id"] for each in deliveries})) == (50, 1)
    text = story["mail"].get_body(("plain",)).get_content()
    assert "50" in text and "raw.orders" in text and "report" in text
    assert len(text.splitlines()) < 80


def test_the_jira_commands(story: dict[str, Any], project: Project) -> None:
    (ticket,) = json.loads(assay(project, "jira", "list", "--json"))
    assert (ticket["key"], ticket["status"]) == ("DATA-1", "To Do")
    alert_id = project.rows("assay_events", event="delivery")[0]["alert_id"]
    assert "DATA-1" in assay(project, "jira", "create", alert_id[:8])
    assay(project, "jira", "unlink", "data-1")
    assay(project, "check", exits=1)
    assert "No tickets" in assay(project, "jira", "list")
    changes = ["--project", "OPS", "--issue-type", "Bug", "--summary", "Mine", "--description", "My words"]
    assert "OPS-2" in assay(project, "jira", "create", ticket["incident_id"], *changes)
    fields = story["site"].issues["OPS-2"]
    assert (fields["summary"], fields["issuetype"]) == ("Mine", {"name": "Bug"})
    assert "My words" in str(fields["description"])


def test_a_new_channel_is_withheld_then_fails_then_is_served(story: dict[str, Any], project: Project) -> None:
    config = story["config"] | {"channels": {"new": story["config"]["channels"]["hook"]}}
    config["routes"] = [{"channels": "new", "policies": "filled"}]
    project.write_yaml("assay.yml", config | {"notify_targets": "live"})
    assert "Would have sent to new: 50 high" in assay(project, "check", exits=1)
    assert "Sent to new: a test message" in assay(project, "channels", "test")
    project.write_yaml("assay.yml", config)
    story["server"].script.append(Reply(404, f"no /{HOOK_SECRET}"))
    assert 'channel "new": HTTP 404' in assay(project, "check", exits=2)
    assert "Sent to new: 50 high" in assay(project, "check", exits=1)
