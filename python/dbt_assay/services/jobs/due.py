"""Which schedules are due."""

from collections.abc import Collection, Mapping
from datetime import datetime

from dbt_assay.jobs.job import Job
from dbt_assay.model.config.jobs import ScanSchedule
from dbt_assay.model.selection import patterns_of


def due(schedules: Mapping[str, ScanSchedule], jobs: Collection[Job], now: datetime) -> list[str]:
    """Those that have never run, or have had a tick since their last job began, whatever came of that job."""
    last = {name: job.started_at for job in sorted(jobs, key=lambda job: job.started_at) for name in job.schedules}
    return [name for name, schedule in schedules.items() if name not in last or schedule.next_tick(last[name]) <= now]


def joint_selection(schedules: Collection[ScanSchedule]) -> list[str]:
    if not all(schedule.select for schedule in schedules):
        return []
    return sorted({pattern for schedule in schedules for pattern in patterns_of(schedule.select)})
