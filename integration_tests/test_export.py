"""An export to a folder, on every engine."""

from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache

import dbt_assay
import pyarrow as pa
import pyarrow.parquet as pq
from dbt_assay.services.target import Target

from integration_tests.harness.table import Table

TYPES = {"id": "int", "note": "text", "ratio": "double", "is_paid": "boolean", "due": "date"}
TYPES |= {"seen": "timestamp", "sent": "timestamptz", "amount": "decimal(18,2)"}
TYPES |= {"assay_scan_date": "date", "assay_scan_id": "text"}
FULL = (
    1,
    "Zoë's",
    0.5,
    True,
    date(2024, 2, 29),
    datetime(2024, 1, 1, 1, 2, 3, 4),
    datetime(2024, 1, 1, 23, tzinfo=UTC),
)
FULL += (Decimal("1234567890123456.78"),)
BLANK = (2, *[None] * 7)
DAY = date(2024, 3, 1)


def test_partitions_are_written_once_and_with_the_same_types(project, tmp_path, monkeypatch):
    source = project.source(Table("orders", TYPES, [(*FULL, DAY, "a"), (*BLANK, DAY, "b"), (*BLANK, DAY, "b")]))
    project.model("orders", f"select * from {{{{ {source} }}}}")
    project.model("nothing", f"select * from {{{{ {source} }}}} where 1 = 0")
    project.run("orders", "nothing")
    runner = dbt_assay.Project(project.directory, profiles_dir=project.directory, in_process=True)
    monkeypatch.setattr(Target, "nodes", cache(Target.nodes))  # One parse serves all three exports.

    def file(scan_id):
        return tmp_path / "orders" / f"assay_scan_date={DAY}" / f"assay_scan_id={scan_id}" / "part-0.parquet"

    first = runner.export("orders", tmp_path)
    assert (first.rows, first.files) == (3, [str(file("a")), str(file("b"))])
    before = file("a").stat()
    project.append(Table("orders", TYPES, [(*FULL, DAY, "c")]))
    second = runner.export("orders", tmp_path)
    assert (second.rows, second.files, second.skipped_partitions) == (1, [str(file("c"))], 2)
    assert (file("a").stat().st_ino, file("a").stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)

    (empty,) = runner.export("nothing", tmp_path).files
    tables = [pq.ParquetFile(path).read() for path in (*map(file, "abc"), empty)]
    assert [[tuple(row.values()) for row in table.to_pylist()] for table in tables] == [[FULL], [BLANK] * 2, [FULL], []]
    schema = tables[0].schema
    assert all(table.schema == schema for table in tables)
    assert [name.lower() for name in schema.names] == list(TYPES)[:-2]
    times = [pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")]
    assert schema.types[1:-1] == [pa.string(), pa.float64(), pa.bool_(), *times]
    assert pq.read_table(tmp_path / "orders").num_rows == 4
