"""What the warehouse held when it was last read, and each user's view of that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any

import pandas as pd

from dbt_assay.model.alerts import Alert, digest
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.roles import Projects
from dbt_assay.server.refusals import NotFound
from dbt_assay.server.visibility import visible_content
from dbt_assay.services.report.content import Content
from dbt_assay.services.report.dataset import dataset_page, is_diff_count
from dbt_assay.services.report.document import as_json
from dbt_assay.services.report.summary import summary


@dataclass(frozen=True)
class View:
    """The content of some projects. The content never changes, so whatever is derived from it is cached."""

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
        """Call it with a dataset to get the data of that dataset's page."""
        return cache(lambda dataset: as_json(dataset_page(self.content, self.known_dataset(dataset))))

    @cached_property
    def version(self) -> str:
        """A digest that changes whenever the pages may have changed, so that a browser knows when to reload them."""
        return digest(str(self.project_state.now), str(self.project_state.events.revision), str(self.content.extent))

    @cached_property
    def figures(self) -> Callable[[str], pd.DataFrame]:
        """Call it with a dataset to get the figures that the snapshot has of it."""
        return cache(lambda dataset: self.for_paging(self.content.figures[dataset]))

    def for_paging(self, figures: pd.DataFrame) -> pd.DataFrame:
        """The figures that this view may show, newest first, in an order that is the same for every request."""
        # The dimension of a diff's count is the diff's source, which may belong to a hidden project.
        visible_sources = {diff.source for diff in self.project_state.diffs}
        is_visible = ~is_diff_count(figures) | figures["dimension"].isin(visible_sources)
        order = ["observed_at", "period", "segment", "column_name", "metric", "dimension"]
        ascending = [column != "observed_at" for column in order]
        return figures[is_visible].sort_values(order, ascending=ascending, na_position="first")

    def known_dataset(self, name: str) -> str:
        """Returns the name, if it is that of a dataset in this view."""
        if name not in self.project_state.selected:
            raise NotFound("dataset")
        return name

    def alert(self, alert_id: str) -> Alert:
        if alert_id not in self._alerts_by_id:
            raise NotFound("alert")
        return self._alerts_by_id[alert_id]

    def alerts_in(self, incident_id: str) -> list[Alert]:
        if alerts := [alert for alert in self.project_state.alerts if alert.incident_id == incident_id]:
            return alerts
        raise NotFound("incident")

    @cached_property
    def _alerts_by_id(self) -> dict[str, Alert]:
        return {alert.alert_id: alert for alert in self.project_state.alerts}


@dataclass(frozen=True)
class Snapshot:
    content: Content
    read_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    _views: dict[Projects, View] = field(default_factory=dict, init=False)

    def view(self, projects: Projects = None) -> View:
        if projects not in self._views:
            self._views[projects] = View(visible_content(self.content, projects))
        return self._views[projects]
