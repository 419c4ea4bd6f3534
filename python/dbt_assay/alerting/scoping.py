"""Applies a policy's scope to points before they are judged, and its scope, priority and channels to alerts after."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from dbt_assay.alerting.columns import is_skipped
from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Monitor
from dbt_assay.alerting.points import Points
from dbt_assay.model.alerts import Alert, digest
from dbt_assay.model.config import Config
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.config.scope import Subject, matches

_WHOLE_DATASET = "(all)"  # As `segments` names it.


def policies_fingerprint(config: Config, subject: Subject) -> str | None:
    """Changes whenever `assay.yml` or a switch changes how the dataset is judged. It is None for the defaults."""
    in_force = config.policies_for(subject)
    defaults = Config().policies_for(subject).keys()
    switched_off = sorted(defaults - in_force.keys())
    switched_on = sorted(in_force.keys() - defaults - config.policies.keys())
    configured = [name + in_force[name].model_dump_json() for name in sorted(in_force.keys() & config.policies.keys())]
    calendars = [calendar.model_dump_json() for calendar in config.calendars_for(subject)]
    parts = [*switched_off, *switched_on, *configured, *calendars]
    return digest(*parts) if parts else None


def points_in_scope(history: DatasetHistory, monitor: Monitor, points: Points) -> Points:
    policy = monitor.settings
    is_kept = points["column_name"].where(lambda column: follows_column(history, monitor, column))
    if policy.segments is not None:
        is_kept &= points["segment"].where(lambda segment: covers_segment(policy, segment))
    if policy.dimensions is not None:
        is_kept &= points["dimension"].where(lambda dimension: _covers_dimension(policy, dimension))
    return points.where(is_kept)


def follows_column(history: DatasetHistory, monitor: Monitor, column: str | None) -> bool:
    """A `column` of None stands for the table's own figure."""
    names_columns = monitor.settings.columns is not None
    if column is None:
        return monitor.level == "table" or (monitor.level == "any" and not names_columns)
    if monitor.level == "table":
        return False
    if not names_columns and is_skipped(column, monitor.skips, history.schema, history.plan.settings):
        return False
    return covers_column(monitor.settings, column)


def apply_policies(
    alerts: Iterable[Alert], policies: Mapping[str, Policy], known: Collection[Alert]
) -> Iterator[Alert]:
    """Gives a dataset's alerts the priority and channels of their policies.

    A new alert that no policy covers is dropped, and a `known` open one is resolved.
    """
    open_alerts = {alert.alert_id: alert for alert in known if alert.is_open}
    for alert in (open_alerts | {alert.alert_id: alert for alert in alerts}).values():
        policy = policies.get(alert.policy)
        if policy and covers_alert(policy, alert):
            yield replace(alert, priority=policy.priority or alert.priority, channels=policy.channels)
        elif alert.alert_id in open_alerts:
            yield open_alerts[alert.alert_id].resolved("settings changed")


def covers_alert(policy: Policy, alert: Alert) -> bool:
    return (
        (alert.column_name is None or covers_column(policy, alert.column_name))
        and covers_segment(policy, alert.segment)
        and _covers_dimension(policy, alert.dimension)
    )


def covers_column(policy: Policy, column: str) -> bool:
    name = column.casefold()
    is_named = policy.columns is None or matches(name, [glob.casefold() for glob in policy.columns])
    return is_named and not matches(name, [glob.casefold() for glob in policy.exclude_columns])


def covers_segment(policy: Policy, segment: str | None) -> bool:
    if policy.segments is None:
        return True
    return _WHOLE_DATASET in policy.segments if segment is None else matches(segment, policy.segments)


def _covers_dimension(policy: Policy, dimension: str | None) -> bool:
    return dimension is None or policy.dimensions is None or matches(dimension, policy.dimensions)
