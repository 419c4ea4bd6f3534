"""Routes, and what each channel is owed."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import jsonschema
import pytest
import yaml
from dbt_assay import AssayError
from dbt_assay.model.config.file import parse
from dbt_assay.model.decisions import Decision, Mute
from dbt_assay.model.results import CheckResult, Notification
from notifying import START, Desk, alert
from servers import HttpServer, Reply, http_server

DOCS = Path(__file__).resolve().parents[2] / "docs"
WEEK = 7 * 24 * 60
OVER = alert().resolved("recovered")


@pytest.fixture
def server() -> Iterator[HttpServer]:
    with http_server() as running:
        yield running


@pytest.fixture
def desk(server: HttpServer) -> Desk:
    return Desk({"channels": {"team": {"type": "webhook", "url": server.url}}, "routes": [{"channels": "team"}]})


def outcomes(notifications: list[Notification]) -> list[tuple[str, str]]:
    return [(each.status, each.summary) for each in notifications]


@pytest.mark.parametrize(
    ("route", "taken"),
    [
        ({}, "abc"),
        ({"projects": "sales"}, "ab"),
        ({"datasets": "raw.*"}, "c"),
        ({"exclude_datasets": "raw.*", "tags": "gold"}, "ab"),
        ({"policies": "schema_*"}, "b"),
        ({"min_priority": "medium"}, "ac"),
        ({"owners": "finance"}, "ab"),
        ({"owners": "*@example.com", "min_priority": "high"}, "a"),
        ({"owners": "nobody"}, ""),
    ],
)
def test_a_route_takes_what_meets_all_its_keys(desk: Desk, route: dict[str, Any], taken: str) -> None:
    desk.settings["routes"] = [{"channels": "team", **route}] * 2
    others = alert("b", policy="schema_drift", priority="low"), alert("c", dataset="raw.clicks", priority="medium")
    assert sorted(key for each in desk.check(alert(), *others) for key in each.alert_ids) == list(taken)


def test_a_policy_names_its_own_channels(desk: Desk) -> None:
    desk.settings |= {"routes": [], "policies": {"schema_drift": {"channels": "team"}}}
    assert [each.alert_ids for each in desk.check(alert(), alert("b", policy="schema_drift"))] == [["b"]]


def test_an_alert_is_told_when_it_opens_rises_resolves_and_reopens(desk: Desk, server: HttpServer) -> None:
    low = alert(priority="low")
    steps = [low, low, alert(), low, alert(), OVER, OVER, low]
    told = [[each.summary for each in desk.check(step, minute=60 * hour)] for hour, step in enumerate(steps)]
    assert told == [["1 low in orders"], [], ["1 high in orders"], [], [], ["1 resolved"], [], ["1 low in orders"]]
    assert len(server.requests) == 4


def test_a_resolution_goes_to_whoever_was_told(desk: Desk) -> None:
    desk.check(alert())
    desk.settings["routes"] = []
    desk.state.decisions.append(Decision(decision_id="d", alert_id="a", dataset="orders", status="accepted"))
    assert outcomes(desk.check(minute=WEEK)) == [("sent", "1 resolved")]


def test_what_is_acknowledged_or_muted_is_not_sent_even_when_it_ends(desk: Desk) -> None:
    desk.state.decisions.append(Decision(decision_id="d", alert_id="a", dataset="orders", status="acknowledged"))
    desk.state.mutes.append(Mute(decision_id="m", dataset=None, policy=None, ends_at=START + timedelta(hours=1)))
    assert desk.check(alert(), alert("b"), alert("c")) == []
    assert desk.check(OVER, alert("b").resolved("recovered"), minute=30) == []
    assert [each.alert_ids for each in desk.check(minute=61)] == [["c"]]


def test_what_comes_within_the_interval_waits_and_is_never_dropped(desk: Desk, server: HttpServer) -> None:
    desk.check(alert("first"))
    (waiting,) = desk.check(alert(), alert("b"), minute=10)
    assert (waiting.status, waiting.reason) == ("waiting", "its next digest is due at 2024-01-01 00:30 UTC")
    assert outcomes(desk.check(OVER, minute=29)) == [("waiting", "1 high in orders; 1 resolved")]
    assert len(server.requests) == 1
    assert outcomes(desk.check(minute=WEEK)) == [("sent", "1 high in orders; 1 resolved")]
    assert outcomes(desk.check(alert("c"), minute=WEEK + 30)) == [("sent", "1 high in orders")]


@pytest.mark.parametrize(("minute", "told"), [(120, [("sent", "1 resolved")]), (WEEK, [])])
def test_an_alert_that_ended_untold_is_news_for_a_day(desk: Desk, minute: int, told: list[Any]) -> None:
    desk.find(alert(), alert("came and went").resolved("recovered"))
    desk.find(OVER, minute=60)
    assert outcomes(desk.check(minute=minute)) == told


def test_a_failed_channel_holds_up_no_other_and_is_retried(
    desk: Desk, server: HttpServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("LATE_URL", raising=False)
    late = {"type": "webhook", "url": "{{ env_var('LATE_URL') }}"}
    desk.settings = {
        "channels": {"late": late, **desk.settings["channels"]},
        "routes": [{"channels": ["late", "team"]}],
    }
    failed, sent = desk.check(alert())
    assert (failed.status, sent.status) == ("failed", "sent")
    assert "LATE_URL" in str(failed.reason)
    assert desk.state.receipts == {}
    assert CheckResult([], [], [], [], notifications=[failed, sent]).exit_code("never") == 2
    monkeypatch.setenv("LATE_URL", server.url)
    server.script.append(Reply(403))
    assert [(each.channel, each.status) for each in desk.check(minute=1)] == [("late", "failed")]
    assert [(each.channel, each.status) for each in desk.check(minute=2)] == [("late", "sent")]
    assert desk.check(minute=60) == []


def test_another_target_sends_and_stores_nothing(desk: Desk, server: HttpServer) -> None:
    (withheld,) = replace(desk, target="dev").check(alert())
    assert (withheld.status, withheld.summary) == ("withheld", "1 high in orders")
    assert withheld.reason == 'the target "dev" is not in notify_targets: prod, production'
    assert not server.requests and not desk.state.deliveries


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("routes:\n  - {channels: [taem]}", 'line 3: routes[0].channels: unknown channel "taem". Did you mean "team"?'),
        ("policies:\n  schema_drift: {channels: tem}", 'line 3: policies.schema_drift.channels: unknown channel "tem"'),
        ("routes: [{channels: team, policies: schema_drif}]", 'Did you mean "schema_drift"?'),
        ("routes: [{datasets: orders}]", "routes[0].channels: this key is required."),
        ("notification_interval: 301", "less than or equal to 300"),
        ("report_url: javascript:go()", "line 2: report_url"),
    ],
)
def test_faults_in_the_settings(text: str, message: str) -> None:
    with pytest.raises(AssayError, match=re.escape(message)):
        parse("channels: {team: {type: webhook, url: x}}\n" + text)


def test_the_manuals_examples_load() -> None:
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / "notifications.md").read_text(), re.DOTALL)
    assert [len(parse(example).routes) for example in examples] == [3, 1]
    for example in examples:
        jsonschema.validate(yaml.safe_load(example), json.loads((DOCS / "assay.schema.json").read_text()))
