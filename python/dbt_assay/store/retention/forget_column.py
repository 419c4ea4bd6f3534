"""Forgets a column, with all that is computed from it: its fields, expressions, custom metrics, rules and segments."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from dbt_assay.alerting.policies import rules
from dbt_assay.model.formatting import MASKED
from dbt_assay.model.frames import to_records
from dbt_assay.model.metrics import CUSTOM
from dbt_assay.model.words import Words, column_key
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import EVENTS, HISTORY
from dbt_assay.store.retention.statements import Row, Statement, any_of, is_in, read_distinct
from dbt_assay.store.retention.stored_dataset import DatasetPlan, Settings, StoredDataset, group_by_dataset

# The settings that name columns, by their shape.
_LIST_SETTINGS = ("id", "columns", "exclude", "sensitive", "private")
_MAPPING_SETTINGS = ("filter", "expressions", "column_settings")
_SINGLE_SETTINGS = ("timestamp", "segment")
_IS_STATE = "record = 'scan' and metric = 'state'"


def plan_column(warehouse: Warehouse, datasets: Sequence[StoredDataset], column: str) -> Iterator[DatasetPlan]:
    """Plans to forget the column in each dataset that has stored it or named it in its settings."""
    rows = read_distinct(warehouse, HISTORY, {"dataset": "text", "column_name": "text"}, "column_name is not null")
    rows_by_name = group_by_dataset(rows)
    for dataset in datasets:
        stored_columns = {row["column_name"] for row in dataset.under_any_name(rows_by_name)}
        found = _ColumnInDataset(dataset, column, stored_columns)
        if found.is_mentioned():
            yield found.plan(_read_last_state(warehouse, dataset))


def _read_last_state(warehouse: Warehouse, dataset: StoredDataset) -> dict[str, Any]:
    of_last_scan = is_in(warehouse.dialect, "scan_id", set(dataset.scans["scan_id"].tail(1)))
    rows = read_distinct(warehouse, HISTORY, {"detail": "text"}, f"{of_last_scan} and {_IS_STATE}")
    return json.loads(rows[0]["detail"]) if rows else {}


@dataclass(frozen=True)
class _ColumnInDataset:
    dataset: StoredDataset
    column: str
    stored_columns: set[str]  # Every column that the dataset's history has.

    def is_mentioned(self) -> bool:
        is_in_settings = any(self._redact(settings) != settings for settings in self.dataset.all_settings.values())
        return is_in_settings or any(map(self._is_forgotten, self.stored_columns))

    def plan(self, last_state: dict[str, Any]) -> DatasetPlan:
        dataset, column, dialect = self.dataset, self.column, self.dataset.dialect
        columns = {name for name in self.stored_columns if self._is_forgotten(name)}
        of_columns = is_in(dialect, "column_name", columns)
        of_rules = f"(record = 'rule' or metric = '{rules.METRIC}') and {is_in(dialect, 'dimension', self._rules)}"
        measurements = any_of([of_columns, is_in(dialect, "metric", self._metrics), of_rules, *self._of_segments()])
        accuracies = f"event = 'accuracy' and {of_columns}"

        notes = []
        in_last_scan = list(filter(self._is_forgotten, last_state.get("columns", ())))
        if in_last_scan:
            notes.append(
                f"The next scan of {dataset.name} stores {column} again, unless the table has lost it. With "
                f"`exclude: [{column}]` it stores only the name and type, and with `sensitive: [{column}]` no value."
            )
        if self._redact(dataset.last_settings) != dataset.last_settings:
            notes.append(f"The settings of {dataset.name} name {column}, and each scan records them.")

        settings_notes, settings_updates = dataset.rewrite_settings(self._redact, columns=in_last_scan)
        return DatasetPlan(
            dataset,
            self._words,
            settings_notes=settings_notes,
            event_deletes=[Statement(EVENTS, "accuracies", f"{dataset.own_rows} and {accuracies}")],
            history_updates=[self._rewrite_states(last_state)] if last_state else [],
            history_deletes=[Statement(HISTORY, "measurements", f"{dataset.own_rows} and {measurements}")],
            settings_updates=settings_updates,
            matches_event=self._matches_event,
            notes=notes,
        )

    @cached_property
    def _keys(self) -> set[str]:
        """The keys of the column, of its nested fields and of the expressions that read it."""
        key = column_key(self.column)
        keys = {key} | {name for name in map(column_key, self.stored_columns) if name.startswith(f"{key}.")}
        for settings in self.dataset.all_settings.values():
            keys |= {column_key(name) for name, sql in settings["expressions"].items() if Words([key]).occur_in(sql)}
        return keys

    @cached_property
    def _words(self) -> Words:
        return Words(self._keys)

    @cached_property
    def _metrics(self) -> set[str]:
        return {
            CUSTOM + metric["name"] for metric in filter(self._is_read_by_metric, self.dataset.ever_listed("metrics"))
        }

    @cached_property
    def _rules(self) -> set[str]:
        return {rule["name"] for rule in filter(self._is_read_by_rule, self.dataset.ever_listed("rules"))}

    @cached_property
    def _segmented_scans(self) -> set[str]:
        """The ids of the scans in which the column was the `segment`."""
        scans, all_settings = self.dataset.scans, self.dataset.all_settings
        texts = [text for text, settings in all_settings.items() if self._is_forgotten(settings["segment"])]
        return set(scans.loc[scans["settings"].isin(texts), "scan_id"])

    def _is_forgotten(self, name: str | None) -> bool:
        return column_key(name) in self._keys

    def _is_read_by_metric(self, metric: dict[str, Any]) -> bool:
        is_named = self._is_forgotten(metric.get("column")) or self._is_forgotten(metric.get("group_by"))
        return is_named or self._words.occur_in(metric.get("sql"))

    def _is_read_by_rule(self, rule: dict[str, Any]) -> bool:
        return any(map(self._is_forgotten, [*rule["columns"], rule["lost"]]))

    def _of_segments(self) -> Iterator[str]:
        """Yields a condition on segments' rows for each unbroken run of scans that the column segmented."""
        scans = to_records(self.dataset.scans[["scan_id", "recorded_at"]])
        for is_segmented, run in groupby(scans, lambda scan: scan["scan_id"] in self._segmented_scans):
            if is_segmented:
                times = [self.dataset.dialect.literal(scan["recorded_at"]) for scan in run]
                yield f"segment is not null and recorded_at between {times[0]} and {times[-1]}"

    def _matches_event(self, event: Row) -> bool:
        return (
            self._is_forgotten(event["column_name"])
            or event["metric"] in self._metrics
            or (event["metric"] == rules.METRIC and event["dimension"] in self._rules)
            or (event["segment"] is not None and event["last_scan_id"] in self._segmented_scans)
        )

    def _rewrite_states(self, last_state: dict[str, Any]) -> Statement:
        """Each scan's state lists columns. Only the last state is ever read, so every scan gets a copy of that one."""
        dataset, literal = self.dataset, self.dataset.dialect.literal
        text = json.dumps(
            {key: self._without(value) if isinstance(value, list) else value for key, value in last_state.items()}
        )
        last_scan_at = literal(dataset.scans["recorded_at"].iloc[-1].to_pydatetime())
        condition = (
            f"{dataset.own_rows} and {_IS_STATE} and detail <> {literal(text)} and recorded_at <= {last_scan_at}"
        )
        return Statement(HISTORY, "lists of columns", condition, {"detail": text})

    def _redact(self, settings: Settings) -> Settings:
        if not settings:
            return settings
        redacted = dict(settings)
        for key in settings.keys() & _LIST_SETTINGS:
            redacted[key] = self._without(settings[key])
        for key in _MAPPING_SETTINGS:
            redacted[key] = {name: own for name, own in settings[key].items() if not self._is_forgotten(name)}
        for key in _SINGLE_SETTINGS:
            if self._is_forgotten(settings[key]):
                redacted[key] = None
        if self._words.occur_in(settings["where"]):
            redacted["where"] = MASKED
        redacted["metrics"] = [metric for metric in settings["metrics"] if not self._is_read_by_metric(metric)]
        redacted["rules"] = [rule for rule in settings["rules"] if not self._is_read_by_rule(rule)]
        return redacted

    def _without(self, names: list[str]) -> list[str]:
        return [name for name in names if not self._is_forgotten(name)]
