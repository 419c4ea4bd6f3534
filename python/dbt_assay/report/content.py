"""All that the pages show, read in a fixed number of queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from dbt_assay.config import Config
from dbt_assay.investigation.results import ColumnInvestigation
from dbt_assay.investigation.stored import stored_investigations
from dbt_assay.overview import Overview
from dbt_assay.policies.charts import AlertSeries, alert_series
from dbt_assay.warehouse import history, views
from dbt_assay.warehouse.connection import Warehouse
from dbt_assay.warehouse.events import State
from dbt_assay.warehouse.frames import ByDataset, to_frame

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
    overview: Overview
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


def read_content(warehouse: Warehouse, overview: Overview, config: Config, earlier: Content | None = None) -> Content:
    """What `earlier` has is read again only if it may have changed."""
    config, extent = config.switched(overview.state.switches), history.read_extent(warehouse)
    health = overview.health(history.read_health(warehouse))
    if earlier and (earlier.extent, earlier.config, _judged(earlier.overview)) == (extent, config, _judged(overview)):
        return replace(earlier, overview=overview, health=health)
    datasets = overview.datasets
    observations = ByDataset(views.read_observations(warehouse, datasets))
    columns, sizes = views.read_columns(warehouse, datasets), views.read_sizes(warehouse, datasets).set_index("dataset")
    whole_since = _within(MAX_FIGURES, sizes["figures"], observations)
    counts_since = _within(MAX_SEGMENT_COUNTS, sizes["segments"], observations)
    figures = views.read_figures(warehouse, overview.selected, whole_since, counts_since)
    privacy = overview.privacy
    charted = [alert for alert in overview.alerts[:MAX_CHARTS] if not privacy.hides(alert)]
    uncharted = dict.fromkeys(alert.alert_id for alert in (*charted, *filter(privacy.hides, overview.alerts)))
    return replace(
        no_content(warehouse, config, overview.now),
        overview=overview,
        extent=extent,
        health=health,
        observations=observations,
        columns=ByDataset(columns),
        rules=ByDataset(views.read_rules(warehouse, datasets)),
        figures=ByDataset(privacy.figures(figures)),
        whole_since=whole_since,
        investigations=stored_investigations(warehouse, datasets, privacy),
        charts=uncharted | alert_series(warehouse, overview, config, charted),
    )


def no_content(warehouse: Warehouse, config: Config, as_of: datetime | None) -> Content:
    """Of a target that has no history yet."""
    runtime, nothing = warehouse.adapter.config, ByDataset(to_frame([], {"dataset": "text"}))
    overview = Overview([], to_frame([], history.SCANS), State(0, [], {}), as_of or datetime.now(UTC))
    return Content(runtime.project_name, runtime.target_name, config, overview, nothing, nothing, nothing, nothing)


def _judged(overview: Overview) -> tuple[object, ...]:
    return overview.state.alerts, overview.state.checked, overview.state.exclusions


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
