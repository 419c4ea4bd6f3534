"""Reading the `ProjectState` that most commands start from."""

from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd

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
    state = read_without_diffs(warehouse, as_of)
    diffs = read_diffs(warehouse)
    if not state.datasets and not diffs:
        raise NoHistoryError(
            f"{warehouse.relation('assay_history')} holds no scan yet. Write a model such as "
            "{{ assay.scan(ref('orders')) }} and run `assay scan`."
        )
    diff_targets = {diff.dataset for diff in diffs}
    diff_targets |= {alert.dataset for alert in state.events.alerts if differences.is_of_diff(alert)}
    selected = set(select_datasets(selection, {*state.datasets, *diff_targets}, exact=exact))
    return replace(
        state,
        datasets=sorted(selected.intersection(state.datasets)),
        diffs=diffs,
        diff_targets=sorted(selected & diff_targets),
    )


def read_without_diffs(warehouse: Warehouse, as_of: datetime | None) -> ProjectState:
    """The state of every scanned dataset, without a query for diffs. The caller knows that history exists."""
    scans = history.read_scans(warehouse)
    events = read_state(warehouse, _dataset_by_scan(scans))
    last_scans = scans.drop_duplicates("dataset", keep="last")
    privacy = Privacy.of(scans, history.read_private_columns(warehouse, _dataset_by_scan(last_scans)))
    redacted = replace(
        events, alerts=privacy.alerts(events.alerts), incidents=privacy.incidents(events.incidents, events.alerts)
    )
    return ProjectState(sorted(set(scans["dataset"])), scans, redacted, as_of or datetime.now(UTC), privacy=privacy)


def _dataset_by_scan(scans: pd.DataFrame) -> dict[str, str]:
    return dict(zip(scans["scan_id"], scans["dataset"], strict=True))
