"""Forgets a value wherever history has it: as a top value, a pattern, a segment, a group, a figure or in a setting."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

from dbt_assay.model.formatting import MASKED, names, quoted
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.metrics import CUSTOM, METRICS
from dbt_assay.model.privacy import PATTERN_METRICS, only_counts
from dbt_assay.model.words import Words, column_key
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.statements import Row, Statement, any_of, is_in
from dbt_assay.store.retention.stored_dataset import DatasetPlan, Settings, StoredDataset, group_by_dataset

# A metric that counts rows reveals a value in its dimension, as `top_value` does. Any other reveals it in its figure.
_REVEALED_IN_DIMENSION = {name for name, metric in METRICS.items() if metric.reveals_value and metric.unit == "count"}
_REVEALED_IN_FIGURE = {name for name, metric in METRICS.items() if metric.reveals_value and metric.unit != "count"}
_ALERT_FIGURES = ("value", "latest_value", "expected", "lower_bound", "upper_bound")
_MATCHES: Columns = {
    **dict.fromkeys(("dataset", "record", "column_name", "metric", "detail"), "text"),
    **dict.fromkeys(("in_segment", "in_dimension", "in_figure"), "boolean"),
}


@dataclass(frozen=True)
class _Spellings:
    """The forms in which history may hold a value."""

    texts: frozenset[str]
    numbers: frozenset[float]  # History holds a time as its epoch seconds.

    @classmethod
    def of(cls, value: str) -> Self:
        texts, numbers = {value}, set()
        with suppress(ValueError):
            if math.isfinite(number := float(value)):
                numbers.add(number)
                if "." in value:
                    texts.add(repr(number).removesuffix(".0"))
        with suppress(ValueError, OverflowError):
            if "-" in value and not numbers:
                time = datetime.fromisoformat(value)
                time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
                numbers.add(time.timestamp())
                texts.add(f"{time:%Y-%m-%dT%H:%M:%S.%f}".rstrip("0").rstrip("."))
        return cls(frozenset(texts), frozenset(numbers))

    @cached_property
    def words(self) -> Words:
        return Words(self.texts)

    @cached_property
    def dimension_metrics(self) -> set[str]:
        """The metrics whose dimension may be the value. A value without a letter or a digit is its own pattern."""
        if any(character.isalnum() for text in self.texts for character in text):
            return _REVEALED_IN_DIMENSION
        return _REVEALED_IN_DIMENSION.union(PATTERN_METRICS)

    def redact(self, settings: Settings) -> Settings:
        """Masks the value in filters and `empty_values`, and any SQL or description that mentions it."""
        if not settings:
            return settings
        return self._mask_empty_values(settings) | {
            "where": self._mask_text(settings["where"]),
            "filter": {name: self._mask_items(allowed) for name, allowed in settings["filter"].items()},
            "expressions": {name: self._mask_text(sql) for name, sql in settings["expressions"].items()},
            "column_settings": {
                name: self._mask_empty_values(own) for name, own in settings["column_settings"].items()
            },
            "metrics": [
                metric | {key: self._mask_text(metric[key]) for key in ("sql", "description") if key in metric}
                for metric in settings["metrics"]
            ],
        }

    def _mask_empty_values(self, settings: Settings) -> Settings:
        if not settings.get("empty_values"):
            return settings
        return settings | {"empty_values": self._mask_items(settings["empty_values"])}

    def _mask_items(self, items: list[Any]) -> list[Any]:
        def is_the_value(item: Any) -> bool:
            text = str(item).lower() if isinstance(item, bool) else str(item)
            return item is not None and text in self.texts

        return [MASKED if is_the_value(item) else item for item in items]

    def _mask_text(self, text: str | None) -> str | None:
        return MASKED if self.words.occur_in(text) else text


def plan_value(
    warehouse: Warehouse, datasets: Sequence[StoredDataset], value: str, column: str | None
) -> Iterator[DatasetPlan]:
    """Plans to forget the value in every column or, if `column` is given, only in that one."""
    spellings = _Spellings.of(value)
    matches = group_by_dataset(_read_matches(warehouse, spellings))
    for dataset in datasets:
        yield _ValueInDataset(dataset, spellings, column).plan(dataset.under_any_name(matches))


def _read_matches(warehouse: Warehouse, spellings: _Spellings) -> list[Row]:
    """Returns each series that has the value in some field, whatever it means there, and every rule's description."""
    tests = {
        "in_segment": is_in(warehouse.dialect, "segment", spellings.texts),
        "in_dimension": is_in(warehouse.dialect, "dimension", spellings.texts),
        "in_figure": is_in(warehouse.dialect, "value", spellings.numbers),
    }
    flags = ", ".join(f"coalesce({test}, false) as {name}" for name, test in tests.items())
    query = f"""from (
            select distinct
                dataset, record, column_name, metric, case when record = 'rule' then detail end as detail, {flags}
            from {warehouse.relation(HISTORY)}
            where record = 'rule' or {any_of(tests.values())}
        ) as found"""
    return to_records(warehouse.select(_MATCHES, query))


@dataclass(frozen=True)
class _ValueInDataset:
    dataset: StoredDataset
    value: _Spellings
    column: str | None

    def plan(self, matches: list[Row]) -> DatasetPlan:
        dataset = self.dataset
        conditions: set[str] = set()
        columns: set[str] = set()
        series: set[tuple[str, str]] = set()
        for match in matches:
            for condition, source_columns, loses_a_point in self._occurrences(match):
                conditions.add(condition)
                columns |= source_columns
                if loses_a_point:
                    series.add((match["column_name"] or "", match["metric"]))

        notes, deletes = [], []
        if conditions:
            deletes.append(Statement(HISTORY, "measurements", f"{dataset.own_rows} and {any_of(sorted(conditions))}"))
            advice = f" To prevent that, add to its setting `sensitive`: {names(sorted(columns))}." if columns else ""
            notes.append(f"The next scan of {dataset.name} stores the value again if its rows still hold it.{advice}")
        if self.value.redact(dataset.last_settings) != dataset.last_settings:
            notes.append(f"The settings of {dataset.name} spell out the value, and each scan records them.")

        settings_notes, settings_updates = dataset.rewrite_settings(self.value.redact, series=series)
        return DatasetPlan(
            dataset,
            self.value.words,
            settings_notes=settings_notes,
            history_updates=list(self._redact_rule_descriptions(matches)),
            history_deletes=deletes,
            settings_updates=settings_updates,
            matches_event=self._matches_event,
            notes=notes,
        )

    def _occurrences(self, match: Row) -> Iterator[tuple[str, set[str], bool]]:
        """Yields each way in which a match really is the value, and not a count or a name that looks like it.

        Each has the condition for its rows, the columns that the value came from, and whether a series loses a point.
        """
        dialect, column, metric = self.dataset.dialect, match["column_name"], match["metric"]
        in_dimension = is_in(dialect, "dimension", self.value.texts)
        of_column = f"column_name = {dialect.literal(column)}" if column else "column_name is null"
        of_series = f"metric = {dialect.literal(metric)} and {of_column}"

        if match["in_segment"] and self._segment_columns:
            yield is_in(dialect, "segment", self.value.texts), self._segment_columns, False
        if match["in_dimension"] and metric in self._group_columns:
            yield f"{in_dimension} and metric = {dialect.literal(metric)}", {self._group_columns[metric]}, False
        if match["in_dimension"] and column and self._is_selected(column):
            if match["record"] == "label":
                yield f"{in_dimension} and record = 'label' and {of_column}", {column}, False
            elif match["record"] == "metric" and metric in self.value.dimension_metrics:
                yield f"{in_dimension} and {of_series}", {column}, True
        if match["in_figure"] and match["record"] == "metric" and self._figure_reveals_value(match):
            in_figure = is_in(dialect, "value", self.value.numbers)
            yield f"{in_figure} and {of_series}", {column} if column else set(), True

    def _matches_event(self, event: Row) -> bool:
        texts, column = self.value.texts, event["column_name"]
        if self._segment_columns and event["segment"] in texts:
            return True
        is_selected = event["metric"] in self._group_columns or (column and self._is_selected(column))
        is_quoted = any(quoted(text) in (event["message"] or "") for text in texts)
        if is_selected and (event["dimension"] in texts or is_quoted):
            return True
        return self._figure_reveals_value(event) and any(event[name] in self.value.numbers for name in _ALERT_FIGURES)

    def _redact_rule_descriptions(self, matches: list[Row]) -> Iterator[Statement]:
        for text in sorted({match["detail"] for match in matches if match["detail"]}):
            if (redacted := self.value.words.redact(text)) != text:
                has_text = f"record = 'rule' and detail = {self.dataset.dialect.literal(text)}"
                yield Statement(
                    HISTORY, "descriptions", f"{self.dataset.own_rows} and {has_text}", {"detail": redacted}
                )

    def _is_selected(self, column: str | None) -> bool:
        return self.column is None or column_key(column) == column_key(self.column)

    def _figure_reveals_value(self, row: Row) -> bool:
        if row["metric"] in _REVEALED_IN_FIGURE:
            return self._is_selected(row["column_name"])
        return row["metric"] in self._revealing_custom_metrics

    @cached_property
    def _segment_columns(self) -> set[str]:
        """The selected columns that have ever been the dataset's `segment`."""
        segments = {settings["segment"] for settings in self.dataset.all_settings.values()}
        return {column for column in segments if column and self._is_selected(column)}

    @cached_property
    def _group_columns(self) -> dict[str, str]:
        """The `group_by` of each custom metric that is grouped by a selected column."""
        metrics = self.dataset.ever_listed("metrics")
        groups = {CUSTOM + metric["name"]: metric["group_by"] for metric in metrics if metric.get("group_by")}
        return {metric: column for metric, column in groups.items() if self._is_selected(column)}

    @cached_property
    def _revealing_custom_metrics(self) -> set[str]:
        """The custom metrics whose figure may be a value of a selected column. One that is SQL may read any column."""
        return {
            CUSTOM + metric["name"]
            for metric in self.dataset.ever_listed("metrics")
            if not only_counts(metric) and (metric.get("sql") or self._is_selected(metric.get("column")))
        }
