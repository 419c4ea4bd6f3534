"""The functions that list alerts, mutes and scans, and record what people decide about them."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from dbt_assay.model.alerts import STATUSES, Alert, Incident, by_incident
from dbt_assay.model.decisions import ACCEPTED, ACKNOWLEDGED, Decisions, Exclusion, Lifted, Mute
from dbt_assay.model.errors import AssayError
from dbt_assay.model.policies import BUILT_IN
from dbt_assay.model.results import PolicyState
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.services.decisions import requests
from dbt_assay.services.decisions.storage import store


def alerts(context: Context, select: Selection = (), *, status: str | None = None) -> list[Alert]:
    return alerts_and_incidents(context, select, status=status)[0]


def alerts_and_incidents(
    context: Context, select: Selection = (), *, status: str | None = None
) -> tuple[list[Alert], list[Incident]]:
    if status not in (None, *STATUSES):
        raise AssayError(f'status must be one of {", ".join(STATUSES)}, not "{status}".')
    with context.open(select) as (_, project_state):
        alerts = [alert for alert in project_state.alerts if status in (None, alert.status)]
    incidents = project_state.events.incidents
    return alerts, [incidents[incident_id] for incident_id in by_incident(alerts) if incident_id in incidents]


def acknowledge(context: Context, alert_id: str, select: Selection = ()) -> list[Alert]:
    return _decide(context, alert_id, ACKNOWLEDGED, select)


def accept(context: Context, alert_id: str, select: Selection = ()) -> list[Alert]:
    return _decide(context, alert_id, ACCEPTED, select)


def mute(
    context: Context,
    select: Selection = (),
    *,
    until: str | date,
    policy: str | Sequence[str] = (),
    reason: str | None = None,
) -> list[Mute]:
    policies = [policy] if isinstance(policy, str) else policy
    known_policies = [*BUILT_IN, *context.config().policies]
    with context.open(select, exact=True) as (warehouse, project_state):
        datasets = project_state.selected if patterns_of(select) else []
        ends_at = requests.mute_end(until, project_state.now)
        mutes = requests.mutes(datasets, policies, known_policies, ends_at, reason)
        store(warehouse, project_state, mutes)
    return mutes


def mutes(context: Context, select: Selection = ()) -> list[Mute]:
    with context.open(select) as (_, project_state):
        active = [mute for mute in project_state.events.mutes if mute.ends_at > project_state.now]
        return [mute for mute in active if mute.dataset is None or mute.dataset in project_state.selected]


def unmute(context: Context, mute_id: str) -> list[Mute]:
    with context.open() as (warehouse, project_state):
        mutes = project_state.events.mutes
        chosen = requests.full_id(mute_id, (mute.decision_id for mute in mutes), "mute", "assay mute --list")
        store(warehouse, project_state, [Lifted(chosen)])
    return [mute for mute in mutes if mute.decision_id == chosen]


def scans(context: Context, select: Selection = ()) -> list[dict[str, Any]]:
    with context.open(select) as (_, project_state):
        return project_state.scan_list


def exclude(
    context: Context,
    scan_id: str | None = None,
    *,
    select: Selection = (),
    start: str | date | None = None,
    end: str | date | None = None,
    reason: str | None = None,
) -> list[Exclusion]:
    if (scan_id is None) == (start is None) or (start is None and end is not None):
        raise AssayError("Give either a scan's id, or --select with --from and perhaps --to.")
    if start is not None and not patterns_of(select):
        raise AssayError("--from needs --select. To exclude that time from every dataset, write --select '*'.")
    with context.open(select, exact=True) as (warehouse, project_state):
        scans = project_state.scans[project_state.scans["dataset"].isin(project_state.datasets)]
        if start is None:
            exclusions = [requests.scan_exclusion(str(scan_id), scans, reason)]
        else:
            exclusions = requests.period_exclusions(scans, start, end, reason)
        store(warehouse, project_state, exclusions)
    return exclusions


def exclusions(context: Context, select: Selection = ()) -> list[Exclusion]:
    with context.open(select) as (_, project_state):
        return [exclusion for dataset in project_state.datasets for exclusion in project_state.exclusions_of(dataset)]


def include(context: Context, exclusion_id: str) -> list[Exclusion]:
    """Undoes an exclusion, given its own id or that of the excluded scan."""
    with context.open() as (warehouse, project_state):
        exclusions = project_state.events.exclusions
        ids = [exclusion.decision_id for exclusion in exclusions]
        ids += [exclusion.scan_id for exclusion in exclusions if exclusion.scan_id]
        chosen = requests.full_id(exclusion_id, ids, "exclusion", "assay scans --excluded")
        undone = [exclusion for exclusion in exclusions if chosen in (exclusion.decision_id, exclusion.scan_id)]
        store(warehouse, project_state, {Lifted(exclusion.decision_id) for exclusion in undone})
    return undone


def policies(context: Context, select: Selection = ()) -> list[PolicyState]:
    config = context.config()
    with context.open(select) as (_, project_state):
        return [state for dataset in project_state.selected for state in project_state.policies_of(dataset, config)]


def switch(context: Context, policy: str, select: Selection, *, on: bool | None) -> list[PolicyState]:
    config = context.config()
    with context.open(select, exact=True) as (warehouse, project_state):
        states = [state for dataset in project_state.selected for state in project_state.policies_of(dataset, config)]
        store(warehouse, project_state, requests.switches(policy, states, on))
    # Reading again shows the switches in effect. That selection is not exact, so it may hold more datasets.
    states = policies(context, select)
    return [state for state in states if state.policy == policy and state.dataset in project_state.selected]


def _decide(context: Context, alert_id: str, status: str, select: Selection) -> list[Alert]:
    """Stores a decision on an alert or an incident, and returns the alerts as they are after it."""
    with context.open(select, exact=True) as (warehouse, project_state):
        decisions = requests.decide(alert_id, project_state.alerts, status)
        store(warehouse, project_state, set(decisions) - set(project_state.events.decisions))
    decided_ids = {decision.alert_id for decision in decisions}
    in_force = Decisions.of(decisions, project_state.events.mutes, project_state.now)
    return [in_force.applied_to(alert) for alert in project_state.alerts if alert.alert_id in decided_ids]
