"""Takes a scan's `id`, `timestamp` and `delta` from dbt's own metadata, where that leaves no doubt."""

from collections.abc import Collection
from typing import Any

from dbt_assay.dbt.manifest import Manifest, Node, own_settings, spellings
from dbt_assay.dbt.project import load_config
from dbt_assay.model.words import column_key
from dbt_assay.services.context import Context
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.init.scan_models import ScanModel
from dbt_assay.services.scan.validation import validate_nodes
from dbt_assay.store.connection import connect


def read_declared_settings(
    context: Context, datasets: list[Node], manifest: Manifest, result: InitResult
) -> dict[str, dict[str, Any]]:
    """Returns settings by node id. The warehouse is asked only for column names, and only if dbt declares a column."""
    defaults = context.target.assay_defaults()
    declared = {node["unique_id"]: _declared(node, manifest, defaults) for node in datasets}
    if not any(declared.values()):
        return declared
    context.progress("Looking up columns")
    with connect(load_config(context.invocation), {}) as warehouse:
        for node in datasets:
            if settings := declared[node["unique_id"]]:
                columns = warehouse.column_names(node["relation_name"])
                declared[node["unique_id"]] = _with_existing_columns(settings, columns)
                if not columns:
                    result.notes.append(
                        f"{manifest.label(node)} cannot be read on this target, so its scan has no settings. "
                        "Build it before you scan."
                    )
    return declared


def drop_private_timestamps(context: Context, models: list[ScanModel], result: InitResult) -> list[ScanModel]:
    """Takes `timestamp` and `delta` out of the models whose timestamp is private, and returns those models.

    A delta scan refuses a private timestamp. Only the macros know which columns are private, so the models must be
    written already: they are compiled as `assay validate` compiles them.
    """
    dated = [model for model in models if "timestamp" in model.settings]
    if not dated:
        return []
    private = validate_nodes(context, (), [model.name for model in dated]).private
    changed = []
    for model in dated:
        timestamp = model.settings["timestamp"]
        # History may know a dataset by any spelling of its name.
        names = {name for node in model.datasets for name in (node["name"], *spellings(node))}
        reasons = [
            reason
            for name in sorted(names & private.keys())
            for column, reason in private[name].items()
            if column_key(column) == column_key(timestamp)
        ]
        if reasons:
            model.settings = {key: value for key, value in model.settings.items() if key not in ("timestamp", "delta")}
            result.notes.append(f'{model.name} has no timestamp: "{timestamp}" is private because {reasons[0]}.')
            changed.append(model)
    return changed


def _declared(node: Node, manifest: Manifest, defaults: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings that dbt declares and the user has not set."""
    configured = defaults | own_settings(node)
    settings: dict[str, Any] = {}
    if "id" not in configured and (key := _primary_key(node, manifest)):
        settings["id"] = key[0] if len(key) == 1 else key
    event_time = node["config"].get("event_time")
    timestamp = event_time or node.get("loaded_at_field")
    if timestamp and "timestamp" not in configured:
        settings["timestamp"] = timestamp
        # A loader stamps a row again when it changes, so `loaded_at_field` gives freshness but no periods.
        if event_time and "delta" not in configured:
            settings["delta"] = True
    return settings


def _with_existing_columns(settings: dict[str, Any], columns: Collection[str]) -> dict[str, Any]:
    """Keeps the settings whose columns exist. dbt also accepts an expression, or one name for a whole source."""
    existing = set(map(column_key, columns))
    kept = {}
    for key, value in settings.items():
        named = settings["timestamp"] if key == "delta" else value
        if existing.issuperset(map(column_key, named if isinstance(named, list) else [named])):
            kept[key] = value
    return kept


def _primary_key(node: Node, manifest: Manifest) -> list[str]:
    """Returns the columns of a `primary_key` constraint, or else the only column tested `unique` and `not_null`."""
    for constraint in node.get("constraints", []):
        if constraint["type"] == "primary_key":
            return list(constraint["columns"])
    constrained = [
        name
        for name, column in node["columns"].items()
        if any(constraint["type"] == "primary_key" for constraint in column.get("constraints", []))
    ]
    if constrained:
        return constrained

    def tested(test_name: str) -> set[str]:
        return {test["column_name"] for test in manifest.tests_of(node) if test["test_metadata"]["name"] == test_name}

    candidates = list(tested("unique") & tested("not_null"))
    return candidates if len(candidates) == 1 else []
