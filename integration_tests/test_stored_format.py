"""The history of format_1/ opens whole, and one of an unknown format is left alone."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest
from dbt_assay.store.events import STORED_COLUMNS

from integration_tests.format_1.story import HERE, NULL, POLICIES, as_text, orders, read_rows, shown, write_project
from integration_tests.harness.project import Project
from integration_tests.harness.stored import TABLES, assay, day, everything, runner

_TYPES = {
    **STORED_COLUMNS,
    **dict.fromkeys(("scanned_at", "started_at"), "timestamp"),
    **dict.fromkeys(("is_complete", "is_estimate"), "boolean"),
    **dict.fromkeys(("row_count", "step"), "integer"),
}
_READERS = {
    "text": str,
    "integer": int,
    "double": float,
    "boolean": "true".__eq__,
    "timestamp": lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
}
COMMANDS = [
    "scan",
    "run",
    "check",
    "health",
    "alerts",
    "scans",
    "scans --jobs",
    "mute --until 1h",
    "backtest",
    "report",
    "suggest",
    "jira list",
    "prune --yes",
    "forget raw.orders --yes",
]


@pytest.fixture(scope="module", autouse=True)
def loaded(project: Project) -> None:
    project.run("package:assay")
    project.write_yaml("assay.yml", POLICIES)
    for table in TABLES:
        load_table(project, table, HERE / "tables" / f"{table}.csv")


def load_table(project: Project, table: str, file: Path) -> None:
    rows = read_rows(file)
    cells = (
        [None if text == NULL else _READERS[_TYPES.get(name, "text")](text) for name, text in row.items()]
        for row in rows
    )
    with runner(project, 0).context.target.connect() as warehouse:
        warehouse.append(table, list(rows[0]), cells)


def rounded(text: str) -> str:
    """Warehouses divide and average to different last digits."""
    try:
        return f"{float(text):.12g}"
    except ValueError:
        return text


def like(found: Any, expected: Any) -> Any:
    """`found`, less the fields that have been added since."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: like(found[key], expected[key]) for key in expected}
    if isinstance(found, list) and isinstance(expected, list):
        return [like(*pair) for pair in zip(found, expected, strict=True)]
    return pytest.approx(found) if isinstance(found, float) else found


def test_every_view_shows_what_it_showed(project: Project) -> None:
    paths = list((HERE / "views").glob("*.csv"))
    assert len(paths) == 10
    for path in paths:
        expected = read_rows(path)
        found = [[rounded(as_text(row[name])) for name in expected[0]] for row in project.rows(path.stem)]
        assert sorted(found) == sorted(list(map(rounded, row.values())) for row in expected), path.stem


def test_the_runner_lists_what_it_listed(project: Project) -> None:
    expected = json.loads((HERE / "runner.json").read_text(encoding="utf-8"))
    assert expected == like(shown(runner(project, 3.5)), expected)


@pytest.mark.one_engine
def test_a_scan_and_a_check_carry_on_from_it(project: Project) -> None:
    write_project(project)
    project.load(orders(4))
    result = runner(project, 4.3).run()
    assert (result.scan.errors, result.check.raised, result.check.resolved) == ([], [], [])
    assert [(alert.policy, alert.status) for alert in result.check.open_alerts] == [("filled", "acknowledged")]
    scan = project.row("assay_scans", dataset="raw.orders", is_latest=True)
    assert (scan["kind"], scan["read_from"]) == ("delta", day(2))
    counts = project.rows("assay_metrics", dataset="raw.orders", metric="record_count", segment=None, is_complete=True)
    assert sorted((row["observed_at"], row["value"]) for row in counts) == [(day(number), 110) for number in range(4)]


@pytest.mark.one_engine
@pytest.mark.parametrize("table", TABLES)
def test_no_command_touches_a_newer_format(project: Project, table: str) -> None:
    project.engine.execute(f"insert into prod_assay.{table} (format_version) values (2)")
    before = everything(project)
    try:
        for command in COMMANDS if table == "assay_jobs" else ["scan", "check"]:
            result = assay(project, 5, *command.split())
            assert result.exit_code == 2, command
            assert f'{table}" holds rows of format 2' in result.stderr and "Install" in result.stderr, command
        assert everything(project) == before
    finally:
        project.engine.execute(f"delete from prod_assay.{table} where format_version = 2")
