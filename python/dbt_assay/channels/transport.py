"""The part of `http.request` that needs requests and urllib3, which are slow to import."""

import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry, exceptions

from dbt_assay.channels.http import DeliveryError, Response

_LARGEST_ANSWER = 4_000_000
_is_calling = ContextVar("is_calling", default=False)

# These log the path and query of each request, which is where a webhook has its secret.
for _name in ("connectionpool", "connection", "poolmanager", "response", "util.retry"):
    logging.getLogger(f"urllib3.{_name}").addFilter(lambda record: not _is_calling.get())


def retry_policy(retries: int, backoff: float, longest_wait: float, repeatable: bool) -> Retry:
    class Policy(Retry):
        RETRY_AFTER_STATUS_CODES = frozenset({429})

        def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
            wait = None
            with suppress(exceptions.InvalidHeader):
                wait = super().get_retry_after(response)
            if wait and wait > longest_wait:
                status = response.status
                raise DeliveryError(f"HTTP {status}: the service asks for a wait of {wait:,.0f} s.", status=status)
            return wait

    return Policy(
        total=retries,
        read=False,
        other=0,
        allowed_methods=None,
        status_forcelist=(429, 500, 502, 503, 504) if repeatable else (429,),
        backoff_factor=backoff,
        raise_on_status=False,
    )


def exchange(method: str, url: str, body: Any, headers: Mapping[str, str], retry: Retry, timeout: float) -> Response:
    calling = _is_calling.set(True)
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            if "Authorization" in headers:
                session.auth = lambda prepared: prepared  # Or ~/.netrc would replace the header.
            with session.request(
                method, url, data=body, headers=dict(headers), timeout=timeout, allow_redirects=False, stream=True
            ) as answer:
                return Response(answer.status_code, _read(answer.raw, timeout))
    except (OSError, ValueError, exceptions.HTTPError) as error:
        failure = _explained(error, timeout)
    finally:
        _is_calling.reset(calling)
    # Raised out here so that the library's error, which quotes the URL, is not chained to it.
    raise failure


def _read(answer: BaseHTTPResponse, timeout: float) -> str:
    deadline, content = time.monotonic() + timeout, bytearray()
    while len(content) < _LARGEST_ANSWER and (chunk := answer.read1(65536, decode_content=True)):
        content += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
    return content.decode(errors="replace")


def _explained(error: Exception, timeout: float) -> DeliveryError:
    reason = getattr(error.args[0], "reason", None) if error.args else None
    if isinstance(error, requests.exceptions.SSLError):
        return DeliveryError("TLS failed. If the server has a private certificate authority, set REQUESTS_CA_BUNDLE.")
    if isinstance(error, requests.exceptions.ProxyError):
        return DeliveryError("the proxy made no connection. Check HTTPS_PROXY.")
    if isinstance(reason, exceptions.ConnectTimeoutError):  # Also a refusal, and a name that does not resolve.
        return DeliveryError("no connection to the server. Check the URL and the network.")
    if isinstance(error, requests.Timeout | exceptions.TimeoutError | TimeoutError):
        return DeliveryError(f"no answer within {timeout:g} s.", may_have_arrived=True)
    if isinstance(error, ValueError):
        return DeliveryError("the URL or a credential is malformed. A URL starts with https://.")
    return DeliveryError("the answer broke off, or is not HTTP.", may_have_arrived=True)
