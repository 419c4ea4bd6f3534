"""Every policy, applied to a few datasets at once."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date

from dbt_assay.alerting.catalog import watches_of
from dbt_assay.alerting.drift import drift_alerts
from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.judging import Verdicts, judge
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points, instant
from dbt_assay.alerting.policies.late_rows import late_row_alerts
from dbt_assay.alerting.policies.rules import rule_alerts
from dbt_assay.alerting.policies.schema import schema_alerts, schemas_of
from dbt_assay.alerting.scoping import fingerprint, governed
from dbt_assay.alerting.states import with_states
from dbt_assay.alerting.watch import Watch
from dbt_assay.model.alerts import Alert, Checked
from dbt_assay.model.config import Config
from dbt_assay.model.config.scope import Subject
from dbt_assay.model.scans import subject_of


@dataclass(frozen=True)
class Findings:
    """The alerts that a check raised or changed, and where it left each dataset."""

    alerts: list[Alert]
    checks: list[Checked]
    followed: frozenset[str] = frozenset()  # The policies that had a series to judge.


def unusual_days_of(config: Config, subject: Subject, metrics: Points) -> Collection[date]:
    times = metrics["observed_at"]
    years = range(times.min().item().year - 1, times.max().item().year + 2) if len(times) else ()
    return config.unusual_days(subject, years)


def under(config: Config, plan: Plan, before: Checked | None) -> Plan:
    """The plan with these policies. If they have changed, the newest observation is judged afresh."""
    policies = fingerprint(config, subject_of(plan.recent_scans[-1]))
    plan = replace(plan, checked=replace(plan.checked, policies=policies))
    if before is None or before.policies == policies:
        return plan
    newest = plan.counts["scan_id"][plan.counts["observed_at"] == instant(plan.checked.last_judged_at)].distinct()
    return replace(plan, new_scan_ids=plan.new_scan_ids | {*newest, plan.recent_scans[-1]["scan_id"]})


def judge_datasets(
    plans: Collection[Plan],
    metrics: Mapping[str, Points],
    records: Mapping[str, Points],
    config: Config | None = None,
    parents: Mapping[str, Mapping[str, Points]] | None = None,
) -> Findings:
    """`metrics` and `records` hold the history that the plans ask for, and `parents` that of each one's parents."""
    config = config or Config()
    subjects = {plan.dataset: subject_of(plan.recent_scans[-1]) for plan in plans}
    schemas = {plan.dataset: schemas_of(records[plan.dataset]) for plan in plans}
    policies = {name: config.policies_for(subject) for name, subject in subjects.items()}
    evidence: dict[str, Evidence] = {}
    watched: list[tuple[Evidence, Watch]] = []
    for plan in plans:
        name, own = plan.dataset, metrics[plan.dataset]
        schema = schemas[name].get(plan.recent_scans[-1]["scan_id"], {})
        unusual_days = unusual_days_of(config, subjects[name], own)
        evidence[name] = Evidence(plan, schema, own, (parents or {}).get(name, {}), unusual_days)
        watched += [(evidence[name], watch) for watch in watches_of(plan, policies[name])]
    blocks: dict[str, list[Verdicts]] = {name: [] for name in evidence}
    for block in judge(watched):
        blocks[block.evidence.plan.dataset].append(block)

    def alerts_of(plan: Plan) -> Iterator[Alert]:
        yield from drift_alerts(evidence[plan.dataset], blocks[plan.dataset])
        yield from rule_alerts(plan, evidence[plan.dataset].metrics)
        yield from schema_alerts(plan, schemas[plan.dataset])
        yield from late_row_alerts(plan, records[plan.dataset])

    known = {alert for plan in plans for alert in plan.alerts}
    current = (alert for plan in plans for alert in governed(alerts_of(plan), policies[plan.dataset], plan.alerts))
    return Findings(
        alerts=[alert for alert in current if alert not in known],
        checks=[with_states(evidence[name], own) for name, own in blocks.items()],
        followed=frozenset(block.watch.policy for own in blocks.values() for block in own),
    )
