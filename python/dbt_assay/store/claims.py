"""Claims are rows of `assay_events` that stand in for the send lock on warehouses that have no locks."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from dbt_assay.store.connection import Warehouse
from dbt_assay.store.format import EVENTS
from dbt_assay.store.history import FORMAT_VERSION

CLAIM = "claim"
_COLUMNS = ("format_version", "revision", "event", "decision_id", "status", "recorded_at", "checked_at", "ends_at")


def append_claim(warehouse: Warehouse, claim_id: str, status: Literal["held", "released"], lease: timedelta) -> None:
    now = datetime.now(UTC)
    warehouse.append(EVENTS, _COLUMNS, [(FORMAT_VERSION, 0, CLAIM, claim_id, status, now, now, now + lease)])


def read_claims(warehouse: Warehouse) -> set[str]:
    """Returns the ids of the claims that are neither released nor expired."""
    rest = f"""from {warehouse.relation(EVENTS)} where event = '{CLAIM}' group by decision_id
        having max(ends_at) > {warehouse.dialect.literal(datetime.now(UTC))}
            and count(case when status = 'released' then 1 end) = 0"""
    return set(warehouse.select({"decision_id": "text"}, rest)["decision_id"])
