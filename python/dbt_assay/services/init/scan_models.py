"""Writing scan models."""

import re
from itertools import chain, count
from pathlib import Path
from typing import Any

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.manifest import Manifest, Node, is_pinned
from dbt_assay.model.errors import AssayError
from dbt_assay.services.init.changes import Changes
from dbt_assay.services.init.result import InitResult

_FOLDER = "monitoring"
# Postgres cuts a name at 63 bytes, and dbt adds `__dbt_backup`.
_LONGEST_NAME = 46


def write_scan_models(
    datasets: list[Node],
    settings: dict[str, dict[str, Any]],
    group: str | None,
    manifest: Manifest,
    config: RuntimeConfig,
    changes: Changes,
    result: InitResult,
) -> None:
    """`settings` are by node id. A group has those that all its datasets share."""
    if not config.model_paths:
        raise AssayError("dbt_project.yml has no `model-paths` to put a scan model in.")
    # Only a model of its own dbt group may read a private one.
    grouped = [node for node in datasets if group and node.get("access") != "private"]
    members = {node["unique_id"] for node in grouped}
    models = [(manifest.label(node), [node]) for node in datasets if node["unique_id"] not in members]
    if group and grouped:
        models.insert(0, (group.removeprefix("scan_"), grouped))

    folder = Path(config.model_paths[0], _FOLDER)
    taken = {str(node.get(key)).lower() for node in manifest.with_disabled for key in ("name", "alias")}
    taken |= {path.stem.lower() for path in (changes.project_dir / folder).glob("*")}
    for label, nodes in models:
        stem = f"scan_{re.sub('[^a-z0-9_]+', '_', label.lower())}"[:_LONGEST_NAME]
        name = next(name for name in chain([stem], (f"{stem}_{number}" for number in count(2))) if name not in taken)
        taken.add(name)
        first, *others = (settings.get(node["unique_id"], {}) for node in nodes)
        shared = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
        if "timestamp" not in shared:
            shared.pop("delta", None)
        path = (folder / f"{name}.sql").as_posix()
        changes.write(path, _model(nodes, shared, config.project_name))
        result.models[path] = [manifest.label(node) for node in nodes]
        result.settings |= {manifest.label(node): shared for node in nodes if shared}


def _model(nodes: list[Node], settings: dict[str, Any], project: str) -> str:
    arguments = [_call(node, project) for node in nodes]
    arguments += [f"{key}={'true' if value is True else repr(value)}" for key, value in settings.items()]
    listed = ", ".join(arguments) if len(nodes) == 1 else "".join(f"\n    {item}," for item in arguments) + "\n"
    access = f"{{{{ config(group={nodes[0]['group']!r}) }}}}\n" if nodes[0].get("access") == "private" else ""
    return f"{access}{{{{ assay.scan({listed}) }}}}\n"


def _call(node: Node, project: str) -> str:
    if node["resource_type"] == "source":
        return f"source({node['source_name']!r}, {node['name']!r})"
    package = "" if node["package_name"] == project else f"{node['package_name']!r}, "
    version = f", v={node['version']!r}" if is_pinned(node) else ""
    return f"ref({package}{node['name']!r}{version})"
