"""Compiled SQL shows the user's names in comments, and no name can escape from its comment."""

import pytest

from integration_tests.harness.table import Table

AWKWARD_NAMES = ["a */ 1 / 0, /* b", "line\nbreak -- c", "it's; ${x} \\"]


@pytest.fixture(scope="module")
def shop(project):
    rules = [{"name": name, "rule": "VALIDATE amount EXPECT VALUE (0, null)"} for name in ["positive", *AWKWARD_NAMES]]
    types = {"id": "int", "amount": "int"}
    before = project.source(Table("before", types, [(1, 5), (2, -1)]), {"rules": rules})
    after = project.source(Table("after", types, [(1, 6), (2, -1)]))
    project.model("bad", f"{{{{ assay.invalid_rows({before}) }}}}", materialized="table")
    project.write("models/changes.sql", f"{{{{ assay.diff({before}, {after}, id='id') }}}}")
    project.run("bad", "+changes")
    return project


def compiled(project, model):
    return (project.directory / f"target/compiled/shop/models/{model}.sql").read_text()


def test_the_flag_of_a_rule_has_its_name(shop):
    assert "/* positive */" in compiled(shop, "bad")


def test_awkward_names_of_rules_change_no_result(shop):
    _, rows = shop.engine.records("select assay_broken_rules from prod.bad")
    assert [row[0] for row in rows] == [", ".join(["positive", *AWKWARD_NAMES])]


def test_a_diff_names_the_column_of_each_comparison(shop):
    assert "when 1 /* amount */ then" in compiled(shop, "changes")
