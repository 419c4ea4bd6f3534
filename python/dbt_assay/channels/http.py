"""One HTTP call through requests, with urllib3's retries. URLs are secrets, so no error or log line holds one."""

import json
import logging
import time
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry, exceptions

from dbt_assay.channels.secrets import safe_excerpt
from dbt_assay.channels.sender import DeliveryError

TIMEOUT = 15.0  # Seconds allowed for each of connecting, waiting for the answer and reading it.
RETRIES = 2
BACKOFF = 1.0  # The first retry is immediate, and the second comes after twice this many seconds.
MAX_RETRY_AFTER = 30.0  # The call fails if a server asks for a wait of more seconds than this.
_MAX_ANSWER_BYTES = 4_000_000

# urllib3 logs the path and query of each request, which is where a webhook has its secret. Its records are dropped
# during our calls only, so that those of dbt's adapters are still logged.
_is_in_request = ContextVar("is_in_request", default=False)
for _module in ("connectionpool", "connection", "poolmanager", "response", "util.retry"):
    logging.getLogger(f"urllib3.{_module}").addFilter(lambda record: not _is_in_request.get())


@dataclass(frozen=True)
class Response:
    status: int
    text: str = field(repr=False)

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            pass  # The parser's error holds the whole answer, so it is not chained to ours.
        raise DeliveryError("the answer is not JSON. Check the URL.", status=self.status, may_have_arrived=True)


class _Retry(Retry):
    """Fails on a long Retry-After, which urllib3 would sleep through, and ignores a malformed one."""

    RETRY_AFTER_STATUS_CODES = frozenset({429})

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        try:
            seconds = super().get_retry_after(response)
        except exceptions.InvalidHeader:
            return None
        if seconds and seconds > MAX_RETRY_AFTER:
            problem = f"HTTP {response.status}: the service asks for a wait of {seconds:,.0f} s."
            raise DeliveryError(problem, status=response.status)
        return seconds


def encode(payload: Any) -> bytes:
    """Returns the very bytes that `request` sends for this JSON, so that they can be measured or signed."""
    text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.encode(errors="replace")


def request(
    method: str,
    url: str,
    *,
    json: Any = None,
    form: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    secrets: Iterable[str] = (),
    repeatable: bool = True,
    timeout: float | None = None,
) -> Response:
    """Returns a 2xx answer, and raises `DeliveryError` for anything else. Redirects are not followed.

    A request that is not `repeatable` is retried only when the server cannot have acted on it: after a failure to
    connect, or a 429. Errors hide `secrets`, the URL and the Authorization header.
    """
    headers = {"User-Agent": "assay-dbt", **(headers or {})}
    if json is not None:
        headers["Content-Type"] = "application/json; charset=utf-8"
    body = form if json is None else encode(json)
    response = _exchange(method, url, body, headers, repeatable, timeout or TIMEOUT)

    status = response.status
    if 200 <= status < 300:
        return response
    if 300 <= status < 400:
        raise DeliveryError(f"HTTP {status}: a redirect, which is not followed. Give the final URL.", status=status)
    excerpt = safe_excerpt(response.text, [url, headers.get("Authorization", ""), *secrets])
    problem = f"HTTP {status}: {excerpt}" if excerpt else f"HTTP {status}"
    raise DeliveryError(problem, status=status, may_have_arrived=status >= 500)


def _exchange(method: str, url: str, body: Any, headers: dict[str, str], repeatable: bool, timeout: float) -> Response:
    retry = _Retry(
        total=RETRIES,
        read=False,
        other=0,
        allowed_methods=None,
        status_forcelist=(429, 500, 502, 503, 504) if repeatable else (429,),
        backoff_factor=BACKOFF,
        raise_on_status=False,
    )
    token = _is_in_request.set(True)
    try:
        with requests.Session() as session:
            session.mount("http://", HTTPAdapter(max_retries=retry))
            session.mount("https://", HTTPAdapter(max_retries=retry))
            if "Authorization" in headers:
                session.auth = lambda prepared: prepared  # Otherwise ~/.netrc would replace the header.
            with session.request(
                method, url, data=body, headers=headers, timeout=timeout, allow_redirects=False, stream=True
            ) as answer:
                return Response(answer.status_code, _read_body(answer.raw, timeout))
    except (OSError, ValueError, exceptions.HTTPError) as error:
        failure = _as_delivery_error(error, timeout)
    finally:
        _is_in_request.reset(token)
    # It is raised out here so that the library's error, which quotes the URL, is not chained to it.
    raise failure


def _read_body(answer: BaseHTTPResponse, timeout: float) -> str:
    """The timeout of requests applies to each read, so a server that trickles its answer needs this deadline."""
    deadline = time.monotonic() + timeout
    content = bytearray()
    while len(content) < _MAX_ANSWER_BYTES and (chunk := answer.read1(65536, decode_content=True)):
        content += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
    return content.decode(errors="replace")


def _as_delivery_error(error: Exception, timeout: float) -> DeliveryError:
    cause = getattr(error.args[0], "reason", None) if error.args else None
    if isinstance(error, requests.exceptions.SSLError):
        return DeliveryError("TLS failed. If the server has a private certificate authority, set REQUESTS_CA_BUNDLE.")
    if isinstance(error, requests.exceptions.ProxyError):
        return DeliveryError("the proxy made no connection. Check HTTPS_PROXY.")
    if isinstance(cause, exceptions.ConnectTimeoutError):  # Its subclasses are a refusal and an unknown host.
        return DeliveryError("no connection to the server. Check the URL and the network.")
    if isinstance(error, requests.Timeout | exceptions.TimeoutError | TimeoutError):
        return DeliveryError(f"no answer within {timeout:g} s.", may_have_arrived=True)
    if isinstance(error, ValueError):
        return DeliveryError("the URL or a credential is malformed. A URL starts with https://.")
    return DeliveryError("the answer broke off, or is not HTTP.", may_have_arrived=True)
