"""What `prune` and `forget` must leave as it was. Each test starts from a copy of one history."""

import json
import shutil
from collections.abc import Callable, Iterator
from datetime import UTC
from typing import Any

import pytest
from dbt_assay.cli import retention
from dbt_assay.model import forgotten
from dbt_assay.model.deliveries import Receipts
from dbt_assay.services.decisions.storage import store, with_settle
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import read_extent
from dbt_assay.store.retention.renames import Renames

from integration_tests.harness.project import Project
from integration_tests.harness.stored import VIEWS, assay, day, everything, mentions, ordered, runner
from integration_tests.harness.table import Table
from python.tests.jira_site import BASIC, Site
from python.tests.servers import HttpServer, Reply, http_server

pytestmark = pytest.mark.one_engine
NOW, CUTOFF = 62.1, 42.1
LARGEST = 98765.5
DAY = day(1) - day(0)
ORDERS = {
    "timestamp": "placed",
    "delta": True,
    "segment": "country",
    "skip": ["patterns", "pii"],
    "where": "maker <> 'Quixote''s' and maker <> 'Nobody'",
    "expressions": {"doubled": "2 * price"},
    "metrics": [{"name": "payroll", "aggregate": "max", "column": "price", "group_by": "country"}],
}
WAGE = {"price": {"expect": {"numeric_range": [0, 100]}}}


def orders(first: int, last: int) -> Table:
    """Sixty a day, and on days 10 and 58 one that breaks the rule."""
    rows = [
        (day(number + 0.5), ["Atlantis", "Utopia"][row % 2], ["Quixote", "Panza", "Toboso"][row % 3], 1.0 * (row % 5))
        for number in range(first, last)
        for row in range(60)
    ]
    rows += [(day(number + 0.5), "Atlantis", "Panza", LARGEST) for number in (10, 58) if first <= number < last]
    return Table("orders", {"placed": "timestamp", "country": "text", "maker": "text", "price": "double"}, rows)


def arriving(today: int) -> Table:
    """Half of a day's rows come a day late."""
    rows = [(day(number + 0.5),) for number in range(today) for _ in range(10 if number < today - 1 else 5)]
    return Table("arriving", {"placed": "timestamp"}, rows)


@pytest.fixture(scope="module")
def receivers() -> Iterator[tuple[HttpServer, HttpServer]]:
    site = Site()
    with http_server() as hook, http_server(lambda request: Reply(*site.answer(request))) as jira:
        yield hook, jira


@pytest.fixture(scope="module")
def restore(project: Project, receivers: tuple[HttpServer, HttpServer]) -> Callable[[], None]:
    """Scans on days 11, 12, 59, 60 and 61. From the third, `raw.sales` is `raw.orders`."""
    channels = {
        "hook": {"type": "webhook", "url": receivers[0].url},
        "jira": {"type": "jira", "url": receivers[1].url, "project": "DATA", **BASIC},
    }
    config = {
        "retention": "20d",
        "datasets": {"raw.arriving": {"retention": "1d"}},
        "channels": channels,
        "routes": [{"channels": "hook"}, {"channels": "jira", "datasets": ["raw.people", "staff"]}],
        "schedules": {"yearly": {"cron": "0 0 1 1 *"}},
        "policies": {"record_count_drift": {"enabled": False}},
    }
    project.write_yaml("assay.yml", config)
    delta = {"timestamp": "placed", "delta": True}
    months = Table("months", {"placed": "timestamp"}, [(day(-30 * number),) for number in range(30)])
    filled = {"city": {"expect": {"not_empty": True}}}
    people = project.source(Table.of("people", {"id": ("int", range(9)), "city": ("text", "aaaaaaaa")}), {}, filled)
    staff = project.model("staff", "{{ config(tags=['assay']) }} select * from {{ " + people + " }}", {}, filled)
    others = [project.source(months, delta | {"period": "month"}), project.source(arriving(11), delta), people, staff]
    others.append(project.declare("copy", {"lightweight": True}, table="people"))
    project.write("models/copies.sql", "{{ assay.diff(" + f"{people}, {others[-1]}" + ", id='id') }}")
    project.load(orders(0, 11))
    project.scan("scan_all", project.declare("sales", ORDERS, WAGE, table="orders"), *others)
    for number in (11, 12, 59, 60, 61):
        if number == 59:
            renamed = project.declare("orders", ORDERS | {"previous_names": ["raw.sales"]}, WAGE)
            project.scan("scan_all", renamed, *others)
        project.load(orders(0, number))
        project.load(arriving(number))
        today = runner(project, number + 0.1)
        assert not today.run(due=number == 11).scan.errors
        if number == 12:
            today.mute("raw.months", until="400d", reason="Ask Quixote")
            today.switch("schema_drift", "raw.months", on=False)
    (alert,) = today.alerts("raw.people")
    today.acknowledge(alert.alert_id, "raw.people")
    with today.context.open() as (warehouse, project_state):
        for text in ("Quixote in raw.people", "Panza"):
            messages = [{"blocks": [{"text": each}], "shown": [], "open": {}} for each in (text, "Toboso")]
            store(warehouse, project_state, [Receipts("slack", json.dumps({"#data": {"messages": messages}}))])
    project.append(orders(61, 62))
    project.load(arriving(62))
    saved = shutil.copy(project.engine.path, project.directory / "saved")
    return lambda: shutil.copy(saved, project.engine.path)


@pytest.fixture(autouse=True)
def restored(restore: Callable[[], None]) -> None:
    restore()


def known(project: Project) -> dict[str, Any]:
    """All that the runner goes by, less the alerts that ended long ago."""
    today = runner(project, NOW)
    with today.context.open() as (warehouse, project_state):
        state, settle = project_state.events, with_settle(warehouse, project_state).settle
    recent = [
        alert
        for alert in project_state.all_alerts
        if alert.is_open or alert.last_observed_at > project_state.now - 20 * DAY
    ]
    ids = {alert.alert_id for alert in recent}
    return {
        "alerts": recent,
        "deliveries": {delivery for delivery in state.deliveries if delivery.alert_id in ids},
        "settle": settle,
        **{name: getattr(state, name) for name in ("checked", "decisions", "mutes", "switches", "tickets", "receipts")},
    }


def retained(project: Project, *without: str) -> dict[str, list[dict[str, Any]]]:
    def is_retained(row: dict[str, Any]) -> bool:
        time = row.get("last_observed_at") or row.get("observed_at") or row["scanned_at"]
        cutoff = NOW - 1 if row["dataset"] == "raw.arriving" else CUTOFF
        return bool(
            time >= day(cutoff - {"day": 1, "month": 29}.get(row.get("period") if "kind" not in row else "", 0))
        )

    return {view: ordered(list(filter(is_retained, project.rows(view))), without=without) for view in VIEWS}


def cut_short(project: Project, command: Callable[[], Any], look: Callable[[], None]) -> int:
    """As where there are no transactions: the command is stopped after each statement, and started again."""
    write, stops = Warehouse.write, 0

    def first_only(warehouse: Warehouse, statements: Any) -> None:
        write(warehouse, list(statements)[:1])

    while True:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Warehouse, "write", first_only)
            if not command().changes:
                return stops
        stops += 1
        assert stops < 30
        look()


def test_prune_changes_nothing_of_the_retained_time_wherever_it_stops(project: Project) -> None:
    views, state = retained(project), known(project)
    assert state["settle"]["raw.arriving"] and state["tickets"] and state["switches"] and state["deliveries"]

    def look() -> None:
        assert retained(project) == views

    assert cut_short(project, runner(project, NOW).prune, look) == 7
    assert known(project) == state


def test_prune_leaves_only_what_is_needed(project: Project) -> None:
    def alerted() -> set[Any]:
        return {row["observed_at"] for row in project.rows("assay_alerts", dataset="raw.orders")}

    assert alerted() == {day(10), day(58)}
    runner(project, NOW).prune()
    earlier = [row for row in project.rows("assay_metrics") if row["scanned_at"] < day(61)]
    old = [row for row in earlier if row["observed_at"] < day(CUTOFF - 31)]
    assert {
        (row["dataset"], row["metric"], row["segment"]) for row in old if row["dataset"] not in ("raw.people", "staff")
    } == {(name, "record_count", None) for name in ("raw.orders", "raw.arriving", "raw.months")}
    assert alerted() == {day(58)}
    assert {row["scanned_at"] for row in project.rows("assay_history", dataset="raw.copy")} == {
        day(number + 0.1) for number in (59, 60, 61)
    }
    assert {row["started_at"] for row in project.rows("assay_jobs")} == {day(n + 0.1) for n in (11, 59, 60, 61)}
    assert len(project.rows("assay_events", event="checked", dataset="staff")) == 1
    stored = [row for row in project.rows("assay_history", record="metric") if row["metric"] != "record_count"]
    shown = [row for row in project.rows("assay_metrics") if row["metric"] != "record_count"]
    assert len(stored) == len([row for row in shown if not row["metric"].startswith("diff_")])


def test_the_next_run_goes_as_it_would_have_without_prune(
    project: Project, restore: Callable[[], None], receivers: tuple[HttpServer, HttpServer]
) -> None:
    def next_run() -> tuple[Any, ...]:
        sent = [len(server.requests) for server in receivers]
        project.append(orders(50, 51))  # Behind the lookback.
        today = runner(project, NOW)
        assert not today.run(due=True).scan.schedules
        result = today.run().check
        sent = [len(server.requests) - before for server, before in zip(receivers, sent, strict=True)]
        views = retained(project, "scan_id", "recorded_at", "invocation_id")
        return result.raised, result.resolved, result.open_alerts, sent, views

    expected = next_run()
    assert [(alert.dataset, alert.value - alert.expected) for alert in expected[0]] == [("raw.orders", 60)]
    restore()
    runner(project, NOW).prune()
    assert next_run() == expected


def test_the_last_scan_stays_however_old(project: Project) -> None:
    today = ("assay_health", "assay_columns", "assay_values")
    before, last = (
        [ordered(project.rows(view)) for view in today],
        project.row("assay_scans", dataset="raw.orders", is_latest=True),
    )
    rows = ordered(project.rows("assay_history", scan_id=last["scan_id"]))
    notes = runner(project, 5000).prune().notes
    assert [ordered(project.rows(view)) for view in today] == before
    assert ordered(project.rows("assay_history", scan_id=last["scan_id"])) == rows
    assert "staff keeps its history from 2024-01-12, which an open alert is judged by." in notes


def test_top_values_that_the_next_scan_will_count_are_not_pruned(project: Project) -> None:
    project.engine.execute(
        """insert into prod_assay.assay_history
        select stored.* replace ('name ' || range as dimension)
        from (from prod_assay.assay_history where dimension = 'Panza' and dataset = 'raw.orders' limit 1) as stored,
            range(200)"""
    )
    before, removal = ordered(project.rows("assay_history", dataset="raw.orders")), runner(project, NOW).prune()
    assert removal.notes[0].startswith("raw.orders is left until its next scan")
    assert ordered(project.rows("assay_history", dataset="raw.orders")) == before


def test_a_selection_limits_prune(project: Project) -> None:
    def of_others() -> list[Any]:
        rows = [row for own in everything(project).values() for row in own]
        return [row for row in rows if row["dataset"] != "raw.months"]

    before = of_others()
    assert runner(project, NOW).prune("raw.months").changes
    assert of_others() == before


@pytest.mark.parametrize("command", [["prune"], ["forget", "raw.months"]])
def test_nothing_is_deleted_unasked(project: Project, monkeypatch: pytest.MonkeyPatch, command: list[str]) -> None:
    before = everything(project, "scan_all")
    unasked = assay(project, NOW, *command, "--json", typed="y\n")
    assert (unasked.exit_code, json.loads(unasked.stdout)["is_done"]) == (2, False)
    assert "--yes" in unasked.stderr
    dry = assay(project, NOW, *command, "--dry-run", "--yes")
    assert dry.exit_code == 0 and "Rows to delete" in dry.stdout and "assay_history" in dry.stdout
    monkeypatch.setattr(retention, "_has_terminal", lambda: True)
    assert assay(project, NOW, *command, typed="\n").exit_code == 2
    assert everything(project, "scan_all") == before
    done = assay(project, NOW, *command, typed="y\n")
    gone = sum(map(len, before.values())) - sum(map(len, everything(project, "scan_all").values()))
    assert done.exit_code == 0 and f"Rows deleted: {gone:,}." in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Say what to forget"),
        (["raw.orders", "--column", ""], "--column is empty"),
        (["raw.order"], "Did you mean"),
    ],
)
def test_forget_refuses_what_is_unclear(project: Project, arguments: list[str], message: str) -> None:
    result = assay(project, NOW, "forget", *arguments, "--yes")
    assert result.exit_code == 2 and message in result.stderr


def test_forgotten_values_are_gone_and_their_return_is_no_drift(
    project: Project, monkeypatch: pytest.MonkeyPatch
) -> None:
    today, others = runner(project, NOW), ordered(project.rows("assay_metrics", dimension="Panza"))
    notes = today.forget(value="Quixote").notes
    assert "add to its setting `sensitive`: maker." in notes[0] and "spell out the value" in notes[1]
    today.forget("raw.orders", column="COUNTRY", value="Atlantis")
    today.forget(value="98765.50")
    for text in ("Quixote", "Atlantis", str(LARGEST)):
        assert mentions(project, text, "scan_all") == []
    assert ordered(project.rows("assay_metrics", dimension="Panza")) == others
    assert project.rows("assay_metrics", segment="Utopia") and mentions(project, "Toboso")
    assert [mute.reason for mute in today.mutes()] == ["Ask (forgotten)"]

    today.scan()
    unchecked = shutil.copy(project.engine.path, project.directory / "unchecked")
    assert today.check().raised == []
    # It is the mark that keeps the check quiet.
    shutil.copy(unchecked, project.engine.path)
    monkeypatch.setattr(forgotten, "_SERIES", "another key")
    assert "top_values_drift" in {alert.policy for alert in today.check().raised}


def test_a_forgotten_column_is_gone_wherever_that_stops_and_its_return_is_no_drift(project: Project) -> None:
    today = runner(project, NOW)
    nodes = today.context.target.nodes()
    today.context.target.nodes = lambda: nodes
    others = ordered(project.rows("assay_metrics", column_name="maker", segment=None))
    assert "`exclude: [price]`" in today.forget(column="price", dry_run=True).notes[0]
    assert cut_short(project, lambda: today.forget(column="price"), lambda: None) > 5
    today.forget("raw.orders", column="country")
    for text in ("price", "doubled", "payroll", "country", "Atlantis", str(LARGEST)):
        assert mentions(project, text, "scan_all") == []
    assert ordered(project.rows("assay_metrics", column_name="maker")) == others
    # The lookback has the row that does break the rule.
    assert [(alert.policy, alert.observed_at.day) for alert in today.run().check.raised] == [("rule_violation", 28)]


def test_a_forgotten_dataset_is_gone_under_both_names_and_starts_afresh(project: Project) -> None:
    def of_others() -> list[Any]:
        return [ordered([row for row in project.rows(view) if row["dataset"] != "raw.orders"]) for view in VIEWS]

    today, before = runner(project, NOW), of_others()
    assert (
        today.forget("raw.orders").notes[0]
        == "The next scan stores raw.orders again, unless you take it out of scan_all."
    )
    assert mentions(project, "raw.orders", "scan_all") == mentions(project, "raw.sales", "scan_all") == []
    assert of_others() == before
    assert [job.schedules for job in today.jobs()][-1] == ("yearly",)
    assert today.run().check.raised == []
    assert len(project.rows("assay_observations", dataset="raw.orders", period="day")) == 63


def test_deleting_and_the_views_agree_on_the_name_of_each_scan(project: Project) -> None:
    with runner(project, NOW).context.target.connect() as warehouse:
        renames = Renames.read(warehouse)
    stored = project.rows("assay_history", record="scan", metric="kind")
    assert "raw.sales" in {row["dataset"] for row in stored}
    present = {
        row["scan_id"]: renames.present_name(row["dataset"], row["recorded_at"].replace(tzinfo=UTC)) for row in stored
    }
    assert present == {row["scan_id"]: row["dataset"] for row in project.rows("assay_scans")}


def test_a_shared_incident_keeps_its_ticket(project: Project, receivers: tuple[HttpServer, HttpServer]) -> None:
    today, sent = runner(project, NOW), [len(server.requests) for server in receivers]
    incident = project.row("assay_incidents", dataset="raw.people")
    assert incident["dataset_count"] == 2
    assert "copies" in today.forget("raw.people").notes[1]
    assert {row["metric"] for row in mentions(project, "raw.people")} <= {"lineage"}
    assert project.row("assay_incidents", incident_id=incident["incident_id"])["dataset"] == "staff"
    assert [alert.dataset for alert in today.check().open_alerts] == ["staff"]
    assert [len(server.requests) for server in receivers] == sent


def test_a_forget_that_only_rewrites_is_noticed(project: Project) -> None:
    today = runner(project, NOW)

    def extent() -> Any:
        with today.context.target.connect() as warehouse:
            return read_extent(warehouse)

    before = extent()
    assert {change.action for change in today.forget(value="Nobody").changes} == {"rewrite"}
    assert extent() != before and mentions(project, "Nobody", "scan_all") == []
    assert today.forget(value="Nobody").changes == []
