"""Reads the patterns and top values that the latest scans stored, for the report's Investigator page."""

from collections.abc import Collection
from typing import Any

from dbt_assay.model.errors import AssayError
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse

# The flags that `assay_values` has a column for. A value with any other flag is private, and is never stored.
STORED_FLAGS = ("date", "datetime", "number", "alphabetic", "zip_code")
_SHARED: Columns = {
    "dataset": "text",
    "scan_id": "text",
    "column_name": "text",
    "row_count": "integer",
    "share": "double",
}
_PATTERNS: Columns = {**_SHARED, "kind": "text", "pattern": "text", "is_estimate": "boolean"}
_VALUES: Columns = {
    **_SHARED,
    **dict.fromkeys(("value", "broken_rules", "compressed_pattern", "expanded_pattern"), "text"),
    **{f"is_{flag}": "boolean" for flag in STORED_FLAGS},
}


def read_patterns(warehouse: Warehouse, datasets: Collection[str]) -> list[dict[str, Any]]:
    """Returns the compressed patterns and then the expanded ones, each with the most frequent first."""
    query = f"from {warehouse.relation('assay_patterns')} where dataset in {warehouse.dialect.list(datasets)}"
    return to_records(warehouse.select(_PATTERNS, f"{query} order by kind, pattern_rank"))


def read_top_values(warehouse: Warehouse, datasets: Collection[str]) -> list[dict[str, Any]]:
    """Returns the top values, the most frequent first."""
    view = warehouse.relation("assay_values")
    if "broken_rules" not in map(str.lower, warehouse.column_names(view)):
        raise AssayError(f"The view {view} is missing or of an earlier release. Run `assay scan` to build it anew.")
    query = f"from {view} where dataset in {warehouse.dialect.list(datasets)} order by value_rank"
    return to_records(warehouse.select(_VALUES, query))
