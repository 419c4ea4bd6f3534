"""Nothing done with dbt's commands and flags loses, doubles or misplaces history."""

import json
import shutil
from collections import Counter
from datetime import date, datetime
from types import SimpleNamespace

import pytest

from integration_tests.harness.case import VIEWS
from integration_tests.harness.table import Table

ORDERS = Table.of("orders", {"id": ("int", [1, 2, 3]), "at": ("date", [date(2024, 1, 1)] * 2 + [date(2024, 1, 2)])})


def history(project, target="prod"):
    return Counter(tuple(row.values()) for row in project.rows("assay_history", target))


def scan_counts(project, target="prod"):
    return Counter(row["dataset"] for row in project.rows("assay_scans", target))


@pytest.fixture(scope="module")
def first_steps(project):
    """Documents an empty database, then builds it. Every test starts from some history."""
    orders = project.declare("orders", {"id": "id"})
    daily = project.model("daily", f"select * from {{{{ {orders} }}}}", {"delta": True, "timestamp": "at"})
    project.scan("scan_orders", orders)
    project.scan("scan_daily", daily)
    documented = project.dbt("docs", "generate", check=False)
    project.load(ORDERS)
    built = project.run("daily", "tag:assay")
    shutil.copytree(project.directory / "target", project.directory / "production")
    return SimpleNamespace(documented=documented, built=built, scans=scan_counts(project))


@pytest.fixture
def shop(project, first_steps):
    return project


def test_docs_compile_on_an_empty_database(first_steps):
    assert first_steps.documented.success, first_steps.documented.explain()


def test_the_tag_selects_the_scans_and_their_history_the_first_time(first_steps):
    assert first_steps.scans == {"raw.orders": 1, "daily": 1}


def test_without_a_clock_a_scan_is_stamped_in_utc(shop):
    run_at = json.loads((shop.directory / "production/run_results.json").read_text())["metadata"]["generated_at"]
    first = min(shop.rows("assay_scans"), key=lambda row: row["recorded_at"])
    for stamp in (first["scanned_at"], first["recorded_at"]):
        assert 0 <= (datetime.fromisoformat(run_at.rstrip("Z")) - stamp).total_seconds() < 1800


@pytest.mark.parametrize("view", [*VIEWS, "assay_history", "assay_events"])
def test_every_column_is_described(shop, view):
    node = json.loads((shop.directory / "production/manifest.json").read_text())["nodes"][f"model.assay.{view}"]
    columns, _ = shop.engine.records(f"select * from prod_assay.{view} where 1 = 0")
    assert node["description"]
    assert {name for name, column in node["columns"].items() if column["description"]} == set(columns)


def test_full_refresh_keeps_history(shop):
    before, scans = history(shop), scan_counts(shop)
    shop.dbt("run", "--full-refresh", "--select", "daily", "scan_daily", "package:assay")
    assert history(shop) > before
    assert scan_counts(shop) - scans == {"daily": 1}


@pytest.mark.parametrize("flag", ["--empty", "--sample=3 days"])
def test_a_run_on_part_of_the_data_stores_nothing_and_leaves_the_views_whole(shop, flag):
    before, metrics = history(shop), len(shop.rows("assay_metrics"))
    shop.dbt("run", flag, "--select", "scan_orders", "package:assay")
    assert history(shop) == before
    assert len(shop.rows("assay_metrics")) == metrics > 0


def test_a_deferred_run_writes_only_its_own_history(shop):
    before = history(shop)
    deferred = ["run", "--target", "ci", "--defer", "--state", str(shop.directory / "production"), "--select"]
    without_history = shop.dbt(*deferred, "scan_daily")
    assert "history" in without_history.log
    assert "assay_history" not in shop.engine.relations("ci_assay")

    shop.dbt(*deferred, "scan_daily", "package:assay", "--favor-state")
    assert scan_counts(shop, "ci") == {"daily": 1}
    assert sum(row["value"] for row in shop.rows("assay_metrics", "ci", metric="record_count")) == len(ORDERS.rows)
    assert history(shop) == before


def test_other_targets_than_those_listed_read_nothing(shop):
    before = history(shop)
    shop.scan("scan_absent", shop.declare("absent"))
    run = shop.run("scan_orders", "scan_absent", assay_targets=["production"])
    shop.remove("scan_absent")
    assert "assay_targets" in run.log
    assert history(shop) == before


def test_a_listed_target_scans_the_selected_datasets_of_a_group(shop):
    before = scan_counts(shop)
    shop.scan("scan_group", *(shop.declare(name, table="orders") for name in ("eu_a", "eu_b", "us_a", "us_b")))
    shop.run("scan_group", assay_targets=["prod"], assay_select=["raw.eu_*", "raw.us_b"])
    shop.remove("scan_group")
    assert scan_counts(shop) - before == {"raw.eu_a": 1, "raw.eu_b": 1, "raw.us_b": 1}


@pytest.fixture(scope="module")
def retried(project, first_steps):
    """A group fails on its second dataset, and another scan fails after its append. Both are mended and retried."""
    before = scan_counts(project)
    broken = Table.of("codes", {"code": ("text", ["1", "two"])})
    codes = project.source(broken, {"expressions": {"number": "cast(code as integer)"}})
    project.scan("scan_pair", project.declare("sound", table="orders"), codes)
    after_commit = {"sql": "select * from raw.gate", "transaction": not project.engine.HAS_TRANSACTIONS}
    hook = f"{{{{ config(post_hook={after_commit}) }}}}"
    project.write("models/scan_hooked.sql", f"{{{{ assay.scan({project.declare('hooked', table='orders')}) }}}}{hook}")
    failed = project.run("scan_pair", "scan_hooked", "scan_orders", as_of="2024-01-03T12:00:00", check=False)
    stored = {row["dataset"] for row in project.rows("assay_history")}
    project.load(broken.where(lambda row: row["code"].isdigit()))
    project.load(ORDERS.named("gate"))
    project.dbt("retry", as_of="2024-01-03T12:00:00")
    project.remove("scan_pair")
    project.remove("scan_hooked")
    return SimpleNamespace(failed=failed, newly_stored=stored - before.keys(), added=scan_counts(project) - before)


def test_a_failed_scan_stores_nothing_and_a_retry_stores_it_once(retried):
    assert retried.failed.statuses == {"scan_pair": "error", "scan_hooked": "error", "scan_orders": "success"}
    assert retried.newly_stored == {"raw.hooked"}
    assert [retried.added[f"raw.{name}"] for name in ("orders", "sound", "codes")] == [1, 1, 1]


def test_a_scan_that_a_retry_appends_again_is_shown_once(shop, retried):
    assert len(shop.rows("assay_history", dataset="raw.hooked", record="metric", metric="record_count")) == 2
    assert shop.row("assay_metrics", dataset="raw.hooked", metric="record_count")["value"] == len(ORDERS.rows)
    assert len(shop.rows("assay_columns", dataset="raw.hooked")) == len(ORDERS.types)


def test_scans_that_finish_together_are_all_stored(shop):
    before = scan_counts(shop)
    names = [f"twin_{number}" for number in range(4)]
    for name in names:
        shop.scan(f"scan_{name}", shop.declare(name, table="orders"))
    shop.dbt("run", "--threads", "4", "--select", *(f"scan_{name}" for name in names))
    for name in names:
        shop.remove(f"scan_{name}")
    assert scan_counts(shop) - before == {f"raw.{name}": 1 for name in names}


@pytest.mark.one_engine
@pytest.mark.parametrize(
    "config",
    [{"+materialized": "table"}, {"+materialized": "view"}, {"+full_refresh": True, "+materialized": "incremental"}],
)
def test_a_config_that_would_erase_history_is_refused(shop, config):
    before = history(shop)
    shop.configure(models={"assay": config})
    refused = shop.run("assay_history", check=False)
    shop.configure(models={})
    assert not refused.success
    assert next(iter(config)).lstrip("+") in refused.explain()
    assert history(shop) == before
