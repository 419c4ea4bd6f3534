"""All that the pages show, read in a fixed number of queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from dbt_assay.alerting.charts.series import AlertSeries
from dbt_assay.model.config import Config
from dbt_assay.model.events import EventState
from dbt_assay.model.frames import ByDataset, to_frame
from dbt_assay.model.investigations import ColumnInvestigation
from dbt_assay.model.project_state import ProjectState
from dbt_assay.services.investigate.stored import stored_investigations
from dbt_assay.services.report.charts import alert_series
from dbt_assay.store import history, views
from dbt_assay.store.connection import Warehouse

# These bound a report's size. The datasets share the figures and counts equally, and keep their newest.
MAX_FIGURES = 1_000_000
MAX_SEGMENT_COUNTS = 500_000
MAX_ALERTS = 20_000
MAX_CHARTS = 300


@dataclass(frozen=True)
class Content:
    """The frames hold rows of the views, by dataset."""

    project: str
    target: str
    config: Config
    project_state: ProjectState
    observations: ByDataset
    columns: ByDataset
    rules: ByDataset
    figures: ByDataset
    # For a dataset with too many figures: before this time, `figures` has only the table's own and row counts.
    whole_since: Mapping[str, datetime] = field(default_factory=dict)
    health: list[dict[str, Any]] = field(default_factory=list)
    investigations: Mapping[str, list[ColumnInvestigation]] = field(default_factory=dict)
    charts: Mapping[str, AlertSeries | None] = field(default_factory=dict)  # None where there is none to show.
    extent: tuple[object, ...] = ()  # Changes whenever history does.


def read_content(
    warehouse: Warehouse, project_state: ProjectState, config: Config, earlier: Content | None = None
) -> Content:
    """What `earlier` has is read again only if it may have changed."""
    config, extent = config.with_switches(project_state.events.switches), history.read_extent(warehouse)
    health = project_state.health(history.read_health(warehouse))
    if earlier and (earlier.extent, earlier.config, _judged(earlier.project_state)) == (
        extent,
        config,
        _judged(project_state),
    ):
        return replace(earlier, project_state=project_state, health=health)
    datasets = project_state.datasets
    observations = ByDataset(views.read_observations(warehouse, datasets))
    columns, sizes = views.read_columns(warehouse, datasets), views.read_sizes(warehouse, datasets).set_index("dataset")
    whole_since = _within(MAX_FIGURES, sizes["figures"], observations)
    counts_since = _within(MAX_SEGMENT_COUNTS, sizes["segments"], observations)
    figures = views.read_figures(warehouse, project_state.selected, whole_since, counts_since)
    privacy = project_state.privacy
    charted = [alert for alert in project_state.alerts[:MAX_CHARTS] if not privacy.hides(alert)]
    uncharted = dict.fromkeys(alert.alert_id for alert in (*charted, *filter(privacy.hides, project_state.alerts)))
    return replace(
        empty_content(warehouse, config, project_state.now),
        project_state=project_state,
        extent=extent,
        health=health,
        observations=observations,
        columns=ByDataset(columns),
        rules=ByDataset(views.read_rules(warehouse, datasets)),
        figures=ByDataset(privacy.figures(figures)),
        whole_since=whole_since,
        investigations=stored_investigations(warehouse, datasets, privacy),
        charts=uncharted | alert_series(warehouse, project_state, config, charted),
    )


def empty_content(warehouse: Warehouse, config: Config, as_of: datetime | None) -> Content:
    """Of a target that has no history yet."""
    runtime, nothing = warehouse.adapter.config, ByDataset(to_frame([], {"dataset": "text"}))
    project_state = ProjectState([], to_frame([], history.SCANS), EventState(0, [], {}), as_of or datetime.now(UTC))
    return Content(runtime.project_name, runtime.target_name, config, project_state, nothing, nothing, nothing, nothing)


def _judged(project_state: ProjectState) -> tuple[object, ...]:
    return project_state.events.alerts, project_state.events.checked, project_state.events.exclusions


def _within(budget: int, sizes: "pd.Series[int]", observations: ByDataset) -> dict[str, datetime]:
    """For each dataset whose observations of this size pass its share of the budget, the time from which they fit."""
    since = {}
    for dataset, size in sizes.items():
        own = observations[str(dataset)]
        periods = own[own["period"].notna()]
        times = (periods if len(periods) else own)["observed_at"]
        kept = max(2, budget // (len(sizes) * max(size, 1)))
        if size and len(times) > kept:
            since[str(dataset)] = times.iloc[-kept].to_pydatetime()
    return since
