"""One dataset as `assay forget` finds it in history, and the plan of what to take out of it."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from dbt_assay.model.forgotten import Series, note_forgotten
from dbt_assay.model.words import Words
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.renames import NameSpan, in_spans
from dbt_assay.store.retention.statements import Row, Statement

Settings = dict[str, Any]

_IS_SETTINGS = "record = 'scan' and metric = 'settings'"


@dataclass(frozen=True)
class StoredDataset:
    dialect: Dialect
    name: str
    spans: list[NameSpan]
    scans: pd.DataFrame  # Oldest first. A dataset that only a diff reads has none.

    @cached_property
    def names(self) -> set[str]:
        """Every name that the dataset has had."""
        return {span.name for span in self.spans}

    @cached_property
    def own_rows(self) -> str:
        """The SQL condition that a row belongs to this dataset, under any of its names."""
        return in_spans(self.dialect, self.spans)

    @cached_property
    def all_settings(self) -> dict[str, Settings]:
        """The different settings that its scans recorded, by their stored JSON."""
        return {text: json.loads(text) for text in self.scans["settings"].unique()}

    @property
    def last_settings(self) -> Settings:
        return self.all_settings[self.scans["settings"].iloc[-1]] if len(self.scans) else {}

    def ever_listed(self, key: str) -> list[dict[str, Any]]:
        """Returns the `metrics` or the `rules` of all its scans."""
        return [entry for settings in self.all_settings.values() for entry in settings.get(key) or ()]

    def own_events(self, events: Iterable[Row]) -> list[Row]:
        named = (event for event in events if event["dataset"] in self.names)
        return [
            event for event in named if any(span.covers(event["dataset"], event["recorded_at"]) for span in self.spans)
        ]

    def under_any_name(self, rows_by_name: Mapping[str, list[Row]]) -> list[Row]:
        return [row for name in self.names for row in rows_by_name.get(name, ())]

    def rewrite_settings(
        self, redact: Callable[[Settings], Settings], columns: Iterable[str] = (), series: Iterable[Series] = ()
    ) -> tuple[list[Statement], list[Statement]]:
        """Returns the statements to run before anything is deleted, and those to run after.

        The first note in the last scan's settings that these columns and series are forgotten, so that no check takes
        the gap for a change. The others apply `redact` to the settings of every scan, and keep that note.
        """
        if self.scans.empty:
            return [], []
        literal = self.dialect.literal
        of_last_scan = f"scan_id = {literal(self.scans['scan_id'].iloc[-1])} and {_IS_SETTINGS}"

        before = []
        noted = note_forgotten(self.last_settings, columns, series)
        if noted != self.last_settings:
            before.append(Statement(HISTORY, "notes for the checks", of_last_scan, {"detail": json.dumps(noted)}))

        after = []
        for text, settings in self.all_settings.items():
            if (redacted := redact(settings)) != settings:
                condition = f"{self.own_rows} and {_IS_SETTINGS} and detail = {literal(text)} and not ({of_last_scan})"
                after.append(Statement(HISTORY, "recorded settings", condition, {"detail": json.dumps(redacted)}))
        if (redacted := redact(noted)) != noted:
            text = json.dumps(redacted)
            condition = f"{of_last_scan} and detail <> {literal(text)}"
            after.append(Statement(HISTORY, "recorded settings", condition, {"detail": text}))
        return before, after


@dataclass(frozen=True)
class DatasetPlan:
    """What to forget of one dataset.

    The lists of statements run in the order of these fields. Each is found from what the later ones remove, so a
    forget that is cut short finds the rest when it runs again.
    """

    dataset: StoredDataset
    words: Words  # What to redact from free text, such as the reason of a mute.
    settings_notes: list[Statement] = field(default_factory=list)
    event_deletes: list[Statement] = field(default_factory=list)  # Of events other than alerts and incidents.
    history_updates: list[Statement] = field(default_factory=list)
    history_deletes: list[Statement] = field(default_factory=list)
    settings_updates: list[Statement] = field(default_factory=list)
    matches_event: Callable[[Row], bool] = lambda event: False  # Whether an alert or incident is about what goes.
    notes: list[str] = field(default_factory=list)  # For the user.


def group_by_dataset(rows: Iterable[Row]) -> dict[str, list[Row]]:
    grouped: dict[str, list[Row]] = {}
    for row in rows:
        grouped.setdefault(row["dataset"], []).append(row)
    return grouped
