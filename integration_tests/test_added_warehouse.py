"""Another package adds a warehouse. Its adapter, quack, derives from DuckDB's as Redshift's does from Postgres's."""

import re
from datetime import date, datetime

import dbt.adapters
import pytest

from integration_tests.harness.case import Case, add_cases, scan
from integration_tests.harness.project import ROOT
from integration_tests.harness.table import Table

pytestmark = pytest.mark.only_on("duckdb")

ADAPTER = """
from dataclasses import dataclass
from pathlib import Path

from dbt.adapters.base import AdapterPlugin
from dbt.adapters.duckdb import DuckDBAdapter, DuckDBCredentials


@dataclass
class QuackCredentials(DuckDBCredentials):
    @property
    def type(self):
        return "quack"


class QuackAdapter(DuckDBAdapter):
    @classmethod
    def type(cls):
        return "quack"


Plugin = AdapterPlugin(QuackAdapter, QuackCredentials, str(Path(__file__).parent), dependencies=["duckdb"])
"""
DIALECT = """
{% macro quack__assay_dialect() %}
    {% do return(dict(
        assay.duckdb__assay_dialect(), adapters=['quack'], counts_by_column=false, unpivot=assay_quack.unpivot
    )) %}
{% endmacro %}

{% macro unpivot(d, from, kept, columns) %}
    {% for number, text_value, number_value in columns %}
        {{ 'union all' if not loop.first }}
        select {% for name in kept %}{{ name }}, {% endfor %}
            {{ number }} as column_no, {{ text_value }} as text_value, {{ number_value }} as number_value
        from {{ from }} as quack_rows
    {% endfor %}
{% endmacro %}
"""
INCOMPLETE_DIALECT = "{% macro quack__assay_dialect() %} {% do return({'adapters': ['quack']}) %} {% endmacro %}"
ORDERS = Table.of(
    "orders",
    {
        "id": ("int", list(range(20))),
        "day": ("date", [date(2024, 1, 30), date(2024, 1, 31)] * 10),
        "shop": ("text", ["north"] * 12 + ["south 2"] * 7 + [None]),
        "amount": ("double", [0.0, 2.5] * 9 + [1e200, None]),
    },
)
CASE = Case(ORDERS, {"id": "id", "timestamp": "day", "delta": True, "segment": "shop"})


@pytest.fixture(scope="module")
def quack(project):
    """A project on the quack adapter, with a package for its dialect that has no macros yet."""
    project.write("adapters/quack/__init__.py", ADAPTER)
    project.write("adapters/quack/__version__.py", "version = '1.0.0'")
    project.write_yaml("adapters/quack/dbt_project.yml", {"name": "dbt_quack", "config-version": 2})
    output = project.engine.profile("prod") | {"type": "quack"}
    project.write_yaml("profiles.yml", {"shop": {"target": "prod", "outputs": {"prod": output}}})

    project.write_yaml("dbt_packages/assay_quack/dbt_project.yml", {"name": "assay_quack", "config-version": 2})
    project.configure(dispatch=[{"macro_namespace": "assay", "search_order": ["assay_quack", "assay"]}])
    add_cases(project, {"orders": CASE})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dbt.adapters, "__path__", [*dbt.adapters.__path__, str(project.directory / "adapters")])
        yield project


def write_dialect(project, macros):
    project.write("dbt_packages/assay_quack/macros/dialect.sql", macros)


def test_an_adapter_does_not_inherit_its_parents_dialect(quack):
    write_dialect(quack, "")
    failure = quack.dbt("parse", check=False).failure
    assert "Assay does not support the quack adapter" in failure
    assert "write a macro quack__assay_dialect" in failure


def test_the_entries_that_a_dialect_lacks_are_named(quack):
    write_dialect(quack, INCOMPLETE_DIALECT)
    failure = quack.dbt("parse", check=False).failure
    assert re.search(r"quack__assay_dialect: the dialect lacks these entries: types, describe, .*, unpivot\.", failure)


def test_a_scan_uses_the_packages_dialect_and_agrees_with_the_oracle(quack):
    write_dialect(quack, DIALECT)
    scanned = scan(quack, datetime(2024, 2, 1, 12), "+scan_orders", views=["assay_metrics"])
    scanned.assert_agrees("orders", CASE)
    assert "quack_rows" in (quack.directory / "target/compiled/shop/models/scan_orders.sql").read_text()


def test_the_manual_describes_every_entry_of_every_dialect():
    sources = "".join(file.read_text() for file in (ROOT / "macros" / "dialect").glob("*.sql"))
    dialects = "".join(re.findall(r"macro (?:\w+__assay_dialect|_dialect_defaults)\(.*?endmacro", sources, re.DOTALL))
    entries = set(re.findall(r"^ {8}'(\w+)':", dialects, re.MULTILINE))
    manual = (ROOT / "docs" / "adding-a-warehouse.md").read_text()
    assert {"types", "fence", "unpivot"} <= entries
    assert {entry for entry in entries if f"`{entry}`" not in manual} == set()
