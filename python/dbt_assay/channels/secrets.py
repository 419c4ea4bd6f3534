"""Filling in environment variables, and keeping secrets out of what is printed."""

import os
import re
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import quote, unquote

from pydantic import BaseModel

from dbt_assay.model.config.channels import ENV_VAR
from dbt_assay.model.errors import AssayError

Settings = TypeVar("Settings", bound=BaseModel)
_MIN_SECRET_PART_LENGTH = 8
_MAX_EXCERPT_LENGTH = 300


class UnsetVariableError(AssayError):
    """A setting names an environment variable that is unset or empty."""


def fill_env_vars(template: str) -> str:
    """Replaces each `{{ env_var(...) }}` in the text."""

    def value_of(match: re.Match[str]) -> str:
        # CI systems pass a missing secret as empty text, and one read from a file often ends in a line break.
        value = os.environ.get(match["name"], "").strip() or match["default"]
        if value is None:
            raise UnsetVariableError(f"the environment variable {match['name']} is not set.")
        return value

    return ENV_VAR.sub(value_of, template)


def with_env_vars(settings: Settings) -> Settings:
    """Returns a copy with the environment variables filled in."""
    texts = {key: fill_env_vars(value) for key, value in settings if isinstance(value, str)}
    lists = {key: tuple(map(fill_env_vars, value)) for key, value in settings if isinstance(value, tuple)}
    return settings.model_copy(update=texts | lists)


def secrets_of(settings: BaseModel) -> list[str]:
    """Returns the values of the fields that are declared with `repr=False`."""
    fields = type(settings).model_fields
    return [value for key, value in settings if value and not fields[key].repr]


def redact(text: str, secrets: Iterable[str]) -> str:
    """Hides each secret and its long parts, since a server may echo only the path of a URL or a header's token."""
    spellings = set()
    for secret in filter(None, secrets):
        long_parts = [part for part in re.split(r"[/?&=@:\s]", secret) if len(part) >= _MIN_SECRET_PART_LENGTH]
        for part in (secret, *long_parts):
            spellings |= {part, unquote(part), quote(part, errors="replace")}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "***")
    return text


def safe_excerpt(answer: str, secrets: Iterable[str]) -> str:
    """Turns a server's answer into one short line without secrets, to quote in an error."""
    return " ".join(redact(answer, secrets).split())[:_MAX_EXCERPT_LENGTH]
