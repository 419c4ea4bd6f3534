"""`assay init` in a project that was not designed for Assay."""

import json
import re
import shutil
import subprocess
import textwrap
from datetime import datetime, timedelta

import duckdb
import pytest
import yaml
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.dbt import package as dbt_package
from dbt_assay.services.init import install

from integration_tests.harness.project import ROOT, copy_package

pytestmark = pytest.mark.one_engine
NOW = datetime(2024, 3, 11, 9)
PAGE = (ROOT / "docs" / "setup.md").read_text(encoding="utf-8")
PROJECT = """\ufeff# The café's project
name: jaffle
profile: jaffle
model-paths: ["transform"]
packages-install-path: packages

vars:
  start: &start "2024-01-01"   # launch
  first_day: *start

models:
  +materialized: table
  +incremental_strategy: delete+insert
  jaffle:
    staging: {+materialized: view, +schema: staging}
    marts:
      +schema: "{{ 'marts' }}"
      +tags: [daily]""".replace("\n", "\r\n")
FILES = {
    "dbt_project.yml": PROJECT,
    "transform/staging/sources.yml": """
sources:
  - name: shop
    schema: main
    config: {loaded_at_field: loaded_at}
    tables:
      - name: raw_orders
      - {name: events, identifier: raw_orders, config: {event_time: ordered_at}}
""",
    "transform/staging/stg_orders.sql": "select * from {{ source('shop', 'raw_orders') }}",
    "transform/staging/paid.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('stg_orders') }}",
    "transform/marts/orders.sql": "select * from {{ ref('paid') }}",
    "transform/marts/stores.sql": "select * from {{ ref('raw_stores') }}",
    "transform/marts/secret.sql": "{{ config(group='finance', access='private') }} select 1 as one",
    "transform/marts/schema.yml": """
groups: [{name: finance, owner: {name: Finance}}]
models:
  - name: orders
    columns:
      - {name: order_id, data_tests: [unique, not_null]}
""",
    "transform/monitoring/scan_stores.sql": "select 'a model of our own' as what",
    "seeds/raw_stores.csv": "id,city\n1,Leeds\n2,York\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def commit(folder):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Change"]):
        subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)


def profiles(folder):
    output = {"type": "duckdb", "path": str(folder / "jaffle.duckdb"), "threads": 2}
    return {"profiles.yml": yaml.safe_dump({"jaffle": {"target": "dev", "outputs": {"dev": output, "NO": output}}})}


def assay(folder, *arguments, code=0):
    flags = ["--project-dir", str(folder), "--profiles-dir", str(folder), "--as-of", NOW.isoformat()]
    result = CliRunner().invoke(main, [*arguments, *flags], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def init(folder, *arguments):
    return json.loads(assay(folder, "init", "--json", *arguments).stdout)


def dbt(folder, *command):
    from dbt_assay.dbt.command import run_dbt
    from dbt_assay.dbt.invocation import Invocation

    assert not run_dbt(command, Invocation.resolve(folder, folder, None, None), None, lambda step: None).errors


def snapshot(folder):
    paths = [path for path in folder.rglob("*") if path.relative_to(folder).parts[0] not in ("logs", "target")]
    return {path: path.is_file() and path.read_bytes() for path in paths if path.suffix != ".duckdb"}


@pytest.fixture(scope="module", autouse=True)
def steady_package(tmp_path_factory):
    """The runner's package as it is now, so that editing a macro does not disturb these tests."""
    package = tmp_path_factory.mktemp("package")
    copy_package(package)
    with pytest.MonkeyPatch.context() as patch:
        for module in (dbt_package, install):
            patch.setattr(module, "package_directory", lambda: package)
        yield package


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Built, with 60 days of 100 orders but for yesterday's 10. Its other package has moved on since it was locked."""
    folder, utilities = tmp_path_factory.mktemp("jaffle"), tmp_path_factory.mktemp("utilities")
    write(utilities, {"dbt_project.yml": "name: utilities\n"})
    commit(utilities)
    listing = f"# Ours\npackages:\n- git: {utilities.as_uri()}\n  revision: main  # moves\n"
    write(folder, {**FILES, **profiles(folder), "dependencies.yml": listing})
    with duckdb.connect(folder / "jaffle.duckdb") as database:
        database.execute(
            """create table raw_orders as
            select 100 * day + number as order_id, ?::timestamp - to_days(day::int) as ordered_at
            from range(1, 61) as days(day), range(100) as numbers(number) where day > 1 or number < 10""",
            [NOW],
        )
    dbt(folder, "deps")
    dbt(folder, "build", "--exclude-resource-type", "test")
    write(utilities, {"newer.txt": ""})
    commit(utilities)
    return folder


@pytest.fixture
def bare(tmp_path):
    write(tmp_path, {"dbt_project.yml": "name: jaffle\nprofile: jaffle\n", **profiles(tmp_path)})
    return tmp_path


def test_a_failure_changes_nothing(shop):
    before = snapshot(shop)
    error = assay(shop, "init", "--select", "tag:daily ordres", code=2).stderr
    assert '--select "ordres" matches no model, source, seed or snapshot. Did you mean "orders"?' in error
    assert snapshot(shop) == before


def test_two_commands_and_five_lines_give_the_first_alert(shop):
    commands = re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    lines = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
    assert (len(commands), len(lines.splitlines())) == (2, 5)
    listing = (shop / "dependencies.yml").read_text()

    said = assay(shop, *commands[0].split()[1:])
    schema = "transform/marts/schema.yml"
    write(shop, {schema: FILES[schema] + textwrap.indent(lines, "    ")})
    assay(shop, *commands[1].split()[1:], code=1)

    alerts = json.loads(assay(shop, "alerts", "--json").stdout)
    (alert,) = (alert for alert in alerts if alert["policy"] == "record_count_drift")
    assert (alert["dataset"], alert["value"]) == ("orders", 10)
    assert alert["observed_at"].startswith(f"{NOW - timedelta(days=1):%Y-%m-%d}")
    assert "Wrote transform/monitoring/scan_orders.sql for orders, with {id: order_id}." in said.stdout
    assert (shop / "dependencies.yml").read_text() == listing + "- local: vendor/assay\n"
    assert not (shop / "packages.yml").exists()
    assert not (shop / "packages/utilities/newer.txt").exists()
    kept = """
  assay:
    history:
      +materialized: assay_table
    marts:
      +materialized: assay_view""".replace("\n", "\r\n")
    expected = PROJECT.replace("*start\r\n", "*start\r\n  assay_targets: [dev]\r\n") + kept
    assert (shop / "dbt_project.yml").read_bytes().decode() == expected


def test_selectors_and_what_is_left_out(shop):
    write(shop, {"transform/mine.sql": "{{ assay.scan(ref('stg_orders'), uses=[ref('raw_stores')]) }}"})
    selection = ["+orders", "transform/marts source:shop", "raw_st*", "assay_health", "scan_orders"]
    result = assay(shop, "init", "--json", "--target", "NO", *(f"--select={each}" for each in selection))
    assert "unique_id" not in result.stderr
    done = json.loads(result.stdout)
    assert done["left_out"] == {
        "assay_health": "Assay's own",
        "orders": "scanned by scan_orders",
        "paid": "ephemeral, with no columns to look up",
        "scan_orders": "Assay's own",
        "stg_orders": "scanned by mine",
    }
    written = {name.removeprefix("transform/monitoring/"): (shop / name).read_text() for name in done["models"]}
    assert written == {
        "scan_raw_stores.sql": "{{ assay.scan(ref('raw_stores')) }}\n",
        "scan_secret.sql": "{{ config(group='finance') }}\n{{ assay.scan(ref('secret')) }}\n",
        "scan_shop_events.sql": "{{ assay.scan(source('shop', 'events'), timestamp='ordered_at', delta=true) }}\n",
        "scan_shop_raw_orders.sql": "{{ assay.scan(source('shop', 'raw_orders')) }}\n",
        "scan_stores_2.sql": "{{ assay.scan(ref('stores')) }}\n",
    }
    ours = "transform/monitoring/scan_stores.sql"
    assert (shop / ours).read_text() == FILES[ours]
    assert 'assay_targets: [dev, "NO"]' in (shop / "dbt_project.yml").read_text(encoding="utf-8")


def test_a_clone_elsewhere_works_and_a_second_run_changes_nothing(shop, tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(shop, clone, ignore=shutil.ignore_patterns("packages", "target", "logs"))
    write(clone, profiles(clone))
    lock = (clone / "package-lock.yml").read_bytes()
    dbt(clone, "deps")
    assert (clone / "packages/assay").resolve() == clone / "vendor/assay"
    assert (clone / "package-lock.yml").read_bytes() == lock
    before = snapshot(clone)
    assert assay(clone, "init", "--select", "orders").stdout.endswith("Nothing to change.\n")
    assert snapshot(clone) == before


def test_a_group_of_versions_and_a_source_that_is_scanned_whole(bare):
    schema = """
sources: [{name: shop, tables: [{name: a}, {name: b}]}]
models: [{name: orders, latest_version: 2, versions: [{v: 1}, {v: 2}]}]"""
    models = {f"models/{name}.sql": "select 1 as one" for name in ("orders_v1", "orders_v2", "other")}
    write(bare, {**models, "models/schema.yml": schema, "models/all.sql": "{{ assay.scan_source('shop') }}"})
    write(bare, {"packages.yml": "packages:  # none\n", ".gitignore": "packages/\n"})
    commit(bare)
    done = init(bare, "--select", "o* shop.a", "--exclude", "other", "--group", "sales")
    assert done["left_out"] == {"shop.a": "scanned by all"}
    model = "{{ assay.scan(\n    ref('orders'),\n    ref('orders', v=1),\n) }}\n"
    assert (bare / "models/monitoring/scan_sales.sql").read_text() == model
    assert (bare / "packages.yml").read_text() == "packages:  # none\n  - local: vendor/assay\n"
    # It scanned on every target before, and the var would stop the others.
    assert "assay_targets" not in (bare / "dbt_project.yml").read_text()


def test_a_private_column_is_never_the_timestamp(bare):
    """A delta scan would refuse it, whether a setting, a marker of dbt's, its name or its source makes it private."""
    schema = """
sources:
  - name: shop
    schema: main
    tables:
      - {name: plain, identifier: visits, config: {event_time: seen_at}}
      - {name: listed, identifier: visits, config: {event_time: seen_at, meta: {assay: {sensitive: [SEEN_AT]}}}}
      - {name: named, identifier: visits, config: {event_time: birth_date}}
      - name: tagged
        identifier: visits
        config: {event_time: seen_at}
        columns: [{name: seen_at, config: {tags: [pii]}}]
"""
    model = "{{ config(event_time='seen_at') }} select * from {{ source('shop', 'tagged') }}"
    write(bare, {"models/schema.yml": schema, "models/below.sql": model})
    with duckdb.connect(bare / "jaffle.duckdb") as database:
        database.execute("create table visits as select date '2024-03-10' as seen_at, date '1990-01-01' as birth_date")
        database.execute("create view below as from visits")
    done = init(bare, "--select", "shop.* below")
    assert done["settings"] == {"shop.plain": {"timestamp": "seen_at", "delta": True}}
    assert 'scan_shop_tagged has no timestamp: "seen_at" is private because it has the tag "pii".' in done["notes"]
    assert "5 datasets: 0 problems" in assay(bare, "validate").stdout


def test_a_package_that_is_listed_already_is_used(bare, steady_package):
    listing = f"packages: [{{local: '{steady_package}'}}]"
    project = "name: jaffle\nprofile: jaffle\nvars: {jaffle: {assay_targets: prod}}\n"
    write(bare, {"packages.yml": listing, "dbt_project.yml": project})
    assert init(bare)["package"] is None
    assert (bare / "packages.yml").read_text() == listing
    assert (bare / "dbt_packages/assay").resolve() == steady_package
    assert (bare / "dbt_project.yml").read_text() == project.replace(": prod", ": [prod, dev]")


def test_a_copy_is_refreshed_unless_it_was_edited(bare, steady_package):
    assert init(bare)["package"] == "packages/assay"
    newer = "{% macro _newer() %}{% endmacro %}\n"
    write(steady_package, {"macros/newer.sql": newer})
    assert init(bare)["package"] == "packages/assay"
    assert (bare / "dbt_packages/assay/macros/newer.sql").read_text() == newer
    write(bare, {"packages/assay/macros/newer.sql": "{# Ours #}"})
    assert "has been edited" in init(bare)["notes"][0]
    assert (bare / "packages/assay/macros/newer.sql").read_text() == "{# Ours #}"
