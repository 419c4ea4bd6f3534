"""What `assay init` adds to dbt_project.yml."""

from dbt.config.runtime import RuntimeConfig

from dbt_assay.dbt.manifest import PACKAGE, Manifest
from dbt_assay.model.errors import AssayError
from dbt_assay.services.init.project_files import ProjectFiles
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.init.yaml_text import flow

_FILE = "dbt_project.yml"
_VAR = "assay_targets"
_MATERIALIZATIONS = {"history": "assay_table", "marts": "assay_view"}  # By folder of the package.


def allow_target(config: RuntimeConfig, files: ProjectFiles, result: InitResult, *, has_scans: bool) -> None:
    """Adds the target to `assay_targets`. If the var is set in the project's own scope, that is where scans read it."""
    variables, target = files.read_yaml(_FILE).get("vars") or {}, config.target_name
    project_vars = variables.get(config.project_name) or {}
    is_scoped = isinstance(project_vars, dict) and _VAR in project_vars
    given = (project_vars if is_scoped else variables).get(_VAR)
    listed = [given] if isinstance(given, str) else given or []
    if not isinstance(listed, list):
        raise AssayError(f"{_FILE}: the var {_VAR} must be a list of targets, such as {flow([target])}.")
    if given is None and has_scans:
        result.notes.append(
            f"The project scans on every target, and goes on doing so. To limit that, list them in the var {_VAR}."
        )
    elif isinstance(given, str) and "{" in given:
        result.notes.append(f'The var {_VAR} is Jinja, and stays. Scans run on "{target}" only if it gives that name.')
    elif target not in listed:
        keys = ["vars", config.project_name, _VAR] if is_scoped else ["vars", _VAR]
        files.set_yaml_value(_FILE, keys, [*listed, target])
        result.changes.append(
            f"Set {_VAR} to {flow([*listed, target])} in {_FILE}. Scans read nothing on any other target: "
            "add one there, or with `assay init --target NAME`."
        )


def protect_package_models(manifest: Manifest, files: ProjectFiles, result: InitResult) -> None:
    """A `+materialized` for all models would rebuild the package's history, so this sets the package's own again."""
    models = [node for node in manifest.datasets.values() if node["package_name"] == PACKAGE]
    for folder, wanted in _MATERIALIZATIONS.items():
        written = files.read_yaml(_FILE)
        for key in ("models", PACKAGE, folder):
            written = written.get(key) or {}
        is_overridden = any(node["config"]["materialized"] != wanted for node in models if node["fqn"][1] == folder)
        if is_overridden and not {"materialized", "+materialized"} & written.keys():
            files.set_yaml_value(_FILE, ["models", PACKAGE, folder, "+materialized"], wanted)
            setting = f"+materialized: {wanted} for the package's {folder}"
            result.changes.append(f"Set {setting} in {_FILE}, since your config for all models would reach them.")
