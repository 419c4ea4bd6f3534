"""The settings that dbt's own metadata leaves no doubt about."""

from collections.abc import Collection
from typing import Any

from dbt_assay.dbt.manifest import Manifest, Node, column_key, merged, own_settings, sensitive_columns


def declared_settings(node: Node, manifest: Manifest, defaults: dict[str, Any]) -> dict[str, Any]:
    """Those that the user has not set. Their columns may not exist: see `confirmed`."""
    configured = merged(defaults, own_settings(node))
    settings: dict[str, Any] = {}
    if "id" not in configured and (key := _primary_key(node, manifest)):
        settings["id"] = key[0] if len(key) == 1 else key
    event_time = node["config"].get("event_time")
    # A loader stamps a row again when it changes, so `loaded_at_field` gives freshness and no periods.
    timestamp = event_time or node.get("loaded_at_field")
    if timestamp and "timestamp" not in configured and column_key(timestamp) not in sensitive_columns(node, configured):
        settings["timestamp"] = timestamp
        if event_time and "delta" not in configured:
            settings["delta"] = True
    return settings


def confirmed(settings: dict[str, Any], columns: Collection[str]) -> dict[str, Any]:
    """Those whose columns are there. dbt also takes an expression, or a name that a whole folder or source shares."""
    present = set(map(column_key, columns))
    kept = {}
    for key, value in settings.items():
        needed = settings["timestamp"] if key == "delta" else value
        if present.issuperset(map(column_key, needed if isinstance(needed, list) else [needed])):
            kept[key] = value
    return kept


def _primary_key(node: Node, manifest: Manifest) -> list[str]:
    for constraint in node.get("constraints", []):
        if constraint["type"] == "primary_key":
            return list(constraint["columns"])
    constrained = [
        name
        for name, column in node["columns"].items()
        if any(constraint["type"] == "primary_key" for constraint in column.get("constraints", []))
    ]
    unique, filled = (
        {test["column_name"] for test in manifest.tests_of(node) if test["test_metadata"]["name"] == name}
        for name in ("unique", "not_null")
    )
    return constrained or (list(unique & filled) if len(unique & filled) == 1 else [])
