"""Filling in environment variables, and keeping secrets out of what is printed."""

import os
import re
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import quote, unquote

from pydantic import BaseModel

from dbt_assay.model.config.channels import ENV_VAR
from dbt_assay.model.errors import AssayError

Model = TypeVar("Model", bound=BaseModel)
_SHORTEST_SECRET_PART = 8


class UnsetVariable(AssayError):
    """A value names an environment variable that is unset or empty."""


def fill_env_vars(template: str) -> str:
    def value(match: re.Match[str]) -> str:
        # CI systems pass a missing secret as empty text, and one read from a file often ends in a line break.
        found = os.environ.get(match["name"], "").strip() or match["default"]
        if found is None:
            raise UnsetVariable(f"the environment variable {match['name']} is not set.")
        return found

    return ENV_VAR.sub(value, template)


def resolved(section: Model) -> Model:
    """A copy with the environment variables filled in."""
    texts = {key: fill_env_vars(value) for key, value in section if isinstance(value, str)}
    lists = {key: tuple(map(fill_env_vars, value)) for key, value in section if isinstance(value, tuple)}
    return section.model_copy(update=texts | lists)


def secrets_of(section: BaseModel) -> list[str]:
    return [value for key, value in section if value and not type(section).model_fields[key].repr]


def redact(text: str, secrets: Iterable[str]) -> str:
    """Also hides the long parts of each, since a server may echo only the path of a URL or the token of a header."""
    hidden = set()
    for secret in filter(None, secrets):
        parts = [part for part in re.split(r"[/?&=@:\s]", secret) if len(part) >= _SHORTEST_SECRET_PART]
        hidden |= {form for part in (secret, *parts) for form in (part, unquote(part), quote(part, errors="replace"))}
    for secret in sorted(hidden, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
