"""Reading dbt's manifest: a project's datasets, their names and their settings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from dbt_assay.model.config.scope import covers_dataset

PACKAGE = "assay"
Node = dict[str, Any]

_SCAN_MACRO = "macro.assay.scan"
_DIFF_MACRO = "macro.assay.diff"
_MEASURING_MACROS = frozenset([_SCAN_MACRO, _DIFF_MACRO, "macro.assay.scan_source"])
_DATASET_TYPES = ("model", "source", "seed", "snapshot")


@dataclass(frozen=True)
class Manifest:
    content: dict[str, Any]

    @cached_property
    def datasets(self) -> dict[str, Node]:
        """The nodes that can be scanned, by node id."""
        nodes = self.content["nodes"] | self.content["sources"]
        return {node_id: node for node_id, node in nodes.items() if node["resource_type"] in _DATASET_TYPES}

    @cached_property
    def with_disabled(self) -> list[Node]:
        """The datasets together with the disabled ones, which may be enabled on another target."""
        disabled = (node for nodes in (self.content["disabled"] or {}).values() for node in nodes)
        return [*self.datasets.values(), *(node for node in disabled if node["resource_type"] in _DATASET_TYPES)]

    def label(self, node: Node) -> str:
        """What to call a node when history is not at hand: its plain name, with its package if that is ambiguous."""
        name = plain_name(node)
        return f"{node['package_name']}.{name}" if self.needs_package(node) else name

    def needs_package(self, node: Node) -> bool:
        """Whether the node comes from an installed package, and another node has the same plain name."""
        is_root = node["package_name"] == self.content["metadata"]["project_name"]
        return not is_root and self._plain_name_counts[plain_name(node)] > 1

    @cached_property
    def _plain_name_counts(self) -> Counter[str]:
        return Counter(map(plain_name, self.datasets.values()))

    def unwanted(self, globs: Collection[str], node_ids: Mapping[str, str], *, with_diffs: bool) -> Iterator[str]:
        """Yields dbt selectors for the `assay.scan` and `assay.diff` models that read no dataset the globs select.

        `node_ids` gives the node id that history has for each dataset. Without `with_diffs`, all diffs are unwanted.
        """
        selected = self._maybe_selected(globs, node_ids)
        for node in self.datasets.values():
            depends_on = node.get("depends_on", {})
            macros = _MEASURING_MACROS.intersection(depends_on.get("macros", ()))
            is_scan, is_diff = macros == {_SCAN_MACRO}, macros == {_DIFF_MACRO}
            reads_selected = not selected.isdisjoint(depends_on.get("nodes", ()))
            is_unwanted = (is_scan and not reads_selected) or (is_diff and not (with_diffs and reads_selected))
            file_name = Path(node["original_file_path"]).name
            if is_unwanted and re.fullmatch(r"[\w.-]+", file_name):  # Other characters have a meaning in a selector.
                yield f"package:{node['package_name']},file:{file_name}"

    def _maybe_selected(self, globs: Collection[str], node_ids: Mapping[str, str]) -> set[str]:
        """The ids of the nodes that the globs may select.

        Only the macros know what they will call a node that is new to history. It may get any of its spellings, or
        inherit the name of a similar node that has left the project, so all of those count.
        """
        selected = {node_id for dataset, node_id in node_ids.items() if covers_dataset(dataset, globs)}
        departed = selected - self.datasets.keys()
        for node_id in self.datasets.keys() - node_ids.values():
            node = self.datasets[node_id]
            may_inherit = any(f".{node['name']}." in f"{departed_id}." for departed_id in departed)
            if may_inherit or any(covers_dataset(name, globs) for name in spellings(node)):
                selected.add(node_id)
        return selected

    def tests_of(self, node: Node) -> list[Node]:
        """The generic tests that cover every row of one of the node's columns."""
        return self._tests.get(node["unique_id"], [])

    @cached_property
    def _tests(self) -> dict[str, list[Node]]:
        tests: dict[str, list[Node]] = {}
        for node in self.content["nodes"].values():
            if node.get("test_metadata") and node["column_name"] and not node["config"].get("where"):
                # A source's test has no `attached_node`. The source is then the last node that it depends on.
                owners = [node["attached_node"]] if node["attached_node"] else node["depends_on"]["nodes"][-1:]
                for owner in owners:
                    tests.setdefault(owner, []).append(node)
        return tests


def plain_name(node: Node) -> str:
    """The name that `ref` or `source` knows it by. History may hold it under another: see macros/naming/names.sql."""
    if node["resource_type"] == "source":
        return f"{node['source_name']}.{node['name']}"
    return f"{node['name']}.v{node['version']}" if is_pinned(node) else str(node["name"])


def spellings(node: Node) -> list[str]:
    """The ways to write a node's name, as in macros/naming/spellings.sql."""
    plain, package = plain_name(node), node["package_name"]
    numbered = plain if node.get("version") is None else f"{node['name']}.v{node['version']}"
    return [plain, numbered, f"{package}.{plain}", f"{package}.{numbered}", node["unique_id"]]


def is_scan_model(node: Node) -> bool:
    return any("assay._append_scan(" in hook["sql"] for hook in node["config"].get("post-hook", []))


def is_pinned(node: Node) -> bool:
    """Whether the node is a version of a model other than the latest."""
    return node.get("version") is not None and str(node["version"]) != str(node["latest_version"])


def own_settings(node: Node) -> dict[str, Any]:
    """The `meta.assay` of a dataset or column. A source table's is merged over that of its source."""
    own = _assay_meta((node.get("config") or {}).get("meta")) or _assay_meta(node.get("meta"))
    return _assay_meta(node.get("source_meta")) | own


def _assay_meta(meta: dict[str, Any] | None) -> dict[str, Any]:
    settings = (meta or {}).get("assay")
    return settings if isinstance(settings, dict) else {}
