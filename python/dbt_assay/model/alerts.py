"""An alert, its incident, and what the checks of a dataset remember."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Self

Priority = Literal["high", "medium", "low"]
Status = Literal["open", "acknowledged", "resolved"]
STATUSES: tuple[Status, ...] = ("open", "acknowledged", "resolved")
PRIORITIES: tuple[Priority, ...] = ("high", "medium", "low")


@dataclass(frozen=True, kw_only=True)
class Alert:
    """One fault, from the observation that first showed it to the last. The figures are those of the first."""

    alert_id: str = ""
    incident_id: str = ""
    dataset: str
    project: str | None = None
    policy: str
    metric: str
    column_name: str | None = None
    segment: str | None = None
    dimension: str | None = None  # A rule, a value, a group, a parent dataset or a diff's source.
    period: str | None = None
    timezone: str | None = None
    observed_at: datetime
    last_observed_at: datetime
    value: float | None = None
    expected: float | None = None
    lower: float | None = None
    upper: float | None = None
    last_value: float | None = None
    previous_type: str | None = None
    priority: Priority
    status: Status = "open"
    resolution: str | None = None
    message: str
    channels: tuple[str, ...] = ()  # The channels that its policy names.
    muted_until: datetime | None = None  # Set while a mute covers it.

    def __post_init__(self) -> None:
        # The ids are made once and then stored, so they stay the same when the dataset is renamed.
        when = self.observed_at.isoformat()
        if not self.alert_id:
            object.__setattr__(self, "alert_id", digest(self.dataset, when, *self.series))
        if not self.incident_id:
            object.__setattr__(self, "incident_id", digest(self.dataset, when))

    @property
    def series(self) -> tuple[str, str, str | None, str | None, str | None]:
        return (self.policy, self.metric, self.column_name, self.segment, self.dimension)

    @property
    def is_open(self) -> bool:
        """Whether the fault lasts, acknowledged or not."""
        return self.status != "resolved"

    @property
    def needs_attention(self) -> bool:
        """Whether it is open, and neither acknowledged nor muted."""
        return self.status == "open" and self.muted_until is None

    def continuing(self, earlier: "Alert") -> Self:
        """Returns this alert as an update of an earlier one, whose ids it takes."""
        return replace(self, alert_id=earlier.alert_id, incident_id=earlier.incident_id)

    def resolved(self, resolution: str) -> Self:
        return replace(self, status="resolved", resolution=resolution)

    def trips(self, fail_on: str) -> bool:
        """Whether the alert fails `--fail-on`: it needs attention, and has that priority or a higher one."""
        return self.needs_attention and fail_on in PRIORITIES[PRIORITIES.index(self.priority) :]


@dataclass(frozen=True, kw_only=True)
class Checked:
    """How far the checks of a dataset have come, and the state of its series at that point."""

    dataset: str
    scan_id: str | None  # The last scan that was checked to its end.
    baseline: str | None
    first_judged_at: datetime | None  # Earlier observations are backfill: learned from, never alerted on.
    last_judged_at: datetime | None
    ok_series: int = 0
    anomalous_series: int = 0
    learning_series: int = 0
    no_data_series: int = 0
    accuracy: dict[str, float] = field(default_factory=dict, hash=False)  # By column, if it has a custom metric.
    policies: str | None = None  # A fingerprint of the policies that were applied.
    exclusions: str | None = None  # A fingerprint of the exclusions that held.


@dataclass(frozen=True, kw_only=True)
class Incident:
    """What the alerts with one cause have in common. It takes its status and priority from them."""

    incident_id: str
    dataset: str  # The most upstream dataset that has an alert.
    segment: str | None = None  # The segment that explains most of the change.
    models: tuple[str, ...] = ()  # The dbt ids of what is built from the dataset.
    exposures: tuple[str, ...] = ()


def most_urgent_first(alerts: Iterable[Alert]) -> list[Alert]:
    return sorted(
        alerts,
        key=lambda alert: (
            STATUSES.index(alert.status),
            alert.is_open and not alert.needs_attention,
            PRIORITIES.index(alert.priority) if alert.is_open else 0,
            -alert.observed_at.timestamp(),
            alert.dataset,
            [part or "" for part in alert.series],
        ),
    )


def by_incident(alerts: Iterable[Alert]) -> dict[str, list[Alert]]:
    """Groups the alerts by incident id, and keeps their order."""
    grouped: dict[str, list[Alert]] = {}
    for alert in alerts:
        grouped.setdefault(alert.incident_id, []).append(alert)
    return grouped


def digest(*parts: str | None) -> str:
    """Returns an id that is always the same for the same parts."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
