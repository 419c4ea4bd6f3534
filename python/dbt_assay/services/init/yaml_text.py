"""Writes a value as YAML on one line, which YAML calls flow style."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import yaml

_WORD = re.compile(r"[A-Za-z_+][A-Za-z0-9_/]+")


def flow(value: Any, escape: Callable[[str], str] = str) -> str:
    """Quotes any text but a plain word that YAML reads as text. `escape` is applied to texts other than keys."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(item, escape)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(flow(item, escape) for item in value) + "]"
    if not isinstance(value, str):
        return yaml.safe_dump(value).splitlines()[0]
    text = escape(value)
    if _WORD.fullmatch(text) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**31).rstrip("\n")
