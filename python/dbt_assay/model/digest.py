"""A digest: what one message has to say, whichever channel carries it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from dbt_assay.model.alerts import PRIORITIES, Alert, Incident, Priority, by_incident, digest, most_urgent_first


@dataclass(frozen=True)
class DigestEntry:
    """An incident with its alerts. Those of its own dataset come first, and then the most urgent."""

    incident: Incident
    alerts: tuple[Alert, ...]

    @property
    def priority(self) -> Priority:
        return min((alert.priority for alert in self.alerts), key=PRIORITIES.index)

    @property
    def earliest_alert(self) -> Alert:
        return min(self.alerts, key=lambda alert: alert.observed_at)


@dataclass(frozen=True, kw_only=True)
class Digest:
    project: str  # The name of the dbt project.
    target: str
    incidents: tuple[DigestEntry, ...] = ()  # The open ones, by priority and then the largest first.
    resolved: tuple[DigestEntry, ...] = ()
    report_url: str | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.incidents or self.resolved)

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
    def counts_text(self) -> str:
        """The open alerts by priority, such as "2 high, 1 low"."""
        return ", ".join(f"{number:,} {priority}" for priority, number in self.counts.items() if number)

    @property
    def news_keys(self) -> list[str]:
        keys = [news_key(alert, is_resolved=False) for alert in self.alerts]
        keys += [news_key(alert, is_resolved=True) for alert in self.resolved_alerts]
        return sorted(keys)

    @property
    def digest_id(self) -> str:
        """The id is the same for the same news, so that a recipient can drop a repeat."""
        return digest(self.project, self.target, *self.news_keys)

    def without(self, news_keys: Collection[str]) -> Self:
        """Returns a copy that leaves this news out."""

        def remaining(entries: tuple[DigestEntry, ...], *, is_resolved: bool) -> tuple[DigestEntry, ...]:
            kept = []
            for entry in entries:
                alerts = [alert for alert in entry.alerts if news_key(alert, is_resolved=is_resolved) not in news_keys]
                if alerts:
                    kept.append(DigestEntry(entry.incident, tuple(alerts)))
            return tuple(kept)

        incidents = remaining(self.incidents, is_resolved=False)
        return replace(self, incidents=incidents, resolved=remaining(self.resolved, is_resolved=True))


def news_key(alert: Alert, *, is_resolved: bool) -> str:
    """Identifies one piece of news: that this alert is open at this priority, or that it has resolved."""
    return digest(alert.alert_id, "resolved" if is_resolved else alert.priority)


def digest_of(
    alerts: Iterable[Alert],
    incidents: Iterable[Incident] = (),
    resolved: Iterable[Alert] = (),
    *,
    project: str,
    target: str,
    report_url: str | None = None,
) -> Digest:
    """Groups the open and the resolved alerts by incident."""
    incidents_by_id = {incident.incident_id: incident for incident in incidents}
    return Digest(
        project=project,
        target=target,
        incidents=_entries(alerts, incidents_by_id),
        resolved=_entries(resolved, incidents_by_id),
        report_url=report_url,
    )


def _entries(alerts: Iterable[Alert], incidents_by_id: dict[str, Incident]) -> tuple[DigestEntry, ...]:
    entries = []
    for incident_id, group in by_incident(most_urgent_first(alerts)).items():
        incident = incidents_by_id.get(incident_id) or Incident(incident_id=incident_id, dataset=group[0].dataset)
        own_dataset_first = sorted(group, key=lambda alert: alert.dataset != incident.dataset)
        entries.append(DigestEntry(incident, tuple(own_dataset_first)))
    return tuple(sorted(entries, key=lambda entry: (PRIORITIES.index(entry.priority), -len(entry.alerts))))
