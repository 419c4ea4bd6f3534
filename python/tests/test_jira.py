"""Tickets, against a Jira site on loopback."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

import pytest
from dbt_assay.channels import http
from dbt_assay.channels.jira import client, tickets
from dbt_assay.channels.jira.statuses import with_statuses
from dbt_assay.channels.jira.text import Paragraph, fit_description
from dbt_assay.model.config.file import parse
from dbt_assay.model.results import LinkedTicket
from dbt_assay.services.notify.commands import try_channel
from jira_site import BASIC, SECRET, TOKEN, Site
from notifying import Desk, alert
from servers import HttpServer, Reply, http_server

OAUTH = {"client_id": "id", "client_secret": SECRET}
DATA_CENTER = {"deployment": "data_center", "personal_token": TOKEN}


@pytest.fixture
def site() -> Site:
    return Site()


@pytest.fixture
def server(site: Site, monkeypatch: pytest.MonkeyPatch) -> Iterator[HttpServer]:
    with http_server(lambda request: Reply(*site.answer(request))) as running:
        monkeypatch.setattr(http, "BACKOFF", 0)
        monkeypatch.setattr(client, "CLOUD_TOKEN_URL", f"{running.url}/oauth/token")
        monkeypatch.setattr(client, "CLOUD_GATEWAY", f"{running.url}/ex/jira")
        yield running


def desk_of(server: HttpServer, settings: dict[str, Any] = BASIC) -> Desk:
    channel = {"type": "jira", "url": server.url, "project": "DATA", **settings}
    return Desk({"channels": {"jira": channel}, "routes": [{"channels": "jira"}]})


def statuses(desk: Desk, *alerts: Any) -> list[str]:
    return [each.status for each in desk.check(*alerts)]


@pytest.mark.parametrize(
    ("version", "settings"), [(3, BASIC), (3, OAUTH), (2, DATA_CENTER), (2, {"deployment": "data_center", **OAUTH})]
)
def test_500_awkward_alerts_of_an_incident_make_one_ticket(
    site: Site, server: HttpServer, version: int, settings: dict[str, Any]
) -> None:
    site.version, desk = version, desk_of(server, settings)
    message = "<script>\r\n{NoFormat}[~admin] " + "😀" * 200
    assert statuses(desk, *(alert(str(n), incident_id="i", message=message) for n in range(500))) == ["sent"]
    assert statuses(desk, alert("later", incident_id="i")) == []
    (fields,) = site.issues.values()
    assert "left out" in str(fields["description"])
    assert desk.state.tickets["i"].ticket_url == f"{server.url}/browse/DATA-1"
    if version == 2:
        before, inside, after = fields["description"].lower().split("{noformat}")
        assert (before, after) == ("", "") and "[~admin]" in inside


@pytest.mark.parametrize(("version", "settings"), [(3, BASIC), (2, DATA_CENTER)])
def test_a_ticket_links_its_incident_and_alerts(
    site: Site, server: HttpServer, version: int, settings: dict[str, Any]
) -> None:
    site.version, desk = version, desk_of(server, settings)
    desk.settings |= {"report_url": "https://example.com/r?v=[1]#top"}
    alerts = [alert(f"{n:03}", incident_id="i", message="{noformat}[~admin]") for n in range(500)]
    assert statuses(desk, *alerts) == ["sent"]
    (fields,) = site.issues.values()
    for page in ("incidents/i", f"alerts/{alerts[0].alert_id}"):
        link = f"'href': 'https://example.com/r?v=[1]#/{page}'" if version == 3 else f"/r?v=%5B1%5D#/{page}]"
        assert link in str(fields["description"])
    if version == 2:
        assert "admin" not in "".join(fields["description"].split("{noformat}")[::2])


@pytest.mark.parametrize("is_cloud", [True, False])
@pytest.mark.parametrize("lines", [["😀" * 50_000], ["", "a"] * 20_000])
def test_any_description_fits(lines: list[str], is_cloud: bool) -> None:
    assert 100 < len(json.dumps(fit_description(list(map(Paragraph, lines)), is_cloud=is_cloud))) <= 32_767


@pytest.mark.parametrize("answer", ["hang up", "garbage", Reply(500), Reply(200, "<html>"), Reply(201, [])])
def test_a_ticket_whose_answer_is_lost_is_found_and_not_made_again(site: Site, answer: Any) -> None:
    def service(request: Any) -> Any:
        reply = Reply(*site.answer(request))
        return answer if request.method == "POST" else reply

    with http_server(service) as server:
        desk, site.is_indexed = desk_of(server), False
        assert statuses(desk, alert()) == ["failed"]
        assert statuses(desk) == ["waiting"]
        site.is_indexed = True
        assert statuses(desk, alert().resolved("recovered")) == ["sent"]
    assert list(site.issues) == [desk.state.tickets["ia"].ticket_key] == ["DATA-1"]


def test_a_request_that_never_arrived_is_made_again_once_search_has_caught_up(site: Site, server: HttpServer) -> None:
    desk = desk_of(server)
    server.script.append("hang up")
    assert statuses(desk, alert()) == ["failed"]
    ticket = desk.state.tickets["ia"]
    desk.store([replace(ticket, sent_at=ticket.sent_at - timedelta(minutes=6))])
    assert (statuses(desk), len(site.issues)) == (["sent"], 1)


def test_a_refusal_is_retried_at_the_next_check_and_a_429_at_once(site: Site, server: HttpServer) -> None:
    desk = desk_of(server, {**BASIC, "issue_type": "Epic"})
    (failed,) = desk.check(alert(), alert("b"))
    assert "HTTP 400" in str(failed.reason) and "issuetype" in str(failed.reason)
    desk.settings = desk_of(server).settings
    server.script.append(Reply(429, headers={"Retry-After": "0"}))
    assert (statuses(desk), len(site.issues)) == (["sent", "sent"], 2)


def test_another_target_describes_the_ticket_and_makes_none(server: HttpServer) -> None:
    desk = replace(desk_of(server), target="dev")
    (withheld,) = desk.check(alert())
    assert (withheld.status, withheld.summary) == ("withheld", "a ticket for incident ia in orders")
    assert not server.requests and not desk.state.tickets


def test_two_channels_make_one_ticket_and_a_flood_takes_turns(site: Site, server: HttpServer) -> None:
    desk = desk_of(server)
    desk.settings["channels"]["other"] = desk.settings["channels"]["jira"]
    desk.settings["routes"].append({"channels": "other"})
    many = [alert(str(number)) for number in range(tickets.MAX_TICKETS + 1)]
    assert statuses(desk, *many) == ["sent"] * tickets.MAX_TICKETS + ["waiting"]
    assert (statuses(desk), len(site.issues)) == (["sent"], len(many))


@pytest.mark.parametrize("settings", [{**BASIC, "api_token": "hunter2-hunter2"}, {**OAUTH, "client_secret": "hunter2"}])
def test_an_echoed_secret_is_hidden(server: HttpServer, settings: dict[str, Any]) -> None:
    (failed,) = desk_of(server, settings).check(alert())
    assert "HTTP 401" in str(failed.reason) and "***" in str(failed.reason)
    assert "hunter2" not in str(failed.reason) and "YXNzYXl" not in str(failed.reason)


@pytest.mark.parametrize(("issue_type", "status"), [("Bug", "sent"), ("Epic", "failed")])
def test_trying_a_channel_makes_no_ticket(site: Site, server: HttpServer, issue_type: str, status: str) -> None:
    config = parse(json.dumps(desk_of(server, {**BASIC, "issue_type": issue_type}).settings))
    assert (try_channel(config, "jira", "shop", "dev").status, site.issues) == (status, {})


def test_statuses_of_a_present_a_deleted_and_an_unreachable_ticket(site: Site, server: HttpServer) -> None:
    site.issues["DATA-1"] = {}
    places = [("jira", "DATA-9"), ("jira", "DATA-1"), ("gone", "DATA-1")]
    linked = [LinkedTicket("i", "orders", channel, key, "") for channel, key in places]
    found = with_statuses(parse(json.dumps(desk_of(server).settings)), linked)
    assert [(each.status, bool(each.error)) for each in found] == [("not found", False), ("To Do", False), (None, True)]
