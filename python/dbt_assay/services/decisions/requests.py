"""From what a person asks for to the events that record it, or an error that says how to ask."""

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
    """The one id that begins so. `command` lists the ids."""
    found = sorted({each for each in ids if each.startswith(prefix.lower())}) if prefix else []
    if not found:
        raise AssayError(f'No {what} has the id "{prefix}". `{command}` lists them.')
    if len(found) > 1:
        raise AssayError(f'"{prefix}" begins {len(found):,} ids, such as {found[0]} and {found[1]}. Give more of it.')
    return found[0]


def decide(prefix: str, alerts: Sequence[Alert], status: str) -> list[Decision]:
    """A decision on an alert, or on each alert of an incident that is not resolved."""
    ids = (each for alert in alerts for each in (alert.alert_id, alert.incident_id))
    chosen = full_id(prefix, ids, "alert or incident", "assay alerts")
    lasting = [alert for alert in alerts if chosen in (alert.alert_id, alert.incident_id) and alert.is_open]
    if not lasting:
        raise AssayError(f"{chosen} is resolved already.")
    if status == ACCEPTED:
        lasting = [alert for alert in lasting if alert.policy != PROCESS_FAILURE]
        if not lasting:
            raise AssayError(f"{chosen} is a process failure, which cannot be a new normal. Mend or acknowledge it.")
    return [
        Decision(decision_id=digest(each.alert_id, status), alert_id=each.alert_id, dataset=each.dataset, status=status)
        for each in lasting
    ]


def mute_end(until: str | date, now: datetime) -> datetime:
    """An ISO date or time, or a length from now such as 2h."""
    length = re.fullmatch(r"(\d{1,5})([mhdw])", str(until))
    end = now + timedelta(**{_UNITS[length[2]]: int(length[1])}) if length else parse_time(until, "--until")
    if end <= now:
        raise AssayError(f"--until {until} is not in the future: it is now {now:%Y-%m-%d %H:%M} UTC.")
    return end


def mutes(
    datasets: Sequence[str], policies: Sequence[str], valid: Collection[str], end: datetime, reason: str | None
) -> list[Mute]:
    """No datasets, or no policies, stands for all."""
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
    """One for each dataset among `states` that the policy's scope holds."""
    datasets = [state.dataset for state in states if state.policy == policy]
    if not datasets:
        raise AssayError(
            f'No policy "{policy}" covers these datasets. {hint(policy, {each.policy for each in states})}'
        )
    status = None if on is None else ON if on else OFF
    return [Switch(decision_id=digest(name, policy), dataset=name, policy=policy, status=status) for name in datasets]


def scan_exclusion(prefix: str, scans: pd.DataFrame, reason: str | None) -> Exclusion:
    scan_id = full_id(prefix, scans["scan_id"], "scan", "assay scans")
    dataset = scans.loc[scans["scan_id"] == scan_id, "dataset"].iloc[0]
    return Exclusion(decision_id=_new_id(), dataset=dataset, scan_id=scan_id, reason=reason)


def period_exclusions(
    scans: pd.DataFrame, start: str | date, end: str | date | None, reason: str | None
) -> list[Exclusion]:
    """For each dataset of `scans`, the periods from the one that holds `start` to the one that holds `end`."""
    exclusion_id, exclusions = _new_id(), []
    for scan in to_records(scans.drop_duplicates("dataset", keep="last")):
        first = _span_around(start, "--from", scan["period"], scan["timezone"])
        last = first if end is None else _span_around(end, "--to", scan["period"], scan["timezone"])
        if last[1] <= first[0]:
            raise AssayError(f"--to {end} is before --from {start}.")
        exclusions.append(
            Exclusion(
                decision_id=exclusion_id, dataset=scan["dataset"], starts_at=first[0], ends_at=last[1], reason=reason
            )
        )
    return exclusions


def _span_around(given: str | date, name: str, period: str | None, timezone: str | None) -> Span:
    """The period that holds a time. A date is a whole day of the dataset's zone, and a full scan's time a minute."""
    time, zone = parse_time(given, name), ZoneInfo(timezone or "UTC")
    if len(str(given)) <= len("2024-01-01"):
        local, period = time.replace(tzinfo=zone), period if period in ("week", "month") else "day"
    else:
        local = time.astimezone(zone).replace(second=0, microsecond=0)
    if period is None:
        return local.astimezone(time.tzinfo), local.astimezone(time.tzinfo) + timedelta(minutes=1)
    return period_containing(local, period, timezone)


def _new_id() -> str:
    return digest(str(uuid4()))
