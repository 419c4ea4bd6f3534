"""What the warehouse held when it was last read, and each user's view of that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any

import pandas as pd

from dbt_assay.jobs.job import Job
from dbt_assay.model.alerts import Alert, digest
from dbt_assay.model.project_state import ProjectState
from dbt_assay.server.refusals import NotFound
from dbt_assay.server.scope import within
from dbt_assay.services.report.content import Content
from dbt_assay.services.report.dataset import dataset_page, is_diff_count
from dbt_assay.services.report.document import as_json
from dbt_assay.services.report.summary import summary


@dataclass(frozen=True)
class View:
    """Whatever is worked out from the content is kept, since it cannot change."""

    content: Content

    @property
    def project_state(self) -> ProjectState:
        return self.content.project_state

    @cached_property
    def summary(self) -> dict[str, Any]:
        return summary(self.content)

    @cached_property
    def summary_json(self) -> bytes:
        return as_json(self.summary)

    @cached_property
    def page_json(self) -> Callable[[str], bytes]:
        return cache(lambda dataset: as_json(dataset_page(self.content, self.dataset(dataset))))

    @cached_property
    def version(self) -> str:
        """Changes whenever the pages may have."""
        return digest(str(self.project_state.now), str(self.project_state.events.revision), str(self.content.extent))

    @cached_property
    def figures(self) -> Callable[[str], pd.DataFrame]:
        return cache(lambda dataset: self.in_order(self.content.figures[dataset]))

    def in_order(self, figures: pd.DataFrame) -> pd.DataFrame:
        """Newest first, in an order that paging can rely on. A diff's counts name its source, which may be hidden."""
        sources = {diff.source for diff in self.project_state.diffs}
        is_kept = ~is_diff_count(figures) | figures["dimension"].isin(sources)
        order = ["observed_at", "period", "segment", "column_name", "metric", "dimension"]
        return figures[is_kept].sort_values(order, ascending=[False, *[True] * 5], na_position="first")

    def dataset(self, name: str) -> str:
        if name not in self.project_state.selected:
            raise NotFound("dataset")
        return name

    def alert(self, alert_id: str) -> Alert:
        if alert_id not in self._alerts:
            raise NotFound("alert")
        return self._alerts[alert_id]

    def alerts_in(self, incident_id: str) -> list[Alert]:
        if alerts := [alert for alert in self.project_state.alerts if alert.incident_id == incident_id]:
            return alerts
        raise NotFound("incident")

    @cached_property
    def _alerts(self) -> dict[str, Alert]:
        return {alert.alert_id: alert for alert in self.project_state.alerts}


@dataclass(frozen=True)
class Snapshot:
    content: Content
    jobs: list[Job]
    read_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    _views: dict[frozenset[str] | None, View] = field(default_factory=dict, init=False)

    def view(self, projects: frozenset[str] | None = None) -> View:
        if projects not in self._views:
            self._views[projects] = View(within(self.content, projects))
        return self._views[projects]
