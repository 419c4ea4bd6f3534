"""`assay export`, and the exports that `assay.yml` asks of every run."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from dbt_assay.channels.secrets import fill_env_vars
from dbt_assay.dbt.invocation import StrPath
from dbt_assay.dbt.manifest import Node, is_pinned
from dbt_assay.model.config import Config
from dbt_assay.model.config.base import hint
from dbt_assay.model.config.exports import Export
from dbt_assay.model.errors import AssayError, message_of
from dbt_assay.model.results import ExportResult
from dbt_assay.services.context import Context
from dbt_assay.services.export.location import Location

Nodes = Mapping[str, Node]
_VIEW_MATERIALIZATIONS = ("view", "ephemeral", "materialized_view", "dynamic_table")


def export(context: Context, model: str, url: StrPath) -> ExportResult:
    try:
        location = Location.parse(os.fspath(url), Path.cwd())
        _refuse_reserved(context, location)
        return _export(context, model, location, context.target.nodes)
    except AssayError as error:
        raise AssayError(f'Cannot export "{model}": {error}') from None


def export_all(context: Context, config: Config) -> Iterator[ExportResult]:
    """Runs the exports of `assay.yml`. A failure is a result, so that it hides neither alerts nor other exports."""
    read_nodes = cache(context.target.nodes)
    for export in config.exports:
        if reason := export.why_withheld(context.target.runtime.target_name):
            yield ExportResult(export.model, "withheld", reason=reason)
            continue
        try:
            yield _export(context, export.model, _location_of(context, export), read_nodes)
        except AssayError as error:
            yield ExportResult(export.model, "failed", reason=str(error))


def _location_of(context: Context, export: Export) -> Location:
    return Location.parse(fill_env_vars(export.url), context.target.invocation.project_dir)


def _refuse_reserved(context: Context, location: Location) -> None:
    """Refuses a location that `assay.yml` exports to only on other targets."""
    reasons = []
    for export in context.config().exports:
        with suppress(AssayError):  # The URL may use an environment variable that is not set here.
            if _location_of(context, export) == location:
                reasons.append(export.why_withheld(context.target.runtime.target_name))
    if reasons and all(reasons):
        raise AssayError(f"assay.yml exports to {location.address}, and {reasons[0]}.")


def _export(context: Context, model: str, location: Location, read_nodes: Callable[[], Nodes]) -> ExportResult:
    today = context.now().date()
    try:
        from dbt_assay.services.export.writing import write

        nodes = read_nodes()
        node = _find_model(model, nodes, context.target.runtime.project_name)
        write_whole = _is_view_of_split(node, nodes)
        context.target.progress(f"Exporting {model}")
        with context.target.connect() as warehouse:
            return write(warehouse, model, node["relation_name"], location, today, write_whole=write_whole)
    except Exception as error:
        # Drivers and stores share no exception class. The cause is dropped because it may quote the URL.
        raise AssayError(location.redact(message_of(error))) from None


def _find_model(model: str, nodes: Nodes, project: str) -> Node:
    """Finds a model as `ref` does: the project's own before a package's, and the latest version unless one is named."""
    by_name = {}
    for node in sorted(nodes.values(), key=lambda node: node["package_name"] == project):
        if node["resource_type"] in ("model", "seed", "snapshot"):
            if node.get("version") is not None:
                by_name[f"{node['name']}.v{node['version']}"] = node
            if not is_pinned(node):
                by_name[node["name"]] = node
    if model not in by_name:
        raise AssayError(f"the project has no such model. {hint(model, by_name)}")
    if not by_name[model]["relation_name"]:
        raise AssayError("it is ephemeral. Materialize it as a view or a table.")
    return by_name[model]


def _is_view_of_split(model: Node, nodes: Nodes) -> bool:
    """Whether a model is a split built as a view, or reads one through views alone.

    Such a model gains rows while its scan id stays the same, so the id cannot tell which rows were exported.
    """
    to_visit = [model]
    seen: set[str] = set()
    while to_visit:
        node = to_visit.pop()
        if node["config"]["materialized"] not in _VIEW_MATERIALIZATIONS:
            continue
        if (node["config"].get("meta") or {}).get("assay_split"):
            return True
        parents = {parent for parent in node["depends_on"]["nodes"] if parent in nodes} - seen
        seen |= parents
        to_visit += [nodes[parent] for parent in parents]
    return False
