from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.readers.base import INSTANT, TIME, TIMESTAMP, Streamer


class Snowflake(Streamer):
    types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        r"number\((\d|1[0-8]),0\)": pa.int64(),
        "float": pa.float64(),
        "date": pa.date32(),
        r"time(\(\d\))?": TIME,
        "timestamp_ntz.*": TIMESTAMP,
        "timestamp_l?tz.*": INSTANT,
        "binary.*": pa.binary(),
    }
    conversions: ClassVar[Mapping[str, str]] = {
        # The driver's Arrow batches hold a decimal as a float, and a time in nanoseconds, which end in 2262.
        r"number\(\d+,[1-9]\d*\)": "cast({0} as varchar)",
        r"time(\(\d\))?": "cast({0} as time(6))",
        "timestamp_ntz.*": "cast({0} as timestamp_ntz(6))",
        "timestamp_l?tz.*": "cast(convert_timezone('UTC', {0}) as timestamp_ntz(6))",
        "variant|(array|object|map).*": "to_json(cast({0} as variant))",
        "geography|geometry": "st_aswkt({0})",
    }

    def _describe(self) -> Iterable[Sequence[Any]]:
        return self.rows(f"describe table {self.relation}")

    def _batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        cursor = self.warehouse.adapter.connections.add_query(sql)[1]
        if cursor.rowcount != 0:
            yield from cursor.fetch_arrow_batches()


READER = Snowflake
