from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.dialect import TIME, TIMESTAMP, TIMESTAMP_UTC, Dialect, Rows, fetch_in_batches


class Postgres(Dialect):
    has_locks = True
    export_types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        "smallint|integer|bigint": pa.int64(),
        "real|double precision": pa.float64(),
        "date": pa.date32(),
        r"time(\(\d\))? without time zone": TIME,
        r"timestamp(\(\d\))? without time zone": TIMESTAMP,
        r"timestamp(\(\d\))? with time zone": TIMESTAMP_UTC,
        "bytea": pa.binary(),
    }
    export_conversions: ClassVar[Mapping[str, str]] = {r".*\]|composite": "cast(to_json({0}) as varchar)"}

    def try_lock(self, adapter: Any, key: int) -> bool:
        """Takes a transaction's lock, which unlike a session's cannot be left behind in a connection pool."""
        self.execute(adapter, "set local idle_in_transaction_session_timeout = 0", fetch=False)
        return bool(self.execute(adapter, f"select pg_try_advisory_xact_lock({key})", fetch=True)[0][0])

    def quote_text(self, text: str) -> str:
        """Writes an escape string, which means the same whatever `standard_conforming_strings` is set to."""
        return "E" + super().quote_text(text.replace("\\", "\\\\"))

    def describe(self, adapter: Any, relation: str) -> Rows:
        """A column whose type is a domain gets the domain's base type."""
        sql = f"""
            select
                attname,
                case typtype
                    when 'c' then 'composite'
                    when 'd' then format_type(typbasetype, typtypmod)
                    else format_type(atttypid, atttypmod)
                end
            from pg_attribute join pg_type on pg_type.oid = atttypid
            where attrelid = cast({self.literal(relation)} as regclass) and attnum > 0 and not attisdropped
            order by attnum"""
        return self.execute(adapter, sql, fetch=True)

    def read_batches(self, adapter: Any, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        """Declares a cursor on the server, because the driver's own cursor holds the whole result in memory."""

        def fetch(row_count: int) -> pa.Table:
            rows = self.execute(adapter, f"fetch forward {row_count} from assay_export", fetch=True)
            if not rows:
                return schema.empty_table()
            columns = zip(*rows, strict=True)
            arrays = [pa.array(values, field.type) for values, field in zip(columns, schema, strict=True)]
            return pa.table(arrays, schema=schema)

        self.execute(adapter, f"declare assay_export no scroll cursor for {sql}", fetch=False)
        yield from fetch_in_batches(fetch)
        self.execute(adapter, "close assay_export", fetch=False)


DIALECT = Postgres()
