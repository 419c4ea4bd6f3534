"""`schedules` and `job_webhook`: when scans run, and who is told of them."""

from datetime import UTC, datetime
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, model_validator

from dbt_assay.model.config.base import KeyProblem, Section, Texts
from dbt_assay.model.config.channels import Template
from dbt_assay.model.config.scope import covers_dataset


class ScanSchedule(Section):
    """A cron line over a selection, for `assay run --due`."""

    cron: str = Field(description="Minute, hour, day of month, month and day of week, such as 0 6 * * *.")
    timezone: str = Field(default="UTC", description="An IANA name, such as Europe/Paris.")
    select: Texts = Field(default=(), description="Names or * globs, as for --select. Default: every dataset.")

    @model_validator(mode="after")
    def _check_can_run(self) -> Self:
        from croniter import CroniterError, croniter

        try:
            ZoneInfo(self.timezone)
        except (LookupError, ValueError, OSError):
            nearest = [zone for zone in sorted(available_timezones()) if self.timezone.lower() in zone.lower()]
            example = nearest[0] if nearest else "Europe/Paris"
            raise KeyProblem("timezone", f'unknown time zone "{self.timezone}". Write it as "{example}".') from None
        if len(self.cron.split()) not in (1, 5) or not croniter.is_valid(self.cron):
            raise KeyProblem("cron", f'"{self.cron}" is not a cron line. Write five fields, such as "0 6 * * *".')
        try:
            self.next_tick(datetime.now(UTC))
        except CroniterError:
            raise KeyProblem("cron", f'"{self.cron}" never comes. Check its day and month.') from None
        if any(not pattern.strip() for pattern in self.select):
            raise KeyProblem("select", "a name is empty. Leave the key out to select every dataset.")
        return self

    def next_tick(self, after: datetime) -> datetime:
        """Returns the next time that the schedule is due, by the wall clock of its zone.

        When the clocks change, a time that is repeated is due only once, and a time that is skipped is due late.
        """
        from croniter import croniter

        zone = ZoneInfo(self.timezone)
        ticks = croniter(self.cron, after.astimezone(zone).replace(tzinfo=None))
        while True:
            tick: datetime = ticks.get_next(datetime).replace(tzinfo=zone).astimezone(UTC)
            if tick > after:
                return tick


class JobWebhook(Section):
    """Receives every change of a job's status."""

    url: Template = Field(repr=False, description="Usually {{ env_var('NAME') }}.")
    datasets: Texts = Field(default=("*",), description="Names or * globs.")

    def covers(self, dataset: str) -> bool:
        return covers_dataset(dataset, self.datasets)
