"""The marks of each chart: the stored figures, and over them the verdicts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from dbt_assay.alerting.charts.charting import Chart, Era, Past
from dbt_assay.alerting.charts.families import Census, family_sizes, followed
from dbt_assay.alerting.charts.series import Mark, Marks, to_marks
from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.findings import unusual_days_of
from dbt_assay.alerting.judging import FamilySizes, Verdicts, points_of, prepared, with_bands
from dbt_assay.alerting.points import Points, instant
from dbt_assay.alerting.policies import differences, rules
from dbt_assay.alerting.policies.schema import Schema
from dbt_assay.alerting.scoping import covers
from dbt_assay.alerting.series import LABELS, is_labelled
from dbt_assay.alerting.watch import Watch
from dbt_assay.detection.arrays import Flags
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.policies import Policy

DIFF_METRICS = frozenset(["diff_new", "diff_missing", "diff_changed"])


@dataclass(eq=False)
class Sheet:
    """One dataset's charts, with the history that they need."""

    past: Past
    charts: Sequence[Chart]
    metrics: Points
    schema: Schema
    parents: Mapping[str, Points]
    census: Census
    _evidence: dict[tuple[Era, bool], Evidence] = field(default_factory=dict)
    _points: dict[tuple[Era, bool, str, str, bool], Points] = field(default_factory=dict)

    def evidence(self, era: Era, with_excluded: bool = False) -> Evidence:
        if (era, with_excluded) not in self._evidence:
            past = self.past
            plan = replace(era.plan, excluded_scan_ids=frozenset(), excluded_times=()) if with_excluded else era.plan
            days = unusual_days_of(past.config, past.project_state.subject(past.name, None), self.metrics)
            self._evidence[era, with_excluded] = Evidence(plan, self.schema, self.metrics, self.parents, days)
        return self._evidence[era, with_excluded]

    def watched(self, chart: Chart, watch: Watch, era: Era, with_excluded: bool = False) -> Points:
        """The points that the chart's own are judged among. A shift is judged from all its column's shares."""
        key = (era, with_excluded, watch.policy, watch.metric, chart.has_band)
        if key not in self._points:
            self._points[key] = points_of(self.evidence(era, with_excluded), watch)
        points = self._points[key]
        if not points:
            return points
        labels = ["column_name"] if watch.is_shift else LABELS
        is_own = is_labelled(points, chart.alert, labels) & _between(points, chart.learned_from[era], chart.end)
        return points.where(is_own)

    def blocks(self, chart: Chart) -> Iterator[Verdicts]:
        if watch := chart.watch:
            for era in chart.learned_from:
                evidence = self.evidence(era)
                if watch.is_shift:
                    watch = replace(watch, columns=len(list(followed(evidence, watch, self.census))))
                if block := prepared(evidence, watch, self.watched(chart, watch, era)):
                    yield block

    def unjudged(self, chart: Chart) -> Marks:
        """Every figure of the series, those that the check passes over included."""
        alert, watch, plan = chart.alert, chart.watch, self.past.present.plan
        has_exclusions = bool(plan.excluded_scan_ids or plan.excluded_times)
        if watch and watch.source:
            watched = filter(None, (self.watched(chart, watch, era, has_exclusions) for era in chart.learned_from))
            # A shift is measured from the expected shares, so only a verdict gives it a value.
            parts = [each.assign(value=np.full(len(each), np.nan)) if watch.is_shift else each for each in watched]
        else:
            flags = is_labelled(self.metrics, alert, ["metric", "period", *LABELS])
            # A rule can be broken before its period has ended.
            parts = [self.metrics.where(flags & self.metrics["is_complete"] if watch else flags)]
        marks: Marks = {}
        for points in parts:
            marks |= to_marks(points, "value")
            if has_exclusions:
                for time in points.where(plan.is_excluded(points)).values("observed_at"):
                    marks[time] = marks[time]._replace(is_excluded=True)
        if alert.policy == rules.POLICY and chart.has_band:
            return {time: mark if mark.is_excluded else _held_to_zero(mark.value) for time, mark in marks.items()}
        return marks


def drawn(sheets: Sequence[Sheet]) -> Iterator[tuple[Alert, Marks]]:
    """The detector runs once for all."""
    sizes: FamilySizes = Counter()
    for sheet in filter(lambda sheet: sheet.census, sheets):
        sizes.update(family_sizes(sheet.past, sheet.evidence(sheet.past.present), sheet.census, len(sheet.parents)))
    blocks = {chart: list(sheet.blocks(chart)) for sheet in sheets for chart in sheet.charts}
    verdicts = iter(with_bands([block for own in blocks.values() for block in own], sizes))
    for sheet in sheets:
        for chart in sheet.charts:
            marks = sheet.unjudged(chart)
            figures = ("value", "expected", "lower", "upper") if chart.has_band else ("value",)
            for _ in blocks[chart]:
                judged = next(verdicts).points
                own = to_marks(judged.where(is_labelled(judged, chart.alert, ["period", *LABELS])), *figures)
                marks |= {time: mark for time, mark in own.items() if not marks.get(time, mark).is_excluded}
            yield chart.alert, {time: mark for time, mark in marks.items() if chart.start <= time <= chart.end}


def diff_marks(alert: Alert, counts: Points, policy: Policy | None) -> Marks:
    """The rows that differed in each run of a diff, from its target's counts."""
    runs: dict[datetime, dict[tuple[str, str | None], float]] = {}
    for count in counts.where(is_labelled(counts, alert, ["dimension"])).records():
        runs.setdefault(count["observed_at"], {})[count["metric"], count["column_name"]] = count["value"] or 0.0
    marks: Marks = {}
    for time, run in runs.items():
        changed = [column for (metric, column), rows in run.items() if metric == "diff_changed" and column and rows]
        counted = (
            DIFF_METRICS if differences.counts_changes(policy or Policy(), changed) else {"diff_new", "diff_missing"}
        )
        rows = sum(run.get((metric, None), 0.0) for metric in counted)
        marks[time] = _held_to_zero(rows) if policy and covers(policy, alert) else Mark(rows)
    return marks


def _held_to_zero(value: float | None) -> Mark:
    return Mark(value, 0.0, 0.0, 0.0)


def _between(points: Points, start: datetime, end: datetime) -> Flags:
    flags: Flags = (points["observed_at"] >= instant(start)) & (points["observed_at"] <= instant(end))
    return flags
