"""Assay: data observability that lives in a dbt project."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dbt_assay.model.errors import AssayError

if TYPE_CHECKING:
    from dbt_assay.detection import detect
    from dbt_assay.project import Project

__all__ = ["AssayError", "Project", "detect"]

# Imported on first use: dbt and pandas take seconds to load, and `assay --help` needs neither.
_MODULES = {"Project": "dbt_assay.project", "detect": "dbt_assay.detection"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
