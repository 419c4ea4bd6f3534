"""A value is added to YAML as people write it, and every other byte stays."""

import pytest
import yaml
from dbt_assay.model.errors import AssayError
from dbt_assay.services.init.yaml_edit import with_value
from dbt_assay.services.init.yaml_text import flow
from hypothesis import given
from hypothesis import strategies as st

# What is added stands between < and >.
NEW_VAR = [
    "<vars:\n  targets: [dev]\n>",
    "# only a comment\n<vars:\n  targets: [dev]\n>",
    "name: shop\n# the end\n<\nvars:\n  targets: [dev]\n>",
    "name: shop<\n\nvars:\n  targets: [dev]>",
    "---\nname: shop\n<vars:\n  targets: [dev]\n>...\n",
    "vars:\n<  targets: [dev]\n>name: shop\n",
    "vars:  # none yet\n<  targets: [dev]\n>\nname: shop\n",
    "vars:<\n  targets: [dev]>",
    "vars: {<targets: [dev]>}\n",
    "vars: {a: 1<, targets: [dev]>, }  # flow\n",
    "{name: shop<, vars: {targets: [dev]}>}\n",
    "vars:\n    é: '{{ env_var(\"É\") }}'\t# tab\n<    targets: [dev]\n>\n# Models\nmodels: {}\n",
    "vars:\n  a:\n    - b:\n        c: 1\n<  targets: [dev]\n>x: 1\n",
    "vars:\n  sql: |\n    select 1\n<  targets: [dev]\n>x: 1\n",
    "vars:\n  <targets: [dev]\n  >sql: |\n    select 1",
    "day: &day 2024-01-01\nvars: &all\n  start: *day\n<  targets: [dev]\n>",
    "vars:\n  targets:< [dev]>  # none\n",
    "vars:\n  targets: [<dev>]\n",
]
LONGER_LIST = [
    "vars:\n  targets: [prod<, dev>]  # here\n",
    "vars:\n  targets:\n  - prod  # here\n<  - dev\n>  # - ci\n",
    "vars:\n  targets: &live\n    # - ci\n      -   'prod'<\n      - dev>",
    "vars:\n  targets: <[>'prod'<, dev]>\n",
    "main: &main prod\nvars:\n  targets: [*main<, dev>]\n",
]


def before_and_after(marked):
    pieces = marked.replace(">", "<").split("<")
    return "".join(pieces[::2]), "".join(pieces)


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("marked", NEW_VAR + LONGER_LIST)
def test_only_the_value_is_added(marked, newline, bom):
    before, after = before_and_after(marked)
    if "\n" in before:
        before, after = before.replace("\n", newline), after.replace("\n", newline)
    targets = ["dev"] if marked in NEW_VAR else ["prod", "dev"]
    assert with_value(bom + before, "file", ["vars", "targets"], targets) == bom + after


@pytest.mark.parametrize(
    "marked",
    [
        "<packages:\n  - local: packages/assay\n>",
        "packages:\n<  - local: packages/assay\n>#  - package: a/b\n",
        "packages: [<{local: packages/assay}>]",
        "packages:\n- package: a/b\n  version: ['1', '2']\n<- local: packages/assay\n>projects: []\n",
    ],
)
def test_a_package_is_listed(marked):
    before, after = before_and_after(marked)
    listed = (yaml.safe_load(before) or {}).get("packages") or []
    assert with_value(before, "file", ["packages"], [*listed, {"local": "packages/assay"}]) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: &a {b: 1}\nvars: *a\n", "a: &a {b: 1}\nvars: {<<: *a, targets: [prod, dev]}\n"),
        ("a: &a [prod]\nvars: {targets: *a}\n", "a: &a [prod]\nvars: {targets: [prod, dev]}\n"),
        ("vars: ~  # none\n", "vars: {targets: [prod, dev]}  # none\n"),
    ],
)
def test_an_alias_or_null_gives_way_and_its_anchor_stays(before, after):
    assert with_value(before, "file", ["vars", "targets"], ["prod", "dev"]) == after


def test_a_list_that_an_alias_shares_is_not_changed():
    with pytest.raises(AssayError, match=r"Cannot set vars.targets in file .* Set it to \[prod, dev\]"):
        with_value("vars:\n  targets: &live [prod]\n  other: *live\n", "file", ["vars", "targets"], ["prod", "dev"])


@given(st.text() | st.sampled_from(["NO", "null", "01234", "1e3", "+1", "+0x1F", "2024-01-01", "1:30", "~", "a: b"]))
def test_text_stays_text_on_one_line(text):
    assert yaml.load(flow([text]), yaml.CSafeLoader) == [text]
    assert len(flow(text).splitlines()) == 1
