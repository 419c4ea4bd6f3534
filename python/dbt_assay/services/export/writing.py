"""One export. It stages a file for each partition that the store lacks, and publishes them only when all are whole."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import quote
from uuid import uuid4

from dbt_assay.model.results import ExportResult
from dbt_assay.services.export.location import Location
from dbt_assay.services.export.stores import FILE_NAME, Store, open_store
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.export import PARTITION_COLUMNS, ModelReader, Partition


class _StagedFile(NamedTuple):
    folder: str  # Where it will be published, relative to the model's folder.
    path: str
    rows: int


def write(
    warehouse: Warehouse, model: str, relation: str, location: Location, today: date, *, write_whole: bool
) -> ExportResult:
    """With `write_whole`, the model's partition columns are ignored, as if it had none."""
    reader = ModelReader(warehouse, relation)
    is_partitioned = reader.has_partition_columns and not write_whole
    partitions = reader.partitions() if is_partitioned else []

    with open_store(location, model) as store:
        if partitions:
            existing = store.partitions()
            missing = [partition for partition in partitions if _folder_of(partition) not in existing]
            staged = list(_stage_partitions(reader, store, missing))
        else:
            new_partition = Partition(today.isoformat(), str(uuid4()))
            partitions = [new_partition]
            # A partitioned model was empty just now, and rows that have come since belong to their own partitions.
            # No row has the new partition's id, so reading that gives an empty file with the model's columns.
            rows_of = new_partition if is_partitioned else None
            staged = [_stage(reader, store, rows_of, _folder_of(new_partition))]
        published = [file for file in staged if store.publish(file.path, file.folder)]

    url = f"{location.address}/{model}"
    return ExportResult(
        model,
        "written" if published else "up_to_date",
        url,
        rows=sum(file.rows for file in published),
        files=[f"{url}/{file.folder}/{FILE_NAME}" for file in published],
        skipped_partitions=len(partitions) - len(published),
        is_native=reader.writes_parquet,
    )


def _stage_partitions(reader: ModelReader, store: Store, partitions: Sequence[Partition]) -> Iterator[_StagedFile]:
    if reader.writes_parquet or len(partitions) <= 1:
        for partition in partitions:
            yield _stage(reader, store, partition, _folder_of(partition))
    else:
        for partition, tables in reader.stream_many(partitions):
            path = store.stage()
            yield _StagedFile(_folder_of(partition), path, store.write_parquet(path, reader.schema, tables))


def _stage(reader: ModelReader, store: Store, partition: Partition | None, folder: str) -> _StagedFile:
    path = store.stage()
    if reader.writes_parquet:
        with store.local_file(path) as local_path:
            rows = reader.write_parquet(partition, local_path)
    else:
        rows = store.write_parquet(path, reader.schema, reader.stream(partition))
    return _StagedFile(folder, path, rows)


def _folder_of(partition: Partition) -> str:
    """The folder's name in Hive's layout."""
    pairs = zip(PARTITION_COLUMNS, partition, strict=True)
    return "/".join(f"{column}={quote(value, safe='')}" for column, value in pairs)
