"""A model's partitions: which it has, and which rows belong to each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from dbt_assay.model.errors import AssayError
from dbt_assay.store.readers.base import Column, Reader

KEYS = ("assay_scan_date", "assay_scan_id")


class Partition(NamedTuple):
    date: str
    id: str

    @property
    def folder(self) -> str:
        return "/".join(f"{key}={quote(value, safe='')}" for key, value in zip(KEYS, self, strict=True))


def part_columns(reader: Reader, columns: Sequence[Column]) -> tuple[list[Column], list[Column]]:
    """Those that go in the files, and the two that go in the folders' names, as text, if the model has them."""
    data = [column for column in columns if column.name.lower() not in KEYS]
    found = {column.name.lower(): reader.quote(column.name) for column in columns if column.name.lower() in KEYS}
    if len(found) == 1:
        raise AssayError(f"it has only one of the columns {' and '.join(KEYS)}. Select both, or neither.")
    if not data:
        raise AssayError(f"it has no column to write beside {' and '.join(KEYS)}.")
    if not found:
        return data, []
    values = (f"cast({found[KEYS[0]]} as date)", found[KEYS[1]])
    return data, [Column(key, reader.as_text.format(sql), pa.string()) for key, sql in zip(KEYS, values, strict=True)]


def read_partitions(reader: Reader, keys: Sequence[Column]) -> list[Partition]:
    rows = reader.rows(f"select distinct {', '.join(key.sql for key in keys)} from {reader.relation}")
    if not all(value for row in rows for value in row):
        raise AssayError(f"some rows have no {' or '.join(KEYS)}. Fill them in, or build it with --full-refresh.")
    return sorted(Partition(*row) for row in rows)


def runs(tables: Iterable[pa.Table]) -> Iterator[tuple[Partition, pa.Table]]:
    """Cuts tables wherever the partition changes, and drops its columns."""
    for table in tables:
        labels = pc.binary_join_element_wise(*(table[key] for key in KEYS), "/").combine_chunks()
        start = 0
        for end in pc.run_end_encode(labels).run_ends.to_pylist():
            partition = Partition(*(table[key][start].as_py() for key in KEYS))
            yield partition, table.slice(start, end - start).drop_columns(list(KEYS))
            start = end
