"""Plans the chart of an alert: its monitor, its span of time, and the baselines that the span crosses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np

from dbt_assay.alerting.charts.series import times_shown
from dbt_assay.alerting.monitors import Monitor, built_in_checks, built_in_monitors, monitors_of, user_monitor
from dbt_assay.alerting.plan import Plan, complete_observations, learning_start, plan_check
from dbt_assay.alerting.points import Points, to_datetime64
from dbt_assay.alerting.policies.correlation import SAME_RUN
from dbt_assay.alerting.scoping import covers_alert
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.config.scope import Subject
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery
from dbt_assay.model.metrics import describe
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.scans import Scan, scan_ids_of


@dataclass(frozen=True, eq=False)
class BaselineRun:
    """A dataset's consecutive scans under one baseline. Each run is judged by itself."""

    plan: Plan
    times: Sequence[datetime]  # The times of its complete observations.


@dataclass(frozen=True, eq=False)
class Chart:
    alert: Alert
    monitor: Monitor | None  # None if the alert's policy has no monitors, as with a broken rule.
    has_band: bool  # Whether its policy still covers the alert.
    start: datetime
    end: datetime
    learning_starts: dict[BaselineRun, datetime]  # For each run that the chart crosses.

    def queries(self, parents: Sequence[str]) -> Iterator[MetricQuery]:
        alert = self.alert
        since = min([self.start, *self.learning_starts.values()])
        metrics = frozenset(self.monitor.stored_metrics if self.monitor else [alert.metric])
        yield MetricQuery(alert.dataset, metrics, since, self.end, _only(alert.segment), _only(alert.column_name))
        if describe(alert.metric).is_ratio and alert.dimension in parents:
            parent = str(alert.dimension)
            yield MetricQuery(parent, metrics, since - SAME_RUN, self.end + SAME_RUN, TABLE_ONLY, TABLE_ONLY)


@dataclass(frozen=True, eq=False)
class ChartPlanner:
    """Plans the charts of one dataset from its scans and row counts."""

    dataset: str
    counts: Points
    project_state: ProjectState
    config: Config

    def chart(self, alert: Alert) -> Chart:
        shown = [*times_shown(alert, self._times_by_period.get(alert.period, [])), alert.observed_at]
        start, end = min(shown), max(shown)
        policy = self._policies.get(alert.policy)
        has_band = policy is not None and covers_alert(policy, alert)
        if alert.policy in built_in_checks():
            return Chart(alert, None, has_band, start, end, {})

        has_band = has_band and (alert.policy, alert.metric) in self.monitors
        monitor = self.monitors[alert.policy, alert.metric] if has_band else _default_monitor(alert)
        if not monitor.is_shift:  # The other reviews only drop anomalies, and do not move the band.
            monitor = replace(monitor, hooks=replace(monitor.hooks, review=None))
        learning_starts = {
            run: learning_start(run.times, alert.observed_at, run.plan.period)
            for run in self._runs_between(start, end)
            if run.times
        }
        return Chart(alert, monitor, has_band, start, end, learning_starts)

    def scan_ids(self, alerts: Sequence[Alert]) -> list[str]:
        """Returns the scans that measured the alerts' first observations, followed by the last scan."""
        is_alerted = np.isin(self.counts["observed_at"], [to_datetime64(alert.observed_at) for alert in alerts])
        return [*self.counts["scan_id"][is_alerted].tolist(), self._scans[-1]["scan_id"]]

    @property
    def subject(self) -> Subject:
        return self.project_state.subject(self.dataset, None)

    @cached_property
    def monitors(self) -> dict[tuple[str, str], Monitor]:
        """The monitors that are in force, by policy and metric."""
        monitors = monitors_of(self.present_run.plan, self._policies)
        return {(monitor.policy, monitor.metric): monitor for monitor in monitors}

    @cached_property
    def present_run(self) -> BaselineRun:
        run = self._run_ending_at(len(self._scans))
        checked = self.project_state.events.checked.get(self.dataset)
        if not checked or checked.baseline != run.plan.checked.baseline:
            return run
        # The band ends where the checks have ended, because later periods may not have settled.
        as_checked = replace(run.plan.checked, last_judged_at=checked.last_judged_at)
        return BaselineRun(replace(run.plan, checked=as_checked), run.times)

    @property
    def _scans(self) -> Sequence[Scan]:
        return self.project_state.scans_of(self.dataset)

    @cached_property
    def _policies(self) -> Mapping[str, Policy]:
        return self.config.policies_for(self.subject)

    @cached_property
    def _times_by_period(self) -> dict[str | None, list[datetime]]:
        """The times of the observations for each length of period. Under None are the times of the scans."""
        periods = self.counts["period"]
        times = {
            period: self.counts.where(periods.equals(period)).values("observed_at") for period in periods.distinct()
        }
        times[None] = [scan["scanned_at"] for scan in self._scans]
        return {period: sorted(set(of_period)) for period, of_period in times.items()}

    @cached_property
    def _earlier_runs(self) -> list[BaselineRun]:
        """The earlier runs that still have an observation which no later scan has measured again."""
        current_scan_ids = set(self.counts["scan_id"].distinct())
        runs = [list(scans) for _, scans in groupby(self._scans, key=lambda scan: scan["baseline"])][:-1]
        ends = accumulate(map(len, runs))
        return [
            self._run_ending_at(end)
            for scans, end in zip(runs, ends, strict=True)
            if current_scan_ids & scan_ids_of(scans)
        ]

    def _runs_between(self, start: datetime, end: datetime) -> Iterator[BaselineRun]:
        for run in (*self._earlier_runs, self.present_run):
            times = run.plan.counts["observed_at"]
            if (times <= to_datetime64(end)).any() and (times >= to_datetime64(start)).any():
                yield run

    def _run_ending_at(self, scan_count: int) -> BaselineRun:
        alerts, overrides = self.project_state.alerts_of(self.dataset), self.project_state.overrides(self.dataset)
        plan = plan_check(self._scans[:scan_count], self.counts, None, alerts, None, self.config, overrides)
        return BaselineRun(plan, complete_observations(plan.counts, plan.period).values("observed_at"))


def _default_monitor(alert: Alert) -> Monitor:
    """Returns a monitor that can still read the alert's series, though its policy no longer covers it."""
    for monitor in built_in_monitors():
        if (monitor.policy, monitor.metric) == (alert.policy, alert.metric):
            return monitor
    return user_monitor(alert.policy, alert.metric, Policy())


def _only(name: str | None) -> frozenset[str]:
    return TABLE_ONLY if name is None else frozenset([name])
