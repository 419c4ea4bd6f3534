"""Reads the history that plans need, and judges it, in batches that bound memory.

Each query costs the warehouse a pass over history, so a batch is as large as a result may be.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dbt_assay.alerting.catalog import watches_of
from dbt_assay.alerting.findings import Findings, judge_datasets
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.alerting.policies import correlation, rules
from dbt_assay.alerting.stored import stored_points
from dbt_assay.model.config import Config
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import Progress
from dbt_assay.model.scans import subject_of
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse

# The row counts and columns that planning one dataset is taken to read.
_ROWS_TO_PLAN = 5_000

# From a dataset's name and row counts.
Planner = Callable[[str, Points], Plan]


@dataclass(frozen=True)
class Batch:
    plans: list[Plan]
    metrics: Mapping[str, Points]  # By dataset.
    findings: Findings


def judged_batches(
    warehouse: Warehouse,
    project_state: ProjectState,
    datasets: Sequence[str],
    planner: Planner,
    config: Config,
    progress: Progress,
) -> Iterator[Batch]:
    scans, parents = project_state.scans, correlation.parents_of(project_state.last_scans) if datasets else {}
    size = warehouse.dialect.max_result_rows // _ROWS_TO_PLAN
    for start in range(0, len(datasets), size):
        names = datasets[start : start + size]
        progress(f"Checking datasets ({start + len(names)} of {len(datasets)})")
        counts = stored_points(history.read_counts(warehouse, names), scans)
        planned = [planner(name, counts[name]) for name in names]
        needs = {plan.dataset: _needs(plan, config) for plan in planned}
        since = {plan.dataset: plan.recent_scans[0]["recorded_at"] for plan in planned}
        records = by_dataset(history.read_records(warehouse, since))
        figures = stored_points(history.read_metrics(warehouse, _of_parents(planned, parents)), scans)
        of_parents = {
            name: {each: correlation.comparable(figures[each], project_state.scans_of(each)) for each in parents[name]}
            for name in names
        }
        for plans in _split(warehouse, planned, needs):
            wanted = [need for plan in plans for need in needs[plan.dataset]]
            metrics = stored_points(project_state.privacy.figures(history.read_metrics(warehouse, wanted)), scans)
            yield Batch(plans, metrics, judge_datasets(plans, metrics, records, config, of_parents))


def _needs(plan: Plan, config: Config) -> list[MetricQuery]:
    """Only what a policy in force reads. Violations need no past to learn from."""
    policies = config.policies_for(subject_of(plan.recent_scans[-1]))
    metrics = frozenset(metric for watch in watches_of(plan, policies) for metric in watch.stored_metrics)
    needs = [MetricQuery(plan.dataset, metrics, plan.since)] if plan.since and metrics else []
    if plan.rules and plan.due_from and rules.POLICY in policies:
        needs.append(MetricQuery(plan.dataset, frozenset([rules.METRIC]), plan.due_from, segments=TABLE_ONLY))
    return needs


def _of_parents(plans: list[Plan], parents: Mapping[str, list[str]]) -> list[MetricQuery]:
    metrics = frozenset(correlation.PARENT_METRICS)
    return [
        MetricQuery(parent, metrics, plan.since - correlation.SAME_RUN, segments=TABLE_ONLY, columns=TABLE_ONLY)
        for plan in plans
        for parent in parents[plan.dataset]
        if plan.since
    ]


def _split(warehouse: Warehouse, plans: list[Plan], needs: Mapping[str, list[MetricQuery]]) -> Iterator[list[Plan]]:
    """A dataset is never divided, since its series are judged together."""
    wanted = [need for own in needs.values() for need in own]
    points = history.count_metrics(warehouse, wanted) if wanted and len(plans) > 1 else {}
    batch: list[Plan] = []
    total = 0
    for plan in plans:
        if batch and total + points.get(plan.dataset, 0) > warehouse.dialect.max_result_rows:
            yield batch
            batch, total = [], 0
        batch.append(plan)
        total += points.get(plan.dataset, 0)
    yield batch
