"""Where a target keeps the package's tables and views."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from dbt.config.runtime import RuntimeConfig

from dbt_assay.model.errors import AssayError
from dbt_assay.store.dialect import Location

JOBS = "assay_jobs"
_VIEWS = ("scans", "observations", "metrics", "health", "columns", "values", "patterns", "rule_results")
VIEWS = tuple(f"assay_{view}" for view in _VIEWS)
MODELS = (JOBS, "assay_history", "assay_events", *VIEWS)
PLACES_MACRO = "assay._log_places"
NOT_INSTALLED = "The assay package is not installed in this project. Add it to packages.yml and run `dbt deps`."

_NAMING_MACRO = re.compile(rb"macro\s+\w*generate_(schema|database|alias)_name")
_NAMING_KEYS = {"schema", "database", "alias", "catalog", "project", "dataset"}


@dataclass(frozen=True)
class Places:
    """Where each model is. That holds while each marker table names one of the given owners (None: no such table)."""

    models: dict[str, Location]
    owners: dict[Location, list[str | None]]


def default_places(config: RuntimeConfig) -> Places:
    """By dbt's own naming, under which no target shares a place."""
    database, schema = config.credentials.database, f"{config.credentials.schema.strip()}_assay"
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
    for_every_package = {
        key: value for key, value in config.models.items() if key == "assay" or not _is_folder(key, value)
    }
    macro_files = (path for folder in config.macro_paths for path in Path(config.project_root, folder).rglob("*.sql*"))
    return (
        _sets_name(for_every_package)
        or any(rule.get("macro_namespace") == "dbt" for rule in config.dispatch)
        or any(_NAMING_MACRO.search(path.read_bytes()) for path in macro_files if path.is_file())
    )


def _is_folder(key: str, value: object) -> bool:
    return isinstance(value, dict) and not key.startswith("+")


def _sets_name(models: dict[str, object]) -> bool:
    return any(
        _sets_name(value) if isinstance(value, dict) and _is_folder(key, value) else key.lstrip("+") in _NAMING_KEYS
        for key, value in models.items()
    )
