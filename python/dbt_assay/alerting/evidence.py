"""What the policies of one dataset have to go on: its usable points, its columns and its parents' figures."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import Points
from dbt_assay.alerting.policies.schema import Schema
from dbt_assay.alerting.series import gaps
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.metrics import CUSTOM, Metric, describe

# The whole, and the labels that stand for changing sets of segments: their absence is no count of zero.
_UNNAMED_SEGMENTS = (None, "(other)", "(masked)")


@dataclass(frozen=True)
class Evidence:
    plan: Plan
    schema: Schema
    metrics: Points  # As read from history.
    parents: Mapping[str, Points]  # The table metrics of each.
    unusual_days: Collection[date]
    _by_metric: dict[str, Points] = field(default_factory=dict, init=False)

    def points(self, metric: str) -> Points:
        """The points of a metric that can be judged or learned from, with `ts`, `is_new` and `is_unusual`."""
        if metric not in self._by_metric:
            self._by_metric[metric] = self._points(metric)
        return self._by_metric[metric]

    def has(self, metric: str) -> bool:
        return metric in self._usable_metrics

    def describe(self, metric: str) -> Metric:
        return describe(metric, custom_metrics(self.plan).get(metric, {}).get("aggregate"))

    @cached_property
    def monitored(self) -> set[str]:
        return {name for name, column in self.schema.items() if column.is_monitored}

    def _points(self, metric: str) -> Points:
        points = self._timed.where(self._is_usable & self.metrics["metric"].equals(metric))
        if metric == "correctness":
            return points.where(points["column_name"].is_in({None, *self.plan.ruled_columns}))
        if metric == "rule_violations" and self.plan.period:
            return points.where(~points["period"].is_null)  # Those of undated rows are another series.
        if metric == "record_count" and not points["segment"].is_null.all():
            return Points.joined([points, _absent_segments(points)])
        return points

    @cached_property
    def _usable_metrics(self) -> set[str]:
        return set(self.metrics["metric"][self._is_usable].distinct())

    @cached_property
    def _is_usable(self) -> Flags:
        plan, metrics = self.plan, self.metrics
        of_scan = metrics["period"].is_null
        flags: Flags = (
            plan.is_comparable(metrics)
            & metrics["column_name"].is_in({None, *self.monitored})
            & (of_scan | metrics["period"].equals(plan.period))
            & metrics["is_complete"]
            # A delta scan's own figures stand later than its newest complete period.
            & (plan.has_reached(metrics) | (of_scan & (plan.period is not None)))
            & ~plan.is_excluded(metrics)
        )
        return flags

    @cached_property
    def _timed(self) -> Points:
        plan, points = self.plan, self.metrics
        utc = points["observed_at"]
        local = pd.DatetimeIndex(utc, tz="UTC").tz_convert(plan.timezone or "UTC").tz_localize(None).to_numpy()
        # Days and longer periods go by the dataset's zone, where they are evenly spaced and fall on their own weekday.
        ts = utc if plan.period in (None, "hour") else np.where(points["period"].is_null, utc, local)
        is_unusual = np.zeros(len(points), dtype=bool)
        if self.unusual_days and plan.period not in ("week", "month"):
            days = np.array(list(self.unusual_days), dtype="datetime64[D]")
            is_unusual = np.isin(local.astype(days.dtype).view(np.int64), days.view(np.int64))
        return points.assign(is_new=plan.is_new(points), ts=ts, is_unusual=is_unusual)


def custom_metrics(plan: Plan) -> dict[str, dict[str, str]]:
    """The definition of each, under its name in history."""
    return {CUSTOM + metric["name"]: metric for metric in plan.settings.get("metrics") or []}


def _absent_segments(counts: Points) -> Points:
    """A count of 0 for each observation that lacks a segment seen before."""
    segments = counts["segment"]
    absent = gaps(counts.where(~segments.is_in(_UNNAMED_SEGMENTS)), counts.where(segments.is_null), ["segment"])
    return absent.assign(value=np.zeros(len(absent)), row_count=np.zeros(len(absent)))
