"""Which periods a check judges: settling, exclusions and accepted levels."""

from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd
import pytest
from dbt_assay.alerting.plan import Plan, plan_check
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.series import LABELS
from dbt_assay.alerting.settling import learned_settle
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import Exclusion, Overrides
from dbt_assay.model.frames import to_frame, to_records
from dbt_assay.store import history


def at(days: int, hours: float = 0) -> datetime:
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=days, hours=hours)


def plan(hour: float, overrides: Overrides, alerts: tuple[Alert, ...] = (), **config: Any) -> Plan:
    """Of ten days, scanned at that hour of the next."""
    shared = {"dataset": "orders", "scan_id": "last", "period": "day"}
    scan = shared | {"scanned_at": at(10, hour), "settings": "{}"}
    counts = [
        shared | {"observed_at": at(n), "is_complete": True, "metric": "record_count", "value": 9} for n in range(10)
    ]
    scans, metrics = (
        to_frame([list(map(row.get, columns)) for row in rows], columns)
        for rows, columns in (([scan], history.SCANS), (counts, history.METRICS))
    )
    return plan_check(
        to_records(scans), Points.of(metrics), None, list(alerts), None, Config.model_validate(config), overrides
    )


@pytest.mark.parametrize(
    ("early_rows", "hours"),
    [([0] * 6, 4), ([100, 0, 0, 0, 0, 100], 4), ([100] * 6, 0), ([100, 100, 100, 100, 100, 0], 0), ([99.5] * 6, 0)],
)
def test_settle_is_learned_from_periods_that_usually_grow(early_rows: list[float], hours: float) -> None:
    backfill = [(at(-n), at(1, hour), 100) for n in range(1, 12) for hour in (1, 7)]
    watched = [
        (at(n), at(n + 1, hour), rows)
        for n, early in enumerate(early_rows)
        for hour, rows in ((1, early), (7, 100), (25, 100))
    ]
    measurements = pd.DataFrame(backfill + watched, columns=["observed_at", "scanned_at", "value"])
    assert learned_settle(measurements, "day", None) == timedelta(hours=hours)


@pytest.mark.parametrize(
    ("hour", "config", "last"), [(1, {}, 8), (7, {}, 9), (1, {"settle": "0"}, 9), (7, {"settle": "2d"}, 7)]
)
def test_a_period_waits_until_it_has_settled(hour: float, config: dict[str, str], last: int) -> None:
    checked = plan(hour, Overrides(settle=timedelta(hours=4)), **config).checked
    assert (checked.last_judged_at, checked.scan_id) == (at(last), "last")


def test_excluded_and_accepted_points_are_marked() -> None:
    exclusion = Exclusion(decision_id="x", dataset="orders", starts_at=at(2), ends_at=at(4))
    fields = {"dataset": "orders", "policy": "p", "metric": "record_count", "priority": "high", "message": ""}
    alerts = tuple(
        Alert(**fields, segment=segment, observed_at=at(5), last_observed_at=at(last)).resolved(resolution)
        for segment, last, resolution in ((None, 7, "accepted"), ("a", 8, "accepted"), (None, 9, "recovered"))
    )
    made = plan(7, Overrides((exclusion,)), alerts)
    assert made.counts.where(made.is_excluded(made.counts)).values("observed_at") == [at(2), at(3)]
    assert made.counts.where(made.is_accepted(made.counts, "record_count", LABELS)).values("observed_at") == [at(7)]
