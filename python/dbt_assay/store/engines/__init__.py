"""A module for each warehouse, whose `DIALECT` says where it differs from `Dialect`."""

from importlib import import_module

from dbt_assay.model.errors import AssayError
from dbt_assay.store.dialect import Dialect

_MODULES = {name: name for name in ("duckdb", "postgres", "snowflake", "bigquery", "databricks")} | {
    "spark": "databricks"
}


def dialect_of(adapter_type: str) -> Dialect:
    if adapter_type not in _MODULES:
        raise AssayError(f'Assay does not support the "{adapter_type}" adapter. It supports {", ".join(_MODULES)}.')
    dialect: Dialect = import_module(f"{__name__}.{_MODULES[adapter_type]}").DIALECT
    return dialect
