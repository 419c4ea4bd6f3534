"""The HTTP call, against servers that fail in each way."""

import logging
import ssl
import traceback
from pathlib import Path

import pytest
import trustme
from dbt_assay.channels import http
from dbt_assay.channels.http import request
from dbt_assay.channels.sender import DeliveryError
from servers import LOOPBACK, Answer, Reply, dead_port, http_server

SECRET = "s3cr3t-in-the-url"
PATH = f"/hooks/{SECRET}?sig={SECRET}"


@pytest.fixture(autouse=True)
def _no_backoff(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(http, "BACKOFF", 0)


def failure(url: str, *, repeatable: bool = True, timeout: float = 5) -> DeliveryError:
    with pytest.raises(DeliveryError) as caught:
        request("POST", url, json={}, repeatable=repeatable, timeout=timeout)
    assert SECRET not in "".join(traceback.format_exception(caught.value)) + repr(caught.value)
    assert caught.value.__context__ is None
    return caught.value


def test_retry_after_is_waited_for() -> None:
    with http_server() as server:
        server.script = [Reply(429, headers={"Retry-After": "1"})]
        assert request("POST", server.url, json={"a": "é"}, repeatable=False).text == "ok"
    first, second = server.requests
    assert second.at - first.at >= 1
    assert second.json == {"a": "é"}


@pytest.mark.parametrize(
    ("answer", "repeatable", "calls", "may_have_arrived", "problem"),
    [
        (Reply(500, f"Cannot POST {PATH}"), True, 3, True, "HTTP 500: Cannot POST"),
        (Reply(500), False, 1, True, "HTTP 500"),
        (Reply(503, headers={"Retry-After": "0"}), False, 1, True, "HTTP 503"),
        (Reply(404, "no_service"), True, 1, False, "HTTP 404: no_service"),
        (Reply(429, headers={"Retry-After": "soon"}), True, 3, False, "HTTP 429"),
        (Reply(429, headers={"Retry-After": "3600"}), True, 1, False, "a wait of 3,600 s"),
        (Reply(307, headers={"Location": "/elsewhere"}), True, 1, False, "not followed"),
        ("garbage", True, 1, True, "not HTTP"),
        ("hang up", False, 1, True, "broke off"),
        ("silence", True, 1, True, "no answer within 0.3 s"),
        ("drip", True, 1, True, "no answer within 0.3 s"),
    ],
)
def test_a_failure_is_explained_without_the_url(
    answer: Answer, repeatable: bool, calls: int, may_have_arrived: bool, problem: str, caplog: pytest.LogCaptureFixture
) -> None:
    caplog.set_level(logging.DEBUG)
    with http_server(lambda request: answer) as server:
        error = failure(server.url + PATH, repeatable=repeatable, timeout=0.3 if "0.3" in problem else 5)
    assert problem in str(error)
    assert (len(server.requests), error.may_have_arrived) == (calls, may_have_arrived)
    assert SECRET not in caplog.text


def test_no_connection(caplog: pytest.LogCaptureFixture) -> None:
    with dead_port() as port:
        error = failure(f"http://{LOOPBACK}:{port}{PATH}")
    assert "no connection" in str(error)
    assert not error.may_have_arrived
    assert SECRET not in caplog.text


@pytest.mark.parametrize("url", [SECRET, f"https:///{SECRET}", f"http://[{SECRET}"])
def test_a_malformed_url(url: str) -> None:
    assert "malformed" in str(failure(url))


def test_certificates_are_verified(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(LOOPBACK).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with http_server(tls=context) as server:
        assert "TLS failed" in str(failure(server.url + PATH))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        request("GET", server.url)
    assert len(server.requests) == 1


def test_netrc_does_not_replace_a_token(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "netrc").write_text("default login other password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with http_server() as server:
        request("GET", server.url, headers={"Authorization": "Bearer mine"})
    assert server.requests[0].headers["Authorization"] == "Bearer mine"
