"""Printing alerts by incident, so that one cause reads as one item."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from dbt_assay.cli.terminal import STYLES, console, count, names, plain, say
from dbt_assay.model.alerts import Alert, Incident, by_incident
from dbt_assay.model.formatting import observation_time

MAX_INCIDENTS_SHOWN = 20
MAX_ALERTS_SHOWN = 15  # Of each incident.
ID_LENGTH = 8
_MARGIN = 14


def show_alerts(alerts: Sequence[Alert], incidents: Sequence[Incident] = ()) -> None:
    """`alerts` come most urgent first."""
    if not alerts:
        say("No alerts.")
    out, grouped = console(), list(by_incident(alerts).items())
    described = {incident.incident_id: incident for incident in incidents}
    for incident_id, own in grouped[:MAX_INCIDENTS_SHOWN]:
        incident = described.get(incident_id) or Incident(incident_id=incident_id, dataset=own[0].dataset)
        out.print(*_lines(incident, own), sep="\n", end="\n\n", soft_wrap=True)
    if len(grouped) > MAX_INCIDENTS_SHOWN:
        say(f"... and {count(grouped[MAX_INCIDENTS_SHOWN:], 'more incident')}. --json lists every alert.")


def _lines(incident: Incident, alerts: list[Alert]) -> Iterator[Text]:
    cause = incident.dataset + ("" if incident.segment is None else f", segment {incident.segment}")
    details = f"  {count(alerts, 'alert')}  incident {incident.incident_id[:ID_LENGTH]}"
    yield _label(alerts[0], _MARGIN) + plain(cause, "bold") + plain(details, "dim")
    for kind, nodes in (("Models", incident.models), ("Exposures", incident.exposures)):
        if nodes:
            yield plain(f"{'':{_MARGIN}}{kind} affected: {names([node.split('.', 2)[-1] for node in nodes])}")
    for alert in sorted(alerts, key=lambda alert: alert.dataset != incident.dataset)[:MAX_ALERTS_SHOWN]:
        source = "" if alert.dataset == incident.dataset else f"{alert.dataset}: "
        yield plain("  ") + _label(alert, _MARGIN - 2) + plain(source + alert.message)
        yield plain(" " * _MARGIN + _details(alert), "dim")
    if len(alerts) > MAX_ALERTS_SHOWN:
        yield plain(f"{'':{_MARGIN}}... and {len(alerts) - MAX_ALERTS_SHOWN:,} more. --json lists them all.")


def _label(alert: Alert, width: int) -> Text:
    label = alert.priority if alert.needs_attention else "muted" if alert.status == "open" else alert.status
    return plain("") + plain(f"{label:<{width - 1}} ", STYLES.get(label, ""))


def _details(alert: Alert) -> str:
    when = observation_time(alert.observed_at, alert.period, alert.timezone)
    if alert.last_observed_at != alert.observed_at:
        when += f" to {observation_time(alert.last_observed_at, alert.period, alert.timezone)}"
    note = alert.resolution or (alert.muted_until and f"until {observation_time(alert.muted_until, None, None)}")
    return "  ".join([alert.policy, when, alert.alert_id[:ID_LENGTH], *([f"({note})"] if note else [])])
