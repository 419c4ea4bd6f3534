"""Which datasets lie upstream of which, by dbt's DAG and the `parents` and `children` settings."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from dbt_assay.model.config.scope import unversioned
from dbt_assay.model.scans import Scan, lineage_of


@dataclass(frozen=True)
class Lineage:
    upstream: dict[str, frozenset[str]]  # At any distance.
    downstream: dict[str, frozenset[str]]
    nodes: Mapping[str, Mapping[str, Any]]

    @classmethod
    def of(cls, last_scans: Mapping[str, Scan], unscanned: Iterable[str] = ()) -> Self:
        """From each dataset's last scan. `unscanned` ones have none."""
        nodes = {dataset: lineage_of(scan) for dataset, scan in last_scans.items()}
        names = {node["node_id"]: dataset for dataset, node in nodes.items()}
        parents: dict[str, set[str]] = {dataset: set() for dataset in (*nodes, *unscanned)}
        covered: dict[str, set[str]] = {}  # A model's name covers its versions.
        for dataset in parents:
            for name in (dataset, unversioned(dataset)):
                covered.setdefault(name, set()).add(dataset)
        for dataset, scan in last_scans.items():
            own = json.loads(scan["settings"])
            parents[dataset].update(names[node] for node in nodes[dataset].get("ancestors", ()) if node in names)
            parents[dataset].update(*(covered.get(name, ()) for name in own.get("parents", ())))
            for child in set().union(*(covered.get(name, ()) for name in own.get("children", ()))):
                parents[child].add(dataset)
        upstream = {dataset: _reachable(dataset, parents) for dataset in parents}
        downstream: dict[str, set[str]] = {dataset: set() for dataset in parents}
        for dataset, ancestors in upstream.items():
            for ancestor in ancestors:
                downstream[ancestor].add(dataset)
        return cls(upstream, {dataset: frozenset(found) for dataset, found in downstream.items()}, nodes)

    def depth(self, dataset: str) -> int:
        """Greater for a dataset than for any upstream of it."""
        return len(self.upstream[dataset])

    def affected(self, dataset: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The dbt ids of the models, and of the exposures, that depend on the dataset."""
        below = [self.nodes[name] for name in self.downstream[dataset] if name in self.nodes]
        nodes = [self.nodes.get(dataset, {}), *below]
        models = {model for node in nodes for model in node.get("descendants", ())} | {
            node["node_id"] for node in below
        }
        return tuple(sorted(models)), tuple(sorted({name for node in nodes for name in node.get("exposures", ())}))


def _reachable(start: str, parents: Mapping[str, set[str]]) -> frozenset[str]:
    """Settings may describe a cycle."""
    found: set[str] = set()
    level = parents[start]
    while level:
        found |= level
        level = set().union(*(parents[name] for name in level)) - found
    return frozenset(found - {start})
