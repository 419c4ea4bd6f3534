"""What the sections share: strict keys, lists of text, and durations."""

import re
from collections.abc import Collection
from datetime import timedelta
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator

PRODUCTION = ("prod", "production")  # The targets that reach the outside unless others are named.
_DURATION = r"^(0|(\d+(?:\.\d+)?) ?(s|m|min|h|d|w))$"
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_LONGEST = timedelta(days=36500)


class KeyProblem(ValueError):
    """A fault that lies at a key below the value being validated, or at a path of keys."""

    def __init__(self, key: str | tuple[str | int, ...], problem: str) -> None:
        super().__init__(problem)
        self.path = key if isinstance(key, tuple) else (key,)


def hint(name: str, valid: Collection[str]) -> str:
    nearest = get_close_matches(name.lower(), valid, n=1) or get_close_matches(name.upper(), valid, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of {', '.join(valid)}."


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """A key with no value is as good as absent."""
        if not isinstance(given, dict):
            return given
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in valid:
                raise KeyProblem(key, f'unknown key "{key}". {hint(key, valid)}')
        words = {field.alias or name for name, field in cls.model_fields.items() if _is_choice(field.annotation)}
        return {
            key: value.lower() if key in words and isinstance(value, str) else value
            for key, value in given.items()
            if value is not None
        }


def _is_choice(annotation: Any) -> bool:
    """Whether it is one of some words, which may be written in any case."""
    return any(get_origin(each) is Literal for each in (annotation, *get_args(annotation)))


def as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


def _duration(given: Any) -> timedelta:
    if isinstance(given, timedelta):
        return given
    match = re.match(_DURATION, str(given))
    if not match:
        raise ValueError(f'"{given}" is not a duration. Write a number and a unit, such as 30m, 6h, 2d or 1w.')
    seconds = float(match[2]) * _SECONDS[match[3]] if match[2] else 0
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f'"{given}" is too long. The limit is {_LONGEST.days}d.')
    return timedelta(seconds=seconds)


Texts = Annotated[tuple[str, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
Duration = Annotated[
    timedelta, BeforeValidator(_duration), WithJsonSchema({"type": ["string", "integer"], "pattern": _DURATION})
]
