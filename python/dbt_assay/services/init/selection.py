"""Finds the datasets that `assay init` is asked for, and those of them that need no scan model."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from jinja2 import Environment, TemplateSyntaxError, nodes

from dbt_assay.dbt.manifest import PACKAGE, Manifest, Node, is_scan_model, plain_name, spellings
from dbt_assay.model.config.scope import matches
from dbt_assay.model.errors import AssayError
from dbt_assay.services.target import Target

_JINJA = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])


def select_node_ids(patterns: Sequence[str], option: str, manifest: Manifest, target: Target) -> set[str]:
    """Each pattern is first tried on the datasets' names. One that matches none goes to dbt as a selector."""
    names = {node_id: plain_name(node) for node_id, node in manifest.datasets.items()}
    chosen: set[str] = set()
    selectors = []
    for pattern in patterns:
        found = {node_id for node_id, name in names.items() if matches(name, [pattern])}
        found = found or {node_id for node_id, node in manifest.datasets.items() if pattern in spellings(node)}
        chosen |= found
        if not found:
            selectors.append(pattern)
    if selectors:
        listed, unmatched = target.select(selectors)
        if unmatched or not listed & names.keys():
            pattern = (unmatched or selectors)[0]
            nearest = get_close_matches(pattern, names.values(), n=1)
            hint = "Use a name, source_name.table, a * glob or a dbt selector such as tag:daily."
            hint = f'Did you mean "{nearest[0]}"?' if nearest else hint
            raise AssayError(f'{option} "{pattern}" matches no model, source, seed or snapshot. {hint}')
        chosen |= listed & names.keys()
    return chosen


def reasons_to_leave_out(manifest: Manifest) -> dict[str, str]:
    """Returns why a dataset gets no scan model, by node id, for each such dataset."""
    reasons: dict[str, str] = {}
    scanners: dict[str, list[Node]] = {}
    for model in filter(is_scan_model, manifest.with_disabled):
        for name in _names_scanned_by(model):
            scanners.setdefault(name, []).append(model)
    for node_id, node in manifest.datasets.items():
        scanned_by = [
            model for name in spellings(node) for model in scanners.get(name, []) if _may_read(model, node_id)
        ]
        scanned_by += scanners.get(f"{node.get('source_name')}.*", [])
        if node["package_name"] == PACKAGE or is_scan_model(node):
            reasons[node_id] = "Assay's own"
        elif node["config"].get("materialized") == "ephemeral":
            reasons[node_id] = "ephemeral, with no columns to look up"
        elif scanned_by:
            reasons[node_id] = f"scanned by {scanned_by[0]['name']}"
        elif node["resource_type"] == "source" and manifest.needs_package(node):
            reasons[node_id] = "another source has its name, so only assay.scan_source reaches it"
    return reasons


def _may_read(model: Node, node_id: str) -> bool:
    """Tells apart nodes that share a name, by the model's dependencies. dbt lists none for a disabled model."""
    dependencies = model["depends_on"]["nodes"]
    return not dependencies or node_id in dependencies


def _names_scanned_by(model: Node) -> set[str]:
    """Returns the names of the datasets that a scan model scans, or `source_name.*` for a whole source.

    Its dependencies also include what it lists in `uses` or `depends_on`, so its code is read where that is possible.
    """
    dependencies = {".".join(source) for source in model["sources"]}
    dependencies |= {_dataset_name([ref["package"], ref["name"]], ref["version"]) for ref in model["refs"]}
    try:
        calls = list(_JINJA.parse(model["raw_code"]).find_all(nodes.Call))
    except TemplateSyntaxError:  # It has a tag that only dbt's Jinja knows.
        return dependencies
    for call in calls:
        macro = call.node.attr if isinstance(call.node, nodes.Getattr) else None
        if macro == "scan_source":
            given = [*call.args, *(keyword.value for keyword in call.kwargs if keyword.key == "source_name")]
            return {f"{name.value}.*" for name in given if isinstance(name, nodes.Const)}
        if macro == "scan":
            datasets = list(_referenced_names(call.args))
            if None not in datasets and not call.dyn_args:
                return {name for name in datasets if name}
            used = _referenced_names([keyword.value for keyword in call.kwargs if keyword.key == "uses"])
            return dependencies - (set(used) - set(datasets))
    return dependencies


def _referenced_names(expressions: Sequence[nodes.Expr]) -> Iterator[str | None]:
    """Yields the dataset of each `ref` or `source` with literal arguments, and None for any other expression."""
    for given in expressions:
        if isinstance(given, nodes.List | nodes.Tuple):
            yield from _referenced_names(given.items)
        elif isinstance(given, nodes.Call) and isinstance(given.node, nodes.Name):
            parts = [*given.args, *(keyword.value for keyword in given.kwargs)]
            values = [str(part.value) for part in parts if isinstance(part, nodes.Const)]
            if len(values) < len(parts) or not given.args or given.node.name not in ("ref", "source"):
                yield None
            elif given.node.name == "source":
                yield ".".join(values)
            else:
                yield _dataset_name(values[: len(given.args)], values[-1] if given.kwargs else None)
        else:
            yield None


def _dataset_name(package_and_name: Sequence[str | None], version: object) -> str:
    name = ".".join(filter(None, package_and_name))
    return name if version is None else f"{name}.v{version}"
