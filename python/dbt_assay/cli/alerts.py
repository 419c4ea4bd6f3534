"""`assay alerts` and `assay mute`. Alerts are printed by incident, so that one cause reads as one item."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import defer_to_subcommand, open_project, selection_options, target_options
from dbt_assay.cli.terminal import STYLES, plain, print_line, print_listing, print_result, print_text, short_id
from dbt_assay.model.alerts import STATUSES, Alert, Incident, by_incident
from dbt_assay.model.formatting import count, names, observation_time

if TYPE_CHECKING:
    from rich.text import Text

    from dbt_assay.model.decisions import Mute

MAX_INCIDENTS_SHOWN = 20
MAX_ALERTS_PER_INCIDENT = 15
_MARGIN = " " * 14  # The labels stand in this margin.


@click.group(invoke_without_command=True)
@selection_options
@click.option("--status", type=click.Choice(STATUSES), help="Only these. Default: all, open ones first.")
def alerts(select: tuple[str, ...], as_json: bool, status: str | None, **options: Any) -> None:
    """List the stored alerts by incident, or decide on one."""
    if defer_to_subcommand():
        return
    with open_project(options) as project:
        stored, incidents = project.alerts_and_incidents(select, status=status)
    print_result(stored, as_json, lambda stored: print_alerts(stored, incidents))


@alerts.command()
@click.argument("alert_id", metavar="ID")
@target_options
def acknowledge(alert_id: str, as_json: bool, **options: Any) -> None:
    """Keep an alert or incident from tripping a gate. ID may be a unique prefix."""
    with open_project(options) as project:
        acknowledged = project.acknowledge(alert_id)
    print_result(acknowledged, as_json, print_alerts)


@alerts.command()
@click.argument("alert_id", metavar="ID")
@target_options
def accept(alert_id: str, as_json: bool, **options: Any) -> None:
    """Resolve an alert or incident as the new normal. ID may be a unique prefix."""
    with open_project(options) as project:
        accepted = project.accept(alert_id)
    print_result(accepted, as_json, print_alerts)


@click.command()
@selection_options
@click.option("--until", metavar="TIME", help="An ISO time, or a length such as 30m, 2h, 3d or 1w.")
@click.option("--policy", multiple=True, metavar="NAME", help="May be repeated. Default: every policy.")
@click.option("--reason", metavar="TEXT", help="Why, for the record.")
@click.option("--lift", metavar="ID", help="End this mute now.")
@click.option("--list", "list_only", is_flag=True, help="Show the mutes in force.")
def mute(
    select: tuple[str, ...],
    as_json: bool,
    until: str | None,
    policy: tuple[str, ...],
    reason: str | None,
    lift: str | None,
    list_only: bool,
    **options: Any,
) -> None:
    """Silence planned work: alerts are stored, but trip no gate."""
    if [until is not None, lift is not None, list_only].count(True) != 1:
        raise click.UsageError("Give one of --until, --lift and --list.")
    if until is None and (policy or reason or (select and not list_only)):
        raise click.UsageError("--policy and --reason go with --until, and --select with --until or --list.")
    with open_project(options) as project:
        if until is not None:
            mutes = project.mute(select, until=until, policy=policy, reason=reason)
        elif lift is not None:
            mutes = project.unmute(lift)
        else:
            mutes = project.mutes(select)
    if lift and not as_json:
        print_text("Lifted:")
    print_result(mutes, as_json, _print_mutes)


def print_alerts(alerts: Sequence[Alert], incidents: Sequence[Incident] = ()) -> None:
    """The alerts must come most urgent first."""
    if not alerts:
        print_text("No alerts.")
    incidents_by_id = {incident.incident_id: incident for incident in incidents}
    groups = list(by_incident(alerts).items())
    for incident_id, group in groups[:MAX_INCIDENTS_SHOWN]:
        incident = incidents_by_id.get(incident_id) or Incident(incident_id=incident_id, dataset=group[0].dataset)
        _print_incident(incident, group)
    if omitted := groups[MAX_INCIDENTS_SHOWN:]:
        print_text(f"... and {count(omitted, 'more incident')}. --json lists every alert.")


def _print_incident(incident: Incident, alerts: list[Alert]) -> None:
    title = incident.dataset if incident.segment is None else f"{incident.dataset}, segment {incident.segment}"
    details = f"  {count(alerts, 'alert')}  incident {short_id(incident.incident_id)}"
    print_line(_label(alerts[0], len(_MARGIN)), plain(title, "bold"), plain(details, "dim"))
    for kind, node_ids in (("Models", incident.models), ("Exposures", incident.exposures)):
        if node_ids:
            node_names = [node_id.split(".", 2)[-1] for node_id in node_ids]
            print_line(_MARGIN, f"{kind} affected: {names(node_names)}")

    own_dataset_first = sorted(alerts, key=lambda alert: alert.dataset != incident.dataset)
    for alert in own_dataset_first[:MAX_ALERTS_PER_INCIDENT]:
        prefix = "" if alert.dataset == incident.dataset else f"{alert.dataset}: "
        print_line("  ", _label(alert, len(_MARGIN) - 2), prefix, alert.message)
        print_line(_MARGIN, plain(_details(alert), "dim"))
    if omitted := alerts[MAX_ALERTS_PER_INCIDENT:]:
        print_line(_MARGIN, f"... and {len(omitted):,} more. --json lists them all.")
    print_text()


def _label(alert: Alert, width: int) -> Text:
    label: str = alert.status
    if alert.status == "open":
        label = alert.priority if alert.needs_attention else "muted"
    return plain(f"{label} ".ljust(width), STYLES.get(label, ""))


def observed_times(alert: Alert) -> str:
    """Says when the fault was seen, such as "2024-01-02" or "2024-01-02 to 2024-01-05"."""
    first = observation_time(alert.observed_at, alert.period, alert.timezone)
    last = observation_time(alert.last_observed_at, alert.period, alert.timezone)
    return first if first == last else f"{first} to {last}"


def _details(alert: Alert) -> str:
    parts = [alert.policy, observed_times(alert), short_id(alert.alert_id)]
    if alert.resolution:
        parts.append(f"({alert.resolution})")
    elif alert.muted_until:
        parts.append(f"(until {observation_time(alert.muted_until, None, None)})")
    return "  ".join(parts)


def _print_mutes(mutes: Sequence[Mute]) -> None:
    rows = [
        (short_id(mute.decision_id), mute.dataset or "(all)", mute.policy or "(all)", mute.ends_at, mute.reason)
        for mute in mutes
    ]
    print_listing("mutes", ("Mute", "Dataset", "Policy", "Until (UTC)", "Reason"), rows)
