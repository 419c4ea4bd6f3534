"""One export: the partitions that the store lacks are all staged, and only then published."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple
from uuid import uuid4

from dbt_assay.model.results import ExportResult
from dbt_assay.services.export.location import Location
from dbt_assay.services.export.parquet import write_file
from dbt_assay.services.export.partitions import Partition, part_columns, read_partitions, runs
from dbt_assay.services.export.stores import FILE_NAME, Store, open_store
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.readers import reader_of
from dbt_assay.store.readers.base import Column, Streamer, Unloader, schema_of


class _Staged(NamedTuple):
    partition: Partition
    path: str
    rows: int


def write(
    warehouse: Warehouse, model: str, relation: str, location: Location, today: date, *, is_live: bool
) -> ExportResult:
    """The scan columns of a model that `is_live` do not tell new rows from old, so it is written whole."""
    reader = reader_of(warehouse, relation)
    data, keys = part_columns(reader, reader.columns())
    keys = [] if is_live else keys
    partitions = read_partitions(reader, keys) if keys else []
    with open_store(location, model) as store:
        if partitions:
            present = store.partitions()
            new = [partition for partition in partitions if partition.folder not in present]
            staged = list(_stage_partitions(reader, store, data, keys, new))
        else:
            partitions = [Partition(today.isoformat(), str(uuid4()))]
            # A model with scan columns was empty just now. Rows that have come since belong to their own partition.
            staged = [_stage(reader, store, data, partitions[0], "where 1 = 0" if keys else "")]
        written = [each for each in staged if store.publish(each.path, each.partition.folder)]
    url = f"{location.address}/{model}"
    return ExportResult(
        model,
        "written" if written else "up_to_date",
        url,
        rows=sum(each.rows for each in written),
        files=[f"{url}/{each.partition.folder}/{FILE_NAME}" for each in written],
        skipped_partitions=len(partitions) - len(written),
        is_native=isinstance(reader, Unloader),
    )


def _stage(
    reader: Streamer | Unloader, store: Store, data: Sequence[Column], partition: Partition, where: str
) -> _Staged:
    path = store.stage()
    if isinstance(reader, Unloader):
        with store.on_disk(path) as file:
            rows = reader.unload(data, where, file)
    else:
        rows = write_file(store, path, schema_of(data), reader.stream(data, where))
    return _Staged(partition, path, rows)


def _stage_partitions(
    reader: Streamer | Unloader, store: Store, data: Sequence[Column], keys: Sequence[Column], new: Sequence[Partition]
) -> Iterator[_Staged]:
    dialect = reader.warehouse.dialect
    if len(new) <= 1 or isinstance(reader, Unloader):
        for partition in new:
            equal = (f"{key.sql} = {dialect.literal(value)}" for key, value in zip(keys, partition, strict=True))
            yield _stage(reader, store, data, partition, f"where {' and '.join(equal)}")
        return
    # One sorted read, where a query for each partition would scan, and bill, the whole model each time.
    ids = dialect.list(sorted({partition.id for partition in new}))
    rest = f"where {keys[1].sql} in {ids} order by {len(data) + 1}, {len(data) + 2}"
    wanted = set(new)
    for partition, run in groupby(runs(reader.stream([*data, *keys], rest)), itemgetter(0)):
        if partition in wanted:
            path = store.stage()
            yield _Staged(partition, path, write_file(store, path, schema_of(data), map(itemgetter(1), run)))
