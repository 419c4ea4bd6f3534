"""Forgetting a value: as a top value, a pattern, a segment, a group, an extreme, or part of a setting."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

from dbt_assay.model.formatting import MASKED, names, quoted
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.metrics import CUSTOM
from dbt_assay.model.words import Words
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.format import HISTORY
from dbt_assay.store.retention.edits import Edit, among, any_of
from dbt_assay.store.retention.recorded import Recorded, Settings, folded
from dbt_assay.store.retention.traces import Event, Trace

# The mean and the sum are the value itself where it is the only one.
_EXTREMES, _CUSTOM_EXTREMES = ("min", "max", "mean", "sum"), ("min", "max", "median", "avg", "sum", None)
_PATTERNS = ("expanded_pattern", "compressed_pattern")
_FIGURES = ("value", "latest_value", "expected", "lower_bound", "upper_bound")
_SIGHTINGS: Columns = {
    **dict.fromkeys(("dataset", "record", "column_name", "metric", "detail"), "text"),
    **dict.fromkeys(("is_segment", "is_dimension", "is_figure"), "boolean"),
}


@dataclass(frozen=True)
class Spellings:
    texts: frozenset[str]  # As given, and as history spells it.
    numbers: frozenset[float]  # A time is its epoch seconds.

    @classmethod
    def of(cls, value: str) -> Self:
        texts, numbers = {value}, set()
        with suppress(ValueError):
            if math.isfinite(number := float(value)):
                numbers.add(number)
                texts |= {repr(number).removesuffix(".0")} if "." in value else set()
        with suppress(ValueError, OverflowError):
            if "-" in value and not numbers:
                time = datetime.fromisoformat(value)
                time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
                numbers.add(time.timestamp())
                texts.add(f"{time:%Y-%m-%dT%H:%M:%S.%f}".rstrip("0").rstrip("."))
        return cls(frozenset(texts), frozenset(numbers))

    @property
    def listing_metrics(self) -> tuple[str, ...]:
        """A pattern spells out a value that has no letter or digit."""
        is_own_pattern = not any(character.isalnum() for text in self.texts for character in text)
        return ("top_value", *(_PATTERNS if is_own_pattern else ()))

    def has(self, setting: Any) -> bool:
        text = str(setting).lower() if isinstance(setting, bool) else str(setting)
        return setting is not None and text in self.texts


def value_traces(warehouse: Warehouse, datasets: Sequence[Recorded], column: str | None, value: str) -> Iterator[Trace]:
    """With `column`, only where it is a value of that one."""
    spellings = Spellings.of(value)
    sightings: dict[str, list[dict[str, Any]]] = {}
    for row in _sightings(warehouse, spellings):
        sightings.setdefault(row["dataset"], []).append(row)
    for dataset in datasets:
        own = [row for tenure in dataset.tenures for row in sightings.get(tenure.name, ())]
        yield _trace(warehouse.dialect, dataset, column, spellings, own)


def _sightings(warehouse: Warehouse, spellings: Spellings) -> list[dict[str, Any]]:
    """The series that may hold the value, and the descriptions of rules."""
    dialect = warehouse.dialect
    tests = {
        "is_segment": among(dialect, "segment", spellings.texts),
        "is_dimension": among(dialect, "dimension", spellings.texts),
        "is_figure": among(dialect, "value", spellings.numbers),
    }
    flags = ", ".join(f"coalesce({test}, false) as {name}" for name, test in tests.items())
    rest = f"""from (
            select distinct dataset, record, column_name, metric, case when record = 'rule' then detail end as detail,
                {flags}
            from {warehouse.relation(HISTORY)} where record = 'rule' or {any_of(tests.values())}
        ) as sightings"""
    return to_records(warehouse.select(_SIGHTINGS, rest))


def _trace(
    dialect: Dialect, dataset: Recorded, column: str | None, spellings: Spellings, sightings: list[dict[str, Any]]
) -> Trace:
    def is_meant(name: str | None) -> bool:
        return column is None or folded(name) == folded(column)

    words, custom = Words(spellings.texts), dataset.listed("metrics")
    segments = {own["segment"] for own in dataset.settings.values() if own["segment"] and is_meant(own["segment"])}
    groups = {CUSTOM + each["name"]: each["group_by"] for each in custom if each.get("group_by")}
    groups = {metric: name for metric, name in groups.items() if is_meant(name)}
    extremes = {
        CUSTOM + each["name"]
        for each in custom
        if each.get("aggregate") in _CUSTOM_EXTREMES and (each.get("sql") or is_meant(each.get("column")))
    }

    def is_extreme(row: dict[str, Any]) -> bool:
        return row["metric"] in extremes or (row["metric"] in _EXTREMES and is_meant(row["column_name"]))

    named = [row for row in sightings if row["is_dimension"] and row["column_name"] and is_meant(row["column_name"])]
    listed = [row for row in named if row["record"] == "metric" and row["metric"] in spellings.listing_metrics]
    labelled = {row["column_name"] for row in named if row["record"] == "label"}
    grouped = {row["metric"] for row in sightings if row["is_dimension"]} & groups.keys()
    figures = [row for row in sightings if row["is_figure"] and row["record"] == "metric" and is_extreme(row)]
    has_segment = bool(segments) and any(row["is_segment"] for row in sightings)
    is_dimension = among(dialect, "dimension", spellings.texts)
    kinds = [
        *([among(dialect, "segment", spellings.texts)] if has_segment else []),
        *(f"{is_dimension} and record = 'label' and column_name = {dialect.literal(name)}" for name in labelled),
        *(f"{is_dimension} and metric = {dialect.literal(metric)}" for metric in grouped),
        *(f"{is_dimension} and {_series(dialect, row)}" for row in listed),
        *(f"{among(dialect, 'value', spellings.numbers)} and {_series(dialect, row)}" for row in figures),
    ]

    def is_about(event: Event) -> bool:
        is_of_column = event["metric"] in groups or (event["column_name"] and is_meant(event["column_name"]))
        is_named = event["dimension"] in spellings.texts or any(
            quoted(text) in (event["message"] or "") for text in spellings.texts
        )
        return bool(
            (segments and event["segment"] in spellings.texts)
            or (is_of_column and is_named)
            or (is_extreme(event) and not spellings.numbers.isdisjoint(event[name] for name in _FIGURES))
        )

    marking = dataset.marking(series={(row["column_name"] or "", row["metric"]) for row in [*listed, *figures]})
    scrubbed = partial(_scrubbed, spellings)
    holders = {row["column_name"] for row in [*listed, *figures] if row["column_name"]} | labelled
    holders |= {*(segments if has_segment else ()), *(groups[metric] for metric in grouped)}
    notes = []
    if kinds:
        advice = f" To prevent that, add to its setting `sensitive`: {names(sorted(holders))}." if holders else ""
        notes.append(f"The next scan of {dataset.name} stores the value again if its rows still hold it.{advice}")
    if scrubbed(dataset.last_settings) != dataset.last_settings:
        notes.append(f"The settings of {dataset.name} spell out the value, and each scan records them.")
    descriptions = {row["detail"] for row in sightings if words.are_in(row["detail"])}
    is_rule = f"{dataset.own} and record = 'rule'"
    return Trace(
        dataset,
        words,
        marks=list(dataset.mark(marking)),
        rewrites=[
            Edit(HISTORY, "descriptions", f"{is_rule} and detail = {dialect.literal(text)}", {"detail": struck})
            for text in sorted(descriptions)
            if (struck := words.struck(text)) != text
        ],
        deletes=[Edit(HISTORY, "measurements", f"{dataset.own} and {any_of(sorted(set(kinds)))}")] if kinds else [],
        settings=list(dataset.scrub(scrubbed, marking)),
        is_about=is_about,
        notes=notes,
    )


def _series(dialect: Dialect, row: dict[str, Any]) -> str:
    column = f"= {dialect.literal(row['column_name'])}" if row["column_name"] else "is null"
    return f"metric = {dialect.literal(row['metric'])} and column_name {column}"


def _scrubbed(spellings: Spellings, settings: Settings) -> Settings:
    def values(given: list[Any]) -> list[Any]:
        return [MASKED if spellings.has(each) else each for each in given]

    def sql(text: str | None) -> str | None:
        return MASKED if Words(spellings.texts).are_in(text) else text

    def placeholders(own: Settings) -> Settings:
        return own | ({"empty_values": values(own["empty_values"])} if own.get("empty_values") else {})

    if not settings:
        return settings
    return placeholders(settings) | {
        "where": sql(settings["where"]),
        "filter": {name: values(allowed) for name, allowed in settings["filter"].items()},
        "expressions": {name: sql(text) for name, text in settings["expressions"].items()},
        "column_settings": {name: placeholders(own) for name, own in settings["column_settings"].items()},
        "metrics": [
            metric | {key: sql(metric[key]) for key in ("sql", "description") if key in metric}
            for metric in settings["metrics"]
        ],
    }
