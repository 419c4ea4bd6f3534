"""Email, through a real SMTP server."""

import ssl
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from dbt_assay.channels import http
from dbt_assay.channels.sender import DeliveryError
from dbt_assay.model.config.channels import Email
from dbt_assay.model.digest import Digest
from digests import alert, awkward, digest, flood, outage, send
from servers import LOOPBACK, SmtpServer, dead_port, smtp_server

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
AUTHORITY = trustme.CA()
PASSWORD = "pass-for-the-test"


def channel(port: int, **given: Any) -> Email:
    usual = {"to": "data@example.com", "from": "Assay <assay@example.com>", "host": LOOPBACK, "security": "none"}
    return Email.model_validate(usual | {"port": port} | given)


def certificate(host: str = LOOPBACK) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    AUTHORITY.issue_cert(host).configure_cert(context)
    return context


def authenticator(server: Any, session: Any, envelope: Any, mechanism: str, given: Any) -> AuthResult:
    return AuthResult(success=given.password == PASSWORD.encode(), handled=False)


@pytest.fixture
def ca_file(tmp_path: Path) -> str:
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")


@pytest.fixture
def server() -> Iterator[SmtpServer]:
    with smtp_server() as running:
        yield running


def bodies(server: SmtpServer) -> list[str]:
    ((_, message),) = server.received
    return [part.get_content() for part in message.iter_parts()]


def test_an_outage_is_one_message(server: SmtpServer) -> None:
    send(channel(server.port), outage(), {})
    assert server.received[0][1]["Subject"] == "[shop (prod)] 50 alerts in 10 datasets: raw_orders"
    text, page = bodies(server)
    for part in ("Row count is 12; expected 9,400 to 10,800.", "and 42 more alerts", "finance", "example.com/report"):
        assert part in text and part in page
    for route in ("incidents/3f9a1c07", f"alerts/{outage().alerts[0].alert_id}"):
        assert f"https://example.com/report#/{route}" in text.split()
        assert f'href="https://example.com/report#/{route}"' in page
    assert len([line for line in text.splitlines() if "#/" not in line]) < 20


@pytest.mark.parametrize("news", [awkward(), digest([alert("=?utf-8?q?=0D=0ABcc:_x@example.com?= <script>")])])
def test_data_stays_text(server: SmtpServer, news: Digest) -> None:
    send(channel(server.port), news, {})
    text, page = bodies(server)
    assert "<script>" in text and "<script>" not in page and "&lt;script&gt;" in page
    assert "Bcc" not in server.received[0][1]
    assert server.received[0][1]["Subject"].isprintable()


@pytest.mark.parametrize("news", [flood(), flood("🙂<&" * 2000, incidents=25)])
def test_a_flood_is_cut(server: SmtpServer, news: Digest) -> None:
    send(channel(server.port), news, {})
    page = bodies(server)[1]
    assert len(page.encode()) < 100_000
    assert "1e+24" in page and "Not shown: " in page


def test_a_refused_address_holds_up_no_other_and_is_alone_retried(server: SmtpServer) -> None:
    both = channel(server.port, to=["gone@example.com", "data@example.com"])
    server.refused = {"gone@example.com"}
    receipts: dict[str, Any] = {}
    with pytest.raises(DeliveryError, match=r"gone@example\.com: SMTP 550"):
        send(both, outage(), receipts)
    server.refused = set()
    assert send(both, outage(), receipts) == {}
    assert [address for address, _ in server.received] == ["data@example.com", "gone@example.com"]


@pytest.mark.parametrize("address", ["nobody", "a@example.com\nBcc: b@example.com", "a@example.com, b@example.com"])
def test_a_bad_address(server: SmtpServer, address: str) -> None:
    with pytest.raises(DeliveryError, match="email address"):
        send(channel(server.port, to=address), outage(), {})
    assert not server.received


def test_starttls_and_login(ca_file: str) -> None:
    options = {"require_starttls": True, "auth_required": True, "authenticator": authenticator}
    secure = {"security": "starttls", "ca_file": ca_file, "username": "assay"}
    wrong = PASSWORD + "!"
    with smtp_server(tls_context=certificate(), **options) as server:
        send(channel(server.port, **secure, password=PASSWORD), outage(), {})
        with pytest.raises(DeliveryError, match="refused the username or password") as caught:
            send(channel(server.port, **secure, password=wrong), outage(), {})
    assert len(server.received) == 1
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))


def test_tls_needs_a_trusted_certificate(ca_file: str) -> None:
    with smtp_server(ssl_context=certificate()) as server:
        with pytest.raises(DeliveryError, match="not trusted"):
            send(channel(server.port, security="tls"), outage(), {})
        send(channel(server.port, security="tls", ca_file=ca_file), outage(), {})
    assert len(server.received) == 1


def test_the_certificate_must_name_the_host(ca_file: str) -> None:
    with smtp_server(tls_context=certificate("example.com")) as server, pytest.raises(DeliveryError, match="mismatch"):
        send(channel(server.port, security="starttls", ca_file=ca_file), outage(), {})


def test_by_default_nothing_is_sent_unencrypted(server: SmtpServer) -> None:
    with pytest.raises(DeliveryError, match="STARTTLS"):
        send(channel(server.port, security=None), outage(), {})
    assert not server.received


@pytest.mark.parametrize(("listening", "problem"), [(False, "refused"), (True, "timed out")])
def test_a_dead_server(listening: bool, problem: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(http, "TIMEOUT", 0.2)
    with dead_port(listening=listening) as port, pytest.raises(DeliveryError, match=problem):
        send(channel(port), outage(), {})
