"""Hides what history holds of a column from before it became private.

The scans decide which columns are private, and store nothing that reveals their values. Earlier scans did, so every
reader of figures and alerts goes through `Privacy`.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import pandas as pd

from dbt_assay.model.alerts import Alert, Incident
from dbt_assay.model.formatting import MASKED
from dbt_assay.model.metrics import CUSTOM, describe
from dbt_assay.model.words import Words, column_key

# A pattern reveals a value only if that has no letter or digit, since it is then the value itself.
PATTERN_METRICS = ("compressed_pattern", "expanded_pattern")
_FIGURE_KEY = ["scan_id", "segment", "column_name", "metric", "dimension"]


def only_counts(custom_metric: Mapping[str, Any]) -> bool:
    """Whether a custom metric counts rows or values. Any other may reveal a value of the column that it reads."""
    return custom_metric.get("aggregate") in ("count", "count_distinct")


@dataclass(frozen=True)
class _RevealingScans:
    """Scans of one dataset, all with the same settings, that stored values of columns which are private today."""

    scan_ids: frozenset[str]
    last_scanned_at: datetime
    columns: frozenset[str]  # The keys of those columns, and of the expressions that read them.
    has_private_segment: bool
    custom_metrics: frozenset[str]  # Those that reveal a value of one of the columns.

    @classmethod
    def of(cls, scans: pd.DataFrame, settings: Mapping[str, Any], private_today: Collection[str]) -> Self:
        columns = set(map(column_key, private_today)) - set(map(column_key, settings.get("private", ())))
        # SQL that names a struct or JSON column may read a private field of it.
        names_in_sql = Words(columns | {name.partition(".")[0] for name in columns})
        expressions = settings.get("expressions") or {}
        columns |= {column_key(name) for name, sql in expressions.items() if names_in_sql.occur_in(sql)}
        custom_metrics = {
            CUSTOM + metric["name"]
            for metric in settings.get("metrics") or ()
            if names_in_sql.occur_in(metric.get("sql"))
            or _is_among(metric.get("group_by"), columns)
            or (_is_among(metric.get("column"), columns) and not only_counts(metric))
        }
        return cls(
            scan_ids=frozenset(scans["scan_id"]),
            last_scanned_at=scans["scanned_at"].max().to_pydatetime(),
            columns=frozenset(columns),
            has_private_segment=_is_among(settings.get("segment"), columns),
            custom_metrics=frozenset(custom_metrics),
        )

    def is_private_segment(self, segment: str | None) -> bool:
        return self.has_private_segment and segment not in (None, MASKED)

    def reveals(self, segment: str | None, column: str | None, metric: str, dimension: str | None) -> bool:
        if self.is_private_segment(segment) or metric in self.custom_metrics:
            return True
        is_literal_pattern = metric in PATTERN_METRICS and {"L", "D"}.isdisjoint(dimension or "")
        return (describe(metric).reveals_value or is_literal_pattern) and _is_among(column, self.columns)


@dataclass(frozen=True)
class Privacy:
    """Filters figures, alerts and incidents. Made without arguments, it hides nothing."""

    _by_dataset: Mapping[str, list[_RevealingScans]] = field(default_factory=dict)

    @classmethod
    def of(cls, scans: pd.DataFrame, private: Mapping[str, Collection[str]]) -> Self:
        """`scans` are all the scans, and `private` has the columns that each dataset's last scan held private."""
        by_dataset: dict[str, list[_RevealingScans]] = {}
        for _, alike in scans[scans["dataset"].isin(private)].groupby(["dataset", "settings"]):
            dataset, settings = alike.iloc[0][["dataset", "settings"]]
            revealing = _RevealingScans.of(alike, json.loads(settings), private[dataset])
            if revealing.columns:
                by_dataset.setdefault(dataset, []).append(revealing)
        return cls(by_dataset)

    def reveals(
        self, scan_id: str, segment: str | None, column: str | None, metric: str, dimension: str | None
    ) -> bool:
        """Whether this figure of this scan reveals a private value."""
        return scan_id in self._by_scan and self._by_scan[scan_id].reveals(segment, column, metric, dimension)

    def figures(self, figures: pd.DataFrame) -> pd.DataFrame:
        """Returns these rows of `assay_metrics`, without those that reveal a private value."""
        if not self._by_dataset or figures.empty:
            return figures
        # History is large and seldom reveals anything, so only the rows that might are looked at one by one.
        private_keys = {key for scans in self._by_scan.values() for key in scans.columns}
        suspect_columns = [name for name in figures["column_name"].dropna().unique() if _is_among(name, private_keys)]
        suspect_scans = [
            scan_id for scan_id, scans in self._by_scan.items() if scans.has_private_segment or scans.custom_metrics
        ]
        is_suspect = figures["scan_id"].isin(suspect_scans) | figures["column_name"].isin(suspect_columns)
        suspects = figures.loc[is_suspect, _FIGURE_KEY].astype(object)
        rows = suspects.where(suspects.notna(), None).itertuples()
        return figures.drop([index for index, *figure in rows if self.reveals(*figure)])

    def hides(self, alert: Alert) -> bool:
        """Whether the alert's message or figures may reveal a private value."""
        metric, dimension = alert.metric, alert.dimension
        if metric == "pattern_shift":
            # Its message quotes several patterns, so it is treated as the pattern that is the value itself.
            metric, dimension = PATTERN_METRICS[0], None
        return any(
            scans.reveals(alert.segment, alert.column_name, metric, dimension)
            for scans in self._scans_since(alert.dataset, alert.observed_at)
        )

    def alerts(self, alerts: Iterable[Alert]) -> list[Alert]:
        """Returns the alerts, with those masked that would reveal a private value."""
        return [_mask(alert) if self.hides(alert) else alert for alert in alerts]

    def incidents(self, incidents: Mapping[str, Incident], alerts: Iterable[Alert]) -> dict[str, Incident]:
        """Returns the incidents, without the segment of those that began while a private column was the segment."""
        shown = dict(incidents)
        for alert in alerts:
            if incident := shown.get(alert.incident_id):
                revealing = self._scans_since(incident.dataset, alert.observed_at)
                if any(scans.is_private_segment(incident.segment) for scans in revealing):
                    shown[alert.incident_id] = replace(incident, segment=None)
        return shown

    @cached_property
    def _by_scan(self) -> dict[str, _RevealingScans]:
        return {scan_id: scans for own in self._by_dataset.values() for scans in own for scan_id in scans.scan_ids}

    def _scans_since(self, dataset: str, time: datetime) -> list[_RevealingScans]:
        """Returns the revealing scans that may have measured this time, since they did not all run before it."""
        return [scans for scans in self._by_dataset.get(dataset, ()) if time <= scans.last_scanned_at]


def without_figures(alert: Alert, message: str) -> Alert:
    return replace(alert, message=message, value=None, expected=None, lower=None, upper=None, last_value=None)


def _mask(alert: Alert) -> Alert:
    of_column = f" of {alert.column_name}" if alert.column_name else ""
    label = describe(alert.metric).label
    message = f"{label}{of_column} was not as expected. The figures are hidden: they are private."
    return replace(without_figures(alert, message), segment=alert.segment and MASKED, dimension=None)


def _is_among(column: str | None, keys: Collection[str]) -> bool:
    """Whether the column has one of these keys, or is a field of a column that has."""
    return column is not None and (column_key(column) in keys or column_key(column).partition(".")[0] in keys)
