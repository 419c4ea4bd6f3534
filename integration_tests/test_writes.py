"""Assay writes only to its own tables, never replaces one, and never drops what a user built on its views."""

import shutil
from types import SimpleNamespace

import dbt_assay
import pytest
from dbt.adapters.factory import get_adapter_class_by_name, load_plugin
from dbt_assay.model.errors import AssayError

from integration_tests.harness.table import Table

ORDERS = Table.of("orders", {"id": ("int", [1, 2, 3])})
TABLES = ("assay_history", "assay_events", "assay_jobs")
SCANS_VIEW = "dbt_packages/assay/models/marts/assay_scans.sql"


def shop(project):
    project.scan("scan_orders", project.source(ORDERS, {"id": "id"}))
    project.run()
    return project


def runner(project, target="prod"):
    return dbt_assay.Project(project.directory, profiles_dir=project.directory, target=target, in_process=True)


def count(project, relation):
    return project.engine.records(f"select count(*) from {relation}")[1][0][0]


def dbt_materializations(project):
    """The configs with which a project keeps a `+materialized` for all models away, in dbt's own terms."""
    strategy = "merge" if project.engine.name == "bigquery" else "append"
    history = {"+materialized": "incremental", "+full_refresh": False, "+incremental_strategy": strategy}
    return {"+materialized": "table", "assay": {"history": history, "marts": {"+materialized": "view"}}}


def list_nothing_of_history(project, monkeypatch):
    """As dbt-bigquery does for a role that may not list routines."""
    adapter_type = project.engine.profile("prod")["type"]
    load_plugin(adapter_type)
    adapter = get_adapter_class_by_name(adapter_type)
    listing = adapter.list_relations_without_caching
    monkeypatch.setattr(
        adapter,
        "list_relations_without_caching",
        lambda self, schema: [] if schema.schema.lower() == "prod_assay" else listing(self, schema),
    )


def test_history_is_kept_and_added_to_when_dbt_cannot_list_it(new_project, monkeypatch):
    project = shop(new_project())
    list_nothing_of_history(project, monkeypatch)
    project.run()
    project.run("scan_orders")
    project.configure(models=dbt_materializations(project))
    project.run(*TABLES, "scan_orders")
    assert len(project.rows("assay_scans")) == 4


def test_a_view_is_rebuilt_only_when_its_definition_changes(new_project):
    project = shop(new_project())
    project.engine.execute("create view prod.my_scans as select dataset, format_version from prod_assay.assay_scans")
    definition = (project.directory / SCANS_VIEW).read_text()
    project.write(SCANS_VIEW, definition.replace("    project,\n", "    7 as added,\n    project,\n", 1))
    run = project.run("package:assay")
    built = [line for line in run.log.splitlines() if "OK created" in line and "UNCHANGED" not in line]
    assert len(built) == 1
    assert "assay_scans" in built[0]
    assert project.row("assay_scans")["added"] == 7
    assert project.engine.records("select dataset from prod.my_scans")[1] == [("raw.orders",)]
    assert project.row("assay_health")["record_count"] == len(ORDERS.rows)

    # Under dbt's own materializations it ends as a view too, and so shows the scan that follows.
    project.configure(models={"assay": {"marts": {"+materialized": "view", "assay_scans": {"+materialized": "table"}}}})
    project.run("assay_scans", "assay_alerts", "scan_orders")
    assert count(project, "prod.my_scans") == 2


@pytest.mark.only_on("postgres")
@pytest.mark.parametrize("views", ["assay_view", "view", "table"])
def test_what_users_built_on_the_views_survives(new_project, views):
    project = new_project()
    models = dbt_materializations(project) if views != "assay_view" else {"assay": {}}
    models["assay"] |= {"marts": {"+materialized": views}, "+persist_docs": {"columns": True}}
    project.configure(models=models)
    shop(project)
    project.engine.execute(
        "create view prod.mine as select dataset, record_count from prod_assay.assay_health",
        "create materialized view prod.kept as select dataset from prod_assay.assay_scans",
        "grant select on prod_assay.assay_health to pg_monitor",
    )
    project.write(SCANS_VIEW, (project.directory / SCANS_VIEW).read_text().replace("select\n", "select 7 as added,\n"))
    project.append(ORDERS)
    project.dbt("run", "--full-refresh")

    assert project.engine.records("select * from prod.mine")[1] == [("raw.orders", 2 * len(ORDERS.rows))]
    assert [row["added"] for row in project.rows("assay_scans")] == [7, 7]
    assert count(project, "prod.kept") == 1
    facts = """select has_table_privilege('pg_monitor', 'prod_assay.assay_health', 'select'),
        col_description('prod_assay.assay_health'::regclass, 1) like 'The dataset%',
        (select count(*) from pg_indexes where schemaname = 'prod_assay')"""
    assert project.engine.records(facts)[1] == [(True, True, 1)]


@pytest.mark.only_on("postgres")
@pytest.mark.parametrize("changed", ["", "cast(format_version as text) as format_version"], ids=["gone", "retyped"])
def test_a_change_that_postgres_cannot_make_in_place_drops_nothing(new_project, changed):
    project = shop(new_project())
    project.engine.execute("create view prod.mine as select format_version from prod_assay.assay_scans")
    definition = (project.directory / SCANS_VIEW).read_text()
    project.write(SCANS_VIEW, definition.replace("    format_version\n", f"{changed or '1 as other'}\n", 1))
    run = project.run("assay_scans", check=False)
    assert "Assay has left it as it was" in run.errors["assay_scans"]
    assert project.engine.records("select * from prod.mine")[1] == [(1,)]


@pytest.fixture(scope="module")
def cloned(project):
    """CI clones production, builds what has changed, tries the runner's commands, and at last runs everything."""
    shop(project)
    runner(project).run()
    state = ["--state", str(project.directory / "production")]
    shutil.copytree(project.directory / "target", project.directory / "production")

    def production():
        return [count(project, name) for name in ("prod.scan_orders", *(f"prod_assay.{table}" for table in TABLES))]

    steps = SimpleNamespace(before=production(), after={}, refusals=[])
    project.dbt("clone", "--target", "ci", *state)
    steps.after["clone"] = production()
    ci = runner(project, "ci")
    for command in (ci.check, lambda: ci.forget("raw.orders"), ci.prune):
        try:
            command()
        except AssayError as error:
            steps.refusals.append(str(error))
    steps.after["runner"] = production()

    project.append(ORDERS)
    project.scan("scan_orders", "source('raw', 'orders')", columns=["id"])
    project.write(SCANS_VIEW, (project.directory / SCANS_VIEW).read_text() + "-- changed\n")
    steps.modified = project.dbt("build", "--target", "ci", "--select", "state:modified+", *state)
    steps.after["modified"] = production()
    gated = {"name": "scan_orders", "data_tests": ["assay.no_open_alerts"]}
    project.write_yaml("models/gate.yml", {"models": [gated]})
    steps.gate = project.dbt("test", "--target", "ci", check=False)

    project.engine.execute("create view ci.mine as select dataset from ci_assay.assay_health")
    ci.run()
    steps.after["full"] = production()
    return steps


@pytest.mark.only_on("duckdb", "postgres")
class TestAfterAClone:
    @pytest.mark.parametrize("step", ["clone", "runner", "modified", "full"])
    def test_production_is_untouched(self, cloned, step):
        assert cloned.after[step] == cloned.before

    def test_what_cannot_be_stored_or_judged_says_so(self, cloned):
        assert "scan_orders is not stored" in cloned.modified.log
        assert ["`dbt clone`" in refusal for refusal in cloned.refusals] == [True] * 3
        assert "there is no scan to judge" in cloned.gate.explain()

    def test_a_full_run_gives_the_target_its_own_tables_and_views(self, project, cloned):
        assert [row["target_name"] for row in project.rows("assay_scans", "ci")] == ["ci"]
        assert [row["record_count"] for row in project.rows("assay_health", "ci")] == [2 * len(ORDERS.rows)]
        assert count(project, "ci.mine") == 1
        assert [row["event"] for row in project.rows("assay_events", "ci")] == ["checked"]
        assert len({row["job_id"] for row in project.rows("assay_jobs", "ci")}) == 1
