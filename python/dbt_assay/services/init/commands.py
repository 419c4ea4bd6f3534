"""`Project.init`."""

import re
from typing import Any

from dbt_assay.dbt.manifest import Manifest, Node, is_scan_model
from dbt_assay.dbt.project import load_config
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.services.init import choosing, project_file
from dbt_assay.services.init.changes import all_or_nothing
from dbt_assay.services.init.declared import confirmed, declared_settings
from dbt_assay.services.init.installing import install
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.init.scan_models import write_scan_models
from dbt_assay.store.connection import connect


def init(context: Context, select: Selection = (), *, exclude: Selection = (), group: str | None = None) -> InitResult:
    wanted, unwanted = patterns_of(select), patterns_of(exclude)
    if not wanted and (unwanted or group is not None):
        raise AssayError("--group and --exclude need --select, the datasets to scan.")
    if group is not None and not re.fullmatch("[A-Za-z0-9_]+", group):
        raise AssayError(f'--group "{group}" cannot name a model. Use letters, digits and underscores.')

    result = InitResult()
    with all_or_nothing(context.invocation.project_dir) as changes:
        install(context.target, changes, result)
        manifest = context.target.parse()
        chosen = choosing.selected(wanted, "--select", manifest, context.target)
        chosen -= choosing.selected(unwanted, "--exclude", manifest, context.target)
        reasons = choosing.reasons_to_leave_out(manifest)
        nodes = sorted((manifest.datasets[key] for key in sorted(chosen)), key=manifest.label)
        result.left_out = {
            manifest.label(node): reasons[key] for node in nodes if (key := node["unique_id"]) in reasons
        }

        config = context.target.runtime
        project_file.allow_target(config, any(map(is_scan_model, manifest.with_disabled)), changes, result)
        project_file.protect_package(manifest, changes, result)
        if datasets := [node for node in nodes if node["unique_id"] not in reasons]:
            settings = _declared(context, datasets, manifest, result)
            write_scan_models(datasets, settings, group, manifest, config, changes, result)
            _require_enabled(context.target.parse(), result)
    return result


def _declared(
    context: Context, datasets: list[Node], manifest: Manifest, result: InitResult
) -> dict[str, dict[str, Any]]:
    """Settings by node id. The warehouse is asked for column names only, and only where dbt declares one."""
    defaults = context.target.assay_defaults()
    declared = [(node, found) for node in datasets if (found := declared_settings(node, manifest, defaults))]
    settings: dict[str, dict[str, Any]] = {}
    if declared:
        context.progress("Looking up columns")
        with connect(load_config(context.invocation), {}) as warehouse:
            for node, found in declared:
                columns = warehouse.column_names(f"select * from {node['relation_name']} where 1 = 0")
                settings[node["unique_id"]] = confirmed(found, columns)
                if not columns:
                    result.notes.append(
                        f"{manifest.label(node)} cannot be read on this target, so its scan has no settings. "
                        "Build it before you scan."
                    )
    return settings


def _require_enabled(manifest: Manifest, result: InitResult) -> None:
    enabled = {node["original_file_path"].replace("\\", "/") for node in manifest.datasets.values()}
    for path in result.models.keys() - enabled:
        raise AssayError(f"dbt would not run {path}: `+enabled` in dbt_project.yml, or .dbtignore, leaves it out.")
