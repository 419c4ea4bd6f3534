from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.readers.base import INSTANT, TIME, TIMESTAMP, Streamer, fetch_in_batches


class Postgres(Streamer):
    types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        "smallint|integer|bigint": pa.int64(),
        "real|double precision": pa.float64(),
        "date": pa.date32(),
        r"time(\(\d\))? without time zone": TIME,
        r"timestamp(\(\d\))? without time zone": TIMESTAMP,
        r"timestamp(\(\d\))? with time zone": INSTANT,
        "bytea": pa.binary(),
    }
    conversions: ClassVar[Mapping[str, str]] = {r".*\]|composite": "cast(to_json({0}) as varchar)"}

    def _describe(self) -> Iterable[Sequence[Any]]:
        return self.rows(f"""
            select attname, case typtype
                when 'c' then 'composite'
                when 'd' then format_type(typbasetype, typtypmod)
                else format_type(atttypid, atttypmod) end
            from pg_attribute join pg_type on pg_type.oid = atttypid
            where attrelid = cast({self.warehouse.dialect.literal(self.relation)} as regclass)
                and attnum > 0 and not attisdropped
            order by attnum""")

    def _batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        """Through a cursor on the server: the driver's own holds the whole result."""

        def fetch(size: int) -> pa.Table:
            columns = list(zip(*self.rows(f"fetch forward {size} from assay_export"), strict=True))
            if not columns:
                return schema.empty_table()
            return pa.table([pa.array(*each) for each in zip(columns, schema.types, strict=True)], schema=schema)

        dialect, adapter = self.warehouse.dialect, self.warehouse.adapter
        dialect.execute(adapter, f"declare assay_export no scroll cursor for {sql}", fetch=False)
        yield from fetch_in_batches(fetch)
        dialect.execute(adapter, "close assay_export", fetch=False)


READER = Postgres
