"""Works out the points of each chart: the stored figures, with the bands of the judged ones laid over them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from dbt_assay.alerting.charts.families import Census, family_sizes, series_counts
from dbt_assay.alerting.charts.planning import BaselineRun, Chart, ChartPlanner
from dbt_assay.alerting.charts.series import ChartPoint, ChartPoints, to_chart_points
from dbt_assay.alerting.columns import Schema
from dbt_assay.alerting.history import DatasetHistory, unusual_days_of
from dbt_assay.alerting.monitors import Monitor
from dbt_assay.alerting.points import Points, to_datetime64
from dbt_assay.alerting.policies import differences, rules
from dbt_assay.alerting.scoping import covers_alert
from dbt_assay.alerting.series import LABELS, has_labels_of
from dbt_assay.alerting.verdicts import FamilySizes, Verdicts, add_learned_bands, points_of, prepare
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.policies import Policy

DIFF_METRICS = frozenset(["diff_new", "diff_missing", "diff_changed"])


@dataclass(eq=False)
class DatasetCharts:
    """One dataset's charts, with the history that they need."""

    planner: ChartPlanner
    charts: Sequence[Chart]
    metrics: Points
    schema: Schema
    parents: Mapping[str, Points]
    census: Census
    _histories: dict[tuple[BaselineRun, bool], DatasetHistory] = field(default_factory=dict)
    _points: dict[tuple[BaselineRun, bool, str, str, bool], Points] = field(default_factory=dict)

    def family_sizes(self) -> FamilySizes:
        if not self.census:
            return Counter()
        return family_sizes(self.planner, self._history(self.planner.present_run), self.census)

    def prepare(self, chart: Chart) -> Iterator[Verdicts]:
        """Yields the chart's series in each baseline run, ready to be judged."""
        monitor = chart.monitor
        if monitor is None:
            return
        for run in chart.learning_starts:
            history = self._history(run)
            if monitor.is_shift:
                monitor = replace(monitor, column_count=len(list(series_counts(history, monitor, self.census))))
            if verdicts := prepare(history, monitor, self._monitored_points(chart, monitor, run)):
                yield verdicts

    def stored_figures(self, chart: Chart) -> ChartPoints:
        """Returns every figure of the chart's series, including those that a check does not judge."""
        alert, monitor, plan = chart.alert, chart.monitor, self.planner.present_run.plan
        if monitor and monitor.hooks.points:
            runs = (self._monitored_points(chart, monitor, run, plan.has_exclusions) for run in chart.learning_starts)
            parts = [points for points in runs if points]
            if monitor.is_shift:  # A shift is measured from the expected shares, so only a verdict gives it a value.
                parts = [points.assign(value=np.full(len(points), np.nan)) for points in parts]
        else:
            is_shown = has_labels_of(self.metrics, alert, ["metric", "period", *LABELS])
            if monitor:  # Without one the running period is shown too, since a rule can be broken in it.
                is_shown &= self.metrics["is_complete"]
            parts = [self.metrics.where(is_shown)]

        figures: ChartPoints = {}
        for points in parts:
            figures |= to_chart_points(points, "value")
            if plan.has_exclusions:
                for time in points.where(plan.is_excluded(points)).values("observed_at"):
                    figures[time] = figures[time]._replace(is_excluded=True)
        if alert.policy == rules.POLICY and chart.has_band:
            return {time: each if each.is_excluded else _with_zero_band(each.value) for time, each in figures.items()}
        return figures

    def _history(self, run: BaselineRun, with_excluded: bool = False) -> DatasetHistory:
        if (run, with_excluded) not in self._histories:
            plan = replace(run.plan, excluded_scan_ids=frozenset(), excluded_times=()) if with_excluded else run.plan
            days = unusual_days_of(self.planner.config, self.planner.subject, self.metrics)
            self._histories[run, with_excluded] = DatasetHistory(plan, self.schema, self.metrics, self.parents, days)
        return self._histories[run, with_excluded]

    def _monitored_points(
        self, chart: Chart, monitor: Monitor, run: BaselineRun, with_excluded: bool = False
    ) -> Points:
        """Returns the points that are needed to judge the chart's series. A shift needs all its column's shares."""
        key = (run, with_excluded, monitor.policy, monitor.metric, chart.has_band)
        if key not in self._points:
            self._points[key] = points_of(self._history(run, with_excluded), monitor)
        points = self._points[key]
        if not points:
            return points
        times = points["observed_at"]
        is_in_span = (times >= to_datetime64(chart.learning_starts[run])) & (times <= to_datetime64(chart.end))
        labels = ["column_name"] if monitor.is_shift else LABELS
        return points.where(is_in_span & has_labels_of(points, chart.alert, labels))


def draw(datasets: Sequence[DatasetCharts]) -> Iterator[tuple[Alert, ChartPoints]]:
    """Yields the points of every chart. The detector runs once for them all."""
    sizes: FamilySizes = Counter()
    for dataset in datasets:
        sizes.update(dataset.family_sizes())
    prepared = {chart: list(dataset.prepare(chart)) for dataset in datasets for chart in dataset.charts}
    judged = iter(add_learned_bands([verdicts for runs in prepared.values() for verdicts in runs], sizes))

    for dataset in datasets:
        for chart in dataset.charts:
            drawn = dataset.stored_figures(chart)
            fields = ("value", "expected", "lower", "upper") if chart.has_band else ("value",)
            for _ in prepared[chart]:
                points = next(judged).points
                banded = to_chart_points(points.where(has_labels_of(points, chart.alert, ["period", *LABELS])), *fields)
                drawn |= {time: point for time, point in banded.items() if not drawn.get(time, point).is_excluded}
            yield chart.alert, {time: point for time, point in drawn.items() if chart.start <= time <= chart.end}


def draw_diff(alert: Alert, counts: Points, policy: Policy | None) -> ChartPoints:
    """Returns the rows that differed in each run of a diff, given the counts of its target."""
    runs: dict[datetime, dict[tuple[str, str | None], float]] = {}
    for count in counts.where(has_labels_of(counts, alert, ["dimension"])).records():
        runs.setdefault(count["observed_at"], {})[count["metric"], count["column_name"]] = count["value"] or 0.0
    drawn: ChartPoints = {}
    for time, run in runs.items():
        rows = run.get(("diff_new", None), 0.0) + run.get(("diff_missing", None), 0.0)
        changed = [column for (metric, column), count in run.items() if metric == "diff_changed" and column and count]
        if differences.counts_changed_rows(policy or Policy(), changed):
            rows += run.get(("diff_changed", None), 0.0)
        drawn[time] = _with_zero_band(rows) if policy and covers_alert(policy, alert) else ChartPoint(rows)
    return drawn


def _with_zero_band(value: float | None) -> ChartPoint:
    return ChartPoint(value, expected=0.0, lower=0.0, upper=0.0)
