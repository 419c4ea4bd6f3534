"""What one message has to say, whichever channel carries it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from dbt_assay.model.alerts import PRIORITIES, Alert, Incident, Priority, by_incident, digest, most_urgent_first


@dataclass(frozen=True)
class Entry:
    """An incident with its alerts: those of its own dataset first, then the most urgent."""

    incident: Incident
    alerts: tuple[Alert, ...]

    @property
    def priority(self) -> Priority:
        return min((alert.priority for alert in self.alerts), key=PRIORITIES.index)

    @property
    def first(self) -> Alert:
        return min(self.alerts, key=lambda alert: alert.observed_at)

    @property
    def since(self) -> datetime:
        return self.first.observed_at


@dataclass(frozen=True, kw_only=True)
class Digest:
    project: str  # The dbt project.
    target: str
    incidents: tuple[Entry, ...] = ()  # By priority, then the largest first.
    resolved: tuple[Entry, ...] = ()
    report_url: str | None = None

    @property
    def alerts(self) -> list[Alert]:
        return [alert for entry in self.incidents for alert in entry.alerts]

    @property
    def resolved_alerts(self) -> list[Alert]:
        return [alert for entry in self.resolved for alert in entry.alerts]

    @property
    def datasets(self) -> list[str]:
        return sorted({alert.dataset for alert in self.alerts})

    @property
    def counts(self) -> dict[Priority, int]:
        return {priority: sum(alert.priority == priority for alert in self.alerts) for priority in PRIORITIES}

    @property
    def news(self) -> list[str]:
        """A key for each thing that it tells."""
        return sorted(
            [*(_news(alert, False) for alert in self.alerts), *(_news(a, True) for a in self.resolved_alerts)]
        )

    @property
    def digest_id(self) -> str:
        """The same for the same news, so that a receiver can drop a repeat."""
        return digest(self.project, self.target, *self.news)

    def without(self, news: Collection[str]) -> "Digest":
        def rest(entries: tuple[Entry, ...], is_resolved: bool) -> tuple[Entry, ...]:
            left = (
                Entry(entry.incident, tuple(alert for alert in entry.alerts if _news(alert, is_resolved) not in news))
                for entry in entries
            )
            return tuple(entry for entry in left if entry.alerts)

        return replace(self, incidents=rest(self.incidents, False), resolved=rest(self.resolved, True))


def digest_of(
    alerts: Iterable[Alert],
    incidents: Iterable[Incident] = (),
    resolved: Iterable[Alert] = (),
    *,
    project: str,
    target: str,
    report_url: str | None = None,
) -> Digest:
    described = {incident.incident_id: incident for incident in incidents}

    def entries(given: Iterable[Alert]) -> tuple[Entry, ...]:
        made = []
        for incident_id, own in by_incident(most_urgent_first(given)).items():
            incident = described.get(incident_id) or Incident(incident_id=incident_id, dataset=own[0].dataset)
            made.append(Entry(incident, tuple(sorted(own, key=lambda alert: alert.dataset != incident.dataset))))
        return tuple(sorted(made, key=lambda entry: (PRIORITIES.index(entry.priority), -len(entry.alerts))))

    return Digest(
        project=project, target=target, incidents=entries(alerts), resolved=entries(resolved), report_url=report_url
    )


def _news(alert: Alert, is_resolved: bool) -> str:
    return digest(alert.alert_id, "resolved" if is_resolved else alert.priority)
