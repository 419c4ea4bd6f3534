"""The send lock. Its holder reads what is owed, sends it and stores that, while runners on other machines wait."""

import random
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from uuid import uuid4

from dbt_assay.jobs.background import repeating
from dbt_assay.jobs.job import HEARTBEAT_INTERVAL, HEARTBEAT_TIMEOUT
from dbt_assay.model.errors import AssayError
from dbt_assay.services.target import Target
from dbt_assay.store.claims import append_claim, read_claims
from dbt_assay.store.connection import Warehouse

POLL_SECONDS = 4.0
_WAITING_MESSAGE = "Waiting for another runner to finish sending."


def send_lock(target: Target, warehouse: Warehouse) -> AbstractContextManager[None]:
    """Another runner may send while this one waits, so read the state again inside the block."""
    if warehouse.dialect.is_exclusive:
        return nullcontext()
    # Commit before waiting. An open transaction keeps its locks on the views, which would block a scan, and the
    # runner that is sending would then queue behind that scan.
    warehouse.write(())
    if warehouse.dialect.has_locks:
        return target.locked("send", _WAITING_MESSAGE)
    return _lock_by_claims(target, warehouse)


@contextmanager
def _lock_by_claims(target: Target, warehouse: Warehouse) -> Iterator[None]:
    """Each runner stores its claim before it looks for others. Of two, at least one sees the other and backs off."""
    while True:
        if not read_claims(warehouse):
            with _claim(target, warehouse) as claim_id:
                if read_claims(warehouse) <= {claim_id}:
                    yield
                    return
        target.progress(_WAITING_MESSAGE)
        time.sleep(random.uniform(0, 2 * POLL_SECONDS))


@contextmanager
def _claim(target: Target, warehouse: Warehouse) -> Iterator[str]:
    """Stores a claim and keeps renewing it. If the runner dies or cannot release the claim, it expires."""
    claim_id = uuid4().hex

    def renew() -> None:
        with target.connect_beside_dbt() as second_connection:
            append_claim(second_connection, claim_id, "held", HEARTBEAT_TIMEOUT)

    append_claim(warehouse, claim_id, "held", HEARTBEAT_TIMEOUT)
    try:
        with repeating(renew, HEARTBEAT_INTERVAL.total_seconds()):
            yield claim_id
    finally:
        with suppress(AssayError):
            append_claim(warehouse, claim_id, "released", HEARTBEAT_TIMEOUT)
