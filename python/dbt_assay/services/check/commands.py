"""`assay check`, `assay backtest` and `assay health`."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from dbt_assay.alerting.state_after import state_after
from dbt_assay.model.results import CheckResult
from dbt_assay.model.selection import Selection
from dbt_assay.model.times import parse_time
from dbt_assay.services.check.backtest import BacktestResult, replay
from dbt_assay.services.check.check import judge_and_store
from dbt_assay.services.context import Context
from dbt_assay.services.decisions import storage
from dbt_assay.services.notify.delivery import notify
from dbt_assay.store import history


def check(context: Context, select: Selection = ()) -> CheckResult:
    settings = context.config()
    with context.target.check_lock(), context.open(select) as (warehouse, project_state):
        project_state, settings = (
            storage.with_settle(warehouse, project_state),
            settings.with_switches(project_state.events.switches),
        )
        conclusion = judge_and_store(
            warehouse, project_state, as_of=context.as_of, progress=context.progress, config=settings
        )
        stored = state_after(project_state, conclusion.changes, context.now())
        return notify(context, warehouse, conclusion.result, settings, stored)


def backtest(
    context: Context, select: Selection = (), *, policies: Sequence[str] = (), start: str | date | None = None
) -> BacktestResult:
    settings, first = context.config(), None if start is None else parse_time(start, "--from")
    names = [policies] if isinstance(policies, str) else policies
    with context.open(select) as (warehouse, project_state):
        project_state, settings = (
            storage.with_settle(warehouse, project_state),
            settings.with_switches(project_state.events.switches),
        )
        return replay(
            warehouse,
            project_state,
            settings,
            policies=names,
            start=first,
            as_of=context.as_of,
            progress=context.progress,
        )


def health(context: Context, select: Selection = ()) -> list[dict[str, Any]]:
    with context.open(select) as (warehouse, project_state):
        return project_state.health(history.read_health(warehouse))
