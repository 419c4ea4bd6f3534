"""What is left of the pages' content for someone who may see only some projects."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from dbt_assay.alerting.incidents import cause_of
from dbt_assay.alerting.policies import differences
from dbt_assay.model.alerts import Alert, Incident, by_incident
from dbt_assay.model.metrics import describe
from dbt_assay.model.privacy import without_figures
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.roles import is_among
from dbt_assay.services.report.content import Content

OTHER = "a dataset of another project"
_DEPENDENTS = ("descendants", "exposures")


def within(content: Content, projects: frozenset[str] | None) -> Content:
    """The frames are shared. They are read by dataset, and only for those that the project_state has."""
    if projects is None:
        return content
    whole = content.project_state
    hidden = {name for name in whole.selected if not is_among(whole.project_of(name), projects)}
    settings = (json.loads(whole.last_scans[name]["settings"]) for name in hidden & whole.last_scans.keys())
    hidden |= {name for own in settings for name in own.get("previous_names") or ()} - set(whole.selected)
    project_state = _without(whole, hidden)
    charted = {alert.alert_id for alert in whole.alerts if alert.dataset not in hidden and not _compares(alert, hidden)}
    return replace(
        content,
        project_state=project_state,
        health=[row for row in content.health if row["dataset"] not in hidden],
        charts={key: chart for key, chart in content.charts.items() if key in charted},
    )


def _without(whole: ProjectState, hidden: set[str]) -> ProjectState:
    nodes = _nodes_of(whole, hidden)

    @cache
    def own_lineage(text: str) -> str:
        lineage = json.loads(text)
        return json.dumps(
            lineage | {key: [node for node in lineage.get(key, ()) if node not in nodes] for key in _DEPENDENTS}
        )

    scans = whole.scans[~whole.scans["dataset"].isin(hidden)]
    state = whole.events
    alerts = [
        _alone(alert) if _compares(alert, hidden) else alert for alert in state.alerts if alert.dataset not in hidden
    ]
    project_state = replace(
        whole,
        datasets=[name for name in whole.datasets if name not in hidden],
        targets=[name for name in whole.targets if name not in hidden],
        scans=scans.assign(lineage=scans["lineage"].map(own_lineage, na_action="ignore")),
        diffs=[diff for diff in whole.diffs if hidden.isdisjoint((diff.dataset, diff.source))],
        events=replace(
            state,
            alerts=alerts,
            tickets={key: each for key, each in state.tickets.items() if each.dataset not in hidden},
        ),
    )
    incidents = {
        key: _incident(project_state, state.incidents.get(key), own)
        for key, own in by_incident(project_state.alerts).items()
    }
    return replace(project_state, events=replace(project_state.events, incidents=incidents))


def _nodes_of(whole: ProjectState, hidden: set[str]) -> set[str]:
    """The dbt ids of the hidden datasets, and of what is built from them other than by way of a visible one."""
    feeding = {name for visible in set(whole.datasets) - hidden for name in whole.graph.upstream[visible]}
    scanned = {name: whole.lineage[name] for name in hidden if name in whole.lineage}
    built = (node for name in scanned.keys() - feeding for key in _DEPENDENTS for node in scanned[name].get(key, ()))
    below = (node for lineage in whole.lineage.values() for node in lineage.get("descendants", ()))
    targets = (node for node in below if node.rpartition(".")[2] in hidden)  # Known only from a diff.
    return {*(lineage["node_id"] for lineage in scanned.values()), *built, *targets}


def _compares(alert: Alert, hidden: Collection[str]) -> bool:
    """A ratio names the parent as its dimension, and a diff its source."""
    return alert.dimension in hidden and (alert.metric.endswith("_ratio") or alert.policy == differences.POLICY)


def _alone(alert: Alert) -> Alert:
    """Without the figures, from which the other dataset's would follow."""
    message = f"{describe(alert.metric).label}: not as expected, compared with {OTHER}."
    return replace(without_figures(alert, message), dimension=OTHER)


def _incident(project_state: ProjectState, stored: Incident | None, alerts: list[Alert]) -> Incident:
    dataset = cause_of(alerts, project_state.graph)
    segment = stored.segment if stored and stored.dataset == dataset else None
    models, exposures = project_state.graph.affected(dataset)
    return Incident(
        incident_id=alerts[0].incident_id, dataset=dataset, segment=segment, models=models, exposures=exposures
    )
