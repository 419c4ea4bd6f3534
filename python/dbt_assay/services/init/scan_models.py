"""The scan models that `assay init` writes: their names, their datasets and their text."""

import re
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.manifest import Manifest, Node, is_pinned
from dbt_assay.model.errors import AssayError

_FOLDER = "monitoring"
# Postgres cuts a name at 63 bytes, and dbt adds `__dbt_backup`.
_MAX_NAME_LENGTH = 46


@dataclass
class ScanModel:
    name: str
    path: str  # Relative to the project.
    datasets: list[Node]
    settings: dict[str, Any]

    def sql(self, project_name: str) -> str:
        arguments = [_reference(node, project_name) for node in self.datasets]
        arguments += [f"{key}={'true' if value is True else repr(value)}" for key, value in self.settings.items()]
        if len(self.datasets) == 1:
            calls = [f"assay.scan({', '.join(arguments)})"]
        else:
            calls = ["assay.scan(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"]
        if self.datasets[0].get("access") == "private":
            calls.insert(0, f"config(group={self.datasets[0]['group']!r})")
        return "".join("{{ " + call + " }}\n" for call in calls)


def plan_scan_models(
    datasets: list[Node],
    settings: dict[str, dict[str, Any]],
    group: str | None,
    manifest: Manifest,
    config: RuntimeConfig,
) -> list[ScanModel]:
    """Plans a model for each dataset, or one for the `group`. `settings` are by node id."""
    if not config.model_paths:
        raise AssayError("dbt_project.yml has no `model-paths` to put a scan model in.")
    # A private model gets a scan model of its own, since only a model in its dbt group may read it.
    alone = [node for node in datasets if not group or node.get("access") == "private"]
    labelled = [(manifest.label(node), [node]) for node in alone]
    if group and (grouped := [node for node in datasets if node.get("access") != "private"]):
        labelled.insert(0, (group.removeprefix("scan_"), grouped))

    folder = Path(config.model_paths[0], _FOLDER)
    taken = {str(node.get(key)).lower() for node in manifest.with_disabled for key in ("name", "alias")}
    taken |= {path.stem.lower() for path in Path(config.project_root, folder).glob("*")}
    models = []
    for label, nodes in labelled:
        name = _free_name(label, taken)
        taken.add(name)
        shared = _shared_settings([settings[node["unique_id"]] for node in nodes])
        models.append(ScanModel(name, (folder / f"{name}.sql").as_posix(), nodes, shared))
    return models


def _free_name(label: str, taken: set[str]) -> str:
    stem = f"scan_{re.sub('[^a-z0-9_]+', '_', label.lower())}"[:_MAX_NAME_LENGTH]
    numbered = (f"{stem}_{number}" for number in count(2))
    return next(name for name in chain([stem], numbered) if name not in taken)


def _shared_settings(of_datasets: list[dict[str, Any]]) -> dict[str, Any]:
    first, *others = of_datasets
    shared = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    if "timestamp" not in shared:
        shared.pop("delta", None)
    return shared


def _reference(node: Node, project_name: str) -> str:
    """Returns the call of `ref` or `source` that gives this node."""
    if node["resource_type"] == "source":
        return f"source({node['source_name']!r}, {node['name']!r})"
    package = "" if node["package_name"] == project_name else f"{node['package_name']!r}, "
    version = f", v={node['version']!r}" if is_pinned(node) else ""
    return f"ref({package}{node['name']!r}{version})"
