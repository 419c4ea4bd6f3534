"""Databricks: a local Apache Spark, or the workspace that ASSAY_TEST_DATABRICKS_HOST, _HTTP_PATH and _TOKEN name."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from dbt_assay.store.engines.databricks import DIALECT

from integration_tests.harness.engine import CONNECTION_ZONE, Engine
from integration_tests.harness.engines import databricks_connector as connector
from integration_tests.harness.engines.databricks_spark import FOR_SMALL_TABLES, new_session
from integration_tests.harness.table import Table

IS_LOCAL = not os.environ.get("ASSAY_TEST_DATABRICKS_HOST")
CELLS_PER_INSERT = 200_000
LOCAL_DEFECTS = {"test_retention.py::test_deleting_": "the local Spark has no Delta, and so no `delete` or `update`"}


class Databricks(Engine):
    """On a workspace each instance creates and drops a catalog, so the token needs CREATE CATALOG."""

    name = "databricks"
    DEFECTS: ClassVar = LOCAL_DEFECTS if IS_LOCAL else {}
    TUNING: ClassVar = FOR_SMALL_TABLES
    TYPES: ClassVar = {
        **Engine.TYPES,
        "float": "float",
        "double": "double",
        "text": "string",
        "timestamp": "timestamp_ntz",
        "timestamptz": "timestamp",
        "uuid": "string",
        "enum": "string",
        "json": "variant",
        "array": "array<int>",
        "struct": "struct<city: string, floors: int>",
        "binary": "binary",
        "collated": "string collate utf8_lcase",
        "ascii_collated": "string",
    }

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        unique = f"assay_{uuid.uuid4().hex[:12]}"
        if IS_LOCAL:
            self.catalog = connector.CATALOG
            self.server = {"host": "127.0.0.1", "http_path": f"/sql/1.0/warehouses/{unique}", "token": "unused"}
        else:
            self.catalog = unique
            keys = ("host", "http_path", "token")
            self.server = {key: os.environ[f"ASSAY_TEST_DATABRICKS_{key.upper()}"] for key in keys}

    @property
    def spark(self) -> Any:
        """The local session."""
        return connector.SESSIONS[self.server["http_path"]]

    def create(self) -> None:
        if IS_LOCAL:
            connector.install()
            connector.SESSIONS[self.server["http_path"]] = new_session(self.directory / "warehouse", self.TUNING)
        else:
            with self._connect(None) as connection, connection.cursor() as cursor:
                cursor.execute(f"create catalog {self.catalog}")

    def drop(self) -> None:
        if IS_LOCAL:
            del connector.SESSIONS[self.server["http_path"]]
        else:
            self.execute(f"drop catalog {self.catalog} cascade")

    def profile(self, schema: str) -> dict[str, Any]:
        return {
            "type": "databricks",
            **self.server,
            "catalog": self.catalog,
            "schema": schema,
            "threads": 1 if IS_LOCAL else 4,
            "session_properties": {"timezone": CONNECTION_ZONE},
            "connection_parameters": {"enable_telemetry": False},
        }

    def as_spark(self, schema: str) -> dict[str, Any]:
        """An output for dbt-spark, which uses whichever session is the process's default."""
        type(self.spark)._instantiatedSession = self.spark
        return {"type": "spark", "method": "session", "host": "unused", "schema": schema}

    def scans_in_plan(self, sql: str, table: str) -> list[str]:
        """Each read of the table in the local Spark's physical plan, on one line."""
        plan = self.spark.sql(connector.without_catalog(sql))._jdf.queryExecution().sparkPlan()
        leaves = plan.collectLeaves()
        lines = (leaves.apply(place).simpleString(1000) for place in range(leaves.size()))
        return [line for line in lines if line.startswith(f"FileScan parquet spark_catalog.{table}[")]

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def stored_name(self, name: str) -> str:
        """No catalog allows a space in a table's name."""
        return name.replace(" ", "_")

    def relation(self, schema: str, name: str) -> str:
        return super().relation(schema, self.stored_name(name))

    def relations(self, schema: str) -> set[str]:
        if not self.records(f"show schemas like '{schema}'")[1]:
            return set()
        return {row[1] for row in self.records(f"show tables in {self.quote(schema)}")[1]}

    def size_bytes(self, schema: str, name: str) -> int | None:
        return int(self.query(f"describe detail {self.relation(schema, name)}")["sizeInBytes"][0])

    def load(self, schema: str, table: Table, layout: str = "") -> None:
        """`layout` is a clause such as `partitioned by`. Delta takes odd column names only with column mapping."""
        columns = ", ".join(f"{self.quote(name)} {self.TYPES.get(kind, kind)}" for name, kind in table.types.items())
        self.execute(
            f"create schema if not exists {self.quote(schema)}",
            f"create or replace table {self.relation(schema, table.name)} ({columns}) using delta {layout}"
            " tblproperties ('delta.columnMapping.mode' = 'name')",
        )
        self.append(schema, table)

    def _connect(self, catalog: str | None) -> Any:
        import databricks.sql

        return databricks.sql.connect(
            server_hostname=self.server["host"],
            http_path=self.server["http_path"],
            access_token=self.server["token"],
            catalog=catalog,
            enable_telemetry=False,
        )

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        with self._connect(self.catalog) as connection, connection.cursor() as cursor:
            yield cursor

    def _copy(self, relation: str, table: Table, rows: list[list[str | None]]) -> None:
        """The rows travel as one JSON text, which parses far faster than a list of values."""
        names = ", ".join(map(self.quote, table.types))
        values = ", ".join(self._value(f"cells[{place}]", kind) for place, kind in enumerate(table.types.values()))
        step = CELLS_PER_INSERT // len(table.types)
        for start in range(0, len(rows), step):
            text = DIALECT.quote_text(json.dumps(rows[start : start + step]))
            cells = f"select explode(from_json({text}, 'array<array<string>>')) as cells"
            self.execute(f"insert into {relation} ({names}) select {values} from ({cells})")

    def _value(self, text: str, kind: str) -> str:
        """SQL for the value that `_text` spelled."""
        name = self.TYPES.get(kind, kind)
        if kind in ("array", "struct"):
            return f"from_json({text}, '{name}')"
        return {"json": f"parse_json({text})", "binary": f"unhex({text})"}.get(kind, f"cast({text} as {name})")

    def _text(self, value: Any, kind: str) -> str:
        return value.hex() if kind == "binary" else super()._text(value, kind)


ENGINE = Databricks
