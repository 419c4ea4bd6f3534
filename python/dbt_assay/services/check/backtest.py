"""`assay backtest`: what the policies would have raised over history. Nothing is stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from dbt_assay.alerting.incidents import group_alerts
from dbt_assay.alerting.plan import Plan, plan_check
from dbt_assay.alerting.points import Points
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.config.base import hint
from dbt_assay.model.config.policies import BUILT_IN, Policy
from dbt_assay.model.errors import AssayError
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import Progress
from dbt_assay.model.scans import Scan, scan_ids_of
from dbt_assay.services.check.batches import judged_batches
from dbt_assay.store.connection import Warehouse


@dataclass(frozen=True)
class BacktestResult:
    datasets: list[str]
    alerts: list[Alert]  # Oldest first, each as it would stand now.
    idle_policies: list[str]  # The user's own that matched no series.


def replay(
    warehouse: Warehouse,
    project_state: ProjectState,
    config: Config,
    *,
    policies: Collection[str] = (),
    start: datetime | None = None,
    as_of: datetime | None = None,
    progress: Progress = lambda step: None,
) -> BacktestResult:
    """Judges each observation from `start` on against those before it. A named policy runs even if it is off."""
    config = _with_only(config, policies) if policies else config

    def planner(name: str, counts: Points) -> Plan:
        scans = project_state.scans_of(name)
        return _replay(plan_check(scans, counts, None, [], as_of, config, project_state.overrides(name)), scans, start)

    alerts: list[Alert] = []
    followed: set[str] = set()
    for batch in judged_batches(warehouse, project_state, project_state.datasets, planner, config, progress):
        alerts += [alert for alert in batch.findings.alerts if _is_within(alert, start, as_of)]
        followed |= batch.findings.followed
    grouped = group_alerts(alerts, [], project_state.graph, project_state.scans_of)
    own = [name for name, policy in config.policies.items() if policy.metric and policy.enabled]
    return BacktestResult(
        datasets=project_state.datasets,
        alerts=sorted(grouped, key=lambda alert: (alert.observed_at, alert.dataset, alert.policy, alert.message)),
        idle_policies=[name for name in own if name not in followed],
    )


def _replay(plan: Plan, scans: Sequence[Scan], start: datetime | None) -> Plan:
    """A first check's plan, changed so that the whole past is new."""
    counts = plan.counts.where(plan.counts["metric"].equals("record_count") & plan.counts["is_complete"])
    if plan.since is None or not counts:
        return plan
    filled = counts.where(counts["value"] > 0) if plan.period else counts
    since = min([plan.since, *filled.values("observed_at")])
    first = start or since
    return replace(
        plan,
        recent_scans=scans,
        new_scan_ids=scan_ids_of(scans),
        since=since,
        due_from=first,
        checked=replace(plan.checked, first_judged_at=first),
    )


def _with_only(config: Config, names: Collection[str]) -> Config:
    policies = dict.fromkeys(BUILT_IN, Policy()) | config.policies
    for name in names:
        if name not in policies:
            raise AssayError(f'--policy "{name}" is no policy. {hint(name, policies)}')
    chosen = {name: policy.model_copy(update={"enabled": name in names}) for name, policy in policies.items()}
    return config.model_copy(update={"policies": chosen}).with_switches({})


def _is_within(alert: Alert, start: datetime | None, end: datetime | None) -> bool:
    return (start is None or alert.observed_at >= start) and (end is None or alert.observed_at <= end)
