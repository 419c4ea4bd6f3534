"""The last step of a check: sending every channel what it is owed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from dbt_assay.alerting.routing import Router
from dbt_assay.channels import sender_for
from dbt_assay.channels.delivery_store import DeliveryStore
from dbt_assay.model.config import Config
from dbt_assay.model.events import Change
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import CheckResult, Notification
from dbt_assay.services.context import Context
from dbt_assay.services.notify.lock import send_lock
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.events import append_events, read_closings
from dbt_assay.store.project_state import read_without_diffs


def notify(
    context: Context, warehouse: Warehouse, result: CheckResult, config: Config, project_state: ProjectState
) -> CheckResult:
    """Sends what is owed for every dataset, selected or not. `project_state` is as the check has just stored it."""
    if not config.channels:
        return result
    router = Router(config, project_state, read_closings(warehouse))
    store = delivery_store(warehouse, project_state, config)
    # The lock costs queries, so it is taken only if something will be sent and another runner could be sending too.
    if warehouse.dialect.is_exclusive or config.why_withheld(store.target) or not _pending(router, store):
        return replace(result, notifications=send_pending(router, store))

    with send_lock(context.target, warehouse):
        project_state = read_without_diffs(warehouse, context.as_of)
        router = Router(config, project_state, read_closings(warehouse))
        store = delivery_store(warehouse, project_state, config)
        return replace(result, notifications=send_pending(router, store))


def send_pending(router: Router, store: DeliveryStore) -> list[Notification]:
    """Serves the channels in the order of `assay.yml`. On a target that does not notify, it only describes."""
    if reason := router.config.why_withheld(store.target):
        return [replace(notification, status="withheld", reason=reason) for notification in _pending(router, store)]
    notifications: list[Notification] = []
    for name, settings in router.config.channels.items():
        notifications += sender_for(name, settings).send_pending(router, store)
    return notifications


def delivery_store(warehouse: Warehouse, project_state: ProjectState, config: Config) -> DeliveryStore:
    revisions = count(project_state.events.revision)

    def append(changes: Sequence[Change]) -> None:
        """Each call gets a revision of its own, so that a later record of a ticket replaces an earlier one."""
        if changes:
            events = replace(project_state.events, revision=next(revisions))
            append_events(warehouse, events, changes, project_state.last_scan_ids, project_state.now)

    runtime = warehouse.adapter.config
    return DeliveryStore(project_state, runtime.project_name, runtime.target_name, config.report_url, append)


def _pending(router: Router, store: DeliveryStore) -> list[Notification]:
    senders = [sender_for(name, settings) for name, settings in router.config.channels.items()]
    return [notification for sender in senders for notification in sender.pending(router, store)]
