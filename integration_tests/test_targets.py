"""Two targets never share figures, whatever the project's naming macros do. Production has 6 rows, and CI has 2."""

import shutil

import pytest
import yaml

from integration_tests.harness.table import Table
from integration_tests.test_writes import count, dbt_materializations, runner

ORDERS = Table.of("orders", {"id": ("int", range(6))})
AS_WRITTEN = "{% macro generate_schema_name(custom, node) %}{{ custom or target.schema }}{% endmacro %}"


def shop(project, naming=AS_WRITTEN, **models):
    project.write("macros/naming.sql", naming)
    project.configure(models=models)
    sample = f"select * from {{{{ {project.source(ORDERS)} }}}} {{{{ 'where id < 2' if target.schema == 'ci' }}}}"
    project.scan("scan_sample", project.model("sampled", sample))
    return project


def counts(project, schema, prefix=""):
    """The row count that each scan found, oldest first."""
    query = f"select value from {schema}.{prefix}assay_metrics where metric = 'record_count' order by scanned_at"
    return [value for (value,) in project.engine.records(query)[1]]


def run(project, target, *more):
    return project.dbt("run", "--target", target, *more)


def set_outputs(project, **schemas):
    outputs = {name: project.engine.profile(schema) for name, schema in schemas.items()}
    project.write("profiles.yml", yaml.safe_dump({"shop": {"target": next(iter(outputs)), "outputs": outputs}}))


def test_a_shared_place_stays_with_one_target_and_can_be_handed_over(new_project):
    project = shop(new_project())
    run(project, "prod")
    assert "keeps its own in ci_assay" in run(project, "ci").log
    assert (counts(project, "assay"), counts(project, "ci_assay")) == ([6], [2])

    ci = runner(project, "ci")
    assert [row["record_count"] for row in ci.health()] == [2]
    project.dbt("run-operation", "assay.take_over_history", "--target", "ci")
    assert [row["record_count"] for row in ci.health()] == [6]


@pytest.mark.only_on("duckdb", "postgres")
@pytest.mark.parametrize("has_dbt_materializations", [False, True])
def test_an_unmarked_history_belongs_to_the_target_that_filled_it(new_project, has_dbt_materializations):
    project = new_project()
    shop(project, **(dbt_materializations(project) if has_dbt_materializations else {}))
    run(project, "prod")
    project.engine.execute("drop table assay.assay_history_owner")
    project.engine.execute("create view prod.mine as select record_count from assay.assay_health")

    run(project, "ci", "--select", "sampled")
    runner(project, "ci").run()
    assert (count(project, "assay.assay_events"), count(project, "assay.assay_jobs")) == (0, 0)
    assert [row["event"] for row in project.rows("assay_events", "ci")] == ["checked"]
    assert project.engine.records("select * from prod.mine")[1] == [(6,)]

    gate = {"assay.no_open_alerts": {"arguments": {"max_age": "1h"}}}
    project.write_yaml("models/gate.yml", {"models": [{"name": "scan_sample", "data_tests": [gate]}]})
    project.dbt("test", "--target", "ci")
    (compiled,) = (project.directory / "target/compiled/shop/models/gate.yml").iterdir()
    assert '"ci_assay"."assay_alerts"' in compiled.read_text()
    assert '"assay"."assay_' not in compiled.read_text()

    run(project, "prod")
    assert (counts(project, "assay"), counts(project, "ci_assay")) == ([6, 6], [2])


@pytest.mark.one_engine
def test_targets_are_told_apart_by_schema_whichever_runs_first(new_project):
    project = shop(new_project())
    for schema in ("ci", "prod", "ci"):
        set_outputs(project, default=schema)
        run(project, "default")
    assert (counts(project, "assay"), counts(project, "prod_assay")) == ([2, 2], [6])


@pytest.mark.one_engine
def test_a_target_that_does_not_scan_claims_nothing(new_project):
    project = shop(new_project())
    project.configure(vars={"assay_targets": ["prod"]})
    run(project, "ci")
    run(project, "prod")
    assert counts(project, "assay") == [6]


@pytest.mark.one_engine
def test_a_fixed_schema_may_be_another_targets_default(new_project):
    project = shop(new_project(), assay={"+schema": "prod_assay"})
    run(project, "ci")
    run(project, "prod")
    assert (counts(project, "prod_assay"), counts(project, "prod_assay_own")) == ([2], [6])


@pytest.mark.one_engine
def test_aliases_of_their_own_keep_targets_in_one_schema(new_project):
    alias = "{% macro generate_alias_name(custom, node) %}{{ target.name }}_{{ node.name }}{% endmacro %}"
    project = shop(new_project(), AS_WRITTEN + alias)
    run(project, "prod")
    run(project, "ci")
    assert (counts(project, "assay", "prod_"), counts(project, "assay", "ci_")) == ([6], [2])


@pytest.mark.one_engine
def test_views_in_a_shared_schema_stay_with_their_target(new_project):
    naming = """{% macro generate_schema_name(custom, node) %}
        {{ custom if custom == 'bi' else target.schema ~ ('_' ~ custom if custom else '') }}{% endmacro %}"""
    project = shop(new_project(), naming, assay={"marts": {"+schema": "bi"}})
    run(project, "prod")
    run(project, "ci")
    assert (counts(project, "bi"), counts(project, "ci_assay")) == ([6], [2])


@pytest.mark.only_on("duckdb", "postgres")
def test_deferring_to_or_cloning_a_shared_place_leaves_it_alone(new_project):
    project = shop(new_project())
    run(project, "prod")
    shutil.copytree(project.directory / "target", project.directory / "production")
    state = ["--state", str(project.directory / "production")]
    assert "is not stored" in run(project, "ci", "--defer", *state, "--select", "sampled+").log
    run(project, "ci", "--defer", "--favor-state", *state, "--select", "tag:assay", "sampled")
    cloning = project.dbt("clone", "--full-refresh", "--target", "ci", *state, "--select", "package:assay", check=False)
    assert "cloned onto itself" in cloning.errors["assay_history"]
    assert (counts(project, "assay"), counts(project, "ci_assay")) == ([6], [2])


def test_a_scan_model_in_a_shared_schema_gives_only_this_runs_rows(new_project):
    """The hook stands for another target, which rebuilds the table between the scan and its append."""
    project = shop(new_project(), shop={"scan_sample": {"+schema": "assay_shared"}})
    run(project, "prod")
    project.engine.execute("create table prod.theirs as select * from assay_shared.scan_sample")
    swap = ["delete from {{ this }} where true", "insert into {{ this }} select * from prod.theirs"]
    project.configure(models={"shop": {"scan_sample": {"+schema": "assay_shared", "+post-hook": swap}}})
    stored = count(project, "assay.assay_history")
    assert "another run rebuilt" in project.run("scan_sample", check=False).errors["scan_sample"]
    assert count(project, "assay.assay_history") == stored
