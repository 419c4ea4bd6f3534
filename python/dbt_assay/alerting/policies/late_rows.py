"""Part of `process_failure`: rows were added to, or removed from, periods that scans no longer read.

The periods in history then no longer add up to the table's total.
"""

import shlex
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Check
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Point, Points, to_datetime64
from dbt_assay.model.alerts import Alert
from dbt_assay.model.formatting import local_date

POLICY = "process_failure"
METRIC = "total_record_count"
# A mismatch of this share of the table has high priority.
LARGE_SHARE = 0.1


def _find_alerts(history: DatasetHistory) -> Iterator[Alert]:
    """A dataset has at most one such alert, which is kept up to date until the counts agree again."""
    plan, counts, records = history.plan, history.plan.counts, history.records
    open_alert = next((alert for alert in plan.open_alerts(POLICY) if alert.metric == METRIC), None)
    if plan.period is None or plan.settings.get("mutable"):
        if open_alert:
            yield open_alert.resolved("settings changed")
        return
    total = _newest_total(plan)
    if total is None:
        return

    found, time, scan_id = float(total["value"]), total["observed_at"], total["scan_id"]
    dated = _dated_counts(plan)
    dated = dated.where(dated["observed_at"] <= to_datetime64(time))
    undated = counts.where(counts["scan_id"].equals(scan_id) & counts["metric"].equals("undated_count"))
    expected = float(np.nansum(dated["value"]) + np.nansum(undated["value"]))
    if found == expected:
        if open_alert:
            yield open_alert.resolved("restated")
        return

    checkpoints = records.where(records["record"].equals("checkpoint") & records["scan_id"].equals(scan_id))
    start = local_date(_rescan_from(plan, dated, checkpoints), plan.timezone)
    alert = plan.alert(
        policy=POLICY,
        metric=METRIC,
        observed_at=open_alert.observed_at if open_alert else time,
        last_observed_at=time,
        value=found,
        last_value=found,
        expected=expected,
        lower=expected,
        upper=expected,
        priority="high" if abs(found - expected) >= LARGE_SHARE * max(found, expected) else "medium",
        message=(
            f"Rows were {'added to' if found > expected else 'removed from'} periods that had already been scanned: "
            f"the table has {found:,.0f} rows, and its history {expected:,.0f}. "
            f"Scan them again with: assay scan --select {shlex.quote(plan.dataset)} --from {start}"
        ),
    )
    yield alert.continuing(open_alert) if open_alert else alert


def _newest_total(plan: Plan) -> Point | None:
    """Only a scan that leaves history up to date records a total, so the last scan may have none."""
    totals = {total["scan_id"]: total for total in plan.counts.where(plan.counts["metric"].equals(METRIC)).records()}
    return next((totals[scan["scan_id"]] for scan in reversed(plan.recent_scans) if scan["scan_id"] in totals), None)


def _dated_counts(plan: Plan) -> Points:
    """Returns the count of the older rows, and those of the periods after them. Earlier periods are among the older."""
    counts = plan.counts.where(plan.counts["metric"].equals("record_count")).oldest_first()
    is_kept = counts["period"].equals(plan.period)
    older = np.flatnonzero(counts["period"].equals("older"))
    if len(older):
        is_kept &= counts["observed_at"] > counts["observed_at"][older[-1]]
        is_kept[older[-1]] = True
    return counts.where(is_kept)


def _rescan_from(plan: Plan, dated: Points, checkpoints: Points) -> datetime:
    """Returns where a scan must start to fix the history. A checkpoint counts the table's rows before its time.

    That is the last checkpoint that agrees with history, or the first one if even that disagrees. Without checkpoints
    it is the first period, from which a scan also counts the older rows again.
    """
    periods = plan.counts.where(plan.counts["period"].equals(plan.period))
    start: datetime = min(periods.values("observed_at"), default=plan.recent_scans[-1]["scanned_at"])
    for index, checkpoint in enumerate(checkpoints.oldest_first().records()):
        time: datetime = checkpoint["observed_at"]
        if np.nansum(dated["value"][dated["observed_at"] < to_datetime64(time)]) != checkpoint["value"]:
            return start if index else time
        start = time
    return start


CHECK = Check(_find_alerts)
