"""Forgetting a column, with what is computed from it: fields, expressions, custom metrics, rules and segments."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from dbt_assay.alerting.policies import rules
from dbt_assay.model.formatting import MASKED
from dbt_assay.model.frames import to_records
from dbt_assay.model.metrics import CUSTOM
from dbt_assay.model.words import Words
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import EVENTS, HISTORY
from dbt_assay.store.retention.edits import Edit, among, any_of
from dbt_assay.store.retention.recorded import Recorded, Settings, folded
from dbt_assay.store.retention.traces import Event, Trace

_LISTS = ("id", "columns", "exclude", "sensitive", "private")
_KEYED = ("filter", "expressions", "column_settings")
_NAMES = ("timestamp", "segment")


def column_traces(warehouse: Warehouse, datasets: Sequence[Recorded], column: str) -> Iterator[Trace]:
    distinct = f"select distinct dataset, column_name from {warehouse.relation(HISTORY)} where column_name is not null"
    stored: dict[str, set[str]] = {}
    for row in to_records(warehouse.select({"dataset": "text", "column_name": "text"}, f"from ({distinct}) as named")):
        stored.setdefault(row["dataset"], set()).add(row["column_name"])
    for dataset in datasets:
        known = {name for tenure in dataset.tenures for name in stored.get(tenure.name, ())}
        gone = _with_derived(dataset, folded(column), known)
        columns = {name for name in known if folded(name) in gone}
        if columns or any(_scrubbed(gone, settings) != settings for settings in dataset.settings.values()):
            yield _trace(warehouse, dataset, column, gone, columns)


def _with_derived(dataset: Recorded, column: str, known: set[str]) -> set[str]:
    expressions = [pair for settings in dataset.settings.values() for pair in settings["expressions"].items()]
    fields = {name for name in map(folded, known) if name.startswith(f"{column}.")}
    return {column, *fields, *(folded(name) for name, sql in expressions if Words([column]).are_in(sql))}


def _trace(warehouse: Warehouse, dataset: Recorded, column: str, gone: set[str], columns: set[str]) -> Trace:
    dialect, scans = warehouse.dialect, dataset.scans
    metrics = {CUSTOM + metric["name"] for metric in dataset.listed("metrics") if _metric_reads(gone, metric)}
    rule_names = {rule["name"] for rule in dataset.listed("rules") if _rule_reads(gone, rule)}
    is_segment = [folded(dataset.settings[text]["segment"]) in gone for text in scans["settings"]]
    segmented = set(scans["scan_id"][is_segment]) if len(scans) else set()
    pairs = groupby(zip(is_segment, scans["recorded_at"], strict=True), lambda pair: pair[0])
    runs = [[dialect.literal(time.to_pydatetime()) for _, time in run] for is_own, run in pairs if is_own]
    kinds = [
        among(dialect, "column_name", columns),
        among(dialect, "metric", metrics),
        f"(record = 'rule' or metric = '{rules.METRIC}') and {among(dialect, 'dimension', rule_names)}",
        *(f"segment is not null and recorded_at between {run[0]} and {run[-1]}" for run in runs),
    ]

    def is_about(event: Event) -> bool:
        return bool(
            folded(event["column_name"]) in gone
            or event["metric"] in metrics
            or (event["metric"] == rules.METRIC and event["dimension"] in rule_names)
            or (event["segment"] is not None and event["last_scan_id"] in segmented)
        )

    state = _last_state(warehouse, dataset)
    present = [name for name in state.get("columns", ()) if folded(name) in gone]
    marking, scrubbed = dataset.marking(columns=present), partial(_scrubbed, gone)
    notes = []
    if present:
        notes.append(
            f"The next scan of {dataset.name} stores {column} again, unless the table has lost it. With "
            f"`exclude: [{column}]` it stores only the name and type, and with `sensitive: [{column}]` no value."
        )
    if scrubbed(dataset.last_settings) != dataset.last_settings:
        notes.append(f"The settings of {dataset.name} name {column}, and each scan records them.")
    return Trace(
        dataset,
        Words(gone),
        marks=list(dataset.mark(marking)),
        events=[Edit(EVENTS, "accuracies", f"{dataset.own} and event = 'accuracy' and {kinds[0]}")],
        rewrites=list(_states(warehouse, dataset, state, gone)),
        deletes=[Edit(HISTORY, "measurements", f"{dataset.own} and {any_of(kinds)}")],
        settings=list(dataset.scrub(scrubbed, marking)),
        is_about=is_about,
        notes=notes,
    )


def _last_state(warehouse: Warehouse, dataset: Recorded) -> dict[str, Any]:
    last = among(warehouse.dialect, "scan_id", set(dataset.scans["scan_id"].tail(1)))
    rest = f"from {warehouse.relation(HISTORY)} where {last} and record = 'scan' and metric = 'state'"
    return next((json.loads(text) for text in warehouse.select({"detail": "text"}, rest)["detail"]), {})


def _states(warehouse: Warehouse, dataset: Recorded, state: dict[str, Any], gone: set[str]) -> Iterator[Edit]:
    """Each scan's state lists columns. Only the last is ever read, so one statement gives that to them all."""
    if state:
        lists = {key: names for key, names in state.items() if isinstance(names, list)}
        text = json.dumps(
            state | {key: [name for name in own if folded(name) not in gone] for key, own in lists.items()}
        )
        literal, last = warehouse.dialect.literal, dataset.scans["recorded_at"].iloc[-1].to_pydatetime()
        condition = f"record = 'scan' and metric = 'state' and detail <> {literal(text)}"
        condition += f" and recorded_at <= {literal(last)} and {dataset.own}"
        yield Edit(HISTORY, "lists of columns", condition, {"detail": text})


def _metric_reads(gone: set[str], metric: dict[str, Any]) -> bool:
    named = {folded(metric.get("column")), folded(metric.get("group_by"))}
    return bool(named & gone) or Words(gone).are_in(metric.get("sql"))


def _rule_reads(gone: set[str], rule: dict[str, Any]) -> bool:
    return not gone.isdisjoint(map(folded, [*rule["columns"], rule["lost"]]))


def _scrubbed(gone: set[str], settings: Settings) -> Settings:
    if not settings:
        return settings
    return settings | {
        **{key: [name for name in settings[key] if folded(name) not in gone] for key in _LISTS if key in settings},
        **{key: {name: own for name, own in settings[key].items() if folded(name) not in gone} for key in _KEYED},
        **{key: None for key in _NAMES if folded(settings[key]) in gone},
        **({"where": MASKED} if Words(gone).are_in(settings["where"]) else {}),
        "metrics": [metric for metric in settings["metrics"] if not _metric_reads(gone, metric)],
        "rules": [rule for rule in settings["rules"] if not _rule_reads(gone, rule)],
    }
