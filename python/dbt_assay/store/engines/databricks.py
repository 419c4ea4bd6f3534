from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import pyarrow as pa

from dbt_assay.store.dialect import TIMESTAMP, TIMESTAMP_UTC, Rows, fetch_in_batches
from dbt_assay.store.engines.spark import Spark


class Databricks(Spark):
    """Databricks speaks Spark's SQL, and its connector can also stream Arrow for an export."""

    export_types: ClassVar[Mapping[str, pa.DataType]] = {
        "boolean": pa.bool_(),
        "(tiny|small|big)?int": pa.int64(),
        "float|double": pa.float64(),
        "date": pa.date32(),
        "timestamp_ntz": TIMESTAMP,
        "timestamp": TIMESTAMP_UTC,
        "binary": pa.binary(),
    }
    export_conversions: ClassVar[Mapping[str, str]] = {"variant|(array|struct|map)<.*": "to_json({0})"}

    def describe(self, adapter: Any, relation: str) -> Rows:
        return self.execute(adapter, f"describe query select * from {relation}", fetch=True)

    def read_batches(self, adapter: Any, sql: str, schema: pa.Schema) -> Iterator[pa.Table]:
        _, cursor = adapter.connections.add_query(sql, auto_begin=False)
        # The adapter wraps the connector's cursor, and passes on none of its Arrow methods.
        yield from fetch_in_batches(getattr(cursor, "_cursor", cursor).fetchmany_arrow)


DIALECT = Databricks()
