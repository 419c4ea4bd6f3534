"""Reading what every command starts from."""

from dataclasses import replace
from datetime import UTC, datetime

from dbt_assay.alerting.policies import differences
from dbt_assay.model.errors import NoHistoryError
from dbt_assay.model.privacy import Privacy
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.selection import Selection, select_datasets
from dbt_assay.store import history
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.diffs import read_diffs
from dbt_assay.store.events import read_state


def read_project_state(
    warehouse: Warehouse, selection: Selection, as_of: datetime | None = None, *, exact: bool = False
) -> ProjectState:
    history.require_readable(warehouse)
    whole, diffs = read_without_diffs(warehouse, as_of), read_diffs(warehouse)
    if not whole.datasets and not diffs:
        raise NoHistoryError(
            f"{warehouse.relation('assay_history')} holds no scan yet. Write a model such as "
            "{{ assay.scan(ref('orders')) }} and run `assay scan`."
        )
    targets = {diff.dataset for diff in diffs}
    targets |= {alert.dataset for alert in whole.events.alerts if differences.is_of_diff(alert)}
    selected = set(select_datasets(selection, {*whole.datasets, *targets}, exact=exact))
    return replace(
        whole, datasets=sorted(selected.intersection(whole.datasets)), diffs=diffs, targets=sorted(selected & targets)
    )


def read_without_diffs(warehouse: Warehouse, as_of: datetime | None) -> ProjectState:
    """Every scanned dataset, and `all_alerts`, from a history that is known to be readable."""
    scans = history.read_scans(warehouse)
    state = read_state(warehouse, dict(zip(scans["scan_id"], scans["dataset"], strict=True)))
    last = scans.drop_duplicates("dataset", keep="last")
    private = history.read_private_columns(warehouse, dict(zip(last["scan_id"], last["dataset"], strict=True)))
    privacy = Privacy.of(scans, private)
    state = replace(
        state, alerts=privacy.alerts(state.alerts), incidents=privacy.incidents(state.incidents, state.alerts)
    )
    return ProjectState(sorted(set(scans["dataset"])), scans, state, as_of or datetime.now(UTC), privacy=privacy)
