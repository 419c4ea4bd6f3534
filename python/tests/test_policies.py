"""The life of alerts, on a history that is kept in memory and read as the views would give it."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pytest
from dbt_assay.alerting.findings import judge_datasets, with_policies
from dbt_assay.alerting.plan import LEARNED_FROM, Plan, plan_check
from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.model.alerts import Alert, Checked, most_urgent_first
from dbt_assay.model.config import Config
from dbt_assay.model.config.file import parse
from dbt_assay.model.decisions import Overrides
from dbt_assay.model.frames import Columns, to_frame, to_records
from dbt_assay.store import history

USUAL = [100, 103, 98, 101, 97, 102, 99] * 4
Day = int | dict[str, int] | tuple[int, float]  # Rows; rows by segment; or rows and the completeness of `email`.


def day(number: float) -> datetime:
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


@dataclass
class Dataset:
    """A delta dataset by day."""

    scans: list[dict[str, Any]] = field(default_factory=list)
    observations: dict[tuple[str | None, datetime], list[dict[str, Any]]] = field(default_factory=dict)
    records: list[dict[str, Any]] = field(default_factory=list)
    alerts: dict[str, Alert] = field(default_factory=dict)
    checked: Checked | None = None
    days: int = 0
    config: str = ""  # The text of assay.yml.

    def scan(
        self,
        *days: Day,
        start: int | None = None,
        baseline: str = "a",
        columns: dict[str, str | None] | None = None,
        figures: dict[str, float] | None = None,
        checkpoints: dict[int, int] | None = None,
        older_rows: int | None = None,
        **settings: Any,
    ) -> "Dataset":
        """Measures complete days from `start` (default: the next), and a running one that is still empty."""
        start = self.days if start is None else start
        self.days = max(self.days, start + len(days))
        now, ids = day(self.days + 0.25), {"dataset": "orders", "scan_id": f"scan {len(self.scans)}"}
        self.scans.append(
            {**ids, "scanned_at": now, "period": "day", "baseline": baseline, "settings": json.dumps(settings)}
        )
        for number, rows in [*enumerate(days, start), (self.days, 0)]:
            self._observe(ids, "day", day(number), number < self.days, _measurements(rows))
        if older_rows is not None:
            self._observe(ids, "older", day(start - 1), False, _measurements(older_rows))
        self._observe(ids, None, now, True, [{"metric": name, "value": n} for name, n in (figures or {}).items()])
        for name, data_type in (columns or {"email": "text"}).items():
            role = "monitored" if data_type else "missing"
            column = {"column_name": name, "dimension": data_type, "metric": data_type, "detail": role}
            self.records.append({**ids, "record": "column", **column})
        for number, rows in (checkpoints or {}).items():
            self.records.append({**ids, "record": "checkpoint", "observed_at": day(number), "value": rows})
        return self

    def _observe(self, ids: dict[str, str], period: str | None, time: datetime, complete: bool, rows: list) -> None:
        shared = {**ids, "period": period, "observed_at": time, "is_complete": complete}
        self.observations[period, time] = [{**shared, **row} for row in rows]

    def plan(self, as_of: datetime | None = None) -> Plan:
        metrics = frame([row for rows in self.observations.values() for row in rows], history.METRICS)
        counts = metrics[metrics["segment"].isna() & metrics["metric"].str.endswith("_count")]
        return plan_check(
            to_records(frame(self.scans, history.SCANS)),
            Points.of(counts),
            self.checked,
            list(self.alerts.values()),
            as_of,
            Config(),
            Overrides(),
        )

    def check(self, as_of: datetime | None = None) -> list[Alert]:
        """The alerts that the check raised or changed."""
        config = parse(self.config)
        plan = with_policies(config, self.plan(as_of), self.checked)
        rows = [row for rows in self.observations.values() for row in rows if row["metric"] not in UNWATCHED]
        metrics = frame([row for row in rows if plan.since and row["observed_at"] >= plan.since], history.METRICS)
        records = by_dataset(frame(self.records, history.RECORDS))
        findings = judge_datasets([plan], by_dataset(metrics), records, config, {"orders": {}})
        self.alerts |= {alert.alert_id: alert for alert in findings.alerts}
        (self.checked,) = findings.checks
        return most_urgent_first(findings.alerts)


UNWATCHED = ("total_record_count", "undated_count")


def frame(rows: list[dict[str, Any]], columns: Columns) -> Any:
    return to_frame([[row.get(name) for name in columns] for row in rows], columns)


def _measurements(rows: Day) -> list[dict[str, Any]]:
    rows, completeness = rows if isinstance(rows, tuple) else (rows, 100.0)
    counts = {None: sum(rows.values()), **rows} if isinstance(rows, dict) else {None: rows}
    return [
        {"segment": segment, "row_count": count, **figure}
        for segment, count in counts.items()
        for figure in (
            {"metric": "record_count", "value": count},
            {"metric": "completeness", "column_name": "email", "value": completeness if count else None},
        )
    ]


def settled(*days: Day, **options: Any) -> Dataset:
    dataset = Dataset().scan(*(days or USUAL), **options)
    assert dataset.check() == []
    return dataset


def test_first_check_alerts_only_on_the_newest_complete_period() -> None:
    dataset = Dataset().scan(*USUAL[:20], 0, *USUAL[:6], 1_000_000)
    (alert,) = dataset.check()
    assert (alert.policy, alert.observed_at, alert.priority) == ("record_count_drift", day(27), "high")
    assert alert.lower < 100 < alert.upper < alert.value == 1_000_000


def test_backfill_stays_quiet_when_the_lookback_measures_it_again() -> None:
    dataset = settled(*USUAL[:26], 0, 100)
    assert dataset.scan(0, 100, 101, start=26).check() == []


def test_empty_periods_before_the_first_rows_are_not_learned_from() -> None:
    dataset = settled(*[0] * 50, *USUAL[:14], older_rows=1)
    assert [alert.priority for alert in dataset.scan(0).check()] == ["high"]


def test_later_checks_judge_every_period_since_the_last() -> None:
    lasting, passed = settled().scan(0, 100, 101, 99, 102, 0).check()
    assert (passed.observed_at, passed.status, passed.resolution) == (day(28), "resolved", "recovered")
    assert (lasting.observed_at, lasting.status) == (day(33), "open")
    assert passed.incident_id != lasting.incident_id


def test_checking_again_changes_nothing() -> None:
    dataset = settled().scan(0, 100, (100, 10.0), columns={"email": "text", "new": "text"})
    assert len(dataset.check()) == 3
    checked = dataset.checked
    assert dataset.check() == []
    assert dataset.checked == checked


@pytest.mark.parametrize(("fault", "policy"), [(0, "record_count_drift"), ((100, 0.0), "completeness_drift")])
def test_a_lasting_fault_is_one_alert_until_it_recovers(fault: Day, policy: str) -> None:
    dataset = settled()
    for days in (1, 2, 17, 40, 100, 1):
        (alert,) = dataset.scan(*[fault] * days).check()
        assert (alert.policy, alert.status, alert.observed_at) == (policy, "open", day(28))
        assert alert.last_observed_at == day(dataset.days - 1)
    (alert,) = dataset.scan(100).check()
    assert (alert.status, alert.resolution) == ("resolved", "recovered")
    assert len(dataset.alerts) == 1


def test_restatement_resolves_an_alert_and_can_raise_it_again() -> None:
    dataset = settled()
    (raised,) = dataset.scan(10).check()
    (resolved,) = dataset.scan(100, start=28).check()
    (again,) = dataset.scan(10, start=28).check()
    assert (resolved.alert_id, resolved.resolution) == (raised.alert_id, "restated")
    assert again == raised


def test_completeness_band_is_in_percent() -> None:
    (alert,) = settled().scan((100, 40.0)).check()
    assert (alert.column_name, alert.value, alert.upper, alert.priority) == ("email", 40, 100, "high")
    assert 80 < alert.lower < 100


def test_priority_follows_size_and_rises_with_the_fault() -> None:
    dataset = settled(*[(100_000, 100.0)] * 28)
    (slight,) = dataset.scan((100_000, 90.0)).check()
    (grave,) = dataset.scan((100_000, 0.0)).check()
    assert slight.priority != "high"
    assert (grave.alert_id, grave.priority, grave.value, grave.last_value) == (slight.alert_id, "high", 90, 0)


def test_an_improvement_has_low_priority() -> None:
    (alert,) = settled(*[(1000, 20.0)] * 28).scan((1000, 100.0)).check()
    assert alert.priority == "low"


def test_a_vanished_segment_counts_zero_on_its_own_baseline() -> None:
    dataset = settled(*({"big": 10_000 * rows, "small": rows} for rows in USUAL), segment="shop")
    (alert,) = dataset.scan({"big": 1_000_000}, segment="shop").check()
    assert (alert.segment, alert.value, alert.priority) == ("small", 0, "high")
    assert dataset.checked.no_data_series == 1


def test_a_new_segment_has_no_invented_past() -> None:
    dataset = settled(*({"a": 100 * rows} for rows in USUAL), segment="shop")
    assert dataset.scan({"a": 10_000, "b": 50}, segment="shop").check() == []
    assert dataset.checked.learning_series == 2


def test_an_empty_period_is_one_alert() -> None:
    dataset = settled(*({"a": rows, "b": 2 * rows} for rows in USUAL), segment="shop")
    (alert,) = dataset.scan(0, segment="shop").check()
    assert (alert.metric, alert.segment) == ("record_count", None)
    assert dataset.checked.no_data_series == 3


def test_a_changed_baseline_restarts_without_an_alert() -> None:
    dataset = settled()
    dataset.scan(0).check()
    (alert,) = dataset.scan(5, baseline="b").check()
    assert (alert.status, alert.resolution) == ("resolved", "settings changed")
    assert (dataset.checked.ok_series, dataset.checked.learning_series) == (0, 2)


def test_a_changed_segment_restarts_only_the_segments() -> None:
    dataset = settled(*({"a": rows, "b": rows} for rows in USUAL), segment="shop")
    assert dataset.scan({"a": 20, "c": 180}, segment="country").check() == []
    assert (dataset.checked.ok_series, dataset.checked.learning_series) == (2, 4)


def test_a_stale_table_is_one_alert_and_stays_alerted() -> None:
    dataset = Dataset()
    for age in [3600] * 10:
        dataset.scan(100, figures={"table_freshness": age, "record_freshness": 60})
    assert dataset.check() == []
    for missed in range(1, 21):
        dataset.scan(100, figures={"table_freshness": 3600 + missed * 86400, "record_freshness": 0}).check()
    (alert,) = dataset.alerts.values()
    assert (alert.policy, alert.status, alert.priority) == ("freshness_drift", "open", "high")


def test_uniform_noise_has_no_high_priority() -> None:
    random = np.random.default_rng(7)
    for rows in (8, 15, 30, 60, 100, 200, 333, 500, 1000, 10_000):
        days = [(int(n), 100 * random.binomial(n, 0.9) / n) for n in random.poisson(rows, 60) + 1]
        dataset = Dataset().scan(*days[:30])
        alerts = dataset.check() + dataset.scan(*days[30:]).check()
        assert [alert for alert in alerts if alert.priority == "high"] == []


def test_a_replay_sees_only_what_had_ended() -> None:
    dataset = Dataset().scan(*USUAL, 0, 100)
    assert dataset.check(as_of=day(28.5)) == []
    assert [alert.status for alert in dataset.check(as_of=day(29))] == ["open"]
    assert dataset.check(as_of=day(20)) == []
    assert [alert.resolution for alert in dataset.check()] == ["recovered"]


def test_only_the_history_that_is_needed_is_read() -> None:
    dataset = settled(*USUAL * 10)
    assert dataset.scan(100).plan().since == day(280 - LEARNED_FROM["day"])


def test_schema_changes_alert_and_resolve_when_undone() -> None:
    original = {"email": "text", "amount": "number", "note": "text"}
    dataset = settled(columns=original)
    alerts = dataset.scan(100, columns={"email": "text", "amount": "text", "extra": "text"}).check()
    assert [(alert.column_name, alert.metric, alert.priority) for alert in alerts] == [
        ("note", "column_removed", "high"),
        ("amount", "column_retyped", "high"),
        ("extra", "column_added", "low"),
    ]
    assert len({alert.incident_id for alert in alerts}) == 1
    assert [alert.resolution for alert in dataset.scan(100, columns=original).check()] == ["recovered"] * 3


def test_only_a_harmless_schema_change_is_accepted_in_time() -> None:
    dataset = settled(columns={"email": "text", "note": "text", "id": "text"})
    changed = {"email": "text", "id": None, "extra": "text"}
    dataset.scan(100, columns=changed).check()
    alerts = dataset.scan(*USUAL[:7], columns=changed).check()
    resolutions = {alert.column_name: alert.resolution for alert in alerts}
    assert resolutions == {"id": None, "note": None, "extra": "accepted"}


def test_a_dropped_column_ends_its_drift_alert() -> None:
    dataset = settled(columns={"email": "text", "id": "text"})
    dataset.scan((100, 0.0), columns={"email": "text", "id": "text"}).check()
    removed, drift = dataset.scan(100, columns={"id": "text"}).check()
    assert (removed.metric, drift.resolution) == ("column_removed", "no longer measured")


@pytest.mark.parametrize(
    ("checkpoints", "start"),
    [({0: 50, 4: 450, 6: 655}, "2024-01-05"), ({0: 55, 4: 455, 6: 655}, "2024-01-01")],
    ids=["in a period", "in the older rows"],
)
def test_late_rows_name_the_scan_that_mends_them(checkpoints: dict[int, int], start: str) -> None:
    dataset = settled(*[100] * 8, older_rows=50, figures={"total_record_count": 852, "undated_count": 2})
    totals = {"total_record_count": 957, "undated_count": 2}
    (alert,) = dataset.scan(100, figures=totals, checkpoints=checkpoints).check()
    assert (alert.policy, alert.value, alert.expected) == ("process_failure", 957, 952)
    assert alert.message.endswith(f"assay scan --select orders --from {start}")
    (mended,) = dataset.scan(105, *[100] * 4, start=4, figures=totals).check()
    assert (mended.alert_id, mended.resolution) == (alert.alert_id, "restated")


def test_mutable_rows_are_not_late() -> None:
    assert settled(*[100] * 8).scan(100, figures={"total_record_count": 700}, mutable=True).check() == []


def test_periods_inside_the_older_rows_count_once() -> None:
    dataset = settled(*[100] * 8)
    assert dataset.scan(*[100] * 5, start=4, older_rows=400, figures={"total_record_count": 900}).check() == []
