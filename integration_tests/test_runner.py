"""The commands on a real warehouse. One project lives through a story; the tests look at what each step did."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import dbt_assay
import pytest
from click.testing import CliRunner, Result
from dbt_assay.cli import main
from dbt_assay.store.events import STORED_COLUMNS, append_events
from dbt_assay.store.project_state import read_project_state

from integration_tests.harness.charts import charts_of
from integration_tests.harness.project import Project
from integration_tests.harness.table import Table

AWKWARD = "it's a\\b [red] 50% {{x}}"
TYPES = {"at": "timestamp", "shop": "text", "email": "text"}
DELTA = {"timestamp": "at", "delta": True}


def day(number: float) -> datetime:
    return datetime(2024, 1, 1) + timedelta(days=number)


def rows(days: range, shops: tuple[str, ...] = ("main", AWKWARD), email: str | None = "x") -> list[tuple[Any, ...]]:
    return [(day(number + 0.5), shop, email) for number in days for shop in shops for _ in range(50 + number % 3)]


def assay(project: Project, *arguments: str, as_of: float | None = None) -> Result:
    clock = [] if as_of is None else ["--as-of", day(as_of).isoformat()]
    return CliRunner().invoke(main, [*arguments, *clock, *project.flags], catch_exceptions=False)


def alerts(result: Result, dataset: str) -> list[dict[str, Any]]:
    return [alert for alert in json.loads(result.stdout) if alert["dataset"] == dataset]


def counts(result: Result) -> list[dict[str, Any]]:
    return [alert for alert in alerts(result, "raw.lost_shop") if alert["policy"] == "record_count_drift"]


@pytest.fixture(scope="module")
def story(project: Project) -> dict[str, Any]:
    month = Table("", TYPES, rows(range(21)))
    lost_shop = Table("lost_shop", TYPES, rows(range(20)) + rows(range(20, 21), shops=("main",)))
    no_email = Table("no_email", TYPES, rows(range(20)) + rows(range(20, 21), email=None))
    group = [
        project.source(lost_shop, {**DELTA, "segment": "shop"}),
        project.source(month.named("late").plus(rows(range(-500, -499))), {**DELTA}),
        project.source(month.named("reshaped")),
        project.source(Table("vacant", TYPES)),
    ]
    project.scan("scan_all", *group, project.source(no_email, {**DELTA}))
    steps: dict[str, Any] = {"first": assay(project, "run", "--json", as_of=21.25)}
    assert steps["first"].exit_code != 2, steps["first"].stderr
    steps["first alerts"] = assay(project, "alerts", "--json")
    steps["first health"] = assay(project, "health", "--json")
    steps["events"] = project.rows("assay_events")
    steps["again"] = assay(project, "check", "--fail-on", "never")
    steps["events again"] = project.rows("assay_events")

    project.append(Table("lost_shop", TYPES, rows(range(20, 21), shops=(AWKWARD,)) + rows(range(21, 22))))
    project.append(Table("no_email", TYPES, rows(range(21, 22), email=None)))
    project.append(Table("late", TYPES, rows(range(21, 22)) + rows(range(12, 13))[:3]))
    project.load(month.named("reshaped").select("at", "shop"))
    renamed = project.declare("renamed", {**DELTA, "previous_names": ["raw.no_email"]}, table="no_email")
    project.scan("scan_all", *group, renamed)
    project.scan("scan_broken", project.declare("broken", {"timestmap": "at"}, table="vacant"))
    steps["second"] = assay(project, "run", as_of=22.25)
    steps["second alerts"] = assay(project, "alerts", "--json")
    steps["charts"] = {
        (one.dataset, one.policy, one.segment): chart for one, chart in charts_of(project.directory).items()
    }

    project.remove("scan_broken")
    (late,) = alerts(steps["second alerts"], "raw.late")
    steps["mend"] = assay(project, *shlex.split(late["message"].partition(": assay ")[2]), "--json", as_of=22.3)
    steps["mended"] = assay(project, "check", "--select", "raw.la*", "--json")

    project.scan("scan_all", *group)
    steps["third"] = assay(project, "run", "--json", as_of=22.35)
    steps["third health"] = assay(project, "health", "--json")
    return steps


def test_the_first_run_alerts_and_exits_1(story: dict[str, Any]) -> None:
    assert story["first"].exit_code == 1
    assert len(json.loads(story["first"].stdout)["scan"]["datasets"]) == 5
    assert "Running scan_all" in story["first"].stderr
    (alert,) = alerts(story["first alerts"], "raw.no_email")
    assert 80 < alert["lower"] < alert["upper"] == 100
    assert alert == alert | {
        "policy": "completeness_drift",
        "metric": "completeness",
        "column_name": "email",
        "segment": None,
        "observed_at": "2024-01-21T00:00:00+00:00",
        "value": 0,
        "priority": "high",
        "status": "open",
    }


def test_a_lost_segment_is_named_exactly_in_the_same_incident(story: dict[str, Any]) -> None:
    whole, segment = sorted(counts(story["first alerts"]), key=lambda alert: -alert["value"])
    assert (whole["segment"], whole["value"], segment["segment"], segment["value"]) == (None, 52, AWKWARD, 0)
    assert {alert["incident_id"] for alert in alerts(story["first alerts"], "raw.lost_shop")} == {whole["incident_id"]}
    assert f"raw.lost_shop, segment {AWKWARD}" in story["again"].stdout


def test_health_does_not_take_learning_or_no_data_for_a_pass(story: dict[str, Any]) -> None:
    assert {row["dataset"]: row["status"] for row in json.loads(story["first health"].stdout)} == {
        "raw.late": "ok",
        "raw.lost_shop": "anomalous",
        "raw.no_email": "anomalous",
        "raw.reshaped": "learning",
        "raw.vacant": "no_data",
    }


def test_checking_twice_stores_nothing(story: dict[str, Any]) -> None:
    assert story["again"].exit_code == 0
    assert "0 new, 0 resolved; 2 open incidents" in story["again"].stdout
    assert len(story["events again"]) == len(story["events"]) == len(json.loads(story["first alerts"].stdout)) + 2 + 5
    assert list(story["events"][0]) == list(STORED_COLUMNS)


def test_a_failed_scan_exits_2_and_the_others_are_checked(story: dict[str, Any]) -> None:
    assert story["second"].exit_code == 2
    assert "timestmap" in story["second"].stderr
    (alert,) = alerts(story["second alerts"], "raw.reshaped")
    assert (alert["policy"], alert["metric"], alert["column_name"]) == ("schema_drift", "column_removed", "email")


def test_rows_within_the_lookback_resolve_the_alert(story: dict[str, Any]) -> None:
    assert [alert["resolution"] for alert in counts(story["second alerts"])] == ["restated"] * 2
    assert {alert["status"] for alert in alerts(story["second alerts"], "raw.lost_shop")} == {"resolved"}


def test_an_alert_follows_a_rename(story: dict[str, Any]) -> None:
    (before,), (after,) = alerts(story["first alerts"], "raw.no_email"), alerts(story["second alerts"], "raw.renamed")
    assert after == before | {"dataset": "raw.renamed", "last_observed_at": "2024-01-22T00:00:00+00:00"}


def test_charts_follow_a_renamed_column_a_segment_and_a_total(story: dict[str, Any]) -> None:
    emails = story["charts"]["raw.renamed", "completeness_drift", None]
    assert emails.values == [100] * 20 + [0, 0]
    assert emails.lower[:7] == [None] * 7 and all(70 < lower < 100 for lower in emails.lower[7:])
    shop = story["charts"]["raw.lost_shop", "record_count_drift", AWKWARD]
    assert (shop.values[:20], shop.values[21]) == ([50 + number % 3 for number in range(20)], 50)
    total = story["charts"]["raw.late", "process_failure", None]
    assert total.values[-1] - total.expected[-1] == 3
    assert story["charts"]["raw.reshaped", "schema_drift", None] is None


def test_the_printed_command_mends_late_rows(story: dict[str, Any]) -> None:
    (late,) = alerts(story["second alerts"], "raw.late")
    assert (late["policy"], late["value"] - late["expected"]) == ("process_failure", 3)
    assert json.loads(story["mend"].stdout)["datasets"] == ["raw.late"]
    mended = json.loads(story["mended"].stdout)
    assert (story["mended"].exit_code, mended["open_alerts"]) == (0, [])
    assert [alert["alert_id"] for alert in mended["resolved"]] == [late["alert_id"]]


def test_a_dataset_that_no_model_scans_retires(story: dict[str, Any], project: Project) -> None:
    assert json.loads(story["third"].stdout)["scan"]["retired"] == ["raw.renamed"]
    assert project.row("assay_alerts", dataset="raw.renamed")["resolution"] == "retired"
    assert [row["status"] for row in alerts(story["third health"], "raw.renamed")] == ["retired"]


@pytest.mark.usefixtures("story")
def test_another_target_does_not_see_this_history(project: Project) -> None:
    result = assay(project, "alerts", "--target", "ci")
    assert result.exit_code == 2
    assert 'The target "ci" has no history' in result.stderr


@pytest.mark.usefixtures("story")
def test_many_alerts_are_stored_in_several_statements(project: Project) -> None:
    runner = dbt_assay.Project(project.directory)
    (alert,) = runner.alerts("raw.reshaped")
    many = [replace(alert, alert_id=str(number), dataset="raw.vacant", message="ö" * 2000) for number in range(300)]
    with runner.context.target.connect() as warehouse:
        project_state = read_project_state(warehouse, ())
        append_events(warehouse, project_state.events, many, project_state.last_scan_ids, datetime.now(UTC))
    assert set(runner.alerts("raw.vacant")) == set(many)


@pytest.mark.usefixtures("story")
def test_an_unknown_format_is_refused(project: Project) -> None:
    project.engine.execute("insert into prod_assay.assay_history (format_version) values (99)")
    result = assay(project, "check")
    project.engine.execute("delete from prod_assay.assay_history where format_version = 99")
    assert result.exit_code == 2
    assert "format 99" in result.stderr
    assert "Install the release that wrote them" in result.stderr


@pytest.mark.one_engine
def test_another_dbt_custom_naming_and_an_unmatched_selection(
    new_project: Callable[[], Project], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    project = new_project()
    project.write(
        "macros/naming.sql",
        "{% macro generate_schema_name(custom, node) %}{{ custom or 'models' }}_of_{{ target.name }}{% endmacro %}",
    )
    project.scan("scan_all", project.source(Table("orders", TYPES, rows(range(1)))))
    dbt = tmp_path / "dbt"
    dbt.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/calls\nexec {Path(sys.executable).with_name("dbt")} "$@"\n')
    dbt.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    result = assay(project, "run", "--select", "raw.orders raw.ordres", "--json")
    assert result.exit_code == 2
    assert '"raw.ordres" matches no scanned dataset. Did you mean "raw.orders"?' in result.stderr
    assert [checked["dataset"] for checked in json.loads(result.stdout)["check"]["datasets"]] == ["raw.orders"]
    assert (tmp_path / "calls").read_text().split() == ["run-operation", "run"]
    assert len(project.engine.query("select * from assay_of_prod.assay_events")) == 1


@pytest.mark.one_engine
def test_a_scan_before_the_nightly_load_stops_alerting_once_that_is_learned(new_project: Callable[[], Project]) -> None:
    project = new_project()
    project.scan("scan_all", project.source(Table("orders", TYPES, rows(range(20))), {**DELTA}))
    nightly = []
    for number in (20, 21, 22):
        result = assay(project, "run", "--json", as_of=number + 1.01)
        nightly.append(any(alert["metric"] == "record_count" for alert in json.loads(result.stdout)["check"]["raised"]))
        if number < 22:
            project.append(Table("orders", TYPES, rows(range(number, number + 1))))
            assay(project, "scan", as_of=number + 1.3)
    assert nightly == [True, True, False]
