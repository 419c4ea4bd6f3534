"""Arrow tables into one Parquet file, a row group at a time."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet as pq

from dbt_assay.services.export.stores import Store

ROW_GROUP_BYTES = 16_000_000


def write_file(store: Store, path: str, schema: pa.Schema, tables: Iterable[pa.Table]) -> int:
    """Returns the number of rows."""
    rows, size = 0, 0
    group: list[pa.Table] = []
    with store.files.open_output_stream(path) as stream, pq.ParquetWriter(stream, schema) as writer:
        for table in tables:
            group.append(table)
            rows, size = rows + table.num_rows, size + table.nbytes
            if size >= ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                stream.flush()  # Waits for the upload, which would otherwise queue in memory without limit.
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))
    return rows
