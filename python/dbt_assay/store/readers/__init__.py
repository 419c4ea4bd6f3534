"""A module for each warehouse, whose `READER` reads a model as Arrow tables, or has the warehouse write it."""

from importlib import import_module
from importlib.util import find_spec

from dbt_assay.model.errors import AssayError
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.readers.base import Streamer, Unloader


def reader_of(warehouse: Warehouse, relation: str) -> Streamer | Unloader:
    adapter = warehouse.adapter.type()
    if not find_spec(f"{__name__}.{adapter}"):
        raise AssayError(f'the "{adapter}" adapter cannot read a result in parts.')
    reader: Streamer | Unloader = import_module(f"{__name__}.{adapter}").READER(warehouse, relation)
    return reader
