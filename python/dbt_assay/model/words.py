"""Finding a name or a value in free text."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

FORGOTTEN = "(forgotten)"


@dataclass(frozen=True)
class Words:
    words: Collection[str]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """In SQL a quote is doubled."""
        spellings = {spelling for word in self.words for spelling in (word, word.replace("'", "''"))}
        choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)

    def are_in(self, content: Any) -> bool:
        """In a text, or in any text within JSON."""
        return any(map(self._pattern.search, _texts(content)))

    def struck(self, text: str) -> str:
        return FORGOTTEN.join(self._pattern.sub(FORGOTTEN, part) for part in text.split(FORGOTTEN))


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _texts(part)
