"""Writes the files beside it, with the release that README.md names. It does not run with a later one."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import dbt_assay
from dbt_assay.model.deliveries import Receipts
from dbt_assay.services.decisions.storage import store
from dbt_assay.store.jobs import append_jobs
from story import HERE, POLICIES, TABLES, day, orders, shown, write_project, write_rows

from integration_tests.harness.engine import engine_class
from integration_tests.harness.project import ROOT, Project
from integration_tests.harness.table import Table
from python.tests.jira_site import BASIC, Site
from python.tests.servers import Reply, http_server


def main(directory: Path, hook_url: str, jira_url: str) -> None:
    engine = engine_class("duckdb")(directory)
    engine.create()
    project = Project(directory, engine)

    def runner(number: float) -> dbt_assay.Project:
        return dbt_assay.Project(directory, profiles_dir=directory, in_process=True, as_of=day(number))

    channels = {
        "hook": {"type": "webhook", "url": hook_url},
        "jira": {"type": "jira", "url": jira_url, "project": "DATA", **BASIC},
    }
    routes = [{"channels": "hook"}, {"channels": "jira", "policies": "filled"}]
    schedules = {"daily": {"cron": "0 6 * * *"}}
    project.write_yaml("assay.yml", POLICIES | {"channels": channels, "routes": routes, "schedules": schedules})

    # A dataset under its first name, and one that is about to lose its filter column and then to retire.
    write_project(project)
    settings = project._sources["raw"]["orders"]["config"]["meta"]["assay"] | {"previous_names": []}
    project.load(orders(2))
    gone = project.source(
        Table.of("gone", {"kind": ("text", "a"), "n": ("int", [1])}), {"filter": {"kind": ["a"]}, "columns": ["n"]}
    )
    project.scan("scan_all", project.declare("sales", settings, table="orders"), gone)
    runner(2.3).run(due=True)
    project.load(Table.of("gone", {"n": ("int", [1])}))
    runner(2.4).run("raw.gone")

    write_project(project)
    project.write("models/cities.sql", "{{ assay.diff(source('raw', 'gone'), source('raw', 'sales'), id='n') }}")
    project.declare("gone", {})
    runner(3.3).run(due=True)
    runner(3.4).scan("raw.orders", start="2024-01-01", end="2024-01-01")
    last = runner(3.5)
    alerts = {alert.policy: alert for alert in last.check().open_alerts}
    last.acknowledge(alerts["filled"].alert_id)
    last.accept(alerts["data_difference"].alert_id)
    last.mute("raw.customers", until="2w", reason='Moving, "soon"')
    last.unmute(last.mute(until="1h")[0].decision_id)
    last.exclude(select="raw.orders", start="2024-01-02", end="2024-01-02", reason="A sale")
    last.check()

    # What only Slack and a second machine write.
    job = last.jobs()[0]
    with last.context.open() as (warehouse, project_state):
        store(warehouse, project_state, [Receipts("slack", json.dumps({"#data": {"told": ["0123456789abcdef"]}}))])
        for event in ("heartbeat", "cancel"):
            append_jobs(warehouse, event, [replace(job, step=1, status="IN_PROGRESS", details="dbt is running.")])
    # The real clock decides what is newest, so it must lie in the past wherever the tests run.
    engine.execute(*(f"update prod_assay.{table} set recorded_at = recorded_at - interval 2 year" for table in TABLES))

    for table in TABLES:
        write_rows(HERE / "tables" / f"{table}.csv", project.rows(table))
    for view in (ROOT / "models/marts").glob("*.sql"):
        write_rows(HERE / "views" / f"{view.stem}.csv", project.rows(view.stem))
    (HERE / "runner.json").write_text(json.dumps(shown(last), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    site = Site()
    with (
        tempfile.TemporaryDirectory() as folder,
        http_server() as hook,
        http_server(lambda request: Reply(*site.answer(request))) as jira,
    ):
        main(Path(folder), hook.url, jira.url)
