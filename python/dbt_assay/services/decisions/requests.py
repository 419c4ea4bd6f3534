"""Turning what a person asks for into the events that record it, or into an error that says how to ask."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pandas as pd

from dbt_assay.alerting.schedule import POLICY as PROCESS_FAILURE
from dbt_assay.model.alerts import Alert, digest
from dbt_assay.model.config.base import hint
from dbt_assay.model.decisions import ACCEPTED, OFF, ON, Decision, Exclusion, Mute, Switch
from dbt_assay.model.errors import AssayError
from dbt_assay.model.frames import to_records
from dbt_assay.model.periods import Span, period_containing
from dbt_assay.model.results import PolicyState
from dbt_assay.model.times import parse_time

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def full_id(prefix: str, ids: Iterable[str], what: str, command: str) -> str:
    """The one id that begins with `prefix`. For errors, `what` says what has the ids and `command` lists them."""
    found = sorted({candidate for candidate in ids if candidate.startswith(prefix.lower())}) if prefix else []
    if not found:
        raise AssayError(f'No {what} has the id "{prefix}". `{command}` lists them.')
    if len(found) > 1:
        raise AssayError(f'"{prefix}" begins {len(found):,} ids, such as {found[0]} and {found[1]}. Give more of it.')
    return found[0]


def decide(prefix: str, alerts: Sequence[Alert], status: str) -> list[Decision]:
    """A decision on the alert with this id, or on each open alert of the incident with this id."""
    ids = {alert.alert_id for alert in alerts} | {alert.incident_id for alert in alerts}
    chosen = full_id(prefix, ids, "alert or incident", "assay alerts")
    open_alerts = [alert for alert in alerts if chosen in (alert.alert_id, alert.incident_id) and alert.is_open]
    if not open_alerts:
        raise AssayError(f"{chosen} is resolved already.")
    if status == ACCEPTED:
        open_alerts = [alert for alert in open_alerts if alert.policy != PROCESS_FAILURE]
        if not open_alerts:
            raise AssayError(f"{chosen} is a process failure, which cannot be a new normal. Fix or acknowledge it.")
    return [
        Decision(
            decision_id=digest(alert.alert_id, status), alert_id=alert.alert_id, dataset=alert.dataset, status=status
        )
        for alert in open_alerts
    ]


def mute_end(until: str | date, now: datetime) -> datetime:
    """Reads `--until`: an ISO date or time, or a length from now such as 2h."""
    length = re.fullmatch(r"(\d{1,5})([mhdw])", str(until))
    end = now + timedelta(**{_UNITS[length[2]]: int(length[1])}) if length else parse_time(until, "--until")
    if end <= now:
        raise AssayError(f"--until {until} is not in the future: it is now {now:%Y-%m-%d %H:%M} UTC.")
    return end


def mutes(
    datasets: Sequence[str], policies: Sequence[str], valid: Collection[str], end: datetime, reason: str | None
) -> list[Mute]:
    """An empty list of datasets or of policies stands for all of them."""
    for policy in policies:
        if policy not in valid:
            raise AssayError(f'--policy "{policy}" is unknown. {hint(policy, valid)}')
    mute_id = _new_id()
    return [
        Mute(decision_id=mute_id, dataset=dataset, policy=policy, ends_at=end, reason=reason)
        for dataset in datasets or (None,)
        for policy in tuple(sorted(set(policies))) or (None,)
    ]


def switches(policy: str, states: Collection[PolicyState], on: bool | None) -> list[Switch]:
    """A switch for each dataset in `states` that is in the policy's scope. `on=None` undoes earlier switches."""
    datasets = [state.dataset for state in states if state.policy == policy]
    if not datasets:
        policies = {state.policy for state in states}
        raise AssayError(f'No policy "{policy}" covers these datasets. {hint(policy, policies)}')
    status = {True: ON, False: OFF, None: None}[on]
    return [Switch(decision_id=digest(name, policy), dataset=name, policy=policy, status=status) for name in datasets]


def scan_exclusion(prefix: str, scans: pd.DataFrame, reason: str | None) -> Exclusion:
    scan_id = full_id(prefix, scans["scan_id"], "scan", "assay scans")
    dataset = scans.loc[scans["scan_id"] == scan_id, "dataset"].iloc[0]
    return Exclusion(decision_id=_new_id(), dataset=dataset, scan_id=scan_id, reason=reason)


def period_exclusions(
    scans: pd.DataFrame, start: str | date, end: str | date | None, reason: str | None
) -> list[Exclusion]:
    """For each dataset of `scans`, the periods from the one that holds `start` to the one that holds `end`."""
    exclusion_id = _new_id()
    exclusions = []
    for scan in to_records(scans.drop_duplicates("dataset", keep="last")):
        starts_at, ends_at = _span_around(start, "--from", scan["period"], scan["timezone"])
        if end is not None:
            _, ends_at = _span_around(end, "--to", scan["period"], scan["timezone"])
        if ends_at <= starts_at:
            raise AssayError(f"--to {end} is before --from {start}.")
        exclusions.append(
            Exclusion(
                decision_id=exclusion_id, dataset=scan["dataset"], starts_at=starts_at, ends_at=ends_at, reason=reason
            )
        )
    return exclusions


def _span_around(given: str | date, name: str, period: str | None, timezone: str | None) -> Span:
    """The span that `--from` or `--to` stands for: usually the dataset's period that holds the time.

    A date stands for at least a whole day in the dataset's zone. Without periods, a time stands for its minute.
    """
    time = parse_time(given, name)
    zone = ZoneInfo(timezone or "UTC")
    is_date = len(str(given)) <= len("2024-01-01")
    if is_date:
        return period_containing(time.replace(tzinfo=zone), period if period in ("week", "month") else "day", timezone)
    if period is None:
        minute = time.replace(second=0, microsecond=0)
        return minute, minute + timedelta(minutes=1)
    return period_containing(time.astimezone(zone), period, timezone)


def _new_id() -> str:
    return digest(str(uuid4()))
