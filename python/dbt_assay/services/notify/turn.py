"""One runner at a time reads what is due, sends it and stores that, whichever machines they are on."""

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
_WAITING = "Waiting for another runner to finish sending."


def turn_to_send(target: Target, warehouse: Warehouse) -> AbstractContextManager[None]:
    """What was read before the block may be out of date in it."""
    if warehouse.dialect.is_exclusive:
        return nullcontext()
    # An open transaction keeps its hold on the views, which would stop a scan, and behind that the sender.
    warehouse.write(())
    if warehouse.dialect.has_locks:
        return target.locked("send", _WAITING)
    return _claimed(target, warehouse)


@contextmanager
def _claimed(target: Target, warehouse: Warehouse) -> Iterator[None]:
    """Each stores its claim and then looks, so of two at least one sees the other, and tries again later."""
    while True:
        claim_id = uuid4().hex
        if not read_claims(warehouse):
            with _standing(target, warehouse, claim_id):
                if read_claims(warehouse) <= {claim_id}:
                    yield
                    return
        target.progress(_WAITING)
        time.sleep(random.uniform(0, 2 * POLL_SECONDS))


@contextmanager
def _standing(target: Target, warehouse: Warehouse, claim_id: str) -> Iterator[None]:
    """The claim of a runner that dies, or cannot release it, runs out."""

    def renew() -> None:
        with target.connect_beside_dbt() as beside:
            append_claim(beside, claim_id, "held", HEARTBEAT_TIMEOUT)

    append_claim(warehouse, claim_id, "held", HEARTBEAT_TIMEOUT)
    try:
        with repeating(renew, HEARTBEAT_INTERVAL.total_seconds()):
            yield
    finally:
        with suppress(AssayError):
            append_claim(warehouse, claim_id, "released", HEARTBEAT_TIMEOUT)
