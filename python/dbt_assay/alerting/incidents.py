"""Alerts with one cause: those that began at one time in a dataset and in what lies downstream of it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial

from dbt_assay.alerting.points import NO_POINTS, Points
from dbt_assay.alerting.policies import differences
from dbt_assay.alerting.policies.correlation import SAME_RUN
from dbt_assay.alerting.segments import explaining_segment
from dbt_assay.model.alerts import Alert, Incident, by_incident, digest
from dbt_assay.model.lineage import Lineage
from dbt_assay.model.periods import Span, period_span
from dbt_assay.model.scans import Scan

# A fault that a scan finds arose since the scan before. It is taken to be no older than this.
LONGEST_ONSET = timedelta(days=1)

ScansOf = Callable[[str], Sequence[Scan]]  # From a dataset's name.


def group_alerts(new: Sequence[Alert], known: Iterable[Alert], lineage: Lineage, scans_of: ScansOf) -> list[Alert]:
    """The new alerts, each in its incident. The known ones stay where they are, so an incident's id never changes."""
    if not new:
        return []
    onsets, index = _Onsets(scans_of), _Index()
    order = partial(_cause_first, lineage)
    earliest = min(alert.observed_at for alert in new) - timedelta(days=32) - LONGEST_ONSET
    for incident_id, alerts in by_incident(alert for alert in known if alert.observed_at >= earliest).items():
        onset = onsets.of(min(alerts, key=order))
        for dataset in {alert.dataset for alert in alerts}:
            index.add(dataset, onset, incident_id)

    places: dict[tuple[str, Span], str] = {}
    grouped = []
    for alert in sorted(new, key=order):
        dataset, own = place = (alert.dataset, onsets.of(alert))
        if place not in places:
            kin = [dataset, *sorted(lineage.upstream[dataset]), *sorted(lineage.downstream[dataset])]
            # An incident keeps the onset of its cause, so that a chain of overlaps cannot draw it out.
            onset, places[place] = index.find(kin, own) or (own, digest(dataset, alert.observed_at.isoformat()))
            index.add(dataset, onset, places[place])
        grouped.append(replace(alert, incident_id=places[place]))
    return grouped


def describe(alerts: Sequence[Alert], lineage: Lineage, segments: Mapping[str, Points]) -> Incident:
    """The incident that these alerts make up. `segments` holds the points of each dataset's segments."""
    dataset = cause_of(alerts, lineage)
    models, exposures = lineage.affected(dataset)
    segment = explaining_segment(
        [alert for alert in alerts if alert.dataset == dataset], segments.get(dataset, NO_POINTS)
    )
    return Incident(
        incident_id=alerts[0].incident_id, dataset=dataset, segment=segment, models=models, exposures=exposures
    )


def cause_of(alerts: Iterable[Alert], lineage: Lineage) -> str:
    """The most upstream of their datasets."""
    return min(alerts, key=partial(_cause_first, lineage)).dataset


def _cause_first(lineage: Lineage, alert: Alert) -> tuple[int, bool, datetime, str]:
    """A period dates a fault more exactly than a scan does."""
    return lineage.depth(alert.dataset), alert.period is None, alert.observed_at, alert.dataset


class _Onsets:
    """When the fault behind an alert may have arisen."""

    def __init__(self, scans_of: ScansOf) -> None:
        self._scans_of = scans_of
        self._scan_times = cache(self._times_of)
        self._period_span = cache(period_span)

    def of(self, alert: Alert) -> Span:
        time = alert.observed_at
        if alert.period:
            return self._period_span(time, alert.period, alert.timezone)
        times = self._scan_times(alert.dataset)
        # A diff may run just after the scan that sees the same fault.
        position = bisect_left(times, time - SAME_RUN if alert.policy == differences.POLICY else time)
        return max([time - LONGEST_ONSET, *times[max(0, position - 1) : position]]), time

    def _times_of(self, dataset: str) -> list[datetime]:
        return sorted(scan["scanned_at"] for scan in self._scans_of(dataset))


class _Index:
    """Incidents by dataset and day of onset."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, int], dict[Span, str]] = {}

    def add(self, dataset: str, onset: Span, incident_id: str) -> None:
        for day in _days(onset):
            self._entries.setdefault((dataset, day), {}).setdefault(onset, incident_id)

    def find(self, datasets: Iterable[str], onset: Span) -> tuple[Span, str] | None:
        """The incident of these datasets whose onset overlaps this one the most."""
        entries = [
            entry for name in datasets for day in _days(onset) for entry in self._entries.get((name, day), {}).items()
        ]

        def overlap(entry: tuple[Span, str]) -> timedelta:
            return min(entry[0][1], onset[1]) - max(entry[0][0], onset[0])

        best = max(entries, key=overlap, default=None)
        return best if best and overlap(best) > timedelta() else None


def _days(span: Span) -> range:
    return range(span[0].toordinal(), span[1].toordinal() + 1)
