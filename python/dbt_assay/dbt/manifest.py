"""What dbt knows of a project's datasets."""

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

_SCAN, _DIFF = "macro.assay.scan", "macro.assay.diff"
_MEASURING = frozenset([_SCAN, _DIFF, "macro.assay.scan_source"])
_KINDS = ("model", "source", "seed", "snapshot")


@dataclass(frozen=True)
class Manifest:
    content: dict[str, Any]

    @cached_property
    def datasets(self) -> dict[str, Node]:
        """By node id."""
        nodes = self.content["nodes"] | self.content["sources"]
        return {key: node for key, node in nodes.items() if node["resource_type"] in _KINDS}

    @cached_property
    def with_disabled(self) -> list[Node]:
        """What is disabled here may be enabled on another target."""
        disabled = (node for nodes in (self.content["disabled"] or {}).values() for node in nodes)
        return [*self.datasets.values(), *(node for node in disabled if node["resource_type"] in _KINDS)]

    def label(self, node: Node) -> str:
        """What to call a node without history at hand: its plain name, after its package if another has that too."""
        name = plain_name(node)
        return f"{node['package_name']}.{name}" if self.needs_package(node) else name

    def needs_package(self, node: Node) -> bool:
        """Whether it is a package's, and not the only node of its plain name."""
        is_root = node["package_name"] == self.content["metadata"]["project_name"]
        return not is_root and self._plain_names[plain_name(node)] > 1

    @cached_property
    def _plain_names(self) -> Counter[str]:
        return Counter(map(plain_name, self.datasets.values()))

    def _maybe_selected(self, globs: Collection[str], node_ids: Mapping[str, str]) -> set[str]:
        """The macros name a node that history lacks: by any of its spellings, or after one that has left the graph."""
        selected = {key for dataset, key in node_ids.items() if covers_dataset(dataset, globs)}
        departed = [f"{key}." for key in selected - self.datasets.keys()]
        for key in self.datasets.keys() - node_ids.values():
            node = self.datasets[key]
            may_inherit = any(f".{node['name']}." in other for other in departed)
            if may_inherit or any(covers_dataset(name, globs) for name in spellings(node)):
                selected.add(key)
        return selected

    def unwanted(self, globs: Collection[str], node_ids: Mapping[str, str], *, with_diffs: bool) -> Iterator[str]:
        """dbt selectors for the `assay.scan` and `assay.diff` models that read no dataset which these globs select.

        `node_ids` are history's, by dataset.
        """
        selected = self._maybe_selected(globs, node_ids)
        for node in self.datasets.values():
            needs, file = node.get("depends_on", {}), Path(node["original_file_path"]).name
            calls = _MEASURING.intersection(needs.get("macros", ()))
            is_wanted = not selected.isdisjoint(needs.get("nodes", ())) and (with_diffs or calls != {_DIFF})
            if calls in ({_SCAN}, {_DIFF}) and not is_wanted and re.fullmatch(r"[\w.-]+", file):
                yield f"package:{node['package_name']},file:{file}"

    def tests_of(self, node: Node) -> list[Node]:
        """The generic tests that cover every row of one of its columns."""
        return self._tests.get(node["unique_id"], [])

    @cached_property
    def _tests(self) -> dict[str, list[Node]]:
        tests: dict[str, list[Node]] = {}
        for node in self.content["nodes"].values():
            if node.get("test_metadata") and node["column_name"] and not node["config"].get("where"):
                # A source's test is attached to no node.
                for owner in [node["attached_node"]] if node["attached_node"] else node["depends_on"]["nodes"][-1:]:
                    tests.setdefault(owner, []).append(node)
        return tests


def plain_name(node: Node) -> str:
    """The name that `ref` or `source` knows it by. History may hold it under another: see macros/naming/names.sql."""
    if node["resource_type"] == "source":
        return f"{node['source_name']}.{node['name']}"
    return f"{node['name']}.v{node['version']}" if is_pinned(node) else str(node["name"])


def spellings(node: Node) -> list[str]:
    """The ways to write its name, as in macros/naming/spellings.sql."""
    plain, package = plain_name(node), node["package_name"]
    numbered = plain if node.get("version") is None else f"{node['name']}.v{node['version']}"
    return [plain, numbered, f"{package}.{plain}", f"{package}.{numbered}", node["unique_id"]]


def is_scan_model(node: Node) -> bool:
    return any("assay._append_scan(" in hook["sql"] for hook in node["config"].get("post-hook", []))


def is_pinned(node: Node) -> bool:
    """Whether it is a version of a model other than the latest."""
    return node.get("version") is not None and str(node["version"]) != str(node["latest_version"])


def own_settings(node: Node) -> dict[str, Any]:
    """What a dataset or column has under `meta.assay`, over what its source has."""
    own = _under_assay((node.get("config") or {}).get("meta")) or _under_assay(node.get("meta"))
    return merged(_under_assay(node.get("source_meta")), own)


def merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Settings replace each other key by key, but lists of sensitive columns add up."""
    both = {"sensitive": _sensitive(under) + _sensitive(over)} if "sensitive" in under.keys() & over.keys() else {}
    return under | over | both


def column_key(name: str) -> str:
    """A column's name without its quotes and letter case."""
    return name.strip('"`').lower()


def sensitive_columns(node: Node, settings: dict[str, Any]) -> set[str]:
    """The keys of those that the dataset's `settings` or their own mark."""
    marked = [name for name, column in node["columns"].items() if own_settings(column).get("sensitive")]
    return {column_key(str(name)) for name in [*marked, *_sensitive(settings)]}


def _sensitive(settings: dict[str, Any]) -> list[Any]:
    listed = settings.get("sensitive") or []
    return listed if isinstance(listed, list) else [listed]


def _under_assay(meta: dict[str, Any] | None) -> dict[str, Any]:
    settings = (meta or {}).get("assay")
    return settings if isinstance(settings, dict) else {}
