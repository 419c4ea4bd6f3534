"""One dataset's history, as its policies see it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from dbt_assay.alerting.columns import Schema
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.points import NO_POINTS, Points, by_dataset
from dbt_assay.alerting.series import missing_points
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.config import Config
from dbt_assay.model.config.scope import Subject
from dbt_assay.model.forgotten import without_forgotten
from dbt_assay.model.formatting import MASKED
from dbt_assay.model.metrics import Metric, describe

# The whole table, and the labels that stand for changing sets of segments. Their absence is not a count of zero.
_UNNAMED_SEGMENTS = (None, "(other)", MASKED)


@dataclass(frozen=True)
class DatasetHistory:
    plan: Plan
    schema: Schema  # The columns of the last scan.
    metrics: Points  # Every figure that was read, usable or not.
    parents: Mapping[str, Points]  # The table-level figures of each parent dataset.
    unusual_days: Collection[date]  # Holidays and events.
    records: Points = NO_POINTS  # The column and checkpoint records of the recent scans.
    schemas: Mapping[str, Schema] = field(default_factory=dict)  # The columns of each recent scan.
    _points_by_metric: dict[str, Points] = field(default_factory=dict, init=False)

    def points(self, metric: str) -> Points:
        """Returns the points that can be judged or learned from, with the columns `ts`, `is_new` and `is_unusual`."""
        if metric not in self._points_by_metric:
            self._points_by_metric[metric] = self._select(metric)
        return self._points_by_metric[metric]

    def has(self, metric: str) -> bool:
        return metric in self._usable_metrics

    def describe(self, metric: str) -> Metric:
        return describe(metric, self.plan.custom_metrics.get(metric, {}).get("aggregate"))

    @cached_property
    def monitored_columns(self) -> set[str]:
        return {name for name, column in self.schema.items() if column.is_monitored}

    def _select(self, metric: str) -> Points:
        points = self._annotated.where(self._is_usable & self.metrics["metric"].equals(metric))
        if metric == "correctness":
            return points.where(points["column_name"].is_in({None, *self.plan.columns_with_rules}))
        if metric == "rule_violations" and self.plan.period:
            return points.where(~points["period"].is_null)  # The violations of undated rows are another series.
        if metric == "record_count" and not points["segment"].is_null.all():
            return Points.concat([points, _zero_counts_of_absent_segments(points)])
        return points

    @cached_property
    def _usable_metrics(self) -> set[str]:
        return set(self.metrics["metric"][self._is_usable].distinct())

    @cached_property
    def _is_usable(self) -> Flags:
        plan, metrics = self.plan, self.metrics
        is_scan_figure = metrics["period"].is_null
        # The figures of a delta scan itself, such as freshness, are later than its newest complete period.
        is_delta_scan_figure = is_scan_figure & (plan.period is not None)
        flags: Flags = (
            plan.is_comparable(metrics)
            & metrics["column_name"].is_in({None, *self.monitored_columns})
            & (is_scan_figure | metrics["period"].equals(plan.period))
            & metrics["is_complete"]
            & (plan.is_settled(metrics) | is_delta_scan_figure)
            & ~plan.is_excluded(metrics)
        )
        return flags

    @cached_property
    def _annotated(self) -> Points:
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


def stored_points(metrics: pd.DataFrame, scans: pd.DataFrame) -> Mapping[str, Points]:
    """Turns rows of `assay_metrics` into the points of each dataset. `scans` includes the scans that measured them."""
    lightweight = scans.loc[scans["kind"] == "lightweight", "scan_id"]
    if not lightweight.empty:
        # A lightweight scan observes the whole table, so its total stands for its row count.
        is_count = metrics["scan_id"].isin(lightweight) & (metrics["metric"] == "total_record_count")
        metrics = metrics.assign(metric=metrics["metric"].astype(object).mask(is_count, "record_count"))
    return by_dataset(without_forgotten(metrics, scans))


def unusual_days_of(config: Config, subject: Subject, metrics: Points) -> Collection[date]:
    """Returns the dataset's holidays and event days in the years of its figures, and in one more on each side."""
    times = metrics["observed_at"]
    years = range(times.min().item().year - 1, times.max().item().year + 2) if len(times) else ()
    return config.unusual_days(subject, years)


def _zero_counts_of_absent_segments(counts: Points) -> Points:
    """Returns a count of 0 for each observation that lacks a segment which was seen before."""
    named = counts.where(~counts["segment"].is_in(_UNNAMED_SEGMENTS))
    absent = missing_points(named, counts.where(counts["segment"].is_null), ["segment"])
    return absent.assign(value=np.zeros(len(absent)), row_count=np.zeros(len(absent)))
