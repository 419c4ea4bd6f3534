"""The queries on how datasets are scanned: by which model, and how their periods grew."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from dbt_assay.model.frames import Columns
from dbt_assay.store.connection import Warehouse

GROWTH: Columns = {"scan_id": "text", "period": "text", "observed_at": "timestamp", "value": "double"}


def read_scan_models(warehouse: Warehouse) -> dict[str, str]:
    """The dbt id of the model that last scanned each dataset."""
    return _read_from_last_scans(warehouse, "scan_model")


def read_node_ids(warehouse: Warehouse) -> dict[str, str]:
    """The dbt id that each dataset had at its last scan."""
    return _read_from_last_scans(warehouse, "node_id")


def read_growth(warehouse: Warehouse, since: Mapping[str, datetime]) -> pd.DataFrame:
    """Every row count that a scan took of a complete period, superseded ones too. `since` is by length of period."""
    literal = warehouse.dialect.literal
    terms = (f"period = {literal(period)} and observed_at >= {literal(time)}" for period, time in since.items())
    return warehouse.select(
        GROWTH,
        f"""from {warehouse.relation("assay_history")}
        where record = 'metric' and metric = 'record_count' and segment is null and column_name is null
            and is_complete and ({" or ".join(terms)})""",
    )


def _read_from_last_scans(warehouse: Warehouse, column: str) -> dict[str, str]:
    scans = warehouse.select(
        {"dataset": "text", column: "text"}, f"from {warehouse.relation('assay_scans')} where is_latest"
    )
    return dict(zip(scans["dataset"], scans[column], strict=True))
