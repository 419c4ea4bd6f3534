"""The whole of `assay.yml`. `python -m dbt_assay.model.config` prints its JSON Schema."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import Self

from pydantic import Field, PrivateAttr, model_validator

from dbt_assay.model.config.base import PRODUCTION, KeyProblem, Section, Texts, hint
from dbt_assay.model.config.calendar import Calendars, Event, Holidays
from dbt_assay.model.config.channels import Channel
from dbt_assay.model.config.exports import Export
from dbt_assay.model.config.jobs import JobWebhook, ScanSchedule
from dbt_assay.model.config.policies import Policies, Policy
from dbt_assay.model.config.routes import Route
from dbt_assay.model.config.scope import Subject, covers_dataset, matches
from dbt_assay.model.config.timing import Timing
from dbt_assay.model.policies import BUILT_IN

_DEFAULT_POLICIES = {name: Policy(enabled=policy.is_on_by_default) for name, policy in BUILT_IN.items()}


class ProjectLabel(Section):
    description: str = ""


class Config(Timing):
    """What Assay alerts on, and whom it tells. Every key is optional."""

    projects: dict[str, ProjectLabel] = Field(default={})
    datasets: dict[str, Timing] = Field(default={}, description="Timing by dataset name or * glob.")
    policies: Policies = Field(default={})
    holidays: Calendars = ()
    events: tuple[Event, ...] = ()
    channels: dict[str, Channel] = Field(default={})
    routes: tuple[Route, ...] = ()
    notification_interval: int = Field(default=30, ge=1, le=300, description="Minutes between a channel's digests.")
    notify_targets: Texts = Field(default=PRODUCTION, description="The dbt targets that notify.")
    report_url: str | None = Field(default=None, pattern=r"^https?://\S+$", description="Linked from each message.")
    schedules: dict[str, ScanSchedule] = Field(default={})
    job_webhook: JobWebhook | None = None
    exports: tuple[Export, ...] = ()
    _switches: Mapping[tuple[str, str], bool] = PrivateAttr(default={})

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for index, route in enumerate(self.routes):
            self._require_channels(("routes", index, "channels"), route.channels)
            self._require_policies(("routes", index, "policies"), route.policies)
        for name, policy in self.policies.items():
            self._require_channels(("policies", name, "channels"), policy.channels)
        return self

    def _require_channels(self, path: tuple[str | int, ...], names: Texts) -> None:
        for name in names:
            if name not in self.channels:
                advice = hint(name, self.channels) if self.channels else "Add it under `channels`."
                raise KeyProblem(path, f'unknown channel "{name}". {advice}')

    def _require_policies(self, path: tuple[str | int, ...], globs: Texts) -> None:
        policies = [*BUILT_IN, *self.policies]
        for glob in globs:
            if not any(matches(policy, [glob]) for policy in policies):
                raise KeyProblem(path, f'unknown policy "{glob}". {hint(glob, policies)}')

    def why_withheld(self, target: str) -> str | None:
        """Says why nothing is sent on this target. Returns None if the target notifies."""
        if target in self.notify_targets:
            return None
        return f'the target "{target}" is not in notify_targets: {", ".join(self.notify_targets) or "none"}'

    def timing(self, dataset: str) -> Timing:
        """Each key comes from the dataset's own entry, or else the last glob that matches, or else the top level."""
        covering = (glob for glob in self.datasets if covers_dataset(dataset, [glob]))
        least_specific_first = sorted(covering, key=lambda glob: (glob == dataset, "*" not in glob))
        values: dict[str, timedelta] = {}
        for layer in (self, *(self.datasets[glob] for glob in least_specific_first)):
            values |= {key: value for key in Timing.model_fields if (value := getattr(layer, key)) is not None}
        return Timing.model_validate(values)

    def with_switches(self, switches: Mapping[tuple[str, str], bool]) -> Self:
        """Returns a copy that obeys the switches, which turn a policy on or off for one dataset."""
        config = self.model_copy()
        config._switches = switches  # noqa: SLF001  (a copy of this object)
        return config

    def policies_in_scope(self, subject: Subject) -> dict[str, Policy]:
        """Returns the policies whose scope holds the dataset, built-in ones included, whether they are on or off."""
        return {name: policy for name, policy in (_DEFAULT_POLICIES | self.policies).items() if policy.covers(subject)}

    def policies_for(self, subject: Subject) -> dict[str, Policy]:
        """Returns the policies that are on for the dataset. A switch overrides a policy's `enabled`."""
        switches = self._switches
        return {
            name: policy
            for name, policy in self.policies_in_scope(subject).items()
            if switches.get((subject.dataset, name), policy.enabled)
        }

    def calendars_for(self, subject: Subject) -> list[Holidays | Event]:
        calendars: list[Holidays | Event] = [*self.holidays, *self.events]
        return [calendar for calendar in calendars if calendar.covers(subject)]

    def unusual_days(self, subject: Subject, years: Collection[int]) -> set[date]:
        """Returns the dataset's holidays and event days in these years, and perhaps some outside them."""
        if not years:
            return set()
        return {day for calendar in self.calendars_for(subject) for day in calendar.days(years)}
