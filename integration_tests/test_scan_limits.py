"""A scan past a limit is refused before the work: these views would take days, or gigabytes, to profile."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.only_on("duckdb")
MEMORY_BYTES, CPU_SECONDS = 2**31, 40
ENDLESS = "from range(1000000000000)"
DAY = "date '2024-01-01' - cast(range % 500 as integer) as day"
DELTA = {"delta": True, "timestamp": "day"}


def columns(count):
    return ", ".join(f"range as c{number}" for number in range(count))


# History takes 15 rows a column and observation. There are 400 complete periods, a running one and older rows.
CASES = {
    "columns": (f"select {columns(1501)} {ENDLESS}", {}, "1501 columns are monitored, and the limit is 1,500"),
    "rows": (f"select {columns(1)} {ENDLESS}", {}, "more than max_scan_rows (250000000)"),
    "backfill": (f"select {DAY} {ENDLESS}", DELTA | {"max_scan_rows": 1000}, "more than max_scan_rows (1000)"),
    "periods": (f"select {DAY}, {columns(829)} from range(500)", DELTA, f"about {15 * 830 * 402} history rows"),
    "segments": (
        f"select {DAY}, range // 500 as shop, {columns(7)} from range(50000)",
        DELTA | {"segment": "shop"},
        f"about {15 * 9 * 402 * 101} history rows",
    ),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.fixture(scope="module")
def messages(project):
    for name, (sql, settings, _) in CASES.items():
        project.scan(f"scan_{name}", project.model(f"many_{name}", sql, settings))
    select = ["--select", *(f"many_{name} scan_{name}" for name in CASES)]
    command = [Path(sys.executable).with_name("dbt"), "run", *select, "--vars", "assay_as_of: '2024-01-01T12:00:00'"]
    done = subprocess.run([*command, *project.flags], preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    results = json.loads((project.directory / "target" / "run_results.json").read_text())["results"]
    return {result["unique_id"]: result["message"] for result in results if result["status"] == "error"}


@pytest.mark.parametrize("name", CASES)
def test_the_refusal_names_the_dataset_and_the_limit(messages, name):
    message = messages[f"model.shop.scan_{name}"]
    assert f"many_{name}:" in message
    assert CASES[name][2] in message
