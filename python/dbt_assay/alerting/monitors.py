"""A monitor is one policy following one metric. This module makes them from the policies that are in force."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Point, Points
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.model.metrics import describe
from dbt_assay.model.policies import BUILT_IN, MonitorSpec

_POLICY_PACKAGE = "dbt_assay.alerting.policies"


@dataclass(frozen=True)
class Hooks:
    """The steps of a monitor that a module in `policies/` may replace, by defining `HOOKS`."""

    # Derives the points to judge, in place of the stored ones.
    points: Callable[[DatasetHistory, "Monitor"], Points] | None = None
    # Revises the detector's verdicts on those points.
    review: Callable[[DatasetHistory, "Monitor", Points], Points] | None = None
    # Words the alert, given its first anomalous point.
    message: Callable[[Point], str] | None = None
    # The field of `read_census` that counts a column's series, if a column has more than one.
    census_field: str | None = None


@dataclass(frozen=True)
class Check:
    """A policy that has no monitors. Its module in `policies/` defines this as `CHECK`."""

    # Finds the alerts that are new or may have changed. Of two with the same id, the later one holds.
    find_alerts: Callable[[DatasetHistory], Iterable[Alert]]
    # Asks for the stored metrics that it needs, besides the row counts.
    queries: Callable[[Plan], Iterable[MetricQuery]] = lambda plan: ()


@dataclass(frozen=True, kw_only=True)
class Monitor(MonitorSpec):
    policy: str
    settings: Policy
    hooks: Hooks = field(default_factory=Hooks)
    is_silent: bool = False  # A silent monitor counts towards Accuracy, and raises no alert.
    column_count: int | None = None  # How many columns it follows. A chart sets this, as it reads only one of them.

    @property
    def is_built_in(self) -> bool:
        return self.policy in BUILT_IN

    @property
    def is_shift(self) -> bool:
        return describe(self.metric).is_shift

    @property
    def learns(self) -> bool:
        return not (self.settings.range or self.settings.relative)

    @property
    def stored_metrics(self) -> tuple[str, ...]:
        return self.reads or (self.metric,)


def monitors_of(plan: Plan, policies: Mapping[str, Policy]) -> list[Monitor]:
    """Returns a dataset's monitors. A custom metric that no policy follows gets a silent one."""
    built_in = [
        _with_user_settings(monitor, policies[monitor.policy])
        for monitor in built_in_monitors()
        if monitor.policy in policies and (monitor.metric != "correctness" or plan.rules)
    ]
    users = [user_monitor(name, policy.metric, policy) for name, policy in policies.items() if policy.metric]
    followed = {monitor.metric for monitor in users}
    silent = [
        Monitor(metric, "any", policy="", settings=Policy(), is_silent=True)
        for metric in plan.custom_metrics
        if metric not in followed
    ]
    return [*built_in, *users, *silent]


@cache
def built_in_monitors() -> tuple[Monitor, ...]:
    """Returns the monitors of every built-in policy, with their default settings."""
    return tuple(
        Monitor(**vars(spec), policy=name, settings=Policy.model_validate(policy.defaults), hooks=_hooks_of(spec))
        for name, policy in BUILT_IN.items()
        for spec in policy.monitors
    )


@cache
def built_in_checks() -> dict[str, Check]:
    return {
        name: import_module(f"{_POLICY_PACKAGE}.{policy.module}").CHECK
        for name, policy in BUILT_IN.items()
        if policy.module
    }


def user_monitor(name: str, metric: str, policy: Policy) -> Monitor:
    # Where the table has a figure as well as each column, a policy that names no columns means the table's.
    means_table = describe(metric).of_table_and_columns and policy.columns is None
    # The row counts say which observations exist, which shows where a value is missing.
    reads = (metric, "record_count", "total_record_count")
    return Monitor(metric, "table" if means_table else "any", reads=reads, policy=name, settings=policy)


def _hooks_of(spec: MonitorSpec) -> Hooks:
    return import_module(f"{_POLICY_PACKAGE}.{spec.module}").HOOKS if spec.module else Hooks()


def _with_user_settings(monitor: Monitor, policy: Policy) -> Monitor:
    given = {key: getattr(policy, key) for key in policy.model_fields_set}
    return replace(monitor, settings=monitor.settings.model_copy(update=given))
