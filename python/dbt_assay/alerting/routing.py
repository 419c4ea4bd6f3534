"""What each channel is owed: the stored alerts that are routed to it, less what it has been told."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache

from dbt_assay.model.alerts import PRIORITIES, Alert
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import Decisions
from dbt_assay.model.deliveries import OPEN, RESOLVED, WAITING, Delivery
from dbt_assay.model.project_state import ProjectState

# An alert that ended untold is news for this long, unless it is on record as waiting.
RECENT = timedelta(days=1)


@dataclass
class Due:
    channel: str
    told: dict[str, Delivery] = field(default_factory=dict)  # By alert id.
    alerts: list[Alert] = field(default_factory=list)  # Most urgent first.

    def held_until(self, interval: timedelta, now: datetime) -> datetime | None:
        """The end of the interval that is running. A digest dated far ahead, as by a replay, starts none."""
        times = (each.sent_at for each in self.told.values() if each.sent_at)
        return max((time + interval for time in times if abs(now - time) < interval), default=None)

    def as_waiting(self) -> list[Delivery]:
        """Records that keep the alerts due however long ago they end."""
        untold = (alert for alert in self.alerts if _status(self.told.get(alert.alert_id)) in (None, RESOLVED))
        return [self._record(alert, WAITING, None) for alert in untold]

    def as_sent(self, now: datetime) -> list[Delivery]:
        return [self._record(alert, OPEN if alert.is_open else RESOLVED, now) for alert in self.alerts]

    def _record(self, alert: Alert, status: str, sent_at: datetime | None) -> Delivery:
        before = self.told.get(alert.alert_id)
        return Delivery(
            channel=self.channel,
            alert_id=alert.alert_id,
            incident_id=alert.incident_id,
            dataset=alert.dataset,
            status=status,
            priority=alert.priority,
            sent_at=sent_at or (before.sent_at if before else None),
        )


def routed(config: Config, project_state: ProjectState, alerts: Iterable[Alert]) -> dict[str, set[str]]:
    """By alert id, the channels of the routes that take it and of its policy."""
    found = {}
    for alert in alerts:
        policy, subject = config.policies.get(alert.policy), project_state.subject(alert.dataset, alert.project)
        owners = project_state.lineage.get(alert.dataset, {}).get("owners", ())
        routes = (route for route in config.routes if route.takes(alert, subject, owners))
        found[alert.alert_id] = {*(policy.channels if policy else ()), *(n for route in routes for n in route.channels)}
    return found


def due_by_channel(config: Config, project_state: ProjectState, closings: Mapping[str, datetime]) -> list[Due]:
    """`closings` says when each alert that was once stored as open was resolved."""
    dues = {name: Due(name) for name, channel in config.channels.items() if channel.type != "jira"}
    for delivery in project_state.events.deliveries:
        if delivery.channel in dues:
            dues[delivery.channel].told[delivery.alert_id] = delivery
    ended = _ended_unheeded(project_state, closings)
    news = (alert for alert in project_state.all_alerts if alert.needs_attention or alert.alert_id in ended)
    channels = routed(config, project_state, news)
    for alert in project_state.all_alerts:
        is_recent = alert.alert_id in ended and project_state.now - closings[alert.alert_id] < RECENT
        for name, due in dues.items():
            if _is_due(alert, due.told.get(alert.alert_id), name in channels.get(alert.alert_id, ()), is_recent):
                due.alerts.append(alert)
    return [due for due in dues.values() if due.alerts]


def _is_due(alert: Alert, told: Delivery | None, is_routed: bool, is_recent: bool) -> bool:
    if told and told.status == OPEN:
        has_risen = PRIORITIES.index(alert.priority) < PRIORITIES.index(told.priority)
        return not alert.is_open or (is_routed and has_risen)
    return is_routed and (alert.is_open or _status(told) == WAITING or (told is None and is_recent))


def _ended_unheeded(project_state: ProjectState, closings: Mapping[str, datetime]) -> set[str]:
    """The alerts that needed attention up to their end: nobody had decided on them or muted them."""
    state = project_state.events

    @cache
    def decisions_at(time: datetime) -> Decisions:
        return Decisions.of((), state.mutes, time)

    decided = {decision.alert_id for decision in state.decisions}
    return {
        alert.alert_id
        for alert in state.alerts
        if not alert.is_open
        and alert.alert_id in closings
        and alert.alert_id not in decided
        and decisions_at(closings[alert.alert_id]).applied_to(alert).muted_until is None
    }


def _status(delivery: Delivery | None) -> str | None:
    return delivery.status if delivery else None
