"""`assay backtest`: what the policies would have raised over history. Nothing is stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from dbt_assay.alerting.incidents import group_alerts
from dbt_assay.alerting.plan import Plan, plan_check
from dbt_assay.alerting.points import Points
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.config.base import hint
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.errors import AssayError
from dbt_assay.model.policies import BUILT_IN
from dbt_assay.model.scans import Scan, scan_ids_of
from dbt_assay.model.selection import Selection
from dbt_assay.model.times import parse_time
from dbt_assay.services.check.batches import judge_in_batches
from dbt_assay.services.context import Context
from dbt_assay.services.decisions import storage


@dataclass(frozen=True)
class BacktestResult:
    datasets: list[str]
    alerts: list[Alert]  # Oldest first, each as it would stand now.
    idle_policies: list[str]  # The user's own policies that matched no series.


def backtest(
    context: Context, select: Selection = (), *, policies: Sequence[str] = (), start: str | date | None = None
) -> BacktestResult:
    """Judges each observation from `start` on against those before it. A named policy runs even if it is off."""
    config = context.config()
    start_time = None if start is None else parse_time(start, "--from")
    names = [policies] if isinstance(policies, str) else policies
    with context.open(select) as (warehouse, project_state):
        project_state = storage.with_settle(warehouse, project_state)
        config = _with_only(config, names) if names else config.with_switches(project_state.events.switches)

        def planner(dataset: str, counts: Points) -> Plan:
            scans = project_state.scans_of(dataset)
            first_check = plan_check(scans, counts, None, [], context.as_of, config, project_state.overrides(dataset))
            return _with_all_history_new(first_check, scans, start_time)

        alerts: list[Alert] = []
        active: set[str] = set()
        datasets = project_state.datasets
        for findings in judge_in_batches(warehouse, project_state, datasets, planner, config, context.progress):
            alerts += [alert for alert in findings.alerts if _is_within(alert, start_time, context.as_of)]
            active |= findings.active_policies

    grouped = group_alerts(alerts, [], project_state.graph, project_state.scans_of)
    user_policies = [name for name, policy in config.policies.items() if policy.metric and policy.enabled]
    return BacktestResult(
        datasets=datasets,
        alerts=sorted(grouped, key=lambda alert: (alert.observed_at, alert.dataset, alert.policy, alert.message)),
        idle_policies=[name for name in user_policies if name not in active],
    )


def _with_all_history_new(plan: Plan, scans: Sequence[Scan], start: datetime | None) -> Plan:
    """A first check judges only the newest observation. This changes its plan to judge them all, from `start` on."""
    counts = plan.counts.where(plan.counts["metric"].equals("record_count") & plan.counts["is_complete"])
    if plan.since is None or not counts:
        return plan
    non_empty = counts.where(counts["value"] > 0) if plan.period else counts
    since = min([plan.since, *non_empty.values("observed_at")])
    return replace(
        plan,
        recent_scans=scans,
        new_scan_ids=scan_ids_of(scans),
        since=since,
        due_from=start or since,
        checked=replace(plan.checked, first_judged_at=start or since),
    )


def _with_only(config: Config, names: Collection[str]) -> Config:
    """Returns the config with the named policies on, and all others off."""
    policies = dict.fromkeys(BUILT_IN, Policy()) | config.policies
    for name in names:
        if name not in policies:
            raise AssayError(f'--policy "{name}" is no policy. {hint(name, policies)}')
    chosen = {name: policy.model_copy(update={"enabled": name in names}) for name, policy in policies.items()}
    return config.model_copy(update={"policies": chosen})


def _is_within(alert: Alert, start: datetime | None, end: datetime | None) -> bool:
    return (start is None or alert.observed_at >= start) and (end is None or alert.observed_at <= end)
