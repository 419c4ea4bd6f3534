"""Values as YAML on one line."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import yaml

_WORD = re.compile(r"[A-Za-z_+][A-Za-z0-9_/]+")


def flow(value: Any, escape: Callable[[str], str] = str) -> str:
    """`escape` is applied to each text but the keys. Text is quoted unless it is a word that YAML reads as one."""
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
