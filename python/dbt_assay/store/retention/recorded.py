"""One dataset as a forget finds it: its rows, and the settings that its scans recorded."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from dbt_assay.model.forgotten import Series, marked
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.edits import Edit
from dbt_assay.store.retention.names import Names, Tenure

Settings = dict[str, Any]
_SETTINGS = "record = 'scan' and metric = 'settings'"


def folded(column: str | None) -> str:
    """Settings may name a column in any case, and in quotes."""
    return (column or "").strip('"`').lower()


@dataclass(frozen=True)
class Recorded:
    name: str
    names: Names
    scans: pd.DataFrame  # Oldest first. None at all for a dataset that only a diff knows.

    @cached_property
    def tenures(self) -> list[Tenure]:
        return self.names.every(self.name)

    @cached_property
    def own(self) -> str:
        """A condition: the row is this dataset's."""
        return self.names.condition(self.tenures)

    @cached_property
    def settings(self) -> dict[str, Settings]:
        """Each that it has had, by its stored text."""
        return {text: json.loads(text) for text in self.scans["settings"].unique()}

    @property
    def last_settings(self) -> Settings:
        return self.settings[self.scans["settings"].iloc[-1]] if len(self.scans) else {}

    def listed(self, key: str) -> list[dict[str, Any]]:
        """The `metrics` or `rules` of all its settings."""
        return [entry for settings in self.settings.values() for entry in settings.get(key) or ()]

    def marking(self, columns: Iterable[str] = (), series: Iterable[Series] = ()) -> Settings:
        return marked(self.last_settings, columns, series)

    def mark(self, marking: Settings) -> Iterator[Edit]:
        if len(self.scans) and marking != self.last_settings:
            yield Edit(HISTORY, "notes for the checks", self._last, {"detail": json.dumps(marking)})

    def scrub(self, scrubbed: Callable[[Settings], Settings], marking: Settings) -> Iterator[Edit]:
        """Rewrites each scan's settings. Those of the last keep their `marking`."""
        literal = self.names.dialect.literal
        for text, settings in self.settings.items():
            if scrubbed(settings) != settings:
                condition = f"{self.own} and {_SETTINGS} and detail = {literal(text)} and not ({self._last})"
                yield Edit(HISTORY, "recorded settings", condition, {"detail": json.dumps(scrubbed(settings))})
        if len(self.scans) and scrubbed(marking) != marking:
            text = json.dumps(scrubbed(marking))
            yield Edit(HISTORY, "recorded settings", f"{self._last} and detail <> {literal(text)}", {"detail": text})

    @property
    def _last(self) -> str:
        return f"scan_id = {self.names.dialect.literal(self.scans['scan_id'].iloc[-1])} and {_SETTINGS}"
