"""`assay check` and `assay health`."""

from datetime import datetime
from functools import partial
from typing import Any

from dbt_assay.alerting.conclusion import conclude
from dbt_assay.alerting.findings import Findings, with_policies
from dbt_assay.alerting.plan import Plan, plan_check
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.policies import differences
from dbt_assay.alerting.scoping import policies_fingerprint
from dbt_assay.alerting.state_after import state_after
from dbt_assay.model.config import Config
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import CheckResult
from dbt_assay.model.selection import Selection
from dbt_assay.services.check.batches import judge_in_batches
from dbt_assay.services.context import Context
from dbt_assay.services.decisions import storage
from dbt_assay.services.notify.delivery import notify
from dbt_assay.store import history
from dbt_assay.store.events import append_events


def check(context: Context, select: Selection = ()) -> CheckResult:
    config = context.config()
    with context.target.check_lock(), context.open(select) as (warehouse, project_state):
        # Load what is known before any metric is read.
        project_state = storage.with_settle(warehouse, project_state)
        config = config.with_switches(project_state.events.switches)

        # Judge the datasets that are due. Their metrics are read a batch at a time.
        due = [dataset for dataset in project_state.datasets if _is_due(project_state, config, dataset)]
        planner = partial(_plan, project_state, config, context.as_of)
        findings = Findings.merge(judge_in_batches(warehouse, project_state, due, planner, config, context.progress))

        # Group the alerts into incidents.
        now = context.now()
        conclusion = conclude(project_state, findings, config, now)

        # Store what has changed.
        append_events(warehouse, project_state.events, conclusion.changes, project_state.last_scan_ids, now)
        stored = state_after(project_state, conclusion.changes, context.now())

        # Notify the channels.
        return notify(context, warehouse, conclusion.result, config, stored)


def health(context: Context, select: Selection = ()) -> list[dict[str, Any]]:
    with context.open(select) as (warehouse, project_state):
        return project_state.health(history.read_health(warehouse))


def _is_due(project_state: ProjectState, config: Config, dataset: str) -> bool:
    """A dataset is due if its scans, its exclusions or its policies have changed since its last check."""
    if project_state.is_retired(dataset):
        return False
    if not project_state.is_checked(dataset):
        return True
    fingerprint = policies_fingerprint(config, project_state.subject(dataset, None))
    return project_state.events.checked[dataset].policies != fingerprint


def _plan(project_state: ProjectState, config: Config, as_of: datetime | None, dataset: str, counts: Points) -> Plan:
    checked = project_state.events.checked.get(dataset)
    alerts = [alert for alert in project_state.alerts_of(dataset) if not differences.is_of_diff(alert)]
    scans, overrides = project_state.scans_of(dataset), project_state.overrides(dataset)
    return with_policies(config, plan_check(scans, counts, checked, alerts, as_of, config, overrides), checked)
