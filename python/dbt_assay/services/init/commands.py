"""Runs `assay init`: installs the package, configures the project, and writes a scan model for each dataset."""

import re

from dbt_assay.dbt.manifest import Manifest, Node, is_scan_model
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.services.context import Context
from dbt_assay.services.init import dbt_project
from dbt_assay.services.init.declared_settings import drop_private_timestamps, read_declared_settings
from dbt_assay.services.init.install import install_package
from dbt_assay.services.init.project_files import ProjectFiles, all_or_nothing
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.init.scan_models import ScanModel, plan_scan_models
from dbt_assay.services.init.selection import reasons_to_leave_out, select_node_ids


def init(context: Context, select: Selection = (), *, exclude: Selection = (), group: str | None = None) -> InitResult:
    included, excluded = patterns_of(select), patterns_of(exclude)
    if not included and (excluded or group is not None):
        raise AssayError("--group and --exclude need --select, the datasets to scan.")
    if group is not None and not re.fullmatch("[A-Za-z0-9_]+", group):
        raise AssayError(f'--group "{group}" cannot name a model. Use letters, digits and underscores.')

    target, result = context.target, InitResult()
    with all_or_nothing(context.invocation.project_dir) as files:
        install_package(target, files, result)
        manifest = target.parse()
        node_ids = select_node_ids(included, "--select", manifest, target)
        node_ids -= select_node_ids(excluded, "--exclude", manifest, target)
        datasets = _datasets_to_scan(node_ids, manifest, result)

        has_scans = any(map(is_scan_model, manifest.with_disabled))
        dbt_project.allow_target(target.runtime, files, result, has_scans=has_scans)
        dbt_project.protect_package_models(manifest, files, result)
        if datasets:
            settings = read_declared_settings(context, datasets, manifest, result)
            models = plan_scan_models(datasets, settings, group, manifest, target.runtime)
            _write_scan_models(context, models, manifest, files, result)
    return result


def _datasets_to_scan(node_ids: set[str], manifest: Manifest, result: InitResult) -> list[Node]:
    """Returns the selected datasets that need a scan model, and lists the others in the result."""
    reasons = reasons_to_leave_out(manifest)
    nodes = [manifest.datasets[node_id] for node_id in sorted(node_ids)]
    datasets = []
    for node in sorted(nodes, key=manifest.label):
        if node["unique_id"] in reasons:
            result.left_out[manifest.label(node)] = reasons[node["unique_id"]]
        else:
            datasets.append(node)
    return datasets


def _write_scan_models(
    context: Context, models: list[ScanModel], manifest: Manifest, files: ProjectFiles, result: InitResult
) -> None:
    project_name = context.target.runtime.project_name
    for model in models:
        files.write(model.path, model.sql(project_name))
    _require_enabled(models, context.target.parse())
    for model in drop_private_timestamps(context, models, result):
        files.write(model.path, model.sql(project_name))

    for model in models:
        labels = [manifest.label(node) for node in model.datasets]
        result.models[model.path] = labels
        if model.settings:
            result.settings |= dict.fromkeys(labels, model.settings)


def _require_enabled(models: list[ScanModel], manifest: Manifest) -> None:
    enabled = {node["original_file_path"].replace("\\", "/") for node in manifest.datasets.values()}
    for model in models:
        if model.path not in enabled:
            raise AssayError(
                f"dbt would not run {model.path}: `+enabled` in dbt_project.yml, or .dbtignore, leaves it out."
            )
