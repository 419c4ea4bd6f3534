"""What people decide about alerts, scans and policies, and its effect on alerts."""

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
    """Someone has acknowledged an alert, or accepted its values as the new normal."""

    decision_id: str
    alert_id: str
    dataset: str
    status: str  # ACKNOWLEDGED or ACCEPTED.


@dataclass(frozen=True, kw_only=True)
class Mute:
    """Silences alerts until `ends_at`. Muting several datasets or policies makes one for each pair, with one id."""

    decision_id: str
    dataset: str | None  # None stands for every dataset.
    policy: str | None  # None stands for every policy.
    ends_at: datetime
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Exclusion:
    """Keeps the checks from using one scan, or the observations from `starts_at` up to `ends_at`."""

    decision_id: str
    dataset: str
    scan_id: str | None = None
    starts_at: datetime | None = None
    ends_at: datetime | None = None
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Switch:
    """Turns a policy on or off for one dataset, whatever `assay.yml` says."""

    decision_id: str
    dataset: str
    policy: str
    status: str | None  # ON, OFF, or None to let `assay.yml` decide again.


@dataclass(frozen=True)
class Lifted:
    """Undoes a mute or an exclusion."""

    decision_id: str


@dataclass(frozen=True, kw_only=True)
class Unscanned:
    """Why a dataset has no scan after `scan_id`. It applies until the dataset is scanned again."""

    dataset: str
    scan_id: str
    status: str  # FAILED or RETIRED.
    observed_at: datetime


@dataclass(frozen=True)
class Overrides:
    """What a check knows of a dataset besides its scans and settings."""

    exclusions: tuple[Exclusion, ...] = ()
    settle: timedelta = timedelta()  # How long a period goes on gaining rows, as learned from history.

    @property
    def excluded_scan_ids(self) -> frozenset[str]:
        return frozenset(exclusion.scan_id for exclusion in self.exclusions if exclusion.scan_id)

    @property
    def excluded_times(self) -> tuple[Span, ...]:
        return tuple(
            (exclusion.starts_at, exclusion.ends_at)
            for exclusion in self.exclusions
            if exclusion.starts_at and exclusion.ends_at
        )

    @property
    def fingerprint(self) -> str | None:
        """Changes with the exclusions, so that a check can tell that it must judge the dataset again."""
        ids = sorted(exclusion.decision_id for exclusion in self.exclusions)
        return digest(*ids) if ids else None


@dataclass(frozen=True)
class Decisions:
    """The decisions and mutes in force at one time.

    models/marts/assay_alerts.sql applies them in the same way, and integration_tests/test_alert_life.py compares the
    two. Neither can read the other's result: the view must show a decision before any check has seen it, and a check
    must apply mutes to alerts that it has not stored yet.
    """

    taken: frozenset[tuple[str, str]]  # An alert's id, and what was decided.
    muted_until: dict[tuple[str | None, str | None], datetime]  # By dataset and policy.

    @classmethod
    def of(cls, decisions: Iterable[Decision], mutes: Iterable[Mute], now: datetime) -> Self:
        # Where two mutes have the same scope, the one that ends last is kept.
        active = sorted((mute for mute in mutes if mute.ends_at > now), key=lambda mute: mute.ends_at)
        return cls(
            frozenset((decision.alert_id, decision.status) for decision in decisions),
            {(mute.dataset, mute.policy): mute.ends_at for mute in active},
        )

    def applied_to(self, alert: Alert) -> Alert:
        """Accepting resolves any alert. Acknowledging changes only one that is still open."""
        if (alert.alert_id, ACCEPTED) in self.taken:
            alert = alert.resolved(ACCEPTED)
        elif (alert.alert_id, ACKNOWLEDGED) in self.taken and alert.is_open:
            alert = replace(alert, status="acknowledged")
        scopes = ((dataset, policy) for dataset in (alert.dataset, None) for policy in (alert.policy, None))
        until = max((self.muted_until[scope] for scope in scopes if scope in self.muted_until), default=None)
        return alert if until == alert.muted_until else replace(alert, muted_until=until)
