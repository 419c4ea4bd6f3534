"""`Project.suggest`."""

import json
from typing import Any

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.manifest import Node, merged, own_settings
from dbt_assay.model.selection import Selection
from dbt_assay.services.context import Context
from dbt_assay.services.suggest.profiles import read_profile
from dbt_assay.services.suggest.proposing import suggest
from dbt_assay.services.suggest.result import Suggestion


def suggestions(context: Context, select: Selection = ()) -> list[Suggestion]:
    manifest = context.target.parse()
    suggestions = []
    with context.open(select) as (warehouse, project_state):
        scans = project_state.last_scans
        for dataset in project_state.datasets:
            node = manifest.datasets.get(scans[dataset]["node_id"])
            if node is None or project_state.is_retired(dataset):
                continue
            context.progress(f"Reading the profile of {dataset}")
            stored = merged(context.target.assay_defaults(), json.loads(scans[dataset]["settings"]))
            profile = read_profile(warehouse, scans[dataset], is_delta=stored["delta"])
            inherited = _inherited(node, context.target.runtime)
            suggestions.append(suggest(dataset, node, manifest.tests_of(node), stored, inherited, profile))
    return suggestions


def _inherited(node: Node, config: RuntimeConfig) -> dict[str, Any]:
    """The `meta.assay` that a dataset has from a folder in dbt_project.yml, and would lose to one of its own."""
    levels = [getattr(config, f"{node['resource_type']}s")]
    for part in node["fqn"]:
        below = levels[-1].get(part)
        levels.append(below if isinstance(below, dict) else {})
    own = own_settings({"config": node["config"]})
    return (
        own if any(own == own_settings({"meta": level.get("+meta") or level.get("meta")}) for level in levels) else {}
    )
