"""What it takes to draw one alert: its watch, its stretch of time, and the baselines that the stretch crosses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np

from dbt_assay.alerting.catalog import BUILT_IN_WATCHES, own_watch, watches_of
from dbt_assay.alerting.charts.series import shown
from dbt_assay.alerting.plan import Plan, complete_observations, learning_start, plan_check
from dbt_assay.alerting.points import Points, instant
from dbt_assay.alerting.policies import correlation, late_rows, rules
from dbt_assay.alerting.scoping import covers
from dbt_assay.alerting.watch import Watch
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.metric_query import TABLE_ONLY, MetricQuery
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.scans import Scan, scan_ids_of

_BUILT_IN = {(watch.policy, watch.metric): watch for watch in BUILT_IN_WATCHES}


@dataclass(frozen=True, eq=False)
class Era:
    """A dataset's scans under one baseline."""

    plan: Plan
    times: Sequence[datetime]  # Of its complete observations.


@dataclass(frozen=True, eq=False)
class Chart:
    alert: Alert
    watch: Watch | None  # None where no watch judges the series, as with a rule's.
    has_band: bool  # Whether its policy still covers it.
    start: datetime
    end: datetime
    learned_from: dict[Era, datetime]

    def needs(self, parents: Sequence[str]) -> Iterator[MetricQuery]:
        alert, since = self.alert, min([self.start, *self.learned_from.values()])
        segments, columns = (
            TABLE_ONLY if name is None else frozenset([name]) for name in (alert.segment, alert.column_name)
        )
        metrics = frozenset(self.watch.stored_metrics if self.watch else [alert.metric])
        yield MetricQuery(alert.dataset, metrics, since, self.end, segments, columns)
        if alert.metric.endswith("_ratio") and alert.dimension in parents:
            slack = correlation.SAME_RUN
            yield MetricQuery(str(alert.dimension), metrics, since - slack, self.end + slack, TABLE_ONLY, TABLE_ONLY)


@dataclass(frozen=True, eq=False)
class Past:
    """One dataset's scans and row counts, oldest scan first."""

    name: str
    scans: Sequence[Scan]
    counts: Points
    project_state: ProjectState
    config: Config

    def chart(self, alert: Alert) -> Chart:
        times = self._timelines.get(alert.period, [])
        covered = [*shown(alert, times), alert.observed_at]
        start, end = min(covered), max(covered)
        policy = self.policies.get(alert.policy)
        has_band = policy is not None and covers(policy, alert)
        if alert.policy in (rules.POLICY, late_rows.POLICY):
            return Chart(alert, None, has_band, start, end, {})
        key = (alert.policy, alert.metric)
        has_band = has_band and key in self.watches
        watch = self.watches[key] if has_band else _BUILT_IN.get(key) or own_watch(*key, Policy())
        if not watch.is_shift:  # Any other review only spares anomalies, and moves no band.
            watch = replace(watch, review=None)
        learned_from = {
            era: learning_start(era.times, alert.observed_at, era.plan.period)
            for era in self._eras_between(start, end)
            if era.times
        }
        return Chart(alert, watch, has_band, start, end, learned_from)

    def scan_ids(self, alerts: Sequence[Alert]) -> list[str]:
        """The scans that measured the alerts' observations, and then the last."""
        is_measured = np.isin(self.counts["observed_at"], [instant(alert.observed_at) for alert in alerts])
        return [*self.counts["scan_id"][is_measured].tolist(), self.scans[-1]["scan_id"]]

    @cached_property
    def policies(self) -> Mapping[str, Policy]:
        return self.config.policies_for(self.project_state.subject(self.name, None))

    @cached_property
    def watches(self) -> dict[tuple[str, str], Watch]:
        return {(watch.policy, watch.metric): watch for watch in watches_of(self.present.plan, self.policies)}

    @cached_property
    def present(self) -> Era:
        era = self._era(len(self.scans))
        checked = self.project_state.events.checked.get(self.name)
        if not checked or checked.baseline != era.plan.checked.baseline:
            return era
        # Later periods may not have settled.
        reached = replace(era.plan.checked, last_judged_at=checked.last_judged_at)
        return Era(replace(era.plan, checked=reached), era.times)

    @cached_property
    def _timelines(self) -> dict[str | None, list[datetime]]:
        """The times of the observations of each period, and of the scans."""
        periods = self.counts["period"]
        times = {
            period: self.counts.where(periods.equals(period)).values("observed_at") for period in periods.distinct()
        }
        times[None] = [scan["scanned_at"] for scan in self.scans]
        return {key: sorted(set(own)) for key, own in times.items()}

    @cached_property
    def _earlier_eras(self) -> list[Era]:
        """Those with an observation that no later scan has restated."""
        current = set(self.counts["scan_id"].distinct())
        runs = [list(run) for _, run in groupby(self.scans, key=lambda scan: scan["baseline"])][:-1]
        ends = accumulate(map(len, runs))
        return [self._era(end) for run, end in zip(runs, ends, strict=True) if current & scan_ids_of(run)]

    def _eras_between(self, start: datetime, end: datetime) -> Iterator[Era]:
        for era in (*self._earlier_eras, self.present):
            times = era.plan.counts["observed_at"]
            if (times <= instant(end)).any() and (times >= instant(start)).any():
                yield era

    def _era(self, end: int) -> Era:
        alerts, overrides = self.project_state.alerts_of(self.name), self.project_state.overrides(self.name)
        plan = plan_check(self.scans[:end], self.counts, None, alerts, None, self.config, overrides)
        return Era(plan, complete_observations(plan.counts, plan.period).values("observed_at"))
