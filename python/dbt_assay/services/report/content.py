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

# These bound a report's size. Each dataset gets an equal share of the figures and counts, and keeps its newest.
MAX_FIGURES = 1_000_000
MAX_SEGMENT_COUNTS = 500_000
MAX_ALERTS = 20_000
MAX_CHARTS = 300


@dataclass(frozen=True)
class Content:
    """Each `ByDataset` holds the rows of one of the package's views."""

    project: str
    target: str
    config: Config
    project_state: ProjectState
    observations: ByDataset
    columns: ByDataset
    rules: ByDataset
    figures: ByDataset
    # A dataset with too many figures has them all only from this time on. Before it, `figures` has only those of
    # the table as a whole, and row counts.
    whole_since: Mapping[str, datetime] = field(default_factory=dict)
    health: list[dict[str, Any]] = field(default_factory=list)
    investigations: Mapping[str, list[ColumnInvestigation]] = field(default_factory=dict)
    charts: Mapping[str, AlertSeries | None] = field(default_factory=dict)  # By alert id. None means it has no chart.
    extent: tuple[object, ...] = ()  # This changes whenever history does.


def read_content(
    warehouse: Warehouse, project_state: ProjectState, config: Config, earlier: Content | None = None
) -> Content:
    """Reuses the `earlier` content if history, the settings and the checks' results are all as they were."""
    config = config.with_switches(project_state.events.switches)
    extent = history.read_extent(warehouse)
    health = project_state.health(history.read_health(warehouse))
    if earlier and earlier.extent == extent and earlier.config == config and _same_checks(earlier, project_state):
        return replace(earlier, project_state=project_state, health=health)

    datasets = project_state.datasets
    observations = ByDataset(views.read_observations(warehouse, datasets))
    columns = views.read_columns(warehouse, datasets)
    sizes = views.read_sizes(warehouse, datasets).set_index("dataset")
    whole_since = _cutoff_times(MAX_FIGURES, sizes["figures"], observations)
    counts_since = _cutoff_times(MAX_SEGMENT_COUNTS, sizes["segments"], observations)
    figures = views.read_figures(warehouse, project_state.selected, whole_since, counts_since)

    # The first alerts are charted in advance, and those on private values never are. The server draws others on demand.
    privacy = project_state.privacy
    charted = [alert for alert in project_state.alerts[:MAX_CHARTS] if not privacy.hides(alert)]
    hidden = [alert for alert in project_state.alerts if privacy.hides(alert)]
    no_charts = dict.fromkeys(alert.alert_id for alert in (*charted, *hidden))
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
        charts=no_charts | alert_series(warehouse, project_state, config, charted),
    )


def empty_content(warehouse: Warehouse, config: Config, as_of: datetime | None) -> Content:
    """Returns the content for a target that has no history yet."""
    runtime = warehouse.adapter.config
    no_rows = ByDataset(to_frame([], {"dataset": "text"}))
    project_state = ProjectState([], to_frame([], history.SCANS), EventState(0, [], {}), as_of or datetime.now(UTC))
    return Content(runtime.project_name, runtime.target_name, config, project_state, no_rows, no_rows, no_rows, no_rows)


def _same_checks(earlier: Content, project_state: ProjectState) -> bool:
    before, now = earlier.project_state.events, project_state.events
    return before.alerts == now.alerts and before.checked == now.checked and before.exclusions == now.exclusions


def _cutoff_times(budget: int, sizes: "pd.Series[int]", observations: ByDataset) -> dict[str, datetime]:
    """Returns, for each dataset that exceeds its share of the budget, the time of the oldest observation that fits.

    `sizes` gives the number of rows that one observation of each dataset has.
    """
    cutoffs = {}
    for dataset, size in sizes.items():
        rows = observations[str(dataset)]
        periods = rows[rows["period"].notna()]
        times = (periods if len(periods) else rows)["observed_at"]
        max_observations = max(2, budget // (len(sizes) * max(size, 1)))
        if size and len(times) > max_observations:
            cutoffs[str(dataset)] = times.iloc[-max_observations].to_pydatetime()
    return cutoffs
