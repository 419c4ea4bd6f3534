"""`schema_drift`: alerts on columns that are added, removed or retyped from one scan to the next."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from dbt_assay.alerting.columns import Column, Schema
from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Check
from dbt_assay.alerting.plan import Plan
from dbt_assay.model.alerts import Alert, Priority
from dbt_assay.model.forgotten import was_forgotten

POLICY = "schema_drift"
# A change of low priority that has stood this long is the new normal, unless settings name a column that is gone.
ACCEPTED_AFTER = timedelta(days=7)


def _find_alerts(history: DatasetHistory) -> Iterator[Alert]:
    """Goes through the new scans in order. A column has at most one open alert, which is for its latest change."""
    plan, schemas = history.plan, history.schemas
    open_alerts = {str(alert.column_name): alert for alert in plan.open_alerts(POLICY)}
    scans = [scan for scan in plan.recent_scans if scan["scan_id"] in schemas]
    for earlier, scan in pairwise(scans):
        before, after, time = schemas[earlier["scan_id"]], schemas[scan["scan_id"]], scan["scanned_at"]
        for name in _changed_columns(before, after):
            if was_forgotten(name, earlier["settings"]):
                continue
            old, new = _present(before, name), _present(after, name)
            if alert := open_alerts.pop(name, None):
                is_undone = alert.previous_type == (new.data_type if new else None)
                yield alert.resolved("recovered" if is_undone else "changed again")
                if is_undone:
                    continue
            open_alerts[name] = _alert(plan, name, old, new, time)

        for name, alert in list(open_alerts.items()):
            is_named_but_gone = name in after and after[name].role == "missing"
            if alert.priority == "low" and time - alert.observed_at >= ACCEPTED_AFTER and not is_named_but_gone:
                yield open_alerts.pop(name).resolved("accepted")
            else:
                open_alerts[name] = replace(alert, last_observed_at=time)
    yield from open_alerts.values()


def _present(schema: Schema, name: str) -> Column | None:
    column = schema.get(name)
    return column if column and column.role != "missing" else None


def _changed_columns(before: Schema, after: Schema) -> Iterator[str]:
    if before == after:
        return
    for name in sorted(before.keys() | after.keys()):
        old, new = _present(before, name), _present(after, name)
        # An expression or nested field comes and goes with the settings; it drifts only by going missing or returning.
        is_derived = any(column.is_derived for column in (old, new) if column)
        if is_derived and (name not in before or name not in after or (old and new)):
            continue
        if (old and old.data_type) != (new and new.data_type):
            yield name


def _alert(plan: Plan, name: str, old: Column | None, new: Column | None, time: datetime) -> Alert:
    priority: Priority
    if old and new:
        metric, change = "column_retyped", f"changed from {old.data_type} to {new.data_type}"
        priority = "medium" if old.type_class == new.type_class else "high"
    elif old:
        metric, change, priority = "column_removed", f"({old.data_type}) was removed", "high"
    else:
        metric, change, priority = "column_added", f"({new and new.data_type}) was added", "low"
    return plan.alert(
        policy=POLICY,
        metric=metric,
        column_name=name,
        observed_at=time,
        last_observed_at=time,
        previous_type=old.data_type if old else None,
        priority=priority if old and old.is_monitored else "low",
        message=f"Column {name} {change}.",
    )


CHECK = Check(_find_alerts)
