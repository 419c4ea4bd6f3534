"""`holidays` and `events`: days on which data is expected to be unusual."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from dbt_assay.model.config.base import KeyProblem, as_list, hint
from dbt_assay.model.config.scope import DatasetScope


def _parse_day(given: Any) -> date:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        raise ValueError(f'"{given}" is not a date. Write it as 2024-11-29.') from None


Day = Annotated[date, BeforeValidator(_parse_day)]


class Holidays(DatasetScope):
    """The public holidays of a country, from the `holidays` library."""

    country: str = Field(description="An ISO 3166 code, such as US.")
    subdivision: str | None = Field(default=None, description="A state or region, such as NY.")
    days_before: int = Field(default=0, ge=0, le=30)
    days_after: int = Field(default=0, ge=0, le=30)

    @model_validator(mode="after")
    def _check_place(self) -> Self:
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

        # The days around a holiday can fall in the year before or after it.
        padded_years = {year + offset for year in years for offset in (-1, 0, 1)}
        calendar = holidays.country_holidays(self.country, subdiv=self.subdivision, years=padded_years)
        offsets = range(-self.days_before, self.days_after + 1)
        return {day + timedelta(days=offset) for day in calendar for offset in offsets}


class Event(DatasetScope):
    """A known event, from its first day to its last in the dataset's zone."""

    name: str = ""
    first: Day = Field(alias="from")
    last: Day | None = Field(default=None, alias="to", description="Default: the first day.")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.last and self.last < self.first:
            raise KeyProblem("to", f"{self.last} is before the first day, {self.first}.")
        return self

    def days(self, years: Collection[int]) -> set[date]:
        first = max(self.first, date(min(years), 1, 1))
        last = min(self.last or self.first, date(max(years), 12, 31))
        return {first + timedelta(days=offset) for offset in range((last - first).days + 1)}


def _expand_country_codes(given: Any) -> Any:
    """`US` is short for `{country: US}`."""
    entries = as_list(given)
    if not isinstance(entries, list):
        return given
    return [{"country": entry} if isinstance(entry, str) else entry for entry in entries]


Calendars = Annotated[
    tuple[Holidays, ...],
    BeforeValidator(_expand_country_codes, json_schema_input_type=str | Holidays | list[str | Holidays]),
]
