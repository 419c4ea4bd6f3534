"""Matching names: a column's name in any spelling, and a name or a value within free text."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

FORGOTTEN = "(forgotten)"


def column_key(name: str | None) -> str:
    """Returns a column's name in lower case and without quotes, since settings may spell it either way."""
    return (name or "").strip('"`').lower()


@dataclass(frozen=True)
class Words:
    """Names or values to look for as whole words, in any letter case."""

    words: Collection[str]

    def occur_in(self, content: Any) -> bool:
        """Whether any of the words is in a text, or in a text anywhere within parsed JSON."""
        return any(map(self._pattern.search, _texts(content)))

    def redact(self, text: str) -> str:
        """Replaces each word with "(forgotten)". That mark itself is left alone, so a second call changes nothing."""
        return FORGOTTEN.join(self._pattern.sub(FORGOTTEN, part) for part in text.split(FORGOTTEN))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        as_in_sql = {word.replace("'", "''") for word in self.words}
        longest_first = sorted({*self.words, *as_in_sql}, key=len, reverse=True)
        alternatives = "|".join(map(re.escape, longest_first)) or "(?!)"  # Without words, nothing matches.
        return re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)", re.IGNORECASE)


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _texts(part)
