"""The macros' table of metrics agrees with the runner's."""

from pathlib import Path
from typing import Any
from unittest.mock import Mock

import jinja2
import pytest
import yaml
from dbt_assay.model.metrics import METRICS

TABLE = Path(__file__).parents[2] / "macros" / "profile" / "metrics.sql"


@pytest.fixture(scope="module")
def entries() -> list[dict[str, Any]]:
    """The table of a scan that has every optional metric. The SQL that it asks of other macros is a placeholder."""
    returned: list[str] = []
    other_macros = Mock(**{f"{name}.return_value": "sql" for name in ("_percent", "_timestamp", "_is_private")})
    context = {"assay": other_macros, "return": returned.append, "tojson": str}
    source = TABLE.read_text() + "{{ _metric_table(none, plan, profile) }}"
    plan = {"rules": [], "window": {"periods": [{}]}}
    profile = {"is_whole": "true", "by_period": True, "has_patterns": True, "has_top_values": True, "pii": ["email"]}
    jinja2.Environment(extensions=["jinja2.ext.do"]).from_string(source, context).render(plan=plan, profile=profile)
    return list(yaml.safe_load(returned[0]))


def test_both_sides_agree_on_which_metrics_reveal_a_value(entries: list[dict[str, Any]]) -> None:
    in_macros = {(entry["name"], entry.get("reveals_value", False)) for entry in entries if "record" not in entry}
    assert in_macros == {(name, METRICS[name].reveals_value) for name, _ in in_macros}
    assert {name for name, metric in METRICS.items() if metric.reveals_value} <= {name for name, _ in in_macros}


def test_no_two_entries_have_the_same_label(entries: list[dict[str, Any]]) -> None:
    labels = [entry.get("label", entry["name"]) for entry in entries]
    assert sorted(labels) == sorted(set(labels))
