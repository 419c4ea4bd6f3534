"""Runs `assay suggest`: reads each dataset's stored profile, and proposes what is not configured yet."""

import json
from typing import Any

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.manifest import Node, own_settings
from dbt_assay.model.selection import Selection
from dbt_assay.services.context import Context
from dbt_assay.services.suggest.proposals import suggest
from dbt_assay.services.suggest.result import Suggestion
from dbt_assay.store.profiles import read_profile


def suggestions(context: Context, select: Selection = ()) -> list[Suggestion]:
    manifest = context.target.parse()
    found = []
    with context.open(select) as (warehouse, project_state):
        for dataset in project_state.datasets:
            last_scan = project_state.last_scans[dataset]
            node = manifest.datasets.get(last_scan["node_id"])
            if node is None or project_state.is_retired(dataset):
                continue
            context.progress(f"Reading the profile of {dataset}")
            scan_settings = json.loads(last_scan["settings"])
            profile = read_profile(warehouse, last_scan, is_delta=scan_settings["delta"])
            folder_settings = _folder_settings(node, context.target.runtime)
            found.append(suggest(dataset, node, manifest.tests_of(node), scan_settings, folder_settings, profile))
    return found


def _folder_settings(node: Node, config: RuntimeConfig) -> dict[str, Any]:
    """Returns the dataset's `meta.assay` if that comes from a folder in dbt_project.yml, and otherwise nothing.

    dbt replaces a folder's `meta.assay` with the dataset's own, so a suggestion has to repeat these settings.
    """
    folders = [getattr(config, f"{node['resource_type']}s")]
    for name in node["fqn"]:
        subfolder = folders[-1].get(name)
        folders.append(subfolder if isinstance(subfolder, dict) else {})
    of_folders = [own_settings({"meta": folder.get("+meta") or folder.get("meta")}) for folder in folders]
    in_force = own_settings({"config": node["config"]})
    return in_force if in_force in of_folders else {}
