"""The project's state once a check has stored its changes, worked out without reading it again."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from dbt_assay.model.alerts import Alert, Checked, Incident
from dbt_assay.model.decisions import Unscanned
from dbt_assay.model.events import Change
from dbt_assay.model.project_state import ProjectState


def state_after(before: ProjectState, changes: Sequence[Change], now: datetime) -> ProjectState:
    """Returns the state with the changes applied, and with every scanned dataset selected."""
    events, privacy = before.events, before.privacy
    changed_alerts = privacy.alerts(change for change in changes if isinstance(change, Alert))
    alerts = {alert.alert_id: alert for alert in [*events.alerts, *changed_alerts]}
    incidents = {change.incident_id: change for change in changes if isinstance(change, Incident)}
    checked = {change.dataset: change for change in changes if isinstance(change, Checked)}
    unscanned = {change.scan_id: change for change in changes if isinstance(change, Unscanned)}
    events_after = replace(
        events,
        revision=events.revision + 1 if changes else events.revision,
        alerts=list(alerts.values()),
        incidents=privacy.incidents(events.incidents | incidents, alerts.values()),
        checked=events.checked | checked,
        unscanned=events.unscanned | unscanned,
    )
    return replace(before, datasets=sorted(before.last_scan_ids), events=events_after, now=now)
