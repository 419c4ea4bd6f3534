"""One module for each warehouse, named after its dbt adapter. The module's `DIALECT` is an instance of `Dialect`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from dbt_assay.model.errors import AssayError
from dbt_assay.store.dialect import Dialect


@cache
def dialect_of(adapter_type: str) -> Dialect:
    supported = [module.name for module in iter_modules(__path__)]
    if adapter_type not in supported:
        raise AssayError(f'Assay does not support the "{adapter_type}" adapter. It supports {", ".join(supported)}.')
    dialect: Dialect = import_module(f"{__name__}.{adapter_type}").DIALECT
    return dialect
