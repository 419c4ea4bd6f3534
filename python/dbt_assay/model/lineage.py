"""Which datasets lie upstream of which, by dbt's DAG and the `parents` and `children` settings."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from dbt_assay.model.config.scope import unversioned
from dbt_assay.model.scans import Scan, lineage_of


@dataclass(frozen=True)
class Lineage:
    upstream: dict[str, frozenset[str]]  # The ancestors of each dataset, at any distance.
    downstream: dict[str, frozenset[str]]
    nodes: Mapping[str, Mapping[str, Any]]  # Each scanned dataset's place in dbt's DAG.

    @classmethod
    def of(cls, last_scans: Mapping[str, Scan], unscanned: Iterable[str] = ()) -> Self:
        """Builds the graph from each dataset's last scan. `unscanned` adds datasets that have no scan."""
        nodes = {dataset: lineage_of(scan) for dataset, scan in last_scans.items()}
        dataset_of_node = {node["node_id"]: dataset for dataset, node in nodes.items()}
        parents: dict[str, set[str]] = {dataset: set() for dataset in (*nodes, *unscanned)}
        versions: dict[str, set[str]] = {}  # In a setting, a model's name stands for all its versions.
        for dataset in parents:
            for name in (dataset, unversioned(dataset)):
                versions.setdefault(name, set()).add(dataset)

        for dataset, scan in last_scans.items():
            ancestor_nodes = nodes[dataset].get("ancestors", ())
            parents[dataset].update(dataset_of_node[node] for node in ancestor_nodes if node in dataset_of_node)
            settings = json.loads(scan["settings"])
            for name in settings.get("parents", ()):
                parents[dataset].update(versions.get(name, ()))
            for name in settings.get("children", ()):
                for child in versions.get(name, ()):
                    parents[child].add(dataset)

        upstream = {dataset: _reachable(dataset, parents) for dataset in parents}
        downstream: dict[str, set[str]] = {dataset: set() for dataset in parents}
        for dataset, ancestors in upstream.items():
            for ancestor in ancestors:
                downstream[ancestor].add(dataset)
        return cls(upstream, {dataset: frozenset(found) for dataset, found in downstream.items()}, nodes)

    def depth(self, dataset: str) -> int:
        """Returns a number that is greater for a dataset than for any dataset upstream of it."""
        return len(self.upstream[dataset])

    def affected(self, dataset: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Returns the dbt ids of the models, and of the exposures, that depend on the dataset."""
        below = [self.nodes[name] for name in self.downstream[dataset] if name in self.nodes]
        nodes = [self.nodes.get(dataset, {}), *below]
        models = {model for node in nodes for model in node.get("descendants", ())}
        models |= {node["node_id"] for node in below}
        exposures = {exposure for node in nodes for exposure in node.get("exposures", ())}
        return tuple(sorted(models)), tuple(sorted(exposures))


def _reachable(start: str, parents: Mapping[str, set[str]]) -> frozenset[str]:
    """Returns the ancestors of `start`. It must cope with cycles, which settings can describe."""
    found: set[str] = set()
    level = parents[start]
    while level:
        found |= level
        level = set().union(*(parents[name] for name in level)) - found
    return frozenset(found - {start})
