"""The functions that export."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from dbt_assay.channels.secrets import fill_env_vars
from dbt_assay.dbt.invocation import StrPath
from dbt_assay.model.config import Config
from dbt_assay.model.config.base import hint
from dbt_assay.model.config.exports import Export
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import ExportResult
from dbt_assay.services.context import Context
from dbt_assay.services.export.location import Location
from dbt_assay.store.connection import message_of

Node = Mapping[str, Any]
Nodes = Mapping[str, Node]
VIEWS = ("view", "ephemeral", "materialized_view", "dynamic_table")


def export(context: Context, model: str, url: StrPath) -> ExportResult:
    try:
        location = Location.parse(os.fspath(url), Path.cwd())
        _refuse_reserved(context, location)
        return _export(context, model, location, context.target.nodes)
    except AssayError as error:
        raise AssayError(f'Cannot export "{model}": {error}') from None


def export_all(context: Context, config: Config) -> Iterator[ExportResult]:
    """A failure is a result, so that it hides neither the alerts nor the other exports."""
    nodes = cache(context.target.nodes)
    for export in config.exports:
        if reason := export.why_withheld(context.target.runtime.target_name):
            yield ExportResult(export.model, "withheld", reason=reason)
            continue
        try:
            yield _export(context, export.model, _location_of(context, export), nodes)
        except AssayError as error:
            yield ExportResult(export.model, "failed", reason=str(error))


def _location_of(context: Context, export: Export) -> Location:
    return Location.parse(fill_env_vars(export.url), context.target.invocation.project_dir)


def _refuse_reserved(context: Context, location: Location) -> None:
    """A location that assay.yml keeps for other targets is not written by hand either."""
    reasons = []
    for export in context.config().exports:
        with suppress(AssayError):  # Its variable need not be set here.
            if _location_of(context, export) == location:
                reasons.append(export.why_withheld(context.target.runtime.target_name))
    if reasons and all(reasons):
        raise AssayError(f"assay.yml exports to {location.address}, and {reasons[0]}.")


def _export(context: Context, model: str, location: Location, nodes: Callable[[], Nodes]) -> ExportResult:
    today = context.now().date()
    try:
        from dbt_assay.services.export.writing import write

        known = nodes()
        node = _node_of(model, known, context.target.runtime.project_name)
        context.target.progress(f"Exporting {model}")
        with context.target.connect() as warehouse:
            return write(warehouse, model, node["relation_name"], location, today, is_live=_is_live(node, known))
    except Exception as error:
        # Drivers and stores share no exception class. Not chained: a store's error may quote the URL.
        raise AssayError(location.redact(message_of(error))) from None


def _node_of(model: str, nodes: Nodes, project: str) -> Node:
    """As `ref` finds it: the project's own before a package's, and the latest version unless one is named."""
    named = {}
    for node in sorted(nodes.values(), key=lambda node: node["package_name"] == project):
        if node["resource_type"] in ("model", "seed", "snapshot"):
            version = node.get("version")
            if version is not None:
                named[f"{node['name']}.v{version}"] = node
            if str(version) == str(node.get("latest_version")):
                named[node["name"]] = node
    if model not in named:
        raise AssayError(f"the project has no such model. {hint(model, named)}")
    if not named[model]["relation_name"]:
        raise AssayError("it is ephemeral. Materialize it as a view or a table.")
    return named[model]


def _is_live(node: Node, nodes: Nodes) -> bool:
    """Whether it reads a split through views alone, so that its rows change while their scan id stays."""
    waiting, seen = [node], set[str]()
    while waiting:
        each = waiting.pop()
        if each["config"]["materialized"] in VIEWS:
            if (each["config"].get("meta") or {}).get("assay_split"):
                return True
            parents = {parent for parent in each["depends_on"]["nodes"] if parent in nodes} - seen
            seen |= parents
            waiting += [nodes[parent] for parent in parents]
    return False
