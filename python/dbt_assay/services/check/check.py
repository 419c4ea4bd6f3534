"""`assay check`: read what is new, judge it, and store what changed."""

from collections.abc import Iterator
from datetime import UTC, datetime

from dbt_assay.alerting.conclusion import Conclusion, conclude
from dbt_assay.alerting.findings import Findings, under
from dbt_assay.alerting.plan import Plan, plan_check
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.policies import differences
from dbt_assay.alerting.scoping import fingerprint
from dbt_assay.model.alerts import Alert, Checked
from dbt_assay.model.config import Config
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import Progress
from dbt_assay.services.check.batches import Batch, judged_batches
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.events import append_events


def judge_and_store(
    warehouse: Warehouse, project_state: ProjectState, as_of: datetime | None, progress: Progress, config: Config
) -> Conclusion:
    def planner(name: str, counts: Points) -> Plan:
        before = project_state.events.checked.get(name)
        known = [alert for alert in project_state.alerts_of(name) if not differences.is_of_diff(alert)]
        plan = plan_check(
            project_state.scans_of(name), counts, before, known, as_of, config, project_state.overrides(name)
        )
        return under(config, plan, before)

    plans: list[Plan] = []
    alerts: list[Alert] = []
    checks: list[Checked] = []
    behind: dict[str, Points] = {}
    for batch in judged_batches(warehouse, project_state, _due(project_state, config), planner, config, progress):
        plans += batch.plans
        alerts += batch.findings.alerts
        checks += batch.findings.checks
        behind.update(_behind_alerts(batch))
    now = as_of or datetime.now(UTC)
    conclusion = conclude(project_state, plans, Findings(alerts, checks), behind, config, now)
    append_events(warehouse, project_state.events, conclusion.changes, project_state.last_scan_ids, now)
    return conclusion


def _due(project_state: ProjectState, config: Config) -> list[str]:
    """The datasets that have been scanned, or whose policies have changed, since their last check."""
    return [
        name
        for name in project_state.datasets
        if not project_state.is_retired(name)
        and not (
            project_state.is_checked(name)
            and project_state.events.checked[name].policies == fingerprint(config, project_state.subject(name, None))
        )
    ]


def _behind_alerts(batch: Batch) -> Iterator[tuple[str, Points]]:
    """The history from which an incident can tell the segment that explains its alerts."""
    alerts = batch.findings.alerts
    names, columns = {"record_count", *(alert.metric for alert in alerts)}, {alert.column_name for alert in alerts}
    for dataset in {alert.dataset for alert in alerts}:
        metrics = batch.metrics[dataset]
        is_named = metrics["metric"].is_in(names) & metrics["column_name"].is_in({None, *columns})
        yield dataset, metrics.where(is_named & ~metrics["segment"].is_null)
