"""What each channel is owed: the stored alerts that are routed to it, less those that it has been told about."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property

from dbt_assay.model.alerts import PRIORITIES, Alert
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import Decisions
from dbt_assay.model.deliveries import OPEN, RESOLVED, WAITING, Delivery
from dbt_assay.model.project_state import ProjectState

# A channel that never heard of an alert is still told of its resolution for this long.
RECENT = timedelta(days=1)


@dataclass(frozen=True)
class Backlog:
    """The alerts that one channel has yet to be told about."""

    channel: str
    alerts: list[Alert]  # The most urgent come first.
    deliveries: dict[str, Delivery]  # All of the channel's earlier deliveries, by alert id.

    def held_until(self, interval: timedelta, now: datetime) -> datetime | None:
        """Returns the end of the interval that the last digest started, or None if the next one may go now.

        A digest that is dated far in the future, as a replay with --as-of can leave, starts no interval.
        """
        sent_times = (delivery.sent_at for delivery in self.deliveries.values() if delivery.sent_at)
        return max((sent_at + interval for sent_at in sent_times if abs(now - sent_at) < interval), default=None)

    def waiting_records(self) -> list[Delivery]:
        """Returns the records that keep these alerts in the backlog, however long ago they resolve."""
        records = []
        for alert in self.alerts:
            earlier = self.deliveries.get(alert.alert_id)
            if earlier is None or earlier.status == RESOLVED:
                records.append(self._record(alert, WAITING, earlier.sent_at if earlier else None))
        return records

    def sent_records(self, now: datetime) -> list[Delivery]:
        return [self._record(alert, OPEN if alert.is_open else RESOLVED, now) for alert in self.alerts]

    def _record(self, alert: Alert, status: str, sent_at: datetime | None) -> Delivery:
        return Delivery(
            channel=self.channel,
            alert_id=alert.alert_id,
            incident_id=alert.incident_id,
            dataset=alert.dataset,
            status=status,
            priority=alert.priority,
            sent_at=sent_at,
        )


@dataclass(frozen=True)
class Router:
    """Applies the routes to every stored alert, selected or not, once for all channels."""

    config: Config
    project_state: ProjectState
    resolved_at: Mapping[str, datetime]  # By alert id, for the alerts that were stored as open before they resolved.

    @property
    def interval(self) -> timedelta:
        return timedelta(minutes=self.config.notification_interval)

    def channels_of(self, alert: Alert) -> set[str]:
        """An alert that someone has acknowledged, accepted or muted goes to no channel."""
        return self._channels_by_alert.get(alert.alert_id, set())

    def backlog(self, channel: str) -> Backlog:
        deliveries = {each.alert_id: each for each in self.project_state.events.deliveries if each.channel == channel}
        all_alerts = self.project_state.all_alerts
        owed = [alert for alert in all_alerts if self._is_owed(alert, channel, deliveries.get(alert.alert_id))]
        return Backlog(channel, owed, deliveries)

    def _is_owed(self, alert: Alert, channel: str, last_delivery: Delivery | None) -> bool:
        is_routed = channel in self.channels_of(alert)
        if last_delivery and last_delivery.status == OPEN:
            # Whoever was told of an alert hears that it has resolved, even if the route is gone.
            has_risen = PRIORITIES.index(alert.priority) < PRIORITIES.index(last_delivery.priority)
            return not alert.is_open or (is_routed and has_risen)
        if not is_routed:
            return False
        if alert.is_open:
            return True
        if last_delivery:
            return last_delivery.status == WAITING
        return self.project_state.now - self.resolved_at[alert.alert_id] < RECENT

    @cached_property
    def _channels_by_alert(self) -> dict[str, set[str]]:
        unattended = self._resolved_unattended()
        return {
            alert.alert_id: routed_channels(self.config, self.project_state, alert)
            for alert in self.project_state.all_alerts
            if alert.needs_attention or alert.alert_id in unattended
        }

    def _resolved_unattended(self) -> set[str]:
        """Returns the ids of the alerts that resolved while nobody had decided on them or muted them."""
        events = self.project_state.events

        @cache
        def mutes_at(time: datetime) -> Decisions:
            return Decisions.of((), events.mutes, time)

        decided = {decision.alert_id for decision in events.decisions}
        return {
            alert.alert_id
            for alert in events.alerts
            if not alert.is_open
            and alert.alert_id in self.resolved_at
            and alert.alert_id not in decided
            and mutes_at(self.resolved_at[alert.alert_id]).applied_to(alert).muted_until is None
        }


def routed_channels(config: Config, project_state: ProjectState, alert: Alert) -> set[str]:
    """Returns the channels of the alert's policy and of every route that matches it."""
    subject = project_state.subject(alert.dataset, alert.project)
    owners = project_state.lineage.get(alert.dataset, {}).get("owners", ())
    channels = {name for route in config.routes if route.matches(alert, subject, owners) for name in route.channels}
    if policy := config.policies.get(alert.policy):
        channels.update(policy.channels)
    return channels
