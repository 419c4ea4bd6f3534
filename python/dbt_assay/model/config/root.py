"""The whole of `assay.yml`. `python -m dbt_assay.model.config` prints its JSON Schema."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Self

from pydantic import Field, PrivateAttr, model_validator

from dbt_assay.model.config.base import PRODUCTION, KeyProblem, Texts, hint
from dbt_assay.model.config.calendar import Calendars, Event, Holidays
from dbt_assay.model.config.channels import Channel
from dbt_assay.model.config.exports import Export
from dbt_assay.model.config.jobs import JobWebhook, ScanSchedule
from dbt_assay.model.config.policies import BUILT_IN, Policies, Policy
from dbt_assay.model.config.projects import ProjectLabel
from dbt_assay.model.config.routes import Route
from dbt_assay.model.config.scope import Subject, covers_dataset, matches
from dbt_assay.model.config.timing import Timing

_DEFAULTS = {name: Policy(enabled=is_on) for name, is_on in BUILT_IN.items()}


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
    def _names_are_known(self) -> Self:
        named: dict[tuple[str, str | int], Texts] = {
            **{("routes", index): route.channels for index, route in enumerate(self.routes)},
            **{("policies", name): policy.channels for name, policy in self.policies.items()},
        }
        for place, names in named.items():
            for name in names:
                if name not in self.channels:
                    advice = hint(name, self.channels) if self.channels else "Add it under `channels`."
                    raise KeyProblem((*place, "channels"), f'unknown channel "{name}". {advice}')
        policies = [*BUILT_IN, *self.policies]
        for index, route in enumerate(self.routes):
            for glob in route.policies:
                if not any(matches(policy, [glob]) for policy in policies):
                    raise KeyProblem(("routes", index, "policies"), f'unknown policy "{glob}". {hint(glob, policies)}')
        return self

    def why_withheld(self, target: str) -> str | None:
        """Why nothing is sent on this target; None if it notifies."""
        if target in self.notify_targets:
            return None
        return f'the target "{target}" is not in notify_targets: {", ".join(self.notify_targets) or "none"}'

    def timing(self, dataset: str) -> Timing:
        """Key by key: the dataset's own entry, else the last glob that matches, else the project's."""
        covering = (glob for glob in self.datasets if covers_dataset(dataset, [glob]))
        globs = sorted(covering, key=lambda glob: (glob == dataset, "*" not in glob))
        layers = [self, *(self.datasets[glob] for glob in globs)]
        given = [(key, getattr(layer, key)) for layer in layers for key in Timing.model_fields]
        return Timing.model_validate({key: value for key, value in given if value is not None})

    def with_switches(self, switches: Mapping[tuple[str, str], bool]) -> Self:
        """A copy in which policies are on or off as given, by dataset and policy."""
        config = self.model_copy()
        config._switches = switches
        return config

    def policies_in_scope(self, subject: Subject) -> dict[str, Policy]:
        """The policies whose scope holds the dataset, built-in ones included, whether on or off."""
        return {name: policy for name, policy in (_DEFAULTS | self.policies).items() if policy.covers(subject)}

    def policies_for(self, subject: Subject) -> dict[str, Policy]:
        """Those in force."""
        policies, switches = self.policies_in_scope(subject).items(), self._switches
        return {name: policy for name, policy in policies if switches.get((subject.dataset, name), policy.enabled)}

    def calendars_for(self, subject: Subject) -> list[Holidays | Event]:
        calendars: list[Holidays | Event] = [*self.holidays, *self.events]
        return [calendar for calendar in calendars if calendar.covers(subject)]

    def unusual_days(self, subject: Subject, years: Collection[int]) -> set[date]:
        """The dataset's holidays and event days, at least those in these years."""
        return {day for calendar in self.calendars_for(subject) if years for day in calendar.days(years)}
