"""Groups alerts into incidents.

Alerts join one incident if one's dataset lies upstream of the other's, or is the same, and if they could have started
at the same time. The span in which an alert could have started is its onset. For a daily figure it is that whole day.
"""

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
from dbt_assay.model.periods import MAX_LENGTH, Span, period_span
from dbt_assay.model.scans import Scan

# A fault that a scan finds has started since the scan before, but is taken to be no older than this.
MAX_SCAN_ONSET = timedelta(days=1)
# Alerts further apart than this cannot overlap. The extra day allows for a change of the clock.
_MAX_DISTANCE = MAX_LENGTH["month"] + timedelta(days=1) + MAX_SCAN_ONSET

ScansOf = Callable[[str], Sequence[Scan]]  # Takes a dataset's name.


def group_alerts(new: Sequence[Alert], known: Iterable[Alert], lineage: Lineage, scans_of: ScansOf) -> list[Alert]:
    """Gives each new alert its incident. The known ones stay where they are, so an incident's id never changes."""
    if not new:
        return []
    onsets, index = _Onsets(scans_of), _IncidentIndex()
    cause_first = partial(_cause_first, lineage)
    earliest = min(alert.observed_at for alert in new) - _MAX_DISTANCE
    for incident_id, alerts in by_incident(alert for alert in known if alert.observed_at >= earliest).items():
        onset = onsets.of(min(alerts, key=cause_first))
        for dataset in {alert.dataset for alert in alerts}:
            index.add(dataset, onset, incident_id)

    incident_ids: dict[tuple[str, Span], str] = {}
    grouped = []
    for alert in sorted(new, key=cause_first):
        dataset, onset = alert.dataset, onsets.of(alert)
        if (dataset, onset) not in incident_ids:
            related = [dataset, *sorted(lineage.upstream[dataset]), *sorted(lineage.downstream[dataset])]
            new_incident = onset, digest(dataset, alert.observed_at.isoformat())
            # An incident keeps the onset of its cause, so that a chain of overlaps cannot make it longer.
            incident_onset, incident_id = index.find(related, onset) or new_incident
            index.add(dataset, incident_onset, incident_id)
            incident_ids[dataset, onset] = incident_id
        grouped.append(replace(alert, incident_id=incident_ids[dataset, onset]))
    return grouped


def describe_incident(alerts: Sequence[Alert], lineage: Lineage, segments: Mapping[str, Points]) -> Incident:
    """Returns the incident that these alerts make up. `segments` holds the points of each dataset's segments."""
    dataset = cause_of(alerts, lineage)
    models, exposures = lineage.affected(dataset)
    of_cause = [alert for alert in alerts if alert.dataset == dataset]
    segment = explaining_segment(of_cause, segments.get(dataset, NO_POINTS))
    return Incident(
        incident_id=alerts[0].incident_id, dataset=dataset, segment=segment, models=models, exposures=exposures
    )


def cause_of(alerts: Iterable[Alert], lineage: Lineage) -> str:
    """Returns the most upstream of the alerts' datasets."""
    return min(alerts, key=partial(_cause_first, lineage)).dataset


def _cause_first(lineage: Lineage, alert: Alert) -> tuple[int, bool, datetime, str]:
    """Sorts upstream alerts first, and then those of periods, which date a fault more exactly than a scan does."""
    return lineage.depth(alert.dataset), alert.period is None, alert.observed_at, alert.dataset


class _Onsets:
    """Works out the onset of alerts, and remembers what many of them share."""

    def __init__(self, scans_of: ScansOf) -> None:
        self._scan_times = cache(lambda dataset: sorted(scan["scanned_at"] for scan in scans_of(dataset)))
        self._period_span = cache(period_span)

    def of(self, alert: Alert) -> Span:
        time = alert.observed_at
        if alert.period:
            return self._period_span(time, alert.period, alert.timezone)
        scan_times = self._scan_times(alert.dataset)
        # A diff may run just after the scan that sees the same fault, and that scan is not the one before it.
        earlier_scans = bisect_left(scan_times, time - SAME_RUN if alert.policy == differences.POLICY else time)
        start = time - MAX_SCAN_ONSET
        if earlier_scans:
            start = max(start, scan_times[earlier_scans - 1])
        return start, time


class _IncidentIndex:
    """Finds incidents by dataset and by the days of their onset."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, int], dict[Span, str]] = {}

    def add(self, dataset: str, onset: Span, incident_id: str) -> None:
        for day in _days(onset):
            self._entries.setdefault((dataset, day), {}).setdefault(onset, incident_id)

    def find(self, datasets: Iterable[str], onset: Span) -> tuple[Span, str] | None:
        """Returns the onset and id of the incident in these datasets that overlaps this onset the most."""
        entries = [
            entry for name in datasets for day in _days(onset) for entry in self._entries.get((name, day), {}).items()
        ]
        best = max(entries, key=lambda entry: _overlap(entry[0], onset), default=None)
        return best if best and _overlap(best[0], onset) > timedelta() else None


def _overlap(one: Span, other: Span) -> timedelta:
    return min(one[1], other[1]) - max(one[0], other[0])


def _days(span: Span) -> range:
    return range(span[0].toordinal(), span[1].toordinal() + 1)
