"""The report in Chromium: every page and filter on the demo, with a dataset of awkward text beside it."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from textwrap import dedent

import pandas as pd
import pytest
from dbt_assay import Project
from dbt_assay.demo import run_demo
from dbt_assay.model.deliveries import LINKED, Ticket
from dbt_assay.services.decisions.storage import store
from dbt_assay.services.report import content
from playwright.sync_api import expect

from integration_tests.harness.browser import chart_of, chromium, rows_of, settle, watched_page
from integration_tests.harness.project import ROOT

pytestmark = [pytest.mark.browser, pytest.mark.one_engine]

MARKUP = '</script><img src=x onerror=alert(1)> & "#?/%'
FILES = {
    "odd.sql": f"""
        select range as id, case when range < 6 then '{MARKUP}' else 'plain' end as "a/b<i>", 'hush' as secret
        from range(20) where exists (from {{{{ ref('routes') }}}})""",
    "odd_before.sql": "select * from {{ ref('odd') }} where id > 2",
    "odd_diff.sql": "{{ assay.diff(ref('odd_before'), ref('odd'), id='id') }}",
    "void.sql": "select 1 as id where false",
    "monitoring/scan_odd.sql": "{{ assay.scan(ref('odd'), ref('void'), project='lab') }}",
    "odd.yml": """
        models:
          - name: odd
            config: {meta: {assay: {segment: a/b<i>, metrics: [{name: total, aggregate: sum, column: id}]}}}
            columns:
              - {name: a/b<i>, config: {meta: {assay: {expect: {accepted_values: [plain]}}}}}
              - {name: secret, config: {meta: {assay: {sensitive: true}}}}
        exposures:
          - {name: board, type: dashboard, owner: {name: data}, depends_on: ["ref('odd')"]}""",
    "../assay.yml": "projects: {lab: {description: <b>Trials</b>}}\nschedules: {daily: {cron: 0 6 * * *, select: odd}}",
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    directory = run_demo(tmp_path_factory.mktemp("demo")).directory
    for path, text in FILES.items():
        (directory / "models" / path).write_text(dedent(text))
    runner = Project(directory, profiles_dir=directory, in_process=True)
    assert runner.run().scan.errors == []
    runner.exclude(select="flights", start="2013-04-10", reason="<u>strike</u>")
    runner.check()
    incident_id = runner.alerts("routes")[0].incident_id
    ticket = Ticket(
        channel="jira", incident_id=incident_id, dataset="routes", status=LINKED, sent_at=datetime.now(UTC), receipt=""
    )
    with runner.context.open() as (warehouse, project_state):
        store(warehouse, project_state, [replace(ticket, ticket_key="DQ-7", ticket_url="https://jira.example/DQ-7")])
    return runner


@pytest.fixture(scope="module")
def report(runner):
    return runner.report().as_uri()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, report):
    with watched_page(browser, report) as page:
        yield page


@pytest.fixture(scope="module")
def flights():
    rows = pd.read_csv(ROOT / "python/dbt_assay/demo/data/flights.csv.gz")
    return rows.assign(
        date=[f"2013-{month:02}-{day:02}" for month, day in zip(rows["month"], rows["day"], strict=True)]
    )


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
    settle(page)


def tiles(page):
    return dict(text.split("\n")[:2] for text in page.locator(".tile").all_inner_texts())


def test_health_opens_on_what_is_broken(page):
    expect(page.get_by_role("heading", level=1)).to_have_text("2 open incidents")
    expect(page.locator(".incident").first).to_contain_text("flights, segment LGA")
    rows = {row["Dataset"]: row for row in rows_of(page, "Datasets")}
    assert [(name, row["Status"]) for name, row in rows.items()] == [
        *((name, "anomalous") for name in ("flights", "odd", "routes")),
        ("void", "no data"),
        ("carrier_days", "ok"),
    ]
    assert (rows["odd"]["Rows"], rows["odd"]["Valid rows"], rows["odd"]["Schedule"]) == ("20", "70%", "0 6 * * * (UTC)")
    assert {"Project": "lab <b>Trials</b>", "Datasets": "2", "Columns": "4"} in rows_of(page, "By project")
    assert [(row["Kind"], row["Datasets"]) for row in rows_of(page, "By kind")] == [("Model", "5")]

    page.get_by_role("button", name="Rows", exact=True).click()
    settle(page)
    assert [row["Dataset"] for row in rows_of(page, "Datasets")][:3] == ["void", "carrier_days", "odd"]
    page.get_by_placeholder("Filter datasets").fill("LAB")
    settle(page)
    assert [row["Dataset"] for row in rows_of(page, "Datasets")] == ["void", "odd"]


def test_alerts_are_filtered_by_dataset_policy_priority_and_click(page, runner):
    alerts = runner.alerts()

    def listed():
        return sorted(row["Alert"] for row in rows_of(page, "Alerts"))

    def messages(**equal):
        return sorted(each.message for each in alerts if equal.items() <= vars(each).items())

    assert listed() == messages()
    choose(page, "Dataset", "flights")
    assert listed() == messages(dataset="flights")
    choose(page, "Policy", "completeness_drift")
    assert listed() == messages(policy="completeness_drift") != []
    choose(page, "Priority", "low")
    expect(page.get_by_text("No alert matches.")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    settle(page)

    assert chart_of(page, "Alerts per day")["Low"]["2013-05-15"] == len(messages(dataset="flights", priority="low"))
    canvas = page.get_by_role("img", name="Alerts per day")
    bar = canvas.evaluate("(canvas) => Chart.getChart(canvas).getDatasetMeta(0).data.at(-2).getCenterPoint()")
    canvas.click(position=bar)
    expect(page).to_have_url(re.compile(r"day=2013-05-15&priority=high$"))
    settle(page)
    assert listed() == messages(dataset="flights", priority="high")
    choose(page, "Day", "2013-05-16")
    assert "Column distance (BIGINT) was removed." in listed()


def test_an_alert_is_one_click_from_its_band(page, runner, flights):
    [alert] = [each for each in runner.alerts() if (each.metric, each.segment) == ("record_count", "LGA")]
    follow(page, alert.message)
    assert page.url.endswith(f"#/alerts/{alert.alert_id}")
    chart = chart_of(page, "expected range")
    assert chart["Row count"]["2013-05-14"] == len(flights.query("date == '2013-05-14' and origin == 'LGA'"))
    assert {day: value for day, value in chart["Alerted"].items() if value is not None} == {"2013-05-15": 0}
    assert (chart["At least"]["2013-05-15"], chart["At most"]["2013-05-15"]) == (alert.lower, alert.upper)
    assert [day for day, value in chart["Excluded"].items() if value] == ["2013-04-10"]
    page.get_by_text("Show as a table").click()
    assert rows_of(page, "Series")[0]["Row count"] == "0"
    follow(page, "The profile at that time")
    assert tiles(page)["Rows"] == "0"


def test_every_alert_and_incident_has_a_link_of_its_own(page, runner, report):
    for alert in runner.alerts():
        page.goto(f"{report}#/alerts/{alert.alert_id}")
        expect(page.get_by_role("heading", level=1)).to_have_text(alert.message)
        expect(page.locator("canvas")).to_have_count(0 if alert.policy == "schema_drift" else 1)
        page.goto(f"{report}#/incidents/{alert.incident_id}")
        # `odd` is built from `routes`, so its alerts join that incident.
        expect(page.get_by_role("heading", level=1)).to_contain_text(alert.dataset.replace("odd", "routes"))
    for address, what in [("alerts/0", "alert"), ("incidents/", "incident"), ("trends/%E0", "dataset"), ("x", "page")]:
        page.goto(f"{report}#/{address}")
        expect(page.get_by_role("heading", level=1)).to_have_text(f"No such {what}")


def test_dataset_shows_the_chosen_day_segment_and_columns(page, flights):
    follow(page, "Dataset")
    assert rows_of(page, "Rules")[0].items() >= {"Rule": "known_aircraft", "Violations": "236"}.items()
    choose(page, "Day", "2013-03-20")
    choose(page, "Segment", "JFK")
    chosen = flights.query("date == '2013-03-20' and origin == 'JFK'")
    assert tiles(page)["Rows"] == str(len(chosen))
    page.get_by_label("Columns").first.fill("dest, DIST")
    settle(page)
    dest, distance = rows_of(page, "Columns")
    assert (dest["Distinct"], distance["Maximum"]) == (str(chosen["dest"].nunique()), f"{chosen['distance'].max():,}")
    choose(page, "Segment", "Whole dataset")
    page.get_by_role("button", name="dest").click()
    counts = flights.query("date == '2013-03-20'")["dest"].value_counts()
    assert rows_of(page, "Top values")[0]["Rows"] == str(counts.iloc[0])

    choose(page, "Dataset", "odd")
    assert rows_of(page, "Diffs")[0].items() >= {"Compared with": "odd_before", "New rows": "3"}.items()
    assert rows_of(page, "Custom metrics")[0]["Value"] == str(sum(range(20)))
    expect(page.get_by_role("region", name="Lineage")).to_contain_text(re.compile("routes.*odd_before.*board"))
    choose(page, "Dataset", "void")
    assert tiles(page)["Rows"] == "0"


def test_trends_filter_by_policy_and_segment(page, flights):
    follow(page, "Trends")
    records = chart_of(page, "Records per scan")
    assert records["Rows"]["2013-04-09"] == (flights["date"] == "2013-04-09").sum()
    assert records["Excluded"]["2013-04-10"] == (flights["date"] == "2013-04-10").sum()
    assert rows_of(page, "Excluded scans")[0]["Reason"] == "<u>strike</u>"
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("article canvas")).to_have_count(12)
    choose(page, "Policy", "record_count_drift")
    expect(page.locator("article")).to_have_count(2)
    choose(page, "Segment", "Whole dataset only")
    expect(page.locator("article h3")).to_have_text([re.compile("^Row count is 662")])
    choose(page, "Segment", "LGA")
    assert chart_of(page, "Records per scan")["Rows"]["2013-05-15"] == 0
    assert chart_of(page, "Alerts per day")["High"]["2013-05-15"] == 1
    choose(page, "Dataset", "routes")
    expect(page.get_by_role("link", name="DQ-7")).to_have_attribute("href", "https://jira.example/DQ-7")


def test_the_investigator_shows_values_as_text_and_no_sensitive_one(page):
    follow(page, "Investigator")
    choose(page, "Dataset", "odd")
    plain, odd = rows_of(page, "Top values")
    assert (plain["Is"], plain["Breaks"], plain["Frequency"]) == ("alphabetic", "–", "1.00")  # noqa: RUF001
    assert (odd["Value"], odd["Rows"], odd["Share"], odd["Breaks"]) == (MARKUP, "6", "30%", "a/b<i>.accepted_values")
    assert rows_of(page, "Expanded")[0] == {"Expanded": "LLLLL", "Rows": "14", "Share": "70%"}
    page.get_by_placeholder("Filter values").fill("IMG")
    settle(page)
    assert [row["Value"] for row in rows_of(page, "Top values")] == [MARKUP]
    choose(page, "Column", "secret")
    expect(page.get_by_text("This column is sensitive")).to_be_visible()
    choose(page, "Column", "a/b<i>")
    expect(page.get_by_text("assay investigate odd 'a/b<i>'")).to_be_visible()
    follow(page, "Dataset")
    choose(page, "Segment", MARKUP)
    assert tiles(page)["Rows"] == "6"
    expect(page.locator("main img, main b, main u")).to_have_count(0)


def test_the_keyboard_alone_finds_a_column(page):
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    settle(page)
    page.keyboard.type("/flights delay", delay=20)
    expect(page.get_by_role("listbox").get_by_role("option").nth(1)).to_contain_text("flights.arr_delay")
    page.keyboard.press("ArrowDown")
    settle(page)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("#/investigator/flights/arr_delay$"))
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    settle(page)
    page.keyboard.press("Tab")
    expect(page.get_by_role("combobox", name="Dataset")).to_be_focused()


def test_every_page_fits_a_phone_and_follows_the_dark(browser, report):
    with watched_page(browser, report, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        for name in ("Health", "Dataset", "Trends", "Investigator"):
            follow(page, name)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        colours = page.evaluate(
            "(({ color, backgroundColor }) => [color, backgroundColor])(getComputedStyle(document.body))"
        )
        text, background = (sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in colours)
        assert background < 40 < 200 < text


def test_what_a_large_report_leaves_out_is_said(browser, runner, tmp_path, monkeypatch, flights):
    monkeypatch.setattr(content, "MAX_FIGURES", 1)
    with watched_page(browser, runner.report("flights", output=tmp_path).as_uri()) as page:
        follow(page, "Dataset")
        assert len(rows_of(page, "Columns")) == 10
        choose(page, "Day", "2013-03-20")
        assert tiles(page)["Rows"] == str((flights["date"] == "2013-03-20").sum())
        expect(page.get_by_text("holds only the newest profiles")).to_be_visible()


def test_a_dataset_that_is_learning_is_not_shown_as_passing(browser, runner, tmp_path):
    with watched_page(browser, runner.report("void", output=tmp_path).as_uri()) as page:
        expect(page.get_by_role("heading", level=1)).to_have_text("Nothing has been judged yet")
        expect(page.get_by_text("No alert has been raised.")).to_be_visible()
        for name in ("Dataset", "Trends", "Investigator"):
            follow(page, name)
            expect(page.get_by_role("heading", level=1)).to_have_text("void no data")
