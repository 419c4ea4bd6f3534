"""Applies every policy to a few datasets at once."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dbt_assay.alerting.columns import schemas_by_scan
from dbt_assay.alerting.drift import drift_alerts
from dbt_assay.alerting.history import DatasetHistory, unusual_days_of
from dbt_assay.alerting.monitors import built_in_checks, monitors_of
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points, to_datetime64
from dbt_assay.alerting.scoping import apply_policies, policies_fingerprint
from dbt_assay.alerting.segments import segment_points
from dbt_assay.alerting.series_states import with_series_states
from dbt_assay.alerting.verdicts import Verdicts, judge
from dbt_assay.model.alerts import Alert, Checked
from dbt_assay.model.config import Config
from dbt_assay.model.metric_query import MetricQuery


@dataclass(frozen=True)
class Findings:
    """What the policies found in some datasets."""

    alerts: list[Alert]  # Those that are new or have changed.
    checks: list[Checked]  # Where each dataset was left.
    plans: list[Plan] = field(default_factory=list)
    segments: Mapping[str, Points] = field(default_factory=dict)  # The segments' figures in each dataset that alerted.
    active_policies: frozenset[str] = frozenset()  # The policies that had a series to judge.

    @staticmethod
    def merge(batches: Iterable["Findings"]) -> "Findings":
        parts = list(batches)
        return Findings(
            alerts=[alert for part in parts for alert in part.alerts],
            checks=[checked for part in parts for checked in part.checks],
            plans=[plan for part in parts for plan in part.plans],
            segments={dataset: points for part in parts for dataset, points in part.segments.items()},
            active_policies=frozenset(policy for part in parts for policy in part.active_policies),
        )


def with_policies(config: Config, plan: Plan, before: Checked | None) -> Plan:
    """Records the policies in the plan. If they have changed, the newest observation is to be judged again."""
    fingerprint = policies_fingerprint(config, plan.subject)
    plan = replace(plan, checked=replace(plan.checked, policies=fingerprint))
    if before is None or before.policies == fingerprint:
        return plan
    is_newest = plan.counts["observed_at"] == to_datetime64(plan.checked.last_judged_at)
    scan_ids = {*plan.counts["scan_id"][is_newest].distinct(), plan.last_scan_id}
    return replace(plan, new_scan_ids=plan.new_scan_ids | scan_ids)


def metric_queries(plan: Plan, config: Config) -> list[MetricQuery]:
    """Asks for only the history that the dataset's policies read."""
    policies = config.policies_for(plan.subject)
    metrics = frozenset(metric for monitor in monitors_of(plan, policies) for metric in monitor.stored_metrics)
    queries = [MetricQuery(plan.dataset, metrics, plan.since)] if plan.since and metrics else []
    for name, check in built_in_checks().items():
        if name in policies:
            queries += check.queries(plan)
    return queries


def judge_datasets(
    plans: Collection[Plan],
    metrics: Mapping[str, Points],
    records: Mapping[str, Points],
    config: Config,
    parents: Mapping[str, Mapping[str, Points]],
) -> Findings:
    """`metrics`, `records` and `parents` hold, for each dataset, the history that its plan asks for."""
    histories = {
        plan.dataset: _history(plan, metrics[plan.dataset], records[plan.dataset], parents[plan.dataset], config)
        for plan in plans
    }
    policies = {plan.dataset: config.policies_for(plan.subject) for plan in plans}

    monitored = [
        (histories[plan.dataset], monitor) for plan in plans for monitor in monitors_of(plan, policies[plan.dataset])
    ]
    judged = judge(monitored)
    verdicts: dict[str, list[Verdicts]] = {dataset: [] for dataset in histories}
    for of_monitor in judged:
        verdicts[of_monitor.history.plan.dataset].append(of_monitor)

    changed: list[Alert] = []
    for dataset, history in histories.items():
        known = history.plan.alerts
        current = apply_policies(_find_alerts(history, verdicts[dataset]), policies[dataset], known)
        unchanged = set(known)
        changed += [alert for alert in current if alert not in unchanged]

    return Findings(
        alerts=changed,
        checks=[with_series_states(history, verdicts[dataset]) for dataset, history in histories.items()],
        plans=list(plans),
        segments=segment_points(changed, metrics),
        active_policies=frozenset(of_monitor.monitor.policy for of_monitor in judged),
    )


def _history(
    plan: Plan, metrics: Points, records: Points, parents: Mapping[str, Points], config: Config
) -> DatasetHistory:
    schemas = schemas_by_scan(records)
    unusual_days = unusual_days_of(config, plan.subject, metrics)
    return DatasetHistory(plan, schemas.get(plan.last_scan_id, {}), metrics, parents, unusual_days, records, schemas)


def _find_alerts(history: DatasetHistory, verdicts: Sequence[Verdicts]) -> Iterator[Alert]:
    yield from drift_alerts(history, verdicts)
    for check in built_in_checks().values():
        yield from check.find_alerts(history)
