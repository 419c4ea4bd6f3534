"""`assay.yml`: what it means, and what it says when it is wrong."""

import json
import re
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import jsonschema
import pytest
import yaml
from dbt_assay import AssayError
from dbt_assay.model.config import Config
from dbt_assay.model.config.file import parse
from dbt_assay.model.config.scope import Subject
from dbt_assay.model.policies import BUILT_IN
from dbt_assay.services.config_file import load

DOCS = Path(__file__).resolve().parents[2] / "docs"
MANUAL = (DOCS / "policies.md").read_text()
SCHEMA = json.loads((DOCS / "assay.schema.json").read_text())


def test_the_published_schema_is_current() -> None:
    printed = subprocess.run([sys.executable, "-m", "dbt_assay.model.config"], capture_output=True, check=True).stdout
    assert json.loads(printed) == SCHEMA, "Run: python -m dbt_assay.model.config > docs/assay.schema.json"


def test_the_manual_has_an_example_that_loads_and_every_policy() -> None:
    (example,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert "revenue_holds" in parse(example).policies
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(example), default=str)), SCHEMA)
    assert [name for name in BUILT_IN if f"`{name}`" not in MANUAL] == []


def test_the_file_is_optional_but_not_misnamed(tmp_path: Path) -> None:
    assert load(tmp_path) == parse("") == parse("# nothing\n") == parse("policies:\n") == Config()
    (tmp_path / "assay.yaml").touch()
    with pytest.raises(AssayError, match=r"Rename it to assay\.yml"):
        load(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path: Path, encoding: str) -> None:
    (tmp_path / "assay.yml").write_bytes("projects:\r\n  sales:\r\n    description: Größe\r\n".encode(encoding))
    assert load(tmp_path).projects["sales"].description == "Größe"


def test_text_stays_text() -> None:
    config = parse("holidays: NO\npolicies: {record_count_drift: {segments: [NO, 01234, 1.10, 2024-01-01]}}")
    assert config.policies["record_count_drift"].segments == ("NO", "01234", "1.10", "2024-01-01")
    assert date(2024, 5, 17) in config.unusual_days(Subject("orders"), [2024])


def test_timing_merges_key_by_key() -> None:
    config = parse("settle: 2h\nretire_after: 1w\ndatasets: {orders: {settle: 0}, o*: {settle: 30m, retire_after: 2d}}")
    assert (config.timing("orders").settle, config.timing("orders").retire_after) == (timedelta(), timedelta(days=2))
    assert [config.timing(name).settle for name in ("other", "x")] == [timedelta(minutes=30), timedelta(hours=2)]
    assert config.timing("x").expected_every is None


@pytest.mark.parametrize(
    ("scope", "covers"),
    [
        ("datasets: ord*", True),
        ("datasets: order", False),
        ("exclude_datasets: [x, orders]", False),
        ("tags: [a, daily]", True),
        ("tags: daily, projects: finance", False),
        ("projects: sales, enabled: false", False),
    ],
)
def test_scopes(scope: str, covers: bool) -> None:
    policies = parse(f"policies: {{format_drift: {{{scope}}}}}").policies_for(Subject("orders", "sales", ("daily",)))
    assert ("format_drift" in policies) == covers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("settle: 1h\npolices: {}", 'line 2: polices: unknown key "polices". Did you mean "policies"?'),
        ("policies:\n  numeric_drift:\n    ml:\n      sensitivty: 2", "line 4: policies.numeric_drift.ml.sensitivty"),
        ("policies:\n  schema_drif: false", 'Did you mean "schema_drift"?'),
        ("policies:\n  a: {metric: meen, ml: true}", 'line 2: policies.a.metric: unknown metric "meen". Did you mean'),
        ("policies:\n  a: {metric: mean}", "exactly one threshold"),
        ("policies:\n  a: {metric: mean, range: {min: 2, max: 1}}", "policies.a.range.max: 1 is below min, 2."),
        ("policies:\n  a: {metric: mean, range: {min: .nan}}", "policies.a.range.min: expected a plain number"),
        ("policies:\n  a: {metric: mean, relative: {last: 2}}", "policies.a.relative.percent: this key is required."),
        ("policies:\n  schema_drift: {ml: true}", 'takes no "ml"'),
        ("policies:\n  schema_drift: {priority: hihg}", 'Did you mean "high"?'),
        ("policies:\n  schema_drift:\n    datasets: *_raw", "line 3: not valid YAML"),
        ("settle: 1h\n\nsettle: 2h", "line 3: settle: this key is also on line 1."),
        ("settle: 6", "is not a duration"),
        ("holidays: {country: US, subdivision: ny}", 'Did you mean "NY"?'),
        ("holidays: XQZ", 'unknown country "XQZ"'),
        ("events:\n  - {from: 2024-01-01}\n  - {from: 01/02/2024}", "line 3: events[1].from"),
        ("- settle", "expected keys with values"),
        ("datasets: &a {x: *a}", "contains itself"),
    ],
)
def test_errors_say_where_and_what(text: str, message: str) -> None:
    with pytest.raises(AssayError) as error:
        parse(text)
    assert message in str(error.value)
