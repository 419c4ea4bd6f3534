"""The counts that diff models have stored."""

from typing import Any

from dbt_assay.model.diffs import Diff
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.store.connection import Warehouse

_COUNTS: Columns = {
    "detail": "text",
    "dataset": "text",
    "project": "text",
    "dimension": "text",
    "scan_id": "text",
    "scanned_at": "timestamp",
    "recorded_at": "timestamp",
    "metric": "text",
    "column_name": "text",
    "value": "double",
}


def read_diffs(warehouse: Warehouse) -> list[Diff]:
    """The newest run of each diff model. If a model now compares other datasets, its old pair is not returned."""
    counts = warehouse.select(
        _COUNTS,
        f"""from (
            select
                {", ".join(_COUNTS)},
                rank() over (partition by detail order by recorded_at desc, scan_id) as recency
            from {warehouse.relation("assay_history")}
            where record = 'diff'
        ) as counts where recency = 1 order by detail""",
    )
    by_model: dict[str, list[dict[str, Any]]] = {}
    for row in to_records(counts):
        by_model.setdefault(row["detail"], []).append(row)
    return [_to_diff(rows) for rows in by_model.values()]


def _to_diff(rows: list[dict[str, Any]]) -> Diff:
    """Each row has one count, and repeats what describes the run."""
    run = rows[0]
    counts = {(row["metric"], row["column_name"]): int(row["value"] or 0) for row in rows}
    return Diff(
        model_id=run["detail"],
        source=run["dimension"],
        dataset=run["dataset"],
        project=run["project"],
        scan_id=run["scan_id"],
        scanned_at=run["scanned_at"],
        recorded_at=run["recorded_at"],
        new=counts.get(("diff_new", None), 0),
        missing=counts.get(("diff_missing", None), 0),
        changed=counts.get(("diff_changed", None), 0),
        columns=counts.get(("diff_columns", None), 0),
        changed_by_column={
            column: count for (metric, column), count in counts.items() if metric == "diff_changed" and column and count
        },
    )
