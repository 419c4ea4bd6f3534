"""Which datasets a selection means, and which of them need no scan model."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from jinja2 import Environment, TemplateSyntaxError, nodes

from dbt_assay.dbt.manifest import PACKAGE, Manifest, Node, is_scan_model, plain_name, spellings
from dbt_assay.model.config.scope import matches
from dbt_assay.model.errors import AssayError
from dbt_assay.services.target import Target

_JINJA = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])


def selected(patterns: Sequence[str], option: str, manifest: Manifest, target: Target) -> set[str]:
    """Node ids. A pattern that matches no dataset's name is dbt's to read."""
    names = {key: plain_name(node) for key, node in manifest.datasets.items()}
    found = {
        pattern: {key for key, name in names.items() if matches(name, [pattern])}
        or {key for key, node in manifest.datasets.items() if pattern in spellings(node)}
        for pattern in patterns
    }
    chosen: set[str] = set().union(*found.values())
    if selectors := [pattern for pattern in patterns if not found[pattern]]:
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
    """By node id."""
    reasons: dict[str, str] = {}
    scanners: dict[str, list[Node]] = {}
    for model in filter(is_scan_model, manifest.with_disabled):
        for name in _scanned_by(model):
            scanners.setdefault(name, []).append(model)
    for key, node in manifest.datasets.items():
        naming_it = [model for name in spellings(node) for model in scanners.get(name, []) if _may_read(model, key)]
        reading_it = naming_it + scanners.get(f"{node.get('source_name')}.*", [])
        if node["package_name"] == PACKAGE or is_scan_model(node):
            reasons[key] = "Assay's own"
        elif node["config"].get("materialized") == "ephemeral":
            reasons[key] = "ephemeral, with no columns to look up"
        elif reading_it:
            reasons[key] = f"scanned by {reading_it[0]['name']}"
        elif node["resource_type"] == "source" and manifest.needs_package(node):
            reasons[key] = "another source has its name, so only assay.scan_source reaches it"
    return reasons


def _may_read(model: Node, node_id: str) -> bool:
    """Tells apart the nodes that share a name. A disabled model has no edges to tell by."""
    edges = model["depends_on"]["nodes"]
    return not edges or node_id in edges


def _scanned_by(model: Node) -> set[str]:
    """Dataset names, and `source_name.*`. dbt's edges include `uses` and `depends_on`, so the code decides."""
    edges = {".".join(source) for source in model["sources"]}
    edges |= {_spelled([ref["package"], ref["name"]], ref["version"]) for ref in model["refs"]}
    try:
        calls = list(_JINJA.parse(model["raw_code"]).find_all(nodes.Call))
    except TemplateSyntaxError:  # A tag that only dbt's Jinja knows.
        return edges
    for call in calls:
        macro = call.node.attr if isinstance(call.node, nodes.Getattr) else None
        if macro == "scan_source":
            given = [*call.args, *(keyword.value for keyword in call.kwargs if keyword.key == "source_name")]
            return {f"{name.value}.*" for name in given if isinstance(name, nodes.Const)}
        if macro == "scan":
            datasets = list(_named(call.args))
            if None not in datasets and not call.dyn_args:
                return {name for name in datasets if name}
            used = _named([keyword.value for keyword in call.kwargs if keyword.key == "uses"])
            return edges - (set(used) - set(datasets))
    return edges


def _named(expressions: Sequence[nodes.Expr]) -> Iterator[str | None]:
    """The dataset of each `ref` or `source` that is spelled out, and None for anything else."""
    for given in expressions:
        if isinstance(given, nodes.List | nodes.Tuple):
            yield from _named(given.items)
        elif isinstance(given, nodes.Call) and isinstance(given.node, nodes.Name):
            parts = [*given.args, *(keyword.value for keyword in given.kwargs)]
            values = [str(part.value) for part in parts if isinstance(part, nodes.Const)]
            if len(values) < len(parts) or not given.args or given.node.name not in ("ref", "source"):
                yield None
            elif given.node.name == "source":
                yield ".".join(values)
            else:
                yield _spelled(values[: len(given.args)], values[-1] if given.kwargs else None)
        else:
            yield None


def _spelled(package_and_name: Sequence[str | None], version: object) -> str:
    name = ".".join(filter(None, package_and_name))
    return name if version is None else f"{name}.v{version}"
