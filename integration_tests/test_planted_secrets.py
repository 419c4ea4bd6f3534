"""A marked value for each kind of private data goes through every command, and must come out nowhere."""

import base64
import gzip
import json
import re
from datetime import date, datetime, timedelta

import dbt_assay
import pytest
from click.testing import CliRunner
from dbt_assay.cli import main

from integration_tests.harness.server import serving
from integration_tests.harness.table import Table
from integration_tests.oracle.columns import epoch
from python.tests.servers import Reply, http_server

pytestmark = [pytest.mark.slow, pytest.mark.only_on("duckdb", "postgres")]
BORN = date(1961, 7, 23)
# By column: its type, and the value that half of its rows hold.
PLANTED = {
    "reference": ("bigint", 4012888888881881),
    "payee": ("text", "DE89370400440532013000"),
    "contact": ("text", "marked@example.com"),
    "remark": ("text", "call 212-555-0177"),
    "ssn": ("text", "219099999"),
    "phone": ("bigint", 2125550188),
    "full_name": ("text", "Marked Person"),
    "salary": ("int", 8765431),
    "birth_date": ("date", BORN),
    "listed": ("text", "marked-by-setting"),
    "in_folder": ("text", "marked-by-folder"),
    "flagged": ("text", "marked-by-meta"),
    "tagged": ("text", "marked-by-tag"),
}
SECRETS = [str(value) for _, value in PLANTED.values()] + [str(int(epoch(BORN))), "lone-segment"]
# These are stored while nothing says that they are private.
LATE_SECRETS = ["marked-late", "MARKED-LATE", "7654329"]
TYPES = {"id": "int", "at": "timestamp", "shop": "text", "illness": "text", "score": "int"} | {
    name: kind for name, (kind, _) in PLANTED.items()
}


def day(number):
    return datetime(2024, 1, 1) + timedelta(days=number)


def rows_of(number, size=40):
    values = [value for _, value in PLANTED.values()]
    return [
        (100 * number + row, day(number + 0.5), "north", "marked-late", 7654329, *(values if row % 2 else [None] * 13))
        for row in range(size)
    ]


def unpacked(report):
    pages = re.findall(r'id="dataset-\d+">(.*?)</script>', report)
    assert pages
    return report + "".join(gzip.decompress(base64.b64decode(page)).decode() for page in pages)


def declare(project, settings, private=()):
    columns = [
        {"name": "flagged", "config": {"meta": {"contains_pii": True}}},
        {"name": "tagged", "config": {"tags": ["pii"]}},
    ]
    settings = {"id": "id", "timestamp": "at", "delta": True, "sensitive": ["listed", *private], **settings}
    rules = [{"name": "no_ssn", "rule": 'VALIDATE ssn EXPECT VALUE IN ["none"]'}]
    entry = {"name": "people", "config": {"meta": {"assay": settings | {"rules": rules}}}, "columns": columns}
    project.write_yaml("models/hr/people.yml", {"models": [entry]})


@pytest.fixture(scope="module")
def outputs(project):
    """Everything that Assay stored, printed, sent or served, by where it was found."""
    found = {}

    def assay(*arguments, as_of):
        result = CliRunner().invoke(main, [*arguments, "--as-of", day(as_of).isoformat(), *project.flags])
        assert result.exit_code in (0, 1), result.output
        return result.output

    lone = (9999, day(3.5), "lone-segment", *rows_of(3)[0][3:])
    source = project.source(Table("people", TYPES, [lone, *(row for n in range(20) for row in rows_of(n))]))
    project.configure(models={"shop": {"hr": {"+meta": {"assay": {"sensitive": ["in_folder"]}}}}})
    project.write("models/hr/people.sql", "select * from {{ " + source + " }}")
    project.model("copy", "select * from {{ ref('people') }}", {"segment": "shop"})
    nothing = ", ".join(f"nullif({name}, {name}) as {name}" for name in PLANTED)
    project.model("blank", f"select id, {nothing} from {{{{ ref('people') }}}}")
    project.scan("scan_all", "ref('people')", "ref('copy')")
    early = {
        "segment": "illness",
        "expressions": {"shouted": "upper(illness)"},
        "metrics": [{"name": "best", "aggregate": "max", "column": "score"}],
    }
    declare(project, early)
    policies = {
        "pii_exposure": {"enabled": True},
        "scores": {"metric": "max", "range": {"max": 1}},
        "best": {"metric": "custom.best", "range": {"max": 1}},
        "values": {"metric": "top_value", "range": {"max": 1}},
        "sizes": {"metric": "record_count", "range": {"max": 1}},
    }
    project.write_yaml("assay.yml", {"policies": policies})
    project.run(as_of=day(20))
    early_alerts = assay("check", "--json", as_of=20)
    assert all(secret in early_alerts.replace(",", "") for secret in LATE_SECRETS)

    # The columns become private as the settings that used them go, and one is excluded as well.
    declare(project, {"segment": "shop", "exclude": ["score"]}, ["illness", "score"])
    project.append(Table("people", TYPES, rows_of(20, 4)))
    project.write("models/changes.sql", "{{ assay.diff(ref('people'), ref('blank'), id='id') }}")
    with http_server(lambda request: Reply(202, "") if "teams" in request.path else Reply()) as hook:
        channels = {kind: {"type": kind, "webhook_url": f"{hook.url}/{kind}"} for kind in ("slack", "teams")}
        channels["webhook"] = {"type": "webhook", "url": hook.url}
        routes = [{"channels": list(channels)}]
        project.write_yaml("assay.yml", {"policies": policies, "channels": channels, "routes": routes})
        report = project.directory / "report.html"
        commands = [
            *(["scan"], ["alerts"], ["run"], ["check"], ["health"], ["scans"], ["backtest"], ["suggest"], ["validate"]),
            *(["scan", "--dry-run"], ["prune", "--dry-run"], ["report", "--output", str(report)]),
            ["investigate", "people", "--rule", "no_ssn"],
            ["investigate", "people", "contact"],
            ["investigate", "copy", "reference"],
        ]
        for command in commands:
            found[" ".join(command)] = assay(*command, "--json", as_of=21)
        found["alerts as text"] = assay("alerts", as_of=21)
        found["messages"] = "".join(request.body.decode() for request in hook.requests)
    found["the report"] = unpacked(report.read_text(encoding="utf-8"))
    found["dbt's log"] = (project.directory / "logs" / "dbt.log").read_text(encoding="utf-8")

    admin = dbt_assay.Project(project.directory, profiles_dir=project.directory).users().add("admin", is_admin=True)
    with serving(project.directory, "--as-of", day(21).isoformat()) as server:
        api = server.client(admin.token)
        answers = [
            api.call("GET", f"pages/{path}") for path in ("summary", "dataset?dataset=people", "dataset?dataset=copy")
        ]
        answers += [
            api.items(path) for path in ("health", "incidents", "metrics?dataset=people", "metrics?dataset=copy")
        ]
        alerts = api.items("alerts")
        answers += [alerts, *(api.request("GET", f"alerts/{alert['alert_id']}/series").text for alert in alerts)]
    found["the API"] = json.dumps(answers)
    found["the server's log"] = server.log.read_text()
    return found


def tables(project):
    names = ["prod.scan_all", "prod.changes", *(f"prod_assay.assay_{name}" for name in ("history", "events", "jobs"))]
    return {name: str(project.engine.records(f"select * from {name}")[1]) for name in names}


def leaks(texts, secrets):
    return [(place, secret) for place, text in texts.items() for secret in secrets if secret in text.replace(",", "")]


def test_no_output_shows_a_private_value(outputs):
    assert leaks(outputs, SECRETS + LATE_SECRETS) == []


def test_an_ordinary_value_comes_through(outputs):
    showing = {place for place, _ in leaks(outputs, ["north"])}
    assert showing >= {"run", "messages", "the report", "the API", "investigate people --rule no_ssn"}


def test_no_table_holds_a_private_value(outputs, project):
    assert project.engine.records("select count(*) from prod.changes where source_value = '(masked)'")[1][0][0] > 0
    assert leaks(tables(project), SECRETS) == []


def test_forget_removes_what_was_stored_before_a_column_became_private(outputs, project):
    assert leaks(tables(project), LATE_SECRETS)
    for column in ("illness", "score"):
        result = CliRunner().invoke(main, ["forget", "--column", column, "--yes", *project.flags])
        assert result.exit_code == 0, result.output
    assert leaks(tables(project), LATE_SECRETS) == []
