"""Cutting the pages' content down to the projects that a user may see."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import cache

import pandas as pd

from dbt_assay.alerting.incidents import cause_of
from dbt_assay.alerting.policies import differences
from dbt_assay.model.alerts import Alert, Incident, by_incident
from dbt_assay.model.metrics import describe
from dbt_assay.model.privacy import without_figures
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.roles import Projects, is_among
from dbt_assay.services.report.content import Content

# This stands in for the name of a hidden dataset, in an alert that compares a visible one with it.
HIDDEN_DATASET = "a dataset of another project"
# These keys of a scan's lineage list what is built from its dataset.
_DOWNSTREAM_KEYS = ("descendants", "exposures")


def visible_content(content: Content, projects: Projects) -> Content:
    """The frames are not cut: they are read by dataset, and only for datasets that the project state still has."""
    if projects is None:
        return content
    state = content.project_state
    hidden = _hidden_datasets(state, projects)
    alerts_with_charts = {
        alert.alert_id for alert in state.alerts if alert.dataset not in hidden and not _compares_with(alert, hidden)
    }
    return replace(
        content,
        project_state=_visible_state(state, hidden),
        health=[row for row in content.health if row["dataset"] not in hidden],
        charts={alert_id: chart for alert_id, chart in content.charts.items() if alert_id in alerts_with_charts},
    )


def _hidden_datasets(state: ProjectState, projects: Projects) -> set[str]:
    """The datasets of other projects, and the names that those had before they were renamed."""
    hidden = {name for name in state.selected if not is_among(state.project_of(name), projects)}
    previous_names: set[str] = set()
    for name in hidden & state.last_scans.keys():
        settings = json.loads(state.last_scans[name]["settings"])
        previous_names.update(settings.get("previous_names") or ())
    return hidden | (previous_names - set(state.selected))


def _visible_state(state: ProjectState, hidden: set[str]) -> ProjectState:
    events = state.events
    alerts = [_redact_alert(alert, hidden) for alert in events.alerts if alert.dataset not in hidden]
    tickets = {key: ticket for key, ticket in events.tickets.items() if ticket.dataset not in hidden}
    visible = replace(
        state,
        datasets=[name for name in state.datasets if name not in hidden],
        diff_targets=[name for name in state.diff_targets if name not in hidden],
        scans=_visible_scans(state, hidden),
        diffs=[diff for diff in state.diffs if hidden.isdisjoint((diff.dataset, diff.source))],
        events=replace(events, alerts=alerts, tickets=tickets),
    )
    incidents = {
        incident_id: _visible_incident(visible, events.incidents.get(incident_id), its_alerts)
        for incident_id, its_alerts in by_incident(visible.alerts).items()
    }
    return replace(visible, events=replace(visible.events, incidents=incidents))


def _visible_scans(state: ProjectState, hidden: set[str]) -> pd.DataFrame:
    hidden_nodes = _hidden_nodes(state, hidden)

    @cache  # Most scans of a dataset have the same lineage.
    def without_hidden_nodes(lineage_json: str) -> str:
        lineage = json.loads(lineage_json)
        for key in _DOWNSTREAM_KEYS:
            lineage[key] = [node for node in lineage.get(key, ()) if node not in hidden_nodes]
        return json.dumps(lineage)

    scans = state.scans[~state.scans["dataset"].isin(hidden)]
    return scans.assign(lineage=scans["lineage"].map(without_hidden_nodes, na_action="ignore"))


def _hidden_nodes(state: ProjectState, hidden: set[str]) -> set[str]:
    """The dbt ids of the hidden datasets, and of what is built from those of them that feed no visible dataset."""
    feeds_visible = {name for visible in set(state.datasets) - hidden for name in state.graph.upstream[visible]}
    nodes: set[str] = set()
    for dataset, lineage in state.lineage.items():
        if dataset in hidden:
            nodes.add(lineage["node_id"])
            if dataset not in feeds_visible:
                nodes.update(node for key in _DOWNSTREAM_KEYS for node in lineage.get(key, ()))
        # A dataset that is known only from a diff has no lineage of its own, so its node is found by its name.
        nodes.update(node for node in lineage.get("descendants", ()) if node.rpartition(".")[2] in hidden)
    return nodes


def _compares_with(alert: Alert, datasets: Collection[str]) -> bool:
    """The dimension of a ratio's alert is the parent dataset, and that of a diff's alert is its source."""
    is_comparison = describe(alert.metric).is_ratio or alert.policy == differences.POLICY
    return is_comparison and alert.dimension in datasets


def _redact_alert(alert: Alert, hidden: Collection[str]) -> Alert:
    """A comparison with a hidden dataset also loses its figures, from which that dataset's figures would follow."""
    if not _compares_with(alert, hidden):
        return alert
    message = f"{describe(alert.metric).label}: not as expected, compared with {HIDDEN_DATASET}."
    return replace(without_figures(alert, message), dimension=HIDDEN_DATASET)


def _visible_incident(state: ProjectState, stored: Incident | None, alerts: list[Alert]) -> Incident:
    """The stored cause may be hidden, so the cause is found again among the visible alerts."""
    dataset = cause_of(alerts, state.graph)
    segment = stored.segment if stored and stored.dataset == dataset else None
    models, exposures = state.graph.affected(dataset)
    return Incident(
        incident_id=alerts[0].incident_id, dataset=dataset, segment=segment, models=models, exposures=exposures
    )
