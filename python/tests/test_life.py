"""Decisions, late scans, retirement and incidents, from one check's conclusion to the next."""

import json
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd
import pytest
from dbt_assay import AssayError
from dbt_assay.alerting.conclusion import Conclusion, conclude
from dbt_assay.alerting.findings import Findings
from dbt_assay.alerting.points import by_dataset
from dbt_assay.alerting.schedule import missed_by_scan
from dbt_assay.alerting.state_after import state_after
from dbt_assay.model.alerts import Alert, Incident
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import ACCEPTED, ACKNOWLEDGED, FAILED, RETIRED, Unscanned
from dbt_assay.model.events import EventState
from dbt_assay.model.frames import Columns, to_frame
from dbt_assay.model.project_state import ProjectState
from dbt_assay.services.decisions import requests
from dbt_assay.store import history

LINEAGE = {
    "raw": {
        "node_id": "source.p.raw",
        "descendants": ["model.p.stg", "model.p.orders"],
        "exposures": ["exposure.p.bi"],
    },
    "orders": {"node_id": "model.p.orders", "ancestors": {"model.p.stg": 1, "source.p.raw": 2}},
    "export": {"node_id": "source.p.export", "exposures": ["exposure.p.mail"]},
    "other": {"node_id": "model.p.other"},
}


def day(number: float) -> datetime:
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


def frame(rows: list[dict[str, Any]], columns: Columns) -> pd.DataFrame:
    return to_frame([[row.get(name) for name in columns] for row in rows], columns)


def alert(dataset: str, when: float = 9, **fields: Any) -> Alert:
    usual = {"policy": "record_count_drift", "metric": "record_count", "period": "day", "priority": "high"}
    times = {"observed_at": day(when), "last_observed_at": day(when)}
    return Alert(dataset=dataset, message="", **usual | times | fields)


@dataclass
class World:
    """Four datasets, scanned at 06:00 on each of `days`, and what the checks have stored."""

    days: list[float] = field(default_factory=lambda: list(range(11)))
    config: dict[str, Any] = field(default_factory=dict)
    state: EventState = field(default_factory=lambda: EventState(0, [], {}))
    metrics: list[dict[str, Any]] = field(default_factory=list)

    def project_state(self, now: float = 10.3) -> ProjectState:
        scans = [
            {"dataset": name, "scan_id": f"{name} {number}", "kind": "delta", "period": "day"}
            | dict.fromkeys(("scanned_at", "recorded_at"), day(number + 0.25))
            | {"settings": json.dumps({"parents": ["orders", "unknown"]} if name == "export" else {})}
            | {"node_id": LINEAGE[name]["node_id"], "lineage": json.dumps(LINEAGE[name])}
            for number in self.days
            for name in LINEAGE
        ]
        return ProjectState(sorted(LINEAGE), frame(scans, history.SCANS), self.state, day(now))

    def check(self, *found: Alert, now: float = 10.3) -> Conclusion:
        metrics, config = by_dataset(frame(self.metrics, history.METRICS)), Config.model_validate(self.config)
        done = conclude(self.project_state(now), Findings(list(found), [], segments=metrics), config, day(now))
        alerts = {each.alert_id: each for each in [*self.state.alerts, *done.changes] if isinstance(each, Alert)}
        self.state = replace(self.state, alerts=list(alerts.values()))
        self.state.incidents.update({each.incident_id: each for each in done.changes if isinstance(each, Incident)})
        self.state.unscanned.update({each.scan_id: each for each in done.changes if isinstance(each, Unscanned)})
        return done

    def decide(self, prefix: str, status: str) -> None:
        self.state.decisions.extend(requests.decide(prefix, self.project_state().alerts, status))


def test_the_state_after_a_check_has_its_changes_and_every_dataset() -> None:
    world = World()
    world.check(alert("raw"))
    before = replace(world.project_state(), datasets=["other"], events=deepcopy(world.state))
    assert state_after(before, [], day(11)).events == before.events
    changes = world.check(alert("raw").resolved("recovered"), alert("other")).changes
    after = state_after(before, changes, day(11))
    assert after.events == replace(world.state, revision=1)
    assert [(each.dataset, each.status) for each in after.alerts] == [("other", "open"), ("raw", "resolved")]


def test_one_outage_is_one_incident_that_names_its_source() -> None:
    stale = alert("orders", 10.25, policy="freshness_drift", metric="table_freshness", period=None)
    world = World()
    result = world.check(alert("export"), stale, alert("orders"), alert("raw"), alert("other"), alert("raw", 7)).result
    members = {
        each.incident_id: sorted(one.dataset for one in result.open_alerts if one.incident_id == each.incident_id)
        for each in result.incidents
    }
    assert sorted(members.values()) == [["export", "orders", "orders", "raw"], ["other"], ["raw"]]
    outage = world.state.incidents[max(members, key=lambda key: len(members[key]))]
    assert (outage.dataset, outage.exposures) == ("raw", ("exposure.p.bi", "exposure.p.mail"))
    assert outage.models == ("model.p.orders", "model.p.stg", "source.p.export")
    assert world.check(stale, alert("raw")).changes == []


def test_an_incident_keeps_its_id_when_the_cause_is_found_later() -> None:
    world = World()
    (first,) = world.check(alert("orders")).result.incidents
    (second,) = world.check(alert("raw")).result.incidents
    assert (first.dataset, second.dataset, second.incident_id) == ("orders", "raw", first.incident_id)


def test_a_scan_between_two_periods_does_not_chain_their_incidents() -> None:
    found = [alert("raw", 8), alert("raw", 9.25, period=None, metric="table_freshness"), alert("raw", 9, metric="x")]
    assert len(World().check(*found).result.incidents) == 2


@pytest.mark.parametrize(
    ("today", "segment"),
    [({"a": 20, "b": 95, "c": 100}, "a"), ({"a": 90, "b": 100}, "c"), ({"a": 60, "b": 60, "c": 60}, None)],
)
def test_the_segment_with_most_of_the_change_is_named(today: dict[str, int], segment: str | None) -> None:
    shared = {"dataset": "raw", "metric": "record_count", "period": "day"}
    metrics = [
        {**shared, "observed_at": day(number), "segment": name, "value": rows}
        for number, counts in enumerate([*[dict.fromkeys("abc", 100)] * 9, today])
        for name, rows in counts.items()
    ]
    (incident,) = World(metrics=metrics).check(alert("raw", value=sum(today.values()), expected=300)).result.incidents
    assert incident.segment == segment


def test_an_acknowledgement_outlasts_a_check_that_did_not_know_of_it() -> None:
    world, fault = World(), alert("raw")
    assert world.check(fault).result.exit_code() == 1
    decisions = requests.decide(fault.alert_id[:6], world.project_state().alerts, ACKNOWLEDGED)
    world.check(replace(fault, last_observed_at=day(10)))
    world.state.decisions.extend(decisions)
    result = world.check().result
    assert ([each.status for each in result.open_alerts], result.exit_code("low")) == (["acknowledged"], 0)
    assert [each.resolution for each in world.check(fault.resolved("recovered")).result.resolved] == ["recovered"]


def test_an_accepted_fault_is_not_raised_again_but_a_later_one_is() -> None:
    world, fault = World(), alert("raw", 7, last_observed_at=day(8))
    world.decide(world.check(fault).result.incidents[0].incident_id, ACCEPTED)
    assert world.check(fault, alert("raw", 8)).changes == []
    (later,) = world.check(replace(fault, last_observed_at=day(9))).result.raised
    assert (later.observed_at, later.status) == (day(9), "open")
    with pytest.raises(AssayError, match="resolved already"):
        world.decide(fault.alert_id, ACKNOWLEDGED)


def test_a_mute_covers_its_datasets_and_policies_until_it_ends() -> None:
    world = World()
    world.state.mutes.extend(requests.mutes(["raw"], ["p"], ["p"], requests.mute_end("6h", day(10.25)), None))
    result = world.check(alert("raw", policy="p"), alert("raw"), alert("other", policy="p")).result
    assert [(each.dataset, each.policy) for each in result.open_alerts if not each.trips("low")] == [("raw", "p")]
    after = world.check(now=10.5)
    assert (after.changes, [each.trips("high") for each in after.result.open_alerts]) == ([], [True] * 3)


@pytest.mark.parametrize(
    ("days", "config", "now", "priorities"),
    [
        (range(11), {}, 11.7, []),
        (range(11), {}, 11.8, ["medium"] * 4),
        ([0, 1, 2, 3, 4, 7, 8, 9, 10, 11], {}, 14.3, []),
        ([0, 1, 2], {}, 30, []),
        ([number / 1000 for number in range(10)], {}, 30, []),
        ([0], {"datasets": {"raw": {"expected_every": "2h"}}}, 0.4, ["high"]),
        (range(11), {"policies": {"process_failure": False}}, 30, []),
    ],
)
def test_a_scan_is_overdue_by_its_habit_or_its_setting(days: Any, config: Any, now: float, priorities: list) -> None:
    assert [each.priority for each in World(list(days), config).check(now=now).result.raised] == priorities


def test_a_late_or_failed_scan_alerts_once_and_recovers_with_the_next() -> None:
    world = World()
    world.state.unscanned["raw 10"] = Unscanned(dataset="raw", scan_id="raw 10", status=FAILED, observed_at=day(11))
    raised = world.check(now=13).result.raised
    assert [each.metric for each in raised] == ["scan_failed", *["scan_overdue"] * 3]
    assert world.check(now=14).changes == []
    with pytest.raises(AssayError, match="cannot be a new normal"):
        world.decide(raised[0].alert_id, ACCEPTED)
    world.days.append(14)
    assert [each.resolution for each in world.check(now=14.3).result.resolved] == ["recovered"] * 4


def test_a_retired_dataset_closes_its_alerts_and_is_never_overdue() -> None:
    world = World(config={"datasets": {"raw": {"retire_after": "5d"}}})
    world.check(alert("raw"))
    assert [(each.dataset, each.resolution) for each in world.check(now=16).result.resolved] == [("raw", RETIRED)]
    assert "raw" not in {each.dataset for each in world.check(now=20).result.open_alerts}


def test_only_a_whole_scan_without_failures_retires() -> None:
    models = {"raw": "scan_a", "other": "scan_b"}
    assert missed_by_scan(models, [], is_exhaustive=True) == {"raw": RETIRED, "other": RETIRED}
    assert missed_by_scan(models, [], is_exhaustive=False) == {}
    assert missed_by_scan(models, ["scan_a"], is_exhaustive=True) == {"raw": FAILED}


@pytest.mark.parametrize(("prefix", "message"), [("ab", "begins 2 ids"), ("x", "No alert"), ("", "No alert")])
def test_an_id_must_name_one_thing(prefix: str, message: str) -> None:
    with pytest.raises(AssayError, match=message):
        requests.full_id(prefix, ["abc", "abd", "abc"], "alert", "assay alerts")


@pytest.mark.parametrize(
    ("period", "start", "end", "span"),
    [
        ("day", "2024-03-10", None, ("2024-03-10T05", "2024-03-11T04")),
        ("day", "2024-01-02T03:00", "2024-01-03", ("2024-01-01T05", "2024-01-04T05")),
        ("hour", "2024-01-02T03:30", None, ("2024-01-02T03", "2024-01-02T04")),
        ("week", "2024-01-04", None, ("2024-01-01T05", "2024-01-08T05")),
        (None, "2024-01-04", None, ("2024-01-04T05", "2024-01-05T05")),
    ],
)
def test_an_exclusion_covers_whole_periods_of_the_zone(period: str, start: str, end: str, span: tuple) -> None:
    scans = frame([{"dataset": "raw", "period": period, "timezone": "America/New_York"}], history.SCANS)
    (exclusion,) = requests.period_exclusions(scans, start, end, None)
    assert (f"{exclusion.starts_at:%Y-%m-%dT%H}", f"{exclusion.ends_at:%Y-%m-%dT%H}") == span
