"""What the command line does before it reaches a warehouse, and how it prints."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from dbt_assay import AssayError
from dbt_assay.cli import main
from dbt_assay.cli.alerts import print_alerts
from dbt_assay.dbt.invocation import Invocation
from dbt_assay.dbt.project import load_config
from dbt_assay.model.alerts import Alert, Incident
from dbt_assay.model.formatting import figure
from dbt_assay.model.results import CheckResult
from dbt_assay.model.selection import select_datasets
from dbt_assay.store.location import overrides_naming


def alert(**fields: str) -> Alert:
    time = datetime(2024, 1, 1, 23, tzinfo=UTC)
    defaults = {"dataset": "orders", "policy": "p", "metric": "m", "priority": "medium", "message": ""}
    return Alert(**defaults | fields, observed_at=time, last_observed_at=time)


@pytest.fixture
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    (tmp_path / "dbt_project.yml").write_text("{name: shop, profile: shop}")
    (tmp_path / "profiles.yml").write_text("shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_help_loads_no_heavy_library() -> None:
    heavy = {"dbt", "pandas", "numpy", "rich", "pydantic", "requests"}
    code = f"import sys, dbt_assay.cli; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--project-dir", "nowhere"], "No dbt_project.yml in"),
        (["check", "--profiles-dir", "nowhere"], "No profiles.yml in"),
        (["check", "--target", "prod"], "does not have a target named 'prod'"),
        (["check", "--as-of", "yesterday"], '--as-of: "yesterday" is not an ISO'),
        (["check", "--vars", "{a: "], "--vars must be a YAML mapping"),
        (["check", "--json"], "Run `assay scan` first"),
        (["mute"], "Give one of --until, --lift and --list"),
        (["scans", "exclude"], "Give either a scan's id"),
        (["scans", "exclude", "--from", "2024-01-01"], "--from needs --select"),
        (["alerts", "--target", "prod", "accept", "ab"], "does not have a target named 'prod'"),
        (["scan", "--select", ""], "--select is empty"),
        (["scan", "--to", "2024-01-01"], "--to needs --from"),
        (["scan", "--from", "2024-01-02", "--to", "2024-01-01"], "is before --from"),
    ],
)
@pytest.mark.usefixtures("project")
def test_bad_input_exits_2_with_one_message(arguments: list[str], message: str) -> None:
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("Error:") == 1


def test_the_dbt_on_path_is_run_without_telemetry(project: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (project / "dbt").write_text('#!/bin/sh\necho "DO_NOT_TRACK=$DO_NOT_TRACK $* $ASSAY_VARS"\nexit 2\n')
    (project / "dbt").chmod(0o755)
    monkeypatch.setenv("PATH", str(project))
    monkeypatch.delenv("DO_NOT_TRACK", raising=False)
    result = CliRunner().invoke(main, ["scan", "--select", "a b*", "--from", "2024-01-01"])
    assert result.exit_code == 2
    assert "DO_NOT_TRACK=1 run --select tag:assay" in result.stderr
    assert "--vars {} " in result.stderr
    assert '{"assay_select": ["a", "b*"], "assay_from": "2024-01-01"}' in result.stderr


def test_a_package_that_would_not_hear_the_selection_is_refused(project: Path) -> None:
    (project / "dbt_packages" / "assay").mkdir(parents=True)
    (project / "dbt_packages" / "assay" / "dbt_project.yml").write_text("name: assay\nversion: 0.1.0")
    result = CliRunner().invoke(main, ["scan", "--select", "a"])
    assert (result.exit_code, "package is version 0.1.0" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "overrides"),
    [
        ("models: {shop: {+schema: marts}, assay: {+tags: [x], +meta: {schema: x}}}", False),
        ("models: {assay: {history: {+database: audit}}}", True),
        ("models: {+schema: everything}", True),
        ("dispatch: [{macro_namespace: dbt, search_order: [naming, dbt]}]", True),
    ],
)
def test_the_project_is_parsed_only_if_it_may_move_history(project: Path, settings: str, overrides: bool) -> None:
    (project / "dbt_project.yml").write_text(f"name: shop\nprofile: shop\n{settings}")
    assert overrides_naming(load_config(Invocation.resolve(project, project, None, None))) is overrides


def test_selection_by_name_and_glob() -> None:
    datasets = ["shop.orders", "shop_orders", "orders", "a[1]"]
    assert select_datasets(["shop.*", "a[1]"], datasets) == ["a[1]", "shop.orders"]
    assert select_datasets((), datasets) == sorted(datasets)
    with pytest.raises(AssayError, match='"ordres" matches no scanned dataset\\. Did you mean "orders"'):
        select_datasets("orders ordres", datasets)


def test_the_gate_trips_at_or_above_its_priority() -> None:
    result = CheckResult(datasets=[], open_alerts=[alert()], raised=[], resolved=[])
    assert [result.exit_code(fail_on) for fail_on in ("high", "medium", "low", "never")] == [0, 1, 1, 0]


def test_users_text_is_printed_as_text(capsys: pytest.CaptureFixture[str]) -> None:
    fault = alert(dataset="[red]x[/b]", message="a\x1b[2J\nb :smile:", period="day", timezone="Europe/Paris")
    incident = Incident(incident_id=fault.incident_id, dataset="raw", segment="\n", models=("model.shop.orders",))
    print_alerts([fault], [incident])
    assert capsys.readouterr().out.splitlines()[:4] == [
        f"medium        raw, segment \\n  1 alert  incident {fault.incident_id[:8]}",
        "              Models affected: orders",
        "  medium      [red]x[/b]: a\\x1b[2J\\nb :smile:",
        f"              p  2024-01-02  {fault.alert_id[:8]}",
    ]


def test_a_percentage_is_not_rounded_to_perfect() -> None:
    assert [figure("completeness", value) for value in (99.99, 64.04, 100)] == ["99.99%", "64%", "100%"]
