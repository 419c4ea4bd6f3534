"""A dataset's figures: from the snapshot where it has them, and otherwise from the warehouse."""

from collections.abc import Mapping
from datetime import datetime

import numpy as np
import pandas as pd

from dbt_assay.server.access import Access
from dbt_assay.server.refusals import Refusal
from dbt_assay.store import views

MAX_ROWS_READ = 500_000


def figures_between(
    access: Access, dataset: str, start: datetime | None, end: datetime | None, filters: Mapping[str, str]
) -> pd.DataFrame:
    """Newest first. `filters` gives the text that some columns must have, where "" stands for NULL."""
    view = access.view
    complete_since = view.content.whole_since.get(view.known_dataset(dataset))
    if complete_since is None or (start and start >= complete_since):
        return _filter(view.figures(dataset), start, end, filters)

    with access.supervisor.gateway.connect() as warehouse:
        rows = views.read_matching(warehouse, dataset, start, end, filters, MAX_ROWS_READ + 1)
    if len(rows) > MAX_ROWS_READ:
        raise Refusal(f"More than {MAX_ROWS_READ:,} rows match. Name a metric, a column or a shorter time.")
    return view.for_paging(view.project_state.privacy.figures(rows))


def _filter(
    rows: pd.DataFrame, start: datetime | None, end: datetime | None, filters: Mapping[str, str]
) -> pd.DataFrame:
    is_kept = np.ones(len(rows), bool)
    for column, text in filters.items():
        # numpy is used because pandas never finds None equal to None.
        is_kept &= np.equal(rows[column].to_numpy(), np.array(text or None, object))
    if start:
        is_kept &= (rows["observed_at"] >= start).to_numpy()
    if end:
        is_kept &= (rows["observed_at"] <= end).to_numpy()
    return rows[is_kept]
