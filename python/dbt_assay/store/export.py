"""Reading a model for an export. Types come from the catalog and never from the values, so all files agree."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from dbt_assay.model.errors import AssayError, message_of
from dbt_assay.store.connection import Warehouse

PARTITION_COLUMNS = ("assay_scan_date", "assay_scan_id")
_DECIMAL = re.compile(r"(?:decimal|numeric|number)\((\d+), ?(\d+)\)")
_MAX_DECIMAL_PRECISION = 38

T = TypeVar("T")


class Partition(NamedTuple):
    """One pair of values of the `PARTITION_COLUMNS`, as text."""

    scan_date: str
    scan_id: str


class _Column(NamedTuple):
    name: str
    sql: str
    type: pa.DataType


class ModelReader:
    """Reads a model's rows without its partition columns, which go into the names of folders instead.

    Where a method takes a partition, None stands for the whole model.
    """

    def __init__(self, warehouse: Warehouse, relation: str) -> None:
        self._adapter = warehouse.adapter
        self._dialect = warehouse.dialect
        self._relation = relation
        self.writes_parquet = warehouse.dialect.writes_parquet

        types = self._read_types()
        partition_names = {name.lower(): name for name in types if name.lower() in PARTITION_COLUMNS}
        self._columns = [self._column(name, types[name]) for name in types if name.lower() not in PARTITION_COLUMNS]
        both_names = " and ".join(PARTITION_COLUMNS)
        if len(partition_names) == 1:
            raise AssayError(f"it has only one of the columns {both_names}. Select both, or neither.")
        if not self._columns:
            raise AssayError(f"it has no column to write beside {both_names}.")
        self._keys = self._partition_keys(partition_names) if partition_names else []
        self.schema = _schema_of(self._columns)

    @property
    def has_partition_columns(self) -> bool:
        return bool(self._keys)

    def partitions(self) -> list[Partition]:
        sql = f"select distinct {', '.join(key.sql for key in self._keys)} from {self._relation}"
        rows = self._dialect.execute(self._adapter, sql, fetch=True)
        if not all(value for row in rows for value in row):
            raise AssayError(
                f"some rows have no {' or '.join(PARTITION_COLUMNS)}. Fill them in, or build it with --full-refresh."
            )
        return sorted(Partition(*row) for row in rows)

    def write_parquet(self, partition: Partition | None, path: str) -> int:
        """Has a warehouse that `writes_parquet` write the file itself. Returns the number of rows."""
        select_list = ", ".join(f"{column.sql} as {self._dialect.quote_name(column.name)}" for column in self._columns)
        sql = f"select {select_list} from {self._relation} {self._where(partition)}"
        return self._dialect.write_parquet(self._adapter, sql, path)

    def stream(self, partition: Partition | None) -> Iterator[pa.Table]:
        return self._stream(self._columns, self._where(partition))

    def stream_many(self, partitions: Iterable[Partition]) -> Iterator[tuple[Partition, Iterator[pa.Table]]]:
        """Streams several partitions in one sorted query. A query for each would scan, and bill, the whole model."""
        wanted = set(partitions)
        _, scan_id = self._keys
        scan_ids = self._dialect.list(sorted({partition.scan_id for partition in wanted}))
        clauses = f"where {scan_id.sql} in {scan_ids} order by {len(self._columns) + 1}, {len(self._columns) + 2}"
        pieces = _split_by_partition(self._stream([*self._columns, *self._keys], clauses))
        for partition, group in groupby(pieces, key=itemgetter(0)):
            if partition in wanted:
                yield partition, (table for _, table in group)

    def _read_types(self) -> dict[str, str]:
        """The warehouse's type of each column, in lower case."""
        if not self._dialect.export_types:
            raise AssayError(f'the "{self._adapter.type()}" adapter cannot read a result in parts.')
        try:
            rows = self._dialect.describe(self._adapter, self._relation)
        except Exception as error:
            raise AssayError(f"{self._relation} cannot be read. Is it built? {message_of(error)}") from error
        return {name: data_type.lower() for name, data_type, *_ in rows}

    def _column(self, name: str, data_type: str) -> _Column:
        sql = self._dialect.quote_name(name)
        arrow_type = _first_match(self._dialect.export_types, data_type) or _decimal_type(data_type)
        if conversion := _first_match(self._dialect.export_conversions, data_type):
            sql = conversion.format(sql)
        elif not arrow_type:
            sql = self._as_text(sql)
        return _Column(name, sql, arrow_type or pa.string())

    def _partition_keys(self, names: Mapping[str, str]) -> list[_Column]:
        """The partition columns as text. `names` gives each one's name in the warehouse's letter case."""
        date_key, id_key = PARTITION_COLUMNS
        scan_date = self._dialect.quote_name(names[date_key])
        scan_id = self._dialect.quote_name(names[id_key])
        return [
            _Column(date_key, self._as_text(f"cast({scan_date} as date)"), pa.string()),
            _Column(id_key, self._as_text(scan_id), pa.string()),
        ]

    def _as_text(self, sql: str) -> str:
        return f"cast({sql} as {self._dialect.text_type})"

    def _where(self, partition: Partition | None) -> str:
        if partition is None:
            return ""
        pairs = zip(self._keys, partition, strict=True)
        return "where " + " and ".join(f"{key.sql} = {self._dialect.literal(value)}" for key, value in pairs)

    def _stream(self, columns: Sequence[_Column], clauses: str) -> Iterator[pa.Table]:
        schema = _schema_of(columns)
        select_list = ", ".join(f"{column.sql} as assay_column_{index}" for index, column in enumerate(columns))
        sql = f"select {select_list} from {self._relation} {clauses}"
        for table in self._dialect.read_batches(self._adapter, sql, schema):
            if table.num_rows:
                yield table.rename_columns(schema.names).cast(schema)


def _schema_of(columns: Iterable[_Column]) -> pa.Schema:
    return pa.schema([(column.name, column.type) for column in columns])


def _first_match(by_regex: Mapping[str, T], data_type: str) -> T | None:
    return next((value for regex, value in by_regex.items() if re.fullmatch(regex, data_type, re.DOTALL)), None)


def _decimal_type(data_type: str) -> pa.DataType | None:
    match = _DECIMAL.fullmatch(data_type)
    if not match:
        return None
    precision, scale = map(int, match.groups())
    return pa.decimal128(precision, scale) if scale <= precision <= _MAX_DECIMAL_PRECISION else None


def _split_by_partition(tables: Iterable[pa.Table]) -> Iterator[tuple[Partition, pa.Table]]:
    """Cuts sorted tables wherever the partition changes, and drops the partition columns."""
    for table in tables:
        keys = [table[name] for name in PARTITION_COLUMNS]
        labels = pc.binary_join_element_wise(*keys, "/").combine_chunks()
        start = 0
        for end in pc.run_end_encode(labels).run_ends.to_pylist():
            partition = Partition(*(key[start].as_py() for key in keys))
            yield partition, table.slice(start, end - start).drop_columns(list(PARTITION_COLUMNS))
            start = end
