from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.readers.base import INSTANT, TIME, TIMESTAMP, Streamer


class BigQuery(Streamer):
    as_text = "cast({0} as string)"
    types: ClassVar[Mapping[str, pa.DataType]] = {
        "bool(ean)?": pa.bool_(),
        "integer|int64": pa.int64(),
        "float(64)?": pa.float64(),
        "numeric": pa.decimal128(38, 9),
        "date": pa.date32(),
        "time": TIME,
        "datetime": TIMESTAMP,
        "timestamp": INSTANT,
        "bytes": pa.binary(),
    }
    conversions: ClassVar[Mapping[str, str]] = {
        "array|record|struct|json|range": "if({0} is null, null, to_json_string({0}))",
        "geography": "st_astext({0})",
    }

    def quote(self, name: str) -> str:
        return f"`{name}`"

    def _describe(self) -> Iterable[Sequence[Any]]:
        fields = self._result(f"select * from {self.relation} limit 0").schema
        return [(each.name, "array" if each.mode == "REPEATED" else each.field_type) for each in fields]

    def _batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        """A page of the result at a time."""
        return (pa.Table.from_batches([batch]) for batch in self._result(sql).to_arrow_iterable())

    def _result(self, sql: str) -> Any:
        return self.warehouse.adapter.connections.raw_execute(sql)[1]


READER = BigQuery
