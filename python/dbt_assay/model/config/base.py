"""What the sections share: strict keys, lists of text, and durations."""

import re
from collections.abc import Collection
from datetime import timedelta
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator

PRODUCTION = ("prod", "production")  # By default, only these dbt targets notify and export.
_DURATION_PATTERN = r"^(0|(\d+(?:\.\d+)?) ?(s|m|min|h|d|w))$"
_SECONDS_PER_UNIT = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_MAX_DURATION = timedelta(days=36500)


class KeyProblem(ValueError):
    """A validator raises this to blame one key, or a path of keys, inside the value that it was given."""

    def __init__(self, key: str | tuple[str | int, ...], problem: str) -> None:
        super().__init__(problem)
        self.path = key if isinstance(key, tuple) else (key,)


def hint(name: str, valid: Collection[str]) -> str:
    """Returns a sentence that suggests the nearest valid name, or lists them all if none is near."""
    nearest = get_close_matches(name.lower(), valid, n=1) or get_close_matches(name.upper(), valid, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of {', '.join(valid)}."


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _normalise_keys(cls, given: Any) -> Any:
        """Refuses an unknown key, drops a key with no value, and puts each choice in lower case."""
        if not isinstance(given, dict):
            return given
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        normalised = {}
        for key, value in given.items():
            if key not in fields:
                raise KeyProblem(key, f'unknown key "{key}". {hint(key, fields)}')
            if isinstance(value, str) and _is_choice(fields[key].annotation):
                value = value.lower()
            if value is not None:
                normalised[key] = value
        return normalised


def _is_choice(annotation: Any) -> bool:
    """A choice is a `Literal`, or a union that has one."""
    return any(get_origin(each) is Literal for each in (annotation, *get_args(annotation)))


def as_list(given: Any) -> Any:
    """Lets a user write one item in place of a list of one."""
    return [given] if isinstance(given, str | dict) else given


def _parse_duration(given: Any) -> timedelta:
    if isinstance(given, timedelta):
        return given
    match = re.match(_DURATION_PATTERN, str(given))
    if not match:
        raise ValueError(f'"{given}" is not a duration. Write a number and a unit, such as 30m, 6h, 2d or 1w.')
    _, number, unit = match.groups()
    seconds = float(number) * _SECONDS_PER_UNIT[unit] if unit else 0
    if seconds > _MAX_DURATION.total_seconds():
        raise ValueError(f'"{given}" is too long. The limit is {_MAX_DURATION.days}d.')
    return timedelta(seconds=seconds)


Texts = Annotated[tuple[str, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
Duration = Annotated[
    timedelta,
    BeforeValidator(_parse_duration),
    WithJsonSchema({"type": ["string", "integer"], "pattern": _DURATION_PATTERN}),
]
