"""A policy's scope, priority and channels, applied to points before they are judged and to alerts after."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.watch import Watch
from dbt_assay.model.alerts import Alert, digest
from dbt_assay.model.config import Config
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.config.scope import Subject, matches

WHOLE = "(all)"


def fingerprint(config: Config, subject: Subject) -> str | None:
    """Changes whenever `assay.yml` or a switch changes how the dataset is judged. None for the defaults."""
    in_force = config.policies_for(subject)
    defaults = Config().policies_for(subject).keys()
    switched = [*sorted(defaults - in_force.keys()), *sorted(in_force.keys() - defaults - config.policies.keys())]
    given = [name + in_force[name].model_dump_json() for name in sorted(in_force.keys() & config.policies.keys())]
    parts = [*switched, *given, *(calendar.model_dump_json() for calendar in config.calendars_for(subject))]
    return digest(*parts) if parts else None


def takes_column(evidence: Evidence, watch: Watch, column: str | None) -> bool:
    if watch.level != "any" and (column is None) != (watch.level == "table"):
        return False
    is_suited = column is None or watch.settings.columns is not None or watch.suits(evidence, column)
    return is_suited and has_column(watch.settings, column, watch.level == "table")


def in_scope(evidence: Evidence, watch: Watch, points: Points) -> Points:
    policy = watch.settings
    is_kept = points["column_name"].where(lambda column: takes_column(evidence, watch, column))
    if policy.segments is not None:
        is_kept &= points["segment"].where(lambda segment: has_segment(policy, segment))
    if policy.dimensions is not None:
        is_kept &= points["dimension"].where(lambda dimension: _has_dimension(policy, dimension))
    return points.where(is_kept)


def governed(alerts: Iterable[Alert], policies: Mapping[str, Policy], known: Collection[Alert]) -> Iterator[Alert]:
    """One dataset's alerts with their policy's priority and channels. Those out of its scope end, or never begin."""
    unresolved = {alert.alert_id: alert for alert in known if alert.is_open}
    for alert in (unresolved | {alert.alert_id: alert for alert in alerts}).values():
        policy = policies.get(alert.policy)
        if policy and covers(policy, alert):
            yield replace(alert, priority=policy.priority or alert.priority, channels=policy.channels)
        elif alert.alert_id in unresolved:
            yield unresolved[alert.alert_id].resolved("settings changed")


def covers(policy: Policy, alert: Alert) -> bool:
    return (
        has_column(policy, alert.column_name, True)
        and has_segment(policy, alert.segment)
        and _has_dimension(policy, alert.dimension)
    )


def has_column(policy: Policy, column: str | None, takes_table: bool) -> bool:
    if column is None:
        return takes_table or policy.columns is None
    name = column.casefold()
    is_named = policy.columns is None or matches(name, [glob.casefold() for glob in policy.columns])
    return is_named and not matches(name, [glob.casefold() for glob in policy.exclude_columns])


def has_segment(policy: Policy, segment: str | None) -> bool:
    if policy.segments is None:
        return True
    return WHOLE in policy.segments if segment is None else matches(segment, policy.segments)


def _has_dimension(policy: Policy, dimension: str | None) -> bool:
    return dimension is None or policy.dimensions is None or matches(dimension, policy.dimensions)
