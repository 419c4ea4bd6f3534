"""Which schedules are due, and what their job scans."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from dbt_assay.jobs.job import Job
from dbt_assay.jobs.local import LocalJobs
from dbt_assay.model.config.jobs import ScanSchedule
from dbt_assay.model.selection import patterns_of
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.jobs import read_scheduled


def last_starts(jobs: Iterable[Job]) -> dict[str, datetime]:
    """When the last job of each schedule began, whatever came of that job."""
    oldest_first = sorted(jobs, key=lambda job: job.started_at)
    return {name: job.started_at for job in oldest_first for name in job.schedules}


def read_last_starts(local: LocalJobs, warehouse: Warehouse) -> dict[str, datetime]:
    return last_starts([*local.jobs().values(), *read_scheduled(warehouse)])


def due_schedules(schedules: Mapping[str, ScanSchedule], starts: Mapping[str, datetime], now: datetime) -> list[str]:
    """The names of the schedules that have never run, or that have had a tick since their last start."""
    return [
        name for name, schedule in schedules.items() if name not in starts or schedule.next_tick(starts[name]) <= now
    ]


def joint_selection(schedules: Collection[ScanSchedule]) -> list[str]:
    """The selection of one job that serves all these schedules. An empty selection stands for every dataset."""
    if not all(schedule.select for schedule in schedules):
        return []
    return sorted({pattern for schedule in schedules for pattern in patterns_of(schedule.select)})
