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
    access: Access, dataset: str, start: datetime | None, end: datetime | None, equal: Mapping[str, str]
) -> pd.DataFrame:
    """Newest first. `equal` gives the text of some columns, where "" stands for NULL."""
    view = access.view
    content, dataset = view.content, view.dataset(dataset)
    since = content.whole_since.get(dataset)
    if since is None or (start and start >= since):
        rows = view.figures(dataset)
        is_kept = np.ones(len(rows), bool)
        for name, text in equal.items():
            is_kept &= np.equal(rows[name].to_numpy(), np.array(text or None, object))
        if start:
            is_kept &= (rows["observed_at"] >= start).to_numpy()
        if end:
            is_kept &= (rows["observed_at"] <= end).to_numpy()
        return rows[is_kept]
    with access.supervisor.cache.connected() as warehouse:
        rows = views.read_matching(warehouse, dataset, start, end, equal, MAX_ROWS_READ + 1)
    if len(rows) > MAX_ROWS_READ:
        raise Refusal(f"More than {MAX_ROWS_READ:,} rows match. Name a metric, a column or a shorter time.")
    return view.in_order(content.project_state.privacy.figures(rows))
