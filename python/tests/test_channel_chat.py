"""Slack, Teams and the webhook, against servers that hold them to the documented limits."""

import base64
import hmac
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pytest
from dbt_assay.channels.sender import DeliveryError
from dbt_assay.channels.webhook import signature
from dbt_assay.model.config.channels import Slack, Teams, Webhook
from dbt_assay.model.digest import Digest
from digests import alert, awkward, digest, flood, outage, send
from servers import HttpServer, Reply, Request, http_server

TOKEN = "xoxb-test-token"
FLOODS = [flood(), flood(incidents=1), flood("🙂<&" * 2000), flood("表" * 500, incidents=7)]


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child)


def words(tree: Any) -> str:
    return "".join(node["text"] for node in nodes(tree) if isinstance(node.get("text"), str))


def slack_service(request: Request) -> Reply:
    sent, error = request.json, None
    headers = [block["text"]["text"] for block in sent["blocks"] if block["type"] == "header"]
    is_empty = any(node.get("text") == "" or node.get("elements") == [] for node in nodes(sent["blocks"]))
    if len(sent["blocks"]) > 50 or any(len(header) > 150 for header in headers) or is_empty:
        error = "invalid_blocks"
    elif len(json.dumps(sent["blocks"], ensure_ascii=False)) > 13_000 or len(sent["text"]) > 4000:
        error = "msg_blocks_too_long"
    if not request.path.startswith("/chat."):
        return Reply(400, error) if error else Reply()
    if request.headers["Authorization"] != f"Bearer {TOKEN}":
        error = "invalid_auth"
    elif request.path == "/chat.update" and not sent["channel"].startswith("C"):
        error = "channel_not_found"
    posted = {"ok": True, "channel": f"C{sent['channel']}", "ts": str(request.at)}
    return Reply(body={"ok": False, "error": error} if error else posted)


def teams_service(request: Request) -> Reply:
    (attachment,) = request.json["attachments"]
    is_card = request.json["type"] == "message" and attachment["content"]["type"] == "AdaptiveCard"
    if not is_card or attachment["contentType"] != "application/vnd.microsoft.card.adaptive":
        return Reply(400, "")
    return Reply(413 if len(request.body) > 28_000 else 202, "")


def posted(kind: type[Slack] | type[Teams], news: Digest) -> Any:
    with http_server(slack_service if kind is Slack else teams_service) as server:
        assert send(kind(webhook_url=f"{server.url}/hook"), news, {}) == {}
    (request,) = server.requests
    return request.json


@pytest.fixture
def slack() -> Iterator[HttpServer]:
    with http_server(slack_service) as server:
        yield server


def bot(server: HttpServer, *channels: str, token: str = TOKEN) -> Slack:
    return Slack(token=token, channels=channels or ("#data",), api_url=server.url)


@pytest.mark.parametrize("kind", [Slack, Teams])
def test_an_outage_is_one_message(kind: type[Slack] | type[Teams]) -> None:
    text = words(posted(kind, outage()))
    for part in ("50 alerts in 10 datasets", "shop (prod)", "10 high, 40 medium", "since 2024-03-05", "finance"):
        assert part in text
    assert "Row count is 12; expected 9,400 to 10,800." in text
    assert text.count("; expected") + int(re.findall(r"and (\d+) more alerts", text)[0]) == 50


@pytest.mark.parametrize("kind", [Slack, Teams])
@pytest.mark.parametrize("news", FLOODS)
def test_a_flood_fits_and_says_what_is_left_out(kind: type[Slack] | type[Teams], news: Digest) -> None:
    text = words(posted(kind, news))
    assert "is 1e+24; expected 1 to 2." in text
    shown = text.count("; expected") - text.count("Was: ")
    left_out = re.findall(r"and (\d+) more alerts|more incidents? with (\d+) alerts", text)
    assert shown + sum(int(a or b) for a, b in left_out) == 500


@pytest.mark.parametrize("kind", [Slack, Teams, Webhook])
def test_each_alert_and_incident_has_its_link(kind: Any) -> None:
    def links(report_url: str | None) -> set[str]:
        with http_server({Slack: slack_service, Teams: teams_service}.get(kind, lambda request: Reply())) as server:
            channel = Webhook(url=server.url) if kind is Webhook else kind(webhook_url=f"{server.url}/hook")
            send(channel, replace(digest([raised], resolved=[ended]), report_url=report_url), {})
        return {node["url"] for node in nodes(server.requests[0].json) if node.get("url")}

    raised, ended = alert(alert_id="a1", incident_id="i1"), alert("payments", alert_id="a2", incident_id="i2")
    pages = {
        f"https://example.com/r?x=1#/{page}" for page in ("alerts/a1", "alerts/a2", "incidents/i1", "incidents/i2")
    }
    assert links("https://example.com/r?x=1#/health") - {"https://example.com/r?x=1#/health"} == pages
    assert links(None) == set()


@pytest.mark.parametrize("kind", [Slack, Teams])
def test_a_report_url_too_long_to_fit_loses_no_message(kind: type[Slack] | type[Teams]) -> None:
    sent = posted(kind, replace(outage(), report_url="https://example.com/" + "x" * 10_000))
    assert "50 alerts" in words(sent) and "example.com" not in json.dumps(sent)


def test_slack_gets_no_markup_from_the_data() -> None:
    sent = posted(Slack, awkward())
    assert "&lt;!channel&gt;" in sent["text"] and "<" not in sent["text"]
    assert {node["type"] for node in nodes(sent["blocks"]) if "<!channel>" in str(node.get("text"))} == {"text"}
    assert "\r" not in words(sent)


def test_teams_gets_no_markup_from_the_data() -> None:
    sent = posted(Teams, awkward())
    assert {node["type"] for node in nodes(sent) if "[a](b)" in node.get("text", "")} == {"TextRun"}
    assert "{{" not in words(sent)


@pytest.mark.parametrize("kind", [Slack, Teams])
def test_a_200_from_something_else_is_no_delivery(kind: type[Slack] | type[Teams]) -> None:
    with http_server(lambda request: Reply(200, "<html>Sign in")) as server, pytest.raises(DeliveryError, match="not"):
        send(kind(webhook_url=server.url), outage(), {})


def test_a_resolved_incident_edits_its_message(slack: HttpServer) -> None:
    first, second, other = alert(column_name="a"), alert(column_name="b"), alert("payments")
    receipts = json.loads(json.dumps(send(bot(slack), digest([first, second, other]), {})))
    receipts = send(bot(slack), digest(resolved=[other]), receipts)
    post, edit = slack.requests
    assert (edit.path, edit.json["ts"]) == ("/chat.update", str(post.at))
    assert "Resolved: payments" in words(edit.json) and "High: orders" in words(edit.json)

    receipts = send(bot(slack), digest(resolved=[first]), receipts)
    assert slack.requests[-1].path == "/chat.postMessage", "The incident is still open."
    assert send(bot(slack), digest(resolved=[second]), receipts) == {}
    assert len(slack.requests) == 4
    assert "High" not in words(slack.requests[-1].json)
    assert words(slack.requests[-1].json["blocks"]).startswith("Resolved: 3 alerts")


def test_a_deleted_message_is_replaced(slack: HttpServer) -> None:
    receipts = send(bot(slack), digest([alert()]), {})
    slack.script = [Reply(body={"ok": False, "error": "message_not_found"})]
    assert send(bot(slack), digest(resolved=[alert()]), receipts) == {}
    assert slack.requests[-1].path == "/chat.postMessage"
    assert "1 alert resolved" in words(slack.requests[-1].json)


def test_receipts_stay_small(slack: HttpServer) -> None:
    receipts: dict[str, Any] = {}
    for number in range(5):
        receipts = send(bot(slack), flood(f"t{number}", incidents=5), receipts)
    assert 0 < len(json.dumps(receipts["#data"], separators=(",", ":"))) < 25_000
    assert TOKEN not in json.dumps(receipts)


def test_a_retry_gives_each_receiver_only_what_it_lacks(slack: HttpServer) -> None:
    channel = bot(slack, "#private", "#data")
    slack.script = [Reply(body={"ok": False, "error": "not_in_channel"})]
    receipts: dict[str, Any] = {}
    with pytest.raises(DeliveryError, match=r"#private: Slack answered not_in_channel\. Invite"):
        send(channel, digest([alert()]), receipts)
    send(channel, digest([alert(), alert("payments")]), receipts)
    got = [(one.json["channel"], "orders" in words(one.json), "payments" in words(one.json)) for one in slack.requests]
    assert got[1:] == [("#data", True, False), ("#private", True, True), ("#data", False, True)]


@pytest.mark.parametrize("answer", ["<html>", [], {"ok": False, "error": f"bad {TOKEN}"}])
def test_an_odd_answer_from_slack(slack: HttpServer, answer: Any) -> None:
    slack.script = [Reply(body=answer)]
    with pytest.raises(DeliveryError) as caught:
        send(bot(slack), outage(), {})
    assert TOKEN not in str(caught.value)


def test_an_empty_digest_is_a_test_message() -> None:
    assert "Test message" in words(posted(Slack, digest()))


def test_the_webhook_is_whole_and_signed() -> None:
    with http_server() as server:
        send(Webhook(url=server.url, secret="key"), flood(), {})
        send(Webhook(url=server.url), digest([alert(value=float("nan"))]), {})
    signed, unsigned = server.requests
    content = f"{signed.headers['webhook-id']}.{signed.headers['webhook-timestamp']}.".encode() + signed.body
    assert base64.b64decode(signed.headers["webhook-signature"][3:]) == hmac.digest(b"key", content, "sha256")
    assert [one["value"] for entry in signed.json["incidents"] for one in entry["alerts"]] == [1e24] * 500
    assert (len(signed.json["resolved"]), signed.json["alerts_left_out"]) == (500, 0)
    assert "webhook-signature" not in unsigned.headers
    assert unsigned.json["incidents"][0]["alerts"][0]["value"] is None


def test_the_signature_of_the_published_example() -> None:
    secret = "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
    made = signature(secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", b'{"test": 2432232314}')
    assert made == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_huge_webhook_is_cut() -> None:
    with http_server(lambda request: Reply(413 if len(request.body) > 2**20 else 200)) as server:
        send(Webhook(url=server.url), flood("x" * 2000), {})
    sent = server.requests[0].json
    assert sent["incidents"]
    assert len(sent["incidents"]) + len(sent["resolved"]) + sent["alerts_left_out"] == 1000
