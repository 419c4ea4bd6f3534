"""Reads the history of many datasets and judges it, in batches that bound memory.

Each query costs the warehouse a pass over history, so a batch is as large as a query's result may be.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from dbt_assay.alerting.findings import Findings, judge_datasets, metric_queries
from dbt_assay.alerting.history import stored_points
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points, by_dataset
from dbt_assay.alerting.policies import correlation
from dbt_assay.model.config import Config
from dbt_assay.model.metric_query import MetricQuery
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import Progress
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse

# An estimate of the row counts and column records that are read to plan one dataset.
_ROWS_TO_PLAN = 5_000

Planner = Callable[[str, Points], Plan]  # Takes a dataset's name and its row counts.


def judge_in_batches(
    warehouse: Warehouse,
    project_state: ProjectState,
    datasets: Sequence[str],
    planner: Planner,
    config: Config,
    progress: Progress,
) -> Iterator[Findings]:
    """Plans as many datasets as one query allows, and then reads and judges their metrics in smaller batches."""
    parents = correlation.parents_of(project_state.last_scans) if datasets else {}
    size = warehouse.dialect.max_result_rows // _ROWS_TO_PLAN
    for start in range(0, len(datasets), size):
        names = datasets[start : start + size]
        progress(f"Checking datasets ({start + len(names)} of {len(datasets)})")
        counts = stored_points(history.read_counts(warehouse, names), project_state.scans)
        plans = [planner(name, counts[name]) for name in names]

        recorded_since = {plan.dataset: plan.recent_scans[0]["recorded_at"] for plan in plans}
        records = by_dataset(history.read_records(warehouse, recorded_since))
        parent_figures = _read_parents(warehouse, project_state, plans, parents)

        queries = {plan.dataset: metric_queries(plan, config) for plan in plans}
        for batch in _split(warehouse, plans, queries):
            batch_queries = [query for plan in batch for query in queries[plan.dataset]]
            metrics = _read_metrics(warehouse, project_state, batch_queries)
            yield judge_datasets(batch, metrics, records, config, parent_figures)


def _read_metrics(
    warehouse: Warehouse, project_state: ProjectState, queries: list[MetricQuery]
) -> Mapping[str, Points]:
    figures = project_state.privacy.figures(history.read_metrics(warehouse, queries))
    return stored_points(figures, project_state.scans)


def _read_parents(
    warehouse: Warehouse, project_state: ProjectState, plans: list[Plan], parents: Mapping[str, list[str]]
) -> dict[str, dict[str, Points]]:
    """Returns the figures of each parent of each planned dataset."""
    queries = correlation.parent_queries(plans, parents)
    metrics = stored_points(history.read_metrics(warehouse, queries), project_state.scans)
    return {
        plan.dataset: {
            parent: correlation.parent_figures(metrics[parent], project_state.scans_of(parent))
            for parent in parents[plan.dataset]
        }
        for plan in plans
    }


def _split(warehouse: Warehouse, plans: list[Plan], queries: Mapping[str, list[MetricQuery]]) -> Iterator[list[Plan]]:
    """Splits the plans by how many points they read. A dataset is never divided: its series are judged together."""
    all_queries = [query for of_dataset in queries.values() for query in of_dataset]
    point_counts = history.count_metrics(warehouse, all_queries) if all_queries and len(plans) > 1 else {}
    batch: list[Plan] = []
    total = 0
    for plan in plans:
        points = point_counts.get(plan.dataset, 0)
        if batch and total + points > warehouse.dialect.max_result_rows:
            yield batch
            batch, total = [], 0
        batch.append(plan)
        total += points
    yield batch
