"""A dataset is one dbt node in one target: packages, versions and targets never share figures."""

import json
from collections import defaultdict
from types import SimpleNamespace

import pytest
import yaml

from integration_tests.format_1.story import HERE
from integration_tests.harness.project import Project
from integration_tests.harness.stored import assay, day, runner
from integration_tests.harness.table import Table
from integration_tests.test_stored_format import load_table


def rows(count: int, column: str = "id") -> str:
    """Each table has its own number of rows, so a row count tells which one was read."""
    return " union all ".join(f"select {number} as {column}" for number in range(count))


def add_package(project: Project, name: str, models: dict[str, str], sources: list[dict] | None = None) -> None:
    project.write_yaml(f"dbt_packages/{name}/dbt_project.yml", {"name": name, "models": {name: {"+schema": name}}})
    for model, sql in models.items():
        project.write(f"dbt_packages/{name}/models/{model}.sql", sql)
    if sources:
        project.write_yaml(f"dbt_packages/{name}/models/sources.yml", {"sources": sources})


def add_versions(project: Project, name: str, counts: dict[int, int], latest: int, **settings) -> None:
    for file in project.directory.glob(f"models/{name}[._]*"):
        file.unlink()
    for version, count in counts.items():
        project.write(f"models/{name}_v{version}.sql", rows(count, f"id_{version}"))
    entry = {"name": name, "latest_version": latest, "versions": [{"v": version} for version in counts]}
    project.write_yaml(f"models/{name}.yml", {"models": [entry | {"config": {"meta": {"assay": settings}}}]})


def source_of(project: Project, name: str, table: str, count: int) -> dict:
    stored = f"rows_{count}"
    project.load(Table.of(stored, {"id": ("int", range(count))}))
    identifier = {"identifier": project.engine.stored_name(stored), "quoting": {"identifier": True}}
    return {"name": name, "schema": "raw", "tables": [{"name": table, **identifier}]}


def counts(project: Project) -> dict[str, list[int]]:
    """Each dataset's row counts, oldest first."""
    found = defaultdict(list)
    for row in sorted(project.rows("assay_metrics", metric="record_count"), key=lambda row: row["observed_at"]):
        found[row["dataset"]].append(row["value"])
    return dict(found)


def write_shared_names(project: Project, latest: int) -> None:
    """The project that wrote format_1/shared_names.csv."""
    project.model("orders", rows(2))
    add_package(project, "eu", {"orders": rows(3)})
    add_versions(project, "sales", {1: 4, 2: 5}, latest=latest)
    project.scan("scan_shop", "ref('orders')", "ref('sales', v=1)", "ref('sales', v=2)")
    project.scan("scan_eu", "ref('eu', 'orders')")


@pytest.fixture(scope="module")
def packages(new_project):
    project = new_project()
    project.model("orders", rows(2))
    eu_sources = [source_of(project, "crm", "leads", 7)]
    add_package(project, "eu", {"orders": rows(3, "eu_id"), "items": rows(4)}, eu_sources)
    add_package(project, "us", {"items": rows(5)})
    sources = [source_of(project, "crm", "leads", 6), source_of(project, "us", "items", 8)]
    project.write_yaml("models/sources.yml", {"sources": sources})
    project.scan("scan_eu", "ref('eu', 'orders')", "ref('eu', 'items')")
    project.scan("scan_rest", "ref('shop', 'orders')", "ref('us', 'items')", "source('us', 'items')")
    project.write("models/scan_crm.sql", "{{ assay.scan_source('crm') }}")
    project.write("models/differences.sql", "{{ assay.diff(ref('orders'), ref('eu', 'items'), id='id') }}")
    project.run(as_of=day(1))
    return SimpleNamespace(project=project, second=runner(project, 2).run(), counts=counts(project))


def test_nodes_of_one_name_in_two_packages_are_two_datasets(packages):
    assert packages.counts == {
        "orders": [2, 2],
        "eu.orders": [3, 3],
        "eu.items": [4, 4],
        "model.us.items": [5, 5],  # The source `us` has a table `items`.
        "crm.leads": [6, 6],
        "eu.crm.leads": [7, 7],
        "us.items": [8, 8],
    }
    alerts = packages.project.rows("assay_alerts")
    assert {(alert["dataset"], alert["policy"]) for alert in alerts} == {("eu.items", "data_difference")}
    assert packages.project.rows("assay_metrics", metric="diff_new")[0]["dimension"] == "orders"


@pytest.mark.one_engine
def test_commands_take_a_qualified_name_and_refuse_an_ambiguous_one(packages):
    project = packages.project
    today = runner(project, 3)
    assert today.scan("eu.orders").datasets == ["eu.orders"]
    assert today.validate("eu.*").datasets == ["eu.crm.leads", "eu.items", "eu.orders"]
    assert [found.dataset for found in today.suggest("eu.orders")] == ["eu.orders"]
    assert [today.investigate(name).row_count for name in ("orders", "eu.orders", "eu.crm.leads")] == [2, 3, 7]
    refused = assay(project, 3, "investigate", "items")
    assert '"items" could be more than one dataset. Write eu.items or model.us.items.' in refused.stderr


@pytest.mark.one_engine
def test_a_rule_reads_the_dataset_that_it_names(packages):
    project = packages.project
    both = "[ref('eu', 'items'), ref('us', 'items')]"
    cases = {
        "qualified": ("eu.items.id", both),
        "by_edge": ("items.id", "[ref('us', 'items')]"),
        "ambiguous": ("items.id", both),
        "unlisted": ("eu.items.id", "[]"),
    }
    for name, (target, uses) in cases.items():
        codes = project.model(name, rows(9), columns={"id": {"expect": {"references": target}}})
        project.write(f"models/{name}_valid.sql", f"{{{{ assay.valid_rows({codes}, uses={uses}) }}}}")
    run = project.run(*(f"{name}+" for name in cases), check=False)
    for name in cases:
        project.remove(f"{name}_valid")
    kept = [project.engine.records(f"select id from prod.{name}_valid")[1] for name in ("qualified", "by_edge")]
    assert list(map(len, kept)) == [4, 5]
    assert "Write eu.items or model.us.items." in run.errors["ambiguous_valid"]
    assert "uses=[ref('eu', 'items')]" in run.errors["unlisted_valid"]


@pytest.mark.one_engine
def test_init_tells_a_scanned_node_from_its_namesake(new_project):
    project = new_project()
    project.model("orders", rows(2))
    for name in ("eu", "us"):
        project.write_yaml(f"{name}/dbt_project.yml", {"name": name, "models": {name: {"+schema": name}}})
        project.write(f"{name}/models/orders.sql", rows(3))
    project.write_yaml("packages.yml", {"packages": [{"local": "eu"}, {"local": "us"}]})
    project.scan("scan_eu", "ref('eu', 'orders')")
    done = runner(project, 0).init("orders", exclude="us.orders")
    assert done.left_out == {"eu.orders": "scanned by scan_eu"}
    assert done.models == {"models/monitoring/scan_orders.sql": ["orders"]}


@pytest.fixture(scope="module")
def changes(new_project):
    """A project is scanned, changes in every way that moves a name, and is scanned again."""
    project = new_project()
    add_versions(project, "orders", {1: 2, 2: 3}, latest=1)
    add_versions(project, "follower", {1: 4, 2: 5}, latest=1)
    add_versions(project, "replaced", {1: 6}, latest=1)
    add_versions(project, "sales", {1: 7, 2: 8}, latest=1)
    project.model("plain", rows(9))
    project.write("seeds/seeded.csv", "id\n1\n")
    add_package(project, "eu", {"items": rows(10), "dropped": rows(11)})
    pinned = [f"ref('{name}', v={version})" for name in ("orders", "sales") for version in (1, 2)]
    kept = ["ref('follower')", "ref('replaced')", "ref('seeded')", "ref('eu', 'items')"]
    project.scan("scan_all", *pinned, *kept, "ref('plain')", "ref('eu', 'dropped')")
    project.dbt("build", as_of=day(1))
    runner(project, 1).check()

    add_versions(project, "orders", {1: 2, 2: 3}, latest=2)
    add_versions(project, "follower", {1: 4, 2: 5}, latest=2)
    add_versions(project, "replaced", {2: 12}, latest=2)
    add_versions(project, "sales", {}, latest=1)
    project.remove("sales")
    add_versions(project, "revenue", {1: 7, 2: 8}, latest=2, previous_names=["sales", "sales.v2"])
    add_versions(project, "plain", {1: 9, 2: 13}, latest=2)
    (project.directory / "seeds/seeded.csv").unlink()
    project.model("seeded", rows(1), materialized="table")
    (project.directory / "dbt_packages/eu/models/dropped.sql").unlink()
    project.model("dropped", rows(14))
    project.model("items", rows(15))
    pinned = [f"ref('{name}', v={version})" for name in ("orders", "revenue", "plain") for version in (1, 2)]
    project.scan("scan_all", *pinned, *kept, "ref('dropped')", "ref('items')")
    project.dbt("run", "--exclude", "tag:assay")
    second = runner(project, 2).run()
    return SimpleNamespace(project=project, second=second, counts=counts(project))


@pytest.mark.one_engine
def test_a_history_stays_with_its_table(changes):
    assert changes.counts == {
        "orders": [2, 2],
        "orders.v2": [3, 3],
        "follower": [4],
        "follower.v2": [5],
        "replaced": [6],
        "replaced.v2": [12],
        "revenue.v1": [7, 7],
        "revenue": [8, 8],
        "plain": [9, 9],
        "plain.v2": [13],
        "seeded": [1, 1],
        "items": [10, 10],
        "shop.items": [15],
        "dropped": [11],
        "shop.dropped": [14],
    }
    assert changes.second.scan.retired == ["dropped", "follower", "replaced"]
    # Only its column has a new name.
    assert {alert["dataset"] for alert in changes.project.rows("assay_alerts")} == {"plain"}


@pytest.mark.one_engine
def test_a_name_selects_its_versions_unless_that_would_lose_or_silence_them(changes):
    today = runner(changes.project, 3)
    assert today.scan("orders follower items").datasets == ["follower.v2", "items", "orders", "orders.v2"]
    assert {scan["dataset"] for scan in today.scans("orders")} == {"orders", "orders.v2"}
    assert [mute.dataset for mute in today.mute("orders", until="1h")] == ["orders"]
    today.forget("replaced")
    assert {scan["dataset"] for scan in today.scans("replaced")} == {"replaced.v2"}


@pytest.mark.one_engine
def test_investigate_reads_the_version_that_is_scanned_under_a_name_or_else_the_latest(changes):
    found = [runner(changes.project, 3).investigate(name) for name in ("orders", "orders.v1", "follower")]
    assert [(each.dataset, each.row_count) for each in found] == [("orders", 2), ("orders", 2), ("follower.v2", 5)]


@pytest.mark.one_engine
def test_history_follows_a_renamed_project_but_not_a_name_that_is_in_use(new_project):
    project = new_project()
    orders, sales = project.model("orders", rows(2)), project.model("sales", rows(3))
    project.scan("scan_all", orders, sales, project.source(Table.of("leads", {"id": ("int", range(4))})))
    project.run(as_of=day(1))
    project.configure(name="store")
    assert runner(project, 2).scan("orders sales raw.leads").datasets == ["orders", "raw.leads", "sales"]

    project.scan("scan_new", project.model("revenue", rows(3), {"previous_names": "sales"}))
    refused = project.run("revenue+", check=False).errors["scan_new"]
    assert 'revenue: setting "previous_names": "sales" is a dataset that scan_all still scans' in refused
    project.scan("scan_all", orders)
    project.run("scan_new", as_of=day(3))
    project.scan("scan_all", orders, project.model("sales", rows(5)))
    project.run(as_of=day(4))
    assert counts(project) == {"orders": [2, 2, 2], "raw.leads": [4, 4], "revenue": [3, 3, 3, 3], "sales": [5]}


def test_a_history_in_which_two_nodes_share_a_name_stays_whole_and_stops_mixing(new_project):
    project = new_project()
    write_shared_names(project, latest=2)
    project.dbt("run", "--exclude", "scan_shop", "scan_eu")
    load_table(project, "assay_history", HERE / "shared_names.csv")
    stored = counts(project)
    assert stored == {"orders": [2, 2, 3], "sales": [4, 5], "sales.v2": [5], "sales.v1": [4]}

    project.run("scan_shop", as_of=day(4))
    project.run("scan_shop", "scan_eu", as_of=day(5))
    assert counts(project) == stored | {
        "orders": [2, 2, 3, 3],
        "shop.orders": [2, 2],
        "sales": [4, 5, 5, 5],
        "sales.v1": [4, 4, 4],
    }


@pytest.mark.one_engine
def test_targets_that_share_a_schema_may_scan_only_the_same_table(new_project):
    project = new_project()
    profiles = yaml.safe_load((project.directory / "profiles.yml").read_text())
    outputs = profiles["shop"]["outputs"]
    outputs |= {name: dict(outputs["prod"]) for name in ("reader", "dev")}
    project.write_yaml("profiles.yml", profiles)
    alias = "{{ config(alias='sample' if target.name == 'dev' else var('table', 'orders')) }}"
    sql = f"{alias} {{% if target.name == 'dev' %}} {rows(1)} {{% else %}} {rows(5)} {{% endif %}}"
    project.scan("scan_orders", project.model("orders", sql))
    project.write("models/differences.sql", "{{ assay.diff(ref('orders'), ref('orders'), id='id') }}")

    def run(number, target, *arguments, **variables):
        return project.dbt("run", "--target", target, *arguments, as_of=day(number), check=False, **variables)

    assert run(1, "prod", table="first").success
    state = str(project.directory / "production")
    assert run(2, "prod", "--target-path", state).success  # One target's table may move.
    assert run(3, "reader").success
    refused = run(4, "dev").errors
    assert refused.keys() == {"scan_orders", "differences"}
    for part in ("orders: target dev reads", "which target reader scanned", json.dumps({"assay_moved": ["orders"]})):
        assert part in refused["scan_orders"]
    assert project.dbt("compile", "--target", "dev").success
    assert run(5, "dev", "--select", "scan_orders", "--defer", "--favor-state", "--state", state).success
    assert "scan_orders" in run(6, "dev").errors
    assert counts(project) == {"orders": [5, 5, 5, 5]}

    assert run(7, "dev", assay_moved="orders").success
    assert run(8, "dev").success
    assert counts(project) == {"orders": [5, 5, 5, 5, 1, 1]}
