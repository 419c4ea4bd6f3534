"""Investigates columns from history, with the patterns and top values that the latest scans stored."""

import json
from collections import defaultdict
from collections.abc import Collection

from dbt_assay.model.investigations import ColumnInvestigation, Pattern
from dbt_assay.model.privacy import Privacy
from dbt_assay.services.investigate.scores import CountedValue, score_values
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.investigations import STORED_FLAGS, read_patterns, read_top_values


def stored_investigations(
    warehouse: Warehouse, datasets: Collection[str], privacy: Privacy
) -> dict[str, list[ColumnInvestigation]]:
    """Returns for each dataset the columns that have patterns or values, in order of name."""
    if not datasets:
        return {}

    values: defaultdict[tuple[str, str], list[CountedValue]] = defaultdict(list)
    for row in read_top_values(warehouse, datasets):
        if not privacy.reveals(row["scan_id"], None, row["column_name"], "top_value", row["value"]):
            value = CountedValue(
                row["value"],
                row["row_count"],
                row["share"],
                broken_rules=json.loads(row["broken_rules"]) if row["broken_rules"] else [],
                flags=[flag for flag in STORED_FLAGS if row[f"is_{flag}"]],
                compressed_pattern=row["compressed_pattern"],
                expanded_pattern=row["expanded_pattern"],
            )
            values[row["dataset"], row["column_name"]].append(value)

    patterns: defaultdict[tuple[str, str], list[Pattern]] = defaultdict(list)
    for row in read_patterns(warehouse, datasets):
        if not privacy.reveals(row["scan_id"], None, row["column_name"], f"{row['kind']}_pattern", row["pattern"]):
            pattern = Pattern(row["kind"], row["pattern"], row["row_count"], row["share"], row["is_estimate"])
            patterns[row["dataset"], row["column_name"]].append(pattern)

    investigations: dict[str, list[ColumnInvestigation]] = {dataset: [] for dataset in datasets}
    for dataset, column in sorted(patterns.keys() | values.keys()):
        own_patterns = patterns[dataset, column]
        scored = score_values(values[dataset, column], own_patterns)
        investigations[dataset].append(ColumnInvestigation(column, own_patterns, scored))
    return investigations
