"""Exports through the commands: to S3, after a run, cut short, and given bad input."""

import json
from collections.abc import Iterator
from datetime import time
from decimal import Decimal
from pathlib import Path
from unittest.mock import DEFAULT, MagicMock, Mock

import dbt_assay
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.services.export import stores, writing
from dbt_assay.services.export.location import Location
from dbt_assay.services.target import Target
from dbt_assay.store.engines.duckdb import EXPORT_SETTINGS
from pyarrow import fs

from integration_tests.harness.project import Project
from integration_tests.harness.table import Table
from python.tests.servers import LOOPBACK

pytestmark = pytest.mark.only_on("duckdb", "postgres")
ROWS, SECRET = 60_000, "dummy-5d41402abc4b"
SCAN_COLUMNS = "date '2024-03-01' + cast(n % 2 as integer) as assay_scan_date, 'scan/' || n % 3 as assay_scan_id"
MODELS = {
    "many": f"select n, case when n > 50000 then 'late' end as note, {SCAN_COLUMNS}"
    f" from generate_series(1, {ROWS}) as numbers (n)",
    "odd": """select array[1, 2] as "a ""list"" %s", cast(1.5 as decimal(5, 2)) as price, time '01:02:03' as opens,
        interval '2 days' as wait, cast('ab' as bytea) as raw, cast(7 as smallint) as small,
        cast('00000000-0000-0000-0000-000000000001' as uuid) as token""",
    "half": "select 1 as n, 'a' as assay_scan_id",
    "unstamped": "select 1 as n, cast(null as date) as assay_scan_date, 'a' as assay_scan_id",
}


@pytest.fixture(scope="module", autouse=True)
def built(project: Project) -> Iterator[None]:
    for name, sql in MODELS.items():
        project.model(name, sql)
    project.model("unbuilt", "select 1 as n")
    project.model("inlined", "select 1 as n", materialized="ephemeral")
    settings = {"rules": [{"name": "positive", "rule": "VALIDATE amount > 0 EXPECT IS_TRUE"}]}
    project.scan("scan_all", project.source(Table("orders", {"amount": "int"}, [(-1,)] * 5), settings))
    arrivals = project.source(Table("arrivals", {"amount": "int"}, [(1,), (-1,)]), settings)
    project.model("split", f"{{{{ assay.valid_rows({arrivals}) }}}}")
    project.model("over_split", "select * from {{ ref('split') }}")
    project.model("kept", "select * from {{ ref('split') }}", materialized="table")
    project.run(*MODELS, "split+")
    # The project does not change, so one parse serves every command.
    nodes = dbt_assay.Project(project.directory, profiles_dir=project.directory, in_process=True).context.target.nodes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Target, "nodes", lambda target: nodes)
        yield


@pytest.fixture(scope="module")
def s3() -> Iterator[str]:
    """The query that points a URL at the server, which has the bucket `lake`."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer(LOOPBACK, 0, verbose=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy-key")
        patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
        server.start()
        query = f"region=us-east-1&scheme=http&endpoint_override={LOOPBACK}:{server.get_host_and_port()[1]}"
        fs.FileSystem.from_uri(f"s3://lake?{query}&allow_bucket_creation=true")[0].create_dir("lake")
        yield query
        server.stop()


@pytest.fixture(params=["folder", "s3"])
def url(request: pytest.FixtureRequest, tmp_path: Path) -> str:
    if request.param == "folder":
        return str(tmp_path / "it's here")
    return f"s3://lake/{tmp_path.name}?{request.getfixturevalue('s3')}"


def assay(project: Project, *arguments: str, exits: int = 0):
    result = CliRunner().invoke(main, [*arguments, *project.flags])
    assert result.exit_code == exits, result.output
    assert SECRET not in result.output
    return result


def opened(url: str) -> tuple[fs.FileSystem, str]:
    return fs.FileSystem.from_uri(url) if "://" in url else (fs.LocalFileSystem(), url)


def names(url: str) -> list[str]:
    files, root = opened(url)
    return [each.base_name for each in files.get_file_info(fs.FileSelector(root, recursive=True)) if each.is_file]


def read(url: str, model: str) -> list[dict]:
    files, root = opened(url)
    return pq.read_table(f"{root}/{model}", filesystem=files).to_pylist()


def test_an_interrupted_export_shows_nothing_and_the_next_is_whole(project, url, monkeypatch):
    staged, stage = [], writing._StagedFile

    def interrupted(*fields):
        staged.append(stage(*fields))
        if len(staged) == 2:
            # What a reader would find if the process were killed now.
            assert len(names(url)) == 2 and read(url, "many") == []
            raise KeyboardInterrupt
        return staged[-1]

    with monkeypatch.context() as patch:
        patch.setattr(writing, "_StagedFile", interrupted)
        assert "Interrupted" in assay(project, "export", "many", url, exits=2).output
    assert names(url) == []

    monkeypatch.setattr(stores, "ROW_GROUP_BYTES", 10_000)
    monkeypatch.setattr(stores, "UPLOAD_BYTES", 10_000)
    assert "60,000 rows in 6 partitions" in assay(project, "export", "many", url).output
    assert "Nothing to export" in assay(project, "export", "many", url).output
    assert names(url) == ["part-0.parquet"] * 6
    assert sorted(tuple(row.values()) for row in read(url, "many")) == [
        (n, "late" if n > 50_000 else None, f"2024-03-0{1 + n % 2}", f"scan/{n % 3}") for n in range(1, ROWS + 1)
    ]


def test_a_view_of_a_split_is_exported_with_the_rows_that_came_since_dbt_built_it(project, tmp_path):
    def export(model):
        files = json.loads(assay(project, "export", model, str(tmp_path), "--json").stdout)["files"]
        return sorted(row["amount"] for file in files for row in pq.read_table(file).to_pylist())

    models = ("split", "over_split", "kept")
    assert [export(model) for model in models] == [[1], [1], [1]]
    project.append(Table("arrivals", {"amount": "int"}, [(2,)]))
    assert [export(model) for model in models] == [[1, 2], [1, 2], []]


def test_a_model_without_scan_columns_gets_a_partition_for_each_export(project, url):
    for _ in range(2):
        result = json.loads(assay(project, "export", "odd", url, "--as-of", "2024-05-17", "--json").stdout)
    assert result["is_native"] == (project.engine.name == "duckdb")
    assert "?" not in result["url"]
    first, second = read(url, "odd")
    assert first.pop("assay_scan_id") != second["assay_scan_id"]
    assert first == {
        'a "list" %s': "[1,2]",
        "price": Decimal("1.50"),
        "opens": time(1, 2, 3),
        "wait": "2 days",
        "raw": b"ab",
        "small": 7,
        "token": "00000000-0000-0000-0000-000000000001",
        "assay_scan_date": "2024-05-17",
    }


@pytest.mark.parametrize(
    ("model", "problem"),
    [
        ("mayn", 'Did you mean "many"?'),
        ("unbuilt", "Is it built?"),
        ("inlined", "ephemeral"),
        ("half", "Select both, or neither"),
        ("unstamped", "some rows have no assay_scan_date"),
    ],
)
def test_a_model_that_cannot_be_exported_says_why(project, tmp_path, model, problem):
    assert problem in assay(project, "export", model, str(tmp_path), exits=2).output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.one_engine
def test_a_model_that_needs_more_memory_than_the_limit_is_still_written(project, tmp_path, monkeypatch):
    monkeypatch.setitem(EXPORT_SETTINGS, "memory_limit", "10kB")
    assay(project, "export", "many", str(tmp_path))
    assert names(str(tmp_path)) == ["part-0.parquet"] * 6 and len(read(str(tmp_path), "many")) == ROWS


@pytest.mark.one_engine
def test_a_file_too_large_for_s3_to_copy_is_published_whole_or_not_at_all(s3, tmp_path, monkeypatch):
    for name in ("S3_COPY_BYTES", "UPLOAD_BYTES", "ROW_GROUP_BYTES"):
        monkeypatch.setattr(stores, name, 1000)
    url, table = f"s3://lake/large?{s3}", pa.table({"n": range(1000)})
    with stores.open_store(Location.parse(url, tmp_path), "numbers") as store:
        staged = store.stage()
        assert store.write_parquet(staged, table.schema, [table[:600], table[600:]]) == 1000
        files = store.files = Mock(wraps=store.files)
        files.copy_file.side_effect = OSError("The copy source is too large")
        files.open_input_stream.side_effect = [broken := MagicMock(), DEFAULT]
        broken.__enter__().read.side_effect = [b"PAR1", OSError("Connection reset")]
        with pytest.raises(OSError, match="Connection reset"):
            store.publish(staged, "day=1/id=1")
        assert store.partitions() == set()
        assert store.publish(staged, "day=1/id=1")
    assert names(url) == ["part-0.parquet"]
    assert [row["n"] for row in read(url, "numbers")] == list(range(1000))


def test_a_store_that_refuses_shows_no_secret(project, s3):
    assert "NO_SUCH_BUCKET" in assay(project, "export", "odd", f"s3://absent/x?{s3}", exits=2).output
    assert "***" in assay(project, "export", "odd", f"s3://lake/x?{s3}&{SECRET}=1", exits=2).output


def test_a_run_exports_on_its_targets_and_a_failure_hides_no_alert(project):
    exports = [
        {"model": "unbuilt", "url": "lake"},
        {"model": "odd", "url": "{{ env_var('ASSAY_TEST_UNSET') }}"},
        {"model": "odd", "url": "lake"},
        {"model": "many", "url": "other", "targets": "ci"},
    ]
    project.write_yaml("assay.yml", {"exports": exports})
    ran = assay(project, "run", "--json", exits=2)
    result = json.loads(ran.stdout)
    assert [each["status"] for each in result["exports"]] == ["failed", "failed", "written", "withheld"]
    assert [alert["dataset"] for alert in result["check"]["open_alerts"]] == ["raw.orders"]
    assert 'Cannot export "unbuilt"' in ran.stderr and "ASSAY_TEST_UNSET is not set" in ran.stderr
    assert not (project.directory / "other").exists()

    lake = str(project.directory / "lake")
    refused = assay(project, "export", "odd", lake, "--target", "ci", exits=2)
    assert "targets: prod, production" in refused.output
    assert len(read(lake, "odd")) == 1
