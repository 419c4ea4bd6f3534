"""Finding and reading the project's `assay.yml`."""

import os
from pathlib import Path

from dbt_assay.model.config.file import FILE_NAME, parse
from dbt_assay.model.config.root import Config
from dbt_assay.model.errors import AssayError


def load(project_dir: str | os.PathLike[str]) -> Config:
    """The project's `assay.yml`, or the defaults if it has none."""
    path = Path(project_dir) / FILE_NAME
    if path.exists():
        return parse(path.read_bytes())
    misnamed = path.with_suffix(".yaml")
    if misnamed.exists():
        raise AssayError(f"{misnamed} is not read. Rename it to {FILE_NAME}.")
    return Config()
