"""What the report's file holds. test_pages.py looks at it in a browser."""

import base64
import gzip
import json
import re
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import dbt_assay
import pytest
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.model.roles import User
from dbt_assay.server import snapshot_cache
from dbt_assay.server.access import Access
from dbt_assay.server.figures import figures_between
from dbt_assay.server.supervisor import Supervisor
from dbt_assay.services.report import content

from integration_tests.harness.table import Table

NOW = datetime(2024, 3, 21, 6)
DAYS = [NOW - timedelta(days=back) for back in range(2, 21) for _ in range(10)]
ORDERS = Table.of(
    "orders",
    {
        "placed_at": ("timestamp", DAYS),
        "shop": ("text", ["</script><!--"] * len(DAYS)),
        "illness": ("text", ["measles"] * len(DAYS)),
        "salary": ("int", [987654321] * len(DAYS)),
    },
)


@pytest.fixture(scope="module")
def document(project):
    """The sensitive columns were scanned before they were marked so."""
    top = {"name": "top", "aggregate": "max", "column": "salary"}
    settings = {
        "timestamp": "placed_at",
        "delta": True,
        "where": "'a filter' <> 'b'",
        "segment": "illness",
        "metrics": [top],
    }
    project.scan("scan", project.source(ORDERS, settings))
    project.run(as_of=NOW)
    runner = dbt_assay.Project(project.directory, profiles_dir=project.directory, as_of=NOW, in_process=True)
    few = {"metric": "record_count", "range": {"min": 1}, "missing": "zero"}
    project.write_yaml("assay.yml", {"policies": {"few": few}})
    assert "measles" in [alert.segment for alert in runner.check().raised]
    project.declare("orders", settings, {"illness": {"sensitive": True}, "salary": {"sensitive": True}})
    project.run("scan", as_of=NOW)
    path = runner.report()
    assert path == project.directory / "target" / "assay_report.html"
    return path.read_text(encoding="utf-8")


def data_of(document):
    [summary] = re.findall(r'id="summary">(.*?)</script>', document)
    [packed] = re.findall(r'id="dataset-\d+">(.*?)</script>', document)
    return json.loads(summary), json.loads(gzip.decompress(base64.b64decode(packed)))


def test_it_holds_the_figures_and_the_alert_with_its_band(document):
    summary, page = data_of(document)
    [(first, counts)] = [each[5:] for each in page["series"] if each[:4] == [None, None, "record_count", None]]
    by_day = {
        each["observed_at"][:10]: count
        for each, count in zip(page["observations"][first:], counts, strict=False)
        if each["period"] == "day" and each["is_complete"]
    }
    assert by_day == {f"{day:%Y-%m-%d}": 10 for day in DAYS} | {"2024-03-20": 0}
    [alert] = [each for each in summary["alerts"] if each["policy"] == "record_count_drift" and "segment" not in each]
    chart = page["charts"][alert["alert_id"]]
    assert chart["values"][-1] == 0 < chart["lower"][-1] <= 10 <= chart["upper"][-1]
    assert "</script><!--" in [each[3] for each in page["series"]]


def test_it_holds_no_setting_and_no_value_of_a_column_that_is_now_sensitive(document, project):
    assert project.rows("assay_metrics", dimension="measles")
    everything = document + json.dumps(data_of(document))
    assert [text for text in ("measles", "987654321", "a filter") if text in everything] == []


@pytest.mark.one_engine
def test_the_command_writes_where_it_is_told_but_over_nothing_else(document, project, tmp_path):
    def report(output):
        return CliRunner().invoke(main, ["report", *project.flags, "--json", "--output", str(output)])

    assert json.loads(report(tmp_path / "new" / "r.html").stdout) == {"path": str(tmp_path / "new" / "r.html")}
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["r.html"]
    before = (project.directory / "dbt_project.yml").read_text()
    refused = report(project.directory / "dbt_project.yml")
    assert (refused.exit_code, (project.directory / "dbt_project.yml").read_text()) == (2, before)
    assert "would overwrite a file that is not a web page" in refused.stderr


@pytest.mark.only_on("duckdb", "postgres")
def test_the_server_reads_what_its_snapshot_lacks(document, project, monkeypatch):
    monkeypatch.setattr(content, "MAX_FIGURES", 1)
    runner = dbt_assay.Project(project.directory, profiles_dir=project.directory, as_of=NOW, in_process=True)
    supervisor = Supervisor(runner.context)
    assert supervisor.cache.refresh()
    access, day = Access(User("ada", is_admin=True), supervisor), datetime(2024, 3, 5, tzinfo=UTC)
    assert access.view.content.whole_since["raw.orders"] > day
    rows = figures_between(access, "raw.orders", day, day, {"metric": "top_value", "segment": ""})
    assert dict(zip(rows["column_name"].str.lower(), rows["value"], strict=True)) == {"placed_at": 10, "shop": 10}

    runner.mute(until="1d")
    assert supervisor.cache.get().content.project_state.events.mutes == []
    later = time.monotonic() + 3600
    monkeypatch.setattr(snapshot_cache, "time", SimpleNamespace(monotonic=lambda: later))
    assert len(supervisor.cache.get().content.project_state.events.mutes) == 1
