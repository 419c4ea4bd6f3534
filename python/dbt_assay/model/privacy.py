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
from dbt_assay.model.words import Words

_PATTERNS = ("compressed_pattern", "expanded_pattern")
_FIGURE_KEY = ["scan_id", "segment", "column_name", "metric", "dimension"]


@dataclass(frozen=True)
class Exposure:
    """What some scans of a dataset stored from columns that have become private since."""

    scan_ids: frozenset[str]
    until: datetime  # The time of the last of them.
    columns: frozenset[str]  # In lower case, with the expressions that read them.
    has_segment: bool  # Whether one of them was the segment.
    metrics: frozenset[str]  # The custom metrics that read one.

    @classmethod
    def of(cls, scans: pd.DataFrame, settings: Mapping[str, Any], private: Collection[str]) -> Self:
        """`scans` share these `settings`, and `private` are the columns that are private today."""
        columns = set(private) - set(map(_key, settings.get("private", ())))
        roots = Words({name.partition(".")[0] for name in columns} | columns)
        columns |= {_key(name) for name, sql in (settings.get("expressions") or {}).items() if roots.are_in(sql)}
        metrics = {
            CUSTOM + metric["name"]
            for metric in settings.get("metrics") or ()
            if roots.are_in(metric.get("sql"))
            or _is_among(metric.get("group_by"), columns)
            or (_is_among(metric.get("column"), columns) and metric["aggregate"] not in ("count", "count_distinct"))
        }
        return cls(
            frozenset(scans["scan_id"]),
            scans["scanned_at"].max().to_pydatetime(),
            frozenset(columns),
            _is_among(settings.get("segment"), columns),
            frozenset(metrics),
        )

    def names_segment(self, segment: str | None) -> bool:
        return self.has_segment and segment not in (None, MASKED)

    def reveals(self, segment: str | None, column: str | None, metric: str, dimension: str | None) -> bool:
        # A pattern without a letter or a digit is the value itself.
        is_bare_pattern = metric in _PATTERNS and {"L", "D"}.isdisjoint(dimension or "")
        is_value = describe(metric).reveals_value or is_bare_pattern
        return self.names_segment(segment) or metric in self.metrics or (is_value and _is_among(column, self.columns))


@dataclass(frozen=True)
class Privacy:
    exposures: Mapping[str, list[Exposure]] = field(default_factory=dict)  # By dataset.

    @classmethod
    def of(cls, scans: pd.DataFrame, private: Mapping[str, Collection[str]]) -> Self:
        """`scans` are all the scans, and `private` has the private columns of each dataset's last."""
        exposures: dict[str, list[Exposure]] = {}
        for _, alike in scans[scans["dataset"].isin(private)].groupby(["dataset", "settings"]):
            dataset, settings = alike.iloc[0][["dataset", "settings"]]
            exposure = Exposure.of(alike, json.loads(settings), set(map(_key, private[dataset])))
            if exposure.columns:
                exposures.setdefault(dataset, []).append(exposure)
        return cls(exposures)

    def reveals(
        self, scan_id: str, segment: str | None, column: str | None, metric: str, dimension: str | None
    ) -> bool:
        """Whether this figure of this scan tells of a private value."""
        return scan_id in self._by_scan and self._by_scan[scan_id].reveals(segment, column, metric, dimension)

    def figures(self, figures: pd.DataFrame) -> pd.DataFrame:
        """These rows of `assay_metrics`, without those that reveal a private value."""
        if not self.exposures or figures.empty:
            return figures
        # History is large and seldom reveals anything, so only the rows that might are looked at one by one.
        exposed = {name for exposure in self._by_scan.values() for name in exposure.columns}
        columns = [name for name in figures["column_name"].dropna().unique() if _is_among(name, exposed)]
        whole_scans = [scan_id for scan_id, each in self._by_scan.items() if each.has_segment or each.metrics]
        is_suspect = figures["scan_id"].isin(whole_scans) | figures["column_name"].isin(columns)
        suspects = figures.loc[is_suspect, _FIGURE_KEY].astype(object)
        rows = suspects.where(suspects.notna(), None).itertuples()
        return figures.drop([index for index, *figure in rows if self.reveals(*figure)])

    def hides(self, alert: Alert) -> bool:
        # The message of a shift quotes patterns, and any of them may be bare.
        metric, dimension = (_PATTERNS[0], None) if alert.metric == "pattern_shift" else (alert.metric, alert.dimension)
        return any(
            exposure.reveals(alert.segment, alert.column_name, metric, dimension)
            for exposure in self._since(alert.dataset, alert.observed_at)
        )

    def alerts(self, alerts: Iterable[Alert]) -> list[Alert]:
        return [_masked(alert) if self.hides(alert) else alert for alert in alerts]

    def incidents(self, incidents: Mapping[str, Incident], alerts: Iterable[Alert]) -> dict[str, Incident]:
        """Without the segment of those that began while a private column was the segment."""
        shown = dict(incidents)
        for alert in alerts:
            incident = shown.get(alert.incident_id)
            exposures = self._since(incident.dataset, alert.observed_at) if incident else []
            if incident and any(exposure.names_segment(incident.segment) for exposure in exposures):
                shown[alert.incident_id] = replace(incident, segment=None)
        return shown

    @cached_property
    def _by_scan(self) -> dict[str, Exposure]:
        return {scan_id: each for own in self.exposures.values() for each in own for scan_id in each.scan_ids}

    def _since(self, dataset: str, time: datetime) -> list[Exposure]:
        return [exposure for exposure in self.exposures.get(dataset, ()) if time <= exposure.until]


def without_figures(alert: Alert, message: str) -> Alert:
    return replace(alert, message=message, value=None, expected=None, lower=None, upper=None, last_value=None)


def _masked(alert: Alert) -> Alert:
    of = f" of {alert.column_name}" if alert.column_name else ""
    message = f"{describe(alert.metric).label}{of} was not as expected. The figures are hidden: they are private."
    return replace(without_figures(alert, message), segment=alert.segment and MASKED, dimension=None)


def _key(column: str) -> str:
    """Settings may name a column in any letter case, and in quotes."""
    return column.strip('"`').lower()


def _is_among(column: str | None, columns: Collection[str]) -> bool:
    """Whether it is one of these lower-case columns, or a field of one."""
    return column is not None and (_key(column) in columns or _key(column).partition(".")[0] in columns)
