"""What people decide about alerts, and what the views then show. Two dbt runs, with commands between them."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import Any

import dbt_assay
import pytest
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.model.alerts import Alert
from dbt_assay.model.decisions import Decision, Lifted, Mute
from dbt_assay.services.decisions.storage import store

from integration_tests.harness.project import Project
from integration_tests.harness.table import Table

TYPES = {"at": "timestamp", "shop": "text"}
DELTA = {"timestamp": "at", "delta": True}
REASON = "it's a\\b [red] {{x}}"


def day(number: float) -> datetime:
    return datetime(2024, 1, 1) + timedelta(days=number)


def rows(days: range, shops: str = "ab") -> list[tuple[Any, ...]]:
    return [(day(number + 0.5), shop) for number in days for shop in shops for _ in range(50 + number % 3)]


@pytest.fixture(scope="module")
def story(project: Project) -> dict[str, Any]:
    """On day 20 every table loses shop b for good."""
    steps: dict[str, Any] = {}

    def assay(*arguments: str, as_of: float = 21.3, exits: int = 0) -> Any:
        result = CliRunner().invoke(main, [*arguments, "--json", "--as-of", day(as_of).isoformat(), *project.flags])
        assert result.exit_code == exits, result.output
        return json.loads(result.stdout)

    halved = Table("orders", TYPES, rows(range(20)) + rows(range(20, 22), "a"))
    project.source(halved, {**DELTA, "segment": "shop"})
    sources = {
        name: project.declare(name, {**DELTA}, table="orders") for name in ("shifted", "odd", "dropped", "failing")
    }
    report = project.model(
        "report", "{{ config(tags=['assay']) }} select * from {{ source('raw', 'orders') }}", {**DELTA}
    )
    exposure = {"name": "board", "type": "dashboard", "owner": {"name": "x"}, "depends_on": [report]}
    project.write_yaml("models/exposures.yml", {"exposures": [exposure]})
    project.scan("scan_main", "source('raw', 'orders')", report)
    for name, source in sources.items():
        project.scan(f"scan_{name}", source)

    steps["first"] = assay("run", as_of=21.25, exits=1)["check"]
    incidents = {each["dataset"]: each["incident_id"] for each in steps["first"]["incidents"]}
    steps["incident"] = project.row("assay_incidents", dataset="raw.orders")
    assay("alerts", "acknowledge", incidents["raw.orders"][:8])
    assay("alerts", "accept", incidents["raw.shifted"])
    (steps["exclusion"],) = assay("scans", "exclude", "-s", "raw.odd", "--from", "2024-01-21", "--to", "2024-01-22")
    (lifted,) = assay("mute", "--until", "1w")
    assay("mute", "--lift", lifted["decision_id"][:8])
    assay("mute", "--until", "12h", "-s", "raw.dropped raw.failing", "--reason", REASON)
    steps["mutes"] = assay("mute", "--list")
    steps["decided"] = assay("check", "--fail-on", "low")
    steps["alerts"], steps["view"] = assay("alerts"), project.rows("assay_alerts")
    steps["events"] = len(project.rows("assay_events"))
    assay("check")
    steps["events again"] = len(project.rows("assay_events"))

    project.remove("scan_dropped")
    project.declare("failing", {**DELTA, "timestmap": "at"}, table="orders")
    steps["second"] = assay("run", as_of=22.25, exits=2)
    (steps["scan"], _) = assay("scans", "-s", "raw.odd")
    assay("scans", "exclude", steps["scan"]["scan_id"][:8])
    steps["excluded scans"] = [scan["is_excluded"] for scan in assay("scans", "-s", "raw.odd")]
    assay("scans", "include", steps["scan"]["scan_id"])
    steps["exclusions"] = assay("scans", "--excluded")
    return steps


def states(alerts: list[dict[str, Any]], dataset: str) -> set[tuple[str, str | None]]:
    return {(alert["status"], alert["resolution"]) for alert in alerts if alert["dataset"] == dataset}


def test_an_incident_names_its_source_its_segment_and_what_is_affected(story: dict[str, Any]) -> None:
    incident = story["incident"]
    assert (incident["segment"], incident["dataset_count"]) == ("b", 2)
    assert (incident["status"], incident["priority"]) == ("open", "high")
    assert json.loads(incident["affected_models"]) == ["model.shop.report"]
    assert json.loads(incident["affected_exposures"]) == ["exposure.shop.board"]


def test_decisions_and_mutes_open_the_gate_and_the_view_agrees(story: dict[str, Any]) -> None:
    assert states(story["alerts"], "report") == {("acknowledged", None)}
    assert states(story["alerts"], "raw.shifted") == {("resolved", "accepted")}
    assert states(story["alerts"], "raw.odd") == {("resolved", "excluded")}
    assert {(mute["dataset"], mute["reason"]) for mute in story["mutes"]} == {
        ("raw.dropped", REASON),
        ("raw.failing", REASON),
    }
    fields = ("alert_id", "incident_id", "dataset", "status", "resolution")
    listed, viewed = (
        {(*map(row.get, fields), bool(row["muted_until"])) for row in story[key]} for key in ("alerts", "view")
    )
    assert listed == viewed
    assert {row["muted_until"] for row in story["view"] if row["dataset"] == "raw.dropped"} == {day(21.8)}
    assert story["events again"] == story["events"]


def test_decisions_hold_through_the_next_scan(story: dict[str, Any], project: Project) -> None:
    lasting = story["second"]["check"]["open_alerts"]
    assert states(lasting, "report") == {("acknowledged", None)}
    assert states(lasting, "raw.shifted") == states(lasting, "raw.odd") == set()
    assert project.row("assay_incidents", incident_id=story["incident"]["incident_id"])["status"] == "acknowledged"


def test_a_failed_scan_alerts_and_retires_nothing(story: dict[str, Any]) -> None:
    scan, raised = story["second"]["scan"], story["second"]["check"]["raised"]
    assert (scan["failed"], scan["retired"]) == (["raw.failing"], [])
    assert [(each["dataset"], each["metric"]) for each in raised if each["policy"] == "process_failure"] == [
        ("raw.failing", "scan_failed")
    ]


def test_an_excluded_scan_is_listed_and_can_be_included_again(story: dict[str, Any]) -> None:
    assert story["excluded scans"] == [True, False]
    assert story["exclusions"] == [story["exclusion"]]


@pytest.mark.usefixtures("story")
def test_accuracy_is_the_last_checks_and_100_without_a_custom_metric(project: Project) -> None:
    runner = dbt_assay.Project(project.directory)
    with runner.context.open() as (warehouse, project_state):
        store(
            warehouse,
            project_state,
            [replace(project_state.events.checked["raw.odd"], accuracy={"at": 10, "shop": 10})],
        )
    with runner.context.open() as (warehouse, project_state):
        shop = max(row["column_name"] for row in project.rows("assay_columns", dataset="raw.odd"))
        store(warehouse, project_state, [replace(project_state.events.checked["raw.odd"], accuracy={shop: 50})])
    with runner.context.open() as (_, project_state):
        assert project_state.events.checked["raw.odd"].accuracy == {shop: 50}
    assert sorted(row["accuracy"] for row in project.rows("assay_columns", dataset="raw.odd")) == [50, 100]
    health = {row["dataset"]: row["accuracy"] for row in project.rows("assay_health")}
    assert (health["raw.odd"], health["report"]) == (75, 100)


@pytest.mark.usefixtures("story")
def test_the_view_and_the_runner_apply_every_decision_and_mute_alike(project: Project) -> None:
    """No check runs in between, so the view has only the decisions themselves to go by."""
    expected_states = {
        ("open", ()): ("open", None),
        ("open", ("acknowledged",)): ("acknowledged", None),
        ("open", ("accepted",)): ("resolved", "accepted"),
        ("open", ("accepted", "acknowledged")): ("resolved", "accepted"),
        ("resolved", ()): ("resolved", "recovered"),
        ("resolved", ("acknowledged",)): ("resolved", "recovered"),
        ("resolved", ("accepted",)): ("resolved", "accepted"),
        ("resolved", ("accepted", "acknowledged")): ("resolved", "accepted"),
    }
    mute_days = {("a", "p"): 31, ("b", None): 32, (None, "q"): 33, ("b", "q"): 30}
    expected_mute_days = {("a", "p"): 31, ("a", "q"): 33, ("b", "p"): 32, ("b", "q"): 33, ("c", "p"): None}

    def utc_day(number: int) -> datetime:
        return day(number).replace(tzinfo=UTC)

    events: list[Any] = [Mute(decision_id="lifted", dataset=None, policy=None, ends_at=utc_day(40)), Lifted("lifted")]
    for (dataset, policy), end in mute_days.items():
        events.append(Mute(decision_id=f"mute {end}", dataset=dataset, policy=policy, ends_at=utc_day(end)))
    expected = {}
    for (status, decided), (dataset, policy) in product(expected_states, expected_mute_days):
        alert_id = f"case {len(expected)}"
        times = {"observed_at": utc_day(20), "last_observed_at": utc_day(20)}
        alert = Alert(
            alert_id=alert_id, dataset=dataset, policy=policy, metric="m", priority="low", message="", **times
        )
        events.append(alert.resolved("recovered") if status == "resolved" else alert)
        for decision in decided:
            events.append(
                Decision(decision_id=f"{alert_id} {decision}", alert_id=alert_id, dataset=dataset, status=decision)
            )
        end = expected_mute_days[dataset, policy]
        expected[alert_id] = (*expected_states[status, decided], end and day(end))

    runner = dbt_assay.Project(project.directory, as_of=day(23))
    with runner.context.open() as (warehouse, project_state):
        store(warehouse, project_state, events)
    with runner.context.open() as (_, project_state):
        in_runner = {
            alert.alert_id: (
                alert.status,
                alert.resolution,
                alert.muted_until and alert.muted_until.replace(tzinfo=None),
            )
            for alert in project_state.all_alerts
        }
    in_view = {
        row["alert_id"]: (row["status"], row["resolution"], row["muted_until"]) for row in project.rows("assay_alerts")
    }
    for found in (in_runner, in_view):
        assert {alert_id: found[alert_id] for alert_id in expected} == expected
