"""What dbt knows of a project's datasets."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.command import DbtOutcome
from dbt_assay.model.config.scope import covers_dataset
from dbt_assay.model.errors import AssayError

if TYPE_CHECKING:
    from dbt_assay.services.target import Target

PACKAGE = "assay"
Node = dict[str, Any]

_SAVED_PARSE = "partial_parse.msgpack"
_SCAN, _DIFF = "macro.assay.scan", "macro.assay.diff"
_MEASURING = frozenset([_SCAN, _DIFF, "macro.assay.scan_source"])
_KINDS = ("model", "source", "seed", "snapshot")
_LISTED = re.compile(r'\{"unique_id": ".*"\}$', re.MULTILINE)
_UNMATCHED = re.compile(r"The selection criterion '(.*)' does not match")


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


def parse(target: "Target") -> Manifest:
    """A manifest left in target/ may be another target's, so this one is made afresh and kept apart."""
    target.progress("Parsing the project")
    with _apart(target.runtime) as directory:
        run(target, ["parse", "--target-path", directory, "--write-json"])
        return Manifest(json.loads(Path(directory, "manifest.json").read_bytes()))


def select(target: "Target", selectors: Sequence[str]) -> tuple[set[str], list[str]]:
    """The ids of the nodes that dbt selects, and the selectors that match none."""
    target.progress("Selecting through dbt")
    with _apart(target.runtime) as directory:
        places = ["--target-path", directory, "--log-path", directory, "--log-file-max-bytes", "0"]
        output = ["--output", "json", "--output-keys", "unique_id"]
        run(target, ["ls", *(f"--select={selector}" for selector in selectors), *output, *places])
        log = Path(directory, "dbt.log").read_text(encoding="utf-8")
    return {json.loads(line)["unique_id"] for line in _LISTED.findall(log)}, _UNMATCHED.findall(log)


def run_macro(target: "Target", macro: str) -> DbtOutcome:
    """Leaves the project's own artifacts alone, which `dbt retry` reads."""
    with _apart(target.runtime) as directory:
        return target.dbt(["run-operation", macro, "--target-path", directory], target.invocation)


@contextmanager
def _apart(runtime: RuntimeConfig) -> Iterator[str]:
    """A target folder that shares only dbt's saved parse with the project's, so that neither parses all again."""
    folder = Path(runtime.project_root, runtime.target_path)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as directory:
        with suppress(FileNotFoundError):
            shutil.copyfile(folder / _SAVED_PARSE, Path(directory, _SAVED_PARSE))
        yield directory
        with suppress(FileNotFoundError):
            Path(directory, _SAVED_PARSE).replace(folder / _SAVED_PARSE)


def run(target: "Target", command: Sequence[str]) -> None:
    if errors := target.dbt(command, target.invocation).errors:
        raise AssayError("\n".join([f"dbt {command[0]} failed:", *errors]))


def plain_name(node: Node) -> str:
    """The name that `ref` or `source` knows it by. History may hold it under another: see macros/scan/names.sql."""
    if node["resource_type"] == "source":
        return f"{node['source_name']}.{node['name']}"
    return f"{node['name']}.v{node['version']}" if is_pinned(node) else str(node["name"])


def spellings(node: Node) -> list[str]:
    """The ways to write its name, as in macros/scan/spellings.sql."""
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


def project_defaults(target: "Target") -> dict[str, Any]:
    """The var `assay_defaults`."""
    written = target.runtime.vars.vars
    in_force = {**written, **(written.get(target.runtime.project_name) or {}), **target.invocation.vars}
    defaults = in_force.get("assay_defaults")
    return defaults if isinstance(defaults, dict) else {}


def _sensitive(settings: dict[str, Any]) -> list[Any]:
    listed = settings.get("sensitive") or []
    return listed if isinstance(listed, list) else [listed]


def _under_assay(meta: dict[str, Any] | None) -> dict[str, Any]:
    settings = (meta or {}).get("assay")
    return settings if isinstance(settings, dict) else {}
