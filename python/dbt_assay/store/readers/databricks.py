from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.engines.databricks import backticked
from dbt_assay.store.readers.base import INSTANT, TIMESTAMP, Streamer, fetch_in_batches


class Databricks(Streamer):
    as_text = "cast({0} as string)"
    types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        "(tiny|small|big)?int": pa.int64(),
        "float|double": pa.float64(),
        "date": pa.date32(),
        "timestamp_ntz": TIMESTAMP,
        "timestamp": INSTANT,
        "binary": pa.binary(),
    }
    conversions: ClassVar[Mapping[str, str]] = {"variant|(array|struct|map)<.*": "to_json({0})"}

    def quote(self, name: str) -> str:
        return backticked(name)

    def _describe(self) -> Iterable[Sequence[Any]]:
        return self.rows(f"describe query select * from {self.relation}")

    def _batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        cursor = self.warehouse.adapter.connections.add_query(sql, auto_begin=False)[1]
        # The adapter's wrapper passes on none of the connector's Arrow methods.
        yield from fetch_in_batches(getattr(cursor, "_cursor", cursor).fetchmany_arrow)


READER = Databricks
