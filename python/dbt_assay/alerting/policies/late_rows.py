"""`process_failure`: rows arrived or vanished behind the lookback, so history no longer adds up to the table."""

import shlex
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points, instant
from dbt_assay.model.alerts import Alert
from dbt_assay.model.formatting import local_date

POLICY = "process_failure"
METRIC = "total_record_count"
# The share of the table from which a mismatch has high priority.
MAJOR_SHARE = 0.1


def late_row_alerts(plan: Plan, records: Points) -> Iterator[Alert]:
    """At most one alert a dataset, kept up to date until the counts agree again."""
    unresolved = next((alert for alert in plan.open_alerts(POLICY) if alert.metric == METRIC), None)
    if plan.period is None or plan.settings.get("mutable"):
        if unresolved:
            yield unresolved.resolved("settings changed")
        return
    # Only a scan that leaves history up to date records a total.
    counts = plan.counts
    totals = {total["scan_id"]: total for total in counts.where(counts["metric"].equals(METRIC)).records()}
    total = next((totals[scan["scan_id"]] for scan in reversed(plan.recent_scans) if scan["scan_id"] in totals), None)
    if total is None:
        return
    stored = _stored_counts(plan)
    stored = stored.where(stored["observed_at"] <= instant(total["observed_at"]))
    undated = counts["value"][counts["scan_id"].equals(total["scan_id"]) & counts["metric"].equals("undated_count")]
    expected = float(np.nansum(stored["value"]) + np.nansum(undated))
    if total["value"] == expected:
        if unresolved:
            yield unresolved.resolved("restated")
        return

    checkpoints = records.where(records["record"].equals("checkpoint") & records["scan_id"].equals(total["scan_id"]))
    start = local_date(_mend_from(plan, stored, checkpoints), plan.timezone)
    found, time = float(total["value"]), total["observed_at"]
    alert = plan.alert(
        policy=POLICY,
        metric=METRIC,
        observed_at=unresolved.observed_at if unresolved else time,
        last_observed_at=time,
        **dict.fromkeys(("value", "last_value"), found),
        **dict.fromkeys(("expected", "lower", "upper"), expected),
        priority="high" if abs(found - expected) >= MAJOR_SHARE * max(found, expected) else "medium",
        message=(
            f"The table has {found:,.0f} rows and its history {expected:,.0f}: rows "
            f"{'arrived' if found > expected else 'vanished'} behind the lookback. "
            f"Mend it with: assay scan --select {shlex.quote(plan.dataset)} --from {start}"
        ),
    )
    yield alert.continuing(unresolved) if unresolved else alert


def _stored_counts(plan: Plan) -> Points:
    """The lump, then the periods after it. Those before its end are in it already."""
    counts = plan.counts.where(plan.counts["metric"].equals("record_count")).oldest_first()
    periods, lumps = counts["period"].equals(plan.period), np.flatnonzero(counts["period"].equals("older"))
    if len(lumps):
        periods &= counts["observed_at"] > counts["observed_at"][lumps[-1]]
        periods[lumps[-1]] = True
    return counts.where(periods)


def _mend_from(plan: Plan, stored: Points, checkpoints: Points) -> datetime:
    """The last checkpoint up to which history adds up; failing that the first period, which restates the lump too."""
    periods = plan.counts.where(plan.counts["period"].equals(plan.period))
    start: datetime = min(periods.values("observed_at"), default=plan.recent_scans[-1]["scanned_at"])
    for index, checkpoint in enumerate(checkpoints.oldest_first().records()):
        time: datetime = checkpoint["observed_at"]
        if np.nansum(stored["value"][stored["observed_at"] < instant(time)]) != checkpoint["value"]:
            return start if index else time
        start = time
    return start
