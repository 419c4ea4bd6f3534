"""`holidays` and `events`: days on which data is expected to be unusual."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from dbt_assay.model.config.base import KeyProblem, as_list, hint
from dbt_assay.model.config.scope import DatasetScope


def _day(given: Any) -> date:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        raise ValueError(f'"{given}" is not a date. Write it as 2024-11-29.') from None


Day = Annotated[date, BeforeValidator(_day)]


class Holidays(DatasetScope):
    """The public holidays of a country, from the `holidays` library."""

    country: str = Field(description="An ISO 3166 code, such as US.")
    subdivision: str | None = Field(default=None, description="A state or region, such as NY.")
    days_before: int = Field(default=0, ge=0, le=30)
    days_after: int = Field(default=0, ge=0, le=30)

    @model_validator(mode="after")
    def _exists(self) -> Self:
        import holidays

        try:
            calendar = holidays.country_holidays(self.country)
        except (NotImplementedError, TypeError):
            nearest = hint(self.country, holidays.list_supported_countries(include_aliases=False))
            raise KeyProblem("country", f'unknown country "{self.country}". {nearest}') from None
        if self.subdivision is not None and self.subdivision not in calendar.subdivisions:
            nearest = hint(self.subdivision, calendar.subdivisions) if calendar.subdivisions else "Leave it out."
            raise KeyProblem("subdivision", f'{self.country} has no subdivision "{self.subdivision}". {nearest}')
        return self

    def days(self, years: Collection[int]) -> set[date]:
        import holidays

        around = {year + step for year in years for step in (-1, 0, 1)}
        calendar = holidays.country_holidays(self.country, subdiv=self.subdivision, years=around)
        return {day + timedelta(step) for day in calendar for step in range(-self.days_before, self.days_after + 1)}


class Event(DatasetScope):
    """A known event, from its first day to its last in the dataset's zone."""

    name: str = ""
    first: Day = Field(alias="from")
    last: Day | None = Field(default=None, alias="to", description="Default: the first day.")

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.last and self.last < self.first:
            raise KeyProblem("to", f"{self.last} is before the first day, {self.first}.")
        return self

    def days(self, years: Collection[int]) -> set[date]:
        first = max(self.first, date(min(years), 1, 1))
        last = min(self.last or self.first, date(max(years), 12, 31))
        return {first + timedelta(step) for step in range((last - first).days + 1)}


def _calendars(given: Any) -> Any:
    entries = as_list(given)
    return (
        [{"country": one} if isinstance(one, str) else one for one in entries] if isinstance(entries, list) else given
    )


Calendars = Annotated[
    tuple[Holidays, ...], BeforeValidator(_calendars, json_schema_input_type=str | Holidays | list[str | Holidays])
]
