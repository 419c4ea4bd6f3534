"""`schema_drift`: columns added, removed or retyped from one scan to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise

from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points
from dbt_assay.model.alerts import Alert, Priority
from dbt_assay.model.forgotten import was_forgotten

POLICY = "schema_drift"
# A change of low priority that has stood this long is the new normal, unless settings name a column that is gone.
ACCEPTED_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class Column:
    data_type: str | None
    type_class: str | None
    role: str

    @property
    def is_monitored(self) -> bool:
        return self.role not in ("ignored", "missing")

    @property
    def is_derived(self) -> bool:
        return self.role.startswith("derived")


Schema = dict[str, Column]


def schemas_of(records: Points) -> dict[str, Schema]:
    """The schema that each scan of one dataset recorded."""
    schemas: dict[str, Schema] = {}
    columns, column_of = records.where(records["record"].equals("column")), cache(Column)
    fields = map(columns.values, ("scan_id", "column_name", "dimension", "metric", "detail"))
    for scan_id, name, data_type, type_class, role in zip(*fields, strict=True):
        schemas.setdefault(scan_id, {})[name] = column_of(data_type, type_class, role)
    return schemas


def schema_alerts(plan: Plan, schemas: dict[str, Schema]) -> Iterator[Alert]:
    """The alerts that are new or have changed. Of two with one id, the later holds."""
    unresolved = {str(alert.column_name): alert for alert in plan.open_alerts(POLICY)}
    scans = [scan for scan in plan.recent_scans if scan["scan_id"] in schemas]
    for earlier, scan in pairwise(scans):
        before, after, time = schemas[earlier["scan_id"]], schemas[scan["scan_id"]], scan["scanned_at"]
        for name in _changed_columns(before, after):
            if was_forgotten(name, earlier["settings"]):
                continue
            old, new = _present(before, name), _present(after, name)
            if alert := unresolved.pop(name, None):
                is_undone = alert.previous_type == (new.data_type if new else None)
                yield alert.resolved("recovered" if is_undone else "changed again")
                if is_undone:
                    continue
            unresolved[name] = _alert(plan, name, old, new, time)
        for name, alert in list(unresolved.items()):
            is_missed = name in after and after[name].role == "missing"
            if alert.priority == "low" and time - alert.observed_at >= ACCEPTED_AFTER and not is_missed:
                yield unresolved.pop(name).resolved("accepted")
            else:
                unresolved[name] = replace(alert, last_observed_at=time)
    yield from unresolved.values()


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
