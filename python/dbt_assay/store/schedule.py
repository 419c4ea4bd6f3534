"""The queries on how datasets are scanned: by which model, and how their periods grew."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from dbt_assay.model.frames import Columns
from dbt_assay.store.connection import Warehouse

GROWTH: Columns = {"scan_id": "text", "period": "text", "observed_at": "timestamp", "value": "double"}


def read_scan_models(warehouse: Warehouse) -> dict[str, str]:
    """The dbt id of the model that last scanned each dataset."""
    rest = f"from {warehouse.relation('assay_scans')} where is_latest"
    rows = warehouse.select({"dataset": "text", "scan_model": "text"}, rest)
    return dict(zip(rows["dataset"], rows["scan_model"], strict=True))


def read_node_ids(warehouse: Warehouse) -> dict[str, str]:
    """The dbt id of the node that each dataset was at its last scan."""
    rest = f"from {warehouse.relation('assay_scans')} where is_latest"
    rows = warehouse.select({"dataset": "text", "node_id": "text"}, rest)
    return dict(zip(rows["dataset"], rows["node_id"], strict=True))


def read_growth(warehouse: Warehouse, since: Mapping[str, datetime]) -> pd.DataFrame:
    """Every row count of an ended period, superseded ones too, from the time given for the period's length."""
    literal = warehouse.dialect.literal
    terms = (f"period = {literal(period)} and observed_at >= {literal(time)}" for period, time in since.items())
    return warehouse.select(
        GROWTH,
        f"""from {warehouse.relation("assay_history")}
        where record = 'metric' and metric = 'record_count' and segment is null and column_name is null
            and is_complete and ({" or ".join(terms)})""",
    )
