"""Snowflake: the emulator that `integration_tests/engines/snowflake start` runs, or an account.

To run on an account, set ASSAY_TEST_SNOWFLAKE_ACCOUNT, _USER and _WAREHOUSE, one of _PASSWORD (or an access token) and
_PRIVATE_KEY_PATH (with _PRIVATE_KEY_PASSPHRASE), and optionally _ROLE. The role must be able to create databases.
"""

import json
import os
import re
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import snowflake.connector
from snowflake.connector.cursor import SnowflakeCursor

from integration_tests.harness.engine import Engine
from integration_tests.harness.engines.snowflake_lint import Finding, lint
from integration_tests.harness.table import Table

SETTINGS = ("account", "user", "warehouse", "role", "password", "private_key_path", "private_key_passphrase")
ACCOUNT = {key: value for key in SETTINGS if (value := os.environ.get(f"ASSAY_TEST_SNOWFLAKE_{key.upper()}"))}
IS_EMULATED = "account" not in ACCOUNT
EMULATOR = {
    "account": "assay",
    "user": "assay",
    "password": "assay",
    "warehouse": "assay",
    "host": "127.0.0.1",
    "port": int(os.environ.get("ASSAY_TEST_SNOWFLAKE_PORT", "54339")),
    "protocol": "http",
    "insecure_mode": True,
}
SERVER = {**(EMULATOR if IS_EMULATED else ACCOUNT), "platform_detection_timeout_seconds": 0.0}
EMULATOR_DEFECTS = {
    "test_the_last_change_is_when_the_table_was_loaded": "snowduck's `last_altered` is always 1970",
    "test_a_view_judges_by_the_time_of_the_query": "snowduck's TO_TIMESTAMP_TZ gives no zone",
}
CONNECTOR_NAMES = {"private_key_path": "private_key_file", "private_key_passphrase": "private_key_file_pwd"}
LOAD_BYTES = 800_000

# What the lint found in the statements of dbt and the runner, until a test is failed for it.
FINDINGS: list[Finding] = []
QUOTED_NAMES: set[str] = set()
_unlinted = SnowflakeCursor.execute


def _linted(cursor: SnowflakeCursor, command: str, *arguments: Any, **options: Any) -> Any:
    FINDINGS.extend(lint(command, QUOTED_NAMES))
    return _unlinted(cursor, command, *arguments, **options)


class _OwnCursor(SnowflakeCursor):
    """The harness's statements are not linted. They tell the lint which names were made in quotes."""

    def execute(self, command: str, *arguments: Any, **options: Any) -> Any:
        if command.startswith("create"):
            QUOTED_NAMES.update(re.findall('"([^"]+)"', command))
        return _unlinted(self, command, *arguments, **options)


class Snowflake(Engine):
    name = "snowflake"
    DEFECTS: ClassVar = EMULATOR_DEFECTS if IS_EMULATED else {}
    CATALOG: ClassVar = {"total_record_count", "table_freshness"} | (set() if IS_EMULATED else {"size_bytes"})
    TYPES: ClassVar = {
        **Engine.TYPES,
        "float": "float",
        "double": "double",
        "text": "varchar",
        "timestamp": "timestamp_ntz",
        "timestamptz": "timestamp_tz",
        "uuid": "varchar",
        "enum": "varchar",
        "json": "variant",
        "array": "array",
        "struct": "object(city varchar, floors integer)",
        "binary": "binary",
        "collated": "varchar collate 'en-ci'",
        "ascii_collated": "varchar collate 'utf8'",
    }

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.database = f"ASSAY_{uuid.uuid4().hex[:12].upper()}"
        self._connection: Any = None

    def create(self) -> None:
        if IS_EMULATED:
            # The connector would retry for minutes.
            try:
                socket.create_connection((EMULATOR["host"], EMULATOR["port"]), timeout=5).close()
            except OSError as error:
                raise RuntimeError(
                    "No emulator to test on. Run `integration_tests/engines/snowflake start`."
                ) from error
        SnowflakeCursor.execute = _linted
        self._connection = snowflake.connector.connect(**{CONNECTOR_NAMES.get(k, k): v for k, v in SERVER.items()})
        self.execute(f"create database {self.database}", f"use database {self.database}")

    def drop(self) -> None:
        self.execute(f"drop database {self.database}")
        self._connection.close()
        self.release()

    def profile(self, schema: str) -> dict[str, Any]:
        return {
            "type": "snowflake",
            **SERVER,
            "database": self.database,
            "schema": schema,
            "threads": 1 if IS_EMULATED else 4,
            "connect_retries": 0,
        }

    def release(self) -> None:
        """Called after each dbt command, so this is where a finding of the lint fails its test."""
        found = {finding.rule: finding.near for finding in FINDINGS}
        FINDINGS.clear()
        assert not found, f"Snowflake would refuse or misread: {found}"

    def stored_name(self, name: str) -> str:
        """A plain name is made as if without quotes."""
        return name.upper() if re.fullmatch("[a-z_][a-z0-9_]*", name) else name

    def quote(self, name: str) -> str:
        return super().quote(self.stored_name(name))

    def records(self, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
        columns, rows = super().records(sql)
        return [column.lower() for column in columns], rows

    def relations(self, schema: str) -> set[str]:
        return {name.lower() for name in super().relations(self.stored_name(schema))}

    def size_bytes(self, schema: str, name: str) -> int | None:
        where = f"table_schema = '{self.stored_name(schema)}' and table_name = '{self.stored_name(name)}'"
        return self.records(f"select bytes from information_schema.tables where {where}")[1][0][0]

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        """One session serves all calls: it locks nothing, and a login is slow."""
        with self._connection.cursor(_OwnCursor) as cursor:
            yield cursor

    def _copy(self, relation: str, table: Table, rows: list[list[str | None]]) -> None:
        """The rows travel as one JSON text, which is far quicker to compile than a list of values."""
        values = []
        for place, kind in enumerate(table.types.values()):
            text = f"cast(get(line.value, {place}) as varchar)"
            reader = "parse_json" if kind in ("json", "array", "struct") else "to_binary" if kind == "binary" else ""
            values.append(f"cast({reader}({text}) as {self.TYPES.get(kind, kind).split(' collate')[0]})")
        for batch in _batches(rows):
            self.execute(
                f"insert into {relation} select {', '.join(values)} from (select parse_json('[{batch}]') as lines) "
                "as loaded, lateral flatten(input => loaded.lines) as line"
            )

    def _text(self, value: Any, kind: str) -> str:
        return value.hex() if kind == "binary" else super()._text(value, kind)


def _batches(rows: list[list[str | None]]) -> Iterator[str]:
    lines: list[str] = []
    size = 0
    for row in rows:
        lines.append(json.dumps(row).replace("\\", "\\\\").replace("'", "''"))
        size += len(lines[-1]) + 1
        if size > LOAD_BYTES:
            yield ",".join(lines)
            lines, size = [], 0
    if lines:
        yield ",".join(lines)


ENGINE = Snowflake
