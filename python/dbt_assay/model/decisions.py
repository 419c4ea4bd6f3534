"""What people decide, and its effect on alerts. models/marts/assay_alerts.sql has the same effect in SQL."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

from dbt_assay.model.alerts import Alert, digest
from dbt_assay.model.periods import Span

ACKNOWLEDGED, ACCEPTED = "acknowledged", "accepted"
FAILED, RETIRED = "failed", "retired"
ON, OFF = "on", "off"


@dataclass(frozen=True, kw_only=True)
class Decision:
    decision_id: str
    alert_id: str
    dataset: str
    status: str  # ACKNOWLEDGED or ACCEPTED.


@dataclass(frozen=True, kw_only=True)
class Mute:
    """A mute of several datasets or policies is one of these for each pair, all with the same id."""

    decision_id: str
    dataset: str | None  # None stands for all, here and in `policy`.
    policy: str | None
    ends_at: datetime
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Exclusion:
    """One scan, or the observations from `starts_at` up to `ends_at`."""

    decision_id: str
    dataset: str
    scan_id: str | None = None
    starts_at: datetime | None = None
    ends_at: datetime | None = None
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Switch:
    """Turns a policy on or off for one dataset, over what `assay.yml` says. Without a `status`, that holds again."""

    decision_id: str
    dataset: str
    policy: str
    status: str | None  # ON or OFF.


@dataclass(frozen=True)
class Lifted:
    """Undoes a mute or an exclusion."""

    decision_id: str


@dataclass(frozen=True, kw_only=True)
class Unscanned:
    """Why a dataset has no scan after `scan_id`. Its next scan ends this."""

    dataset: str
    scan_id: str
    status: str  # FAILED or RETIRED.
    observed_at: datetime


@dataclass(frozen=True)
class Overrides:
    """What a check knows of a dataset besides its scans and settings."""

    exclusions: tuple[Exclusion, ...] = ()
    settle: timedelta = timedelta()  # As learned.

    @property
    def excluded_scan_ids(self) -> frozenset[str]:
        return frozenset(exclusion.scan_id for exclusion in self.exclusions if exclusion.scan_id)

    @property
    def excluded_times(self) -> tuple[Span, ...]:
        return tuple((each.starts_at, each.ends_at) for each in self.exclusions if each.starts_at and each.ends_at)

    @property
    def fingerprint(self) -> str | None:
        return digest(*sorted(each.decision_id for each in self.exclusions)) if self.exclusions else None


@dataclass(frozen=True)
class Decisions:
    """The decisions and mutes in force at one time."""

    taken: frozenset[tuple[str, str]]  # An alert's id, and what was decided.
    muted_until: dict[tuple[str | None, str | None], datetime]  # By dataset and policy.

    @classmethod
    def of(cls, decisions: Iterable[Decision], mutes: Iterable[Mute], now: datetime) -> Self:
        running = sorted((mute for mute in mutes if mute.ends_at > now), key=lambda mute: mute.ends_at)
        return cls(
            frozenset((decision.alert_id, decision.status) for decision in decisions),
            {(mute.dataset, mute.policy): mute.ends_at for mute in running},
        )

    def applied_to(self, alert: Alert) -> Alert:
        if (alert.alert_id, ACCEPTED) in self.taken:
            alert = alert.resolved(ACCEPTED)
        elif (alert.alert_id, ACKNOWLEDGED) in self.taken and alert.is_open:
            alert = replace(alert, status="acknowledged")
        scopes = ((dataset, policy) for dataset in (alert.dataset, None) for policy in (alert.policy, None))
        until = max((self.muted_until[scope] for scope in scopes if scope in self.muted_until), default=None)
        return alert if until == alert.muted_until else replace(alert, muted_until=until)
