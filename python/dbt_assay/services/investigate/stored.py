"""The Investigator from history: the patterns and top values that the latest scans stored."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from dbt_assay.model.errors import AssayError
from dbt_assay.model.frames import Columns
from dbt_assay.model.investigations import ColumnInvestigation, Pattern
from dbt_assay.model.privacy import Privacy
from dbt_assay.services.investigate.scores import CountedValue, scored
from dbt_assay.store.connection import Warehouse

# A value with any other flag is private, and never stored.
_FLAGS = ("date", "datetime", "number", "alphabetic", "zip_code")
_PATTERNS: Columns = {
    "kind": "text",
    "pattern": "text",
    "row_count": "integer",
    "share": "double",
    "is_estimate": "boolean",
}
_VALUES: Columns = {
    "value": "text",
    "row_count": "integer",
    "share": "double",
    "broken_rules": "text",
    "compressed_pattern": "text",
    "expanded_pattern": "text",
    **{f"is_{flag}": "boolean" for flag in _FLAGS},
}


def stored_investigations(
    warehouse: Warehouse, datasets: Collection[str], privacy: Privacy
) -> dict[str, list[ColumnInvestigation]]:
    """For each dataset, the columns that have patterns or values, in order of name."""
    if not datasets:
        return {}
    view = warehouse.relation("assay_values")
    if "broken_rules" not in map(str.lower, warehouse.column_names(f"select * from {view} where 1 = 0")):
        raise AssayError(f"The view {view} is missing or of an earlier release. Run `assay scan` to build it anew.")

    def read(model: str, columns: Columns, order: str) -> Iterator[tuple[Any, ...]]:
        frame = warehouse.select(
            {"dataset": "text", "scan_id": "text", "column_name": "text", **columns},
            f"from {warehouse.relation(model)} where dataset in {warehouse.dialect.list(datasets)} order by {order}",
        )
        return zip(*(frame[name].tolist() for name in frame), strict=True)

    patterns: defaultdict[tuple[str, str], list[Pattern]] = defaultdict(list)
    for dataset, scan_id, column, *fields in read("assay_patterns", _PATTERNS, "kind, pattern_rank"):
        pattern = Pattern(*fields)
        if not privacy.reveals(scan_id, None, column, f"{pattern.kind}_pattern", pattern.pattern):
            patterns[dataset, column].append(pattern)
    values: defaultdict[tuple[str, str], list[CountedValue]] = defaultdict(list)
    for dataset, scan_id, column, value, rows, share, rules, compressed, expanded, *passes in read(
        "assay_values", _VALUES, "value_rank"
    ):
        if privacy.reveals(scan_id, None, column, "top_value", value):
            continue
        flags = [flag for flag, is_set in zip(_FLAGS, passes, strict=True) if is_set]
        broken = json.loads(rules) if rules else []
        values[dataset, column].append(CountedValue(value, rows, share, broken, flags, compressed, expanded))

    found: dict[str, list[ColumnInvestigation]] = {dataset: [] for dataset in datasets}
    for key in sorted(patterns.keys() | values.keys()):
        found[key[0]].append(ColumnInvestigation(key[1], patterns[key], scored(values[key], patterns[key])))
    return found
