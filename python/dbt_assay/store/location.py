"""Where a target keeps the package's tables and views.

macros/history/places.sql decides that, and asking it takes a dbt run. So a project that leaves dbt's naming alone
takes a shortcut: its models are in `<target schema>_assay`.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt.config.runtime import RuntimeConfig

from dbt_assay.model.errors import AssayError
from dbt_assay.store.dialect import Location

JOBS = "assay_jobs"
VIEWS = (  # Those that the runner reads.
    "assay_scans",
    "assay_observations",
    "assay_metrics",
    "assay_health",
    "assay_columns",
    "assay_values",
    "assay_patterns",
    "assay_rule_results",
)
MODELS = (JOBS, "assay_history", "assay_events", *VIEWS)
PLACES_MACRO = "assay._log_places"
NOT_INSTALLED = "The assay package is not installed in this project. Add it to packages.yml and run `dbt deps`."

_NAMING_MACRO = re.compile(rb"macro\s+\w*generate_(schema|database|alias)_name")
_NAMING_KEYS = {"schema", "database", "alias", "catalog", "project", "dataset"}


@dataclass(frozen=True)
class Places:
    """Where each model is, and how to tell whether that is still so.

    If several targets share a schema, a marker table in it names the target that owns the history there. `models` is
    right as long as each marker in `owners` names one of its listed targets. None stands for a missing marker.
    """

    models: dict[str, Location]
    owners: dict[Location, list[str | None]]


def default_places(config: RuntimeConfig) -> Places:
    """The places under dbt's own naming, where targets share no schema and so there is no marker."""
    database = config.credentials.database
    schema = f"{config.credentials.schema.strip()}_assay"
    models = {model: Location(database, schema, model) for model in MODELS}
    return Places(models, {Location(database, schema, "assay_history_owner"): [None]})


def logged_places(text: str) -> Places:
    """The places that the package's macros chose, from the JSON that `PLACES_MACRO` logs."""
    logged = json.loads(text)
    if not logged["models"].keys() >= set(MODELS):
        raise AssayError(f"{NOT_INSTALLED} If it is installed, enable its models.")
    return Places(
        {model: Location(**logged["models"][model]) for model in MODELS},
        {Location(**marker["location"]): marker["owners"] for marker in logged["markers"]},
    )


def overrides_naming(config: RuntimeConfig) -> bool:
    """Whether the project may move the package's models, by a config, a dispatch rule or a naming macro."""
    package_configs = {
        key: value for key, value in config.models.items() if key == "assay" or not _is_folder(key, value)
    }
    macro_files = (path for folder in config.macro_paths for path in Path(config.project_root, folder).rglob("*.sql*"))
    return (
        _has_naming_config(package_configs)
        or any(rule.get("macro_namespace") == "dbt" for rule in config.dispatch)
        or any(_NAMING_MACRO.search(path.read_bytes()) for path in macro_files if path.is_file())
    )


def _has_naming_config(configs: dict[str, Any]) -> bool:
    return any(
        _has_naming_config(value) if _is_folder(key, value) else key.lstrip("+") in _NAMING_KEYS
        for key, value in configs.items()
    )


def _is_folder(key: str, value: object) -> bool:
    """Under `models:` in dbt_project.yml, a key is either a config or the name of a package or folder."""
    return isinstance(value, dict) and not key.startswith("+")
