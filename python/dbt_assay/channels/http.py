"""One HTTP call, with timeouts and retries. URLs are secrets, so no error or log line holds one."""

import json as json_text
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dbt_assay.channels.secrets import redact
from dbt_assay.model.errors import AssayError

TIMEOUT = 15.0  # Seconds to connect, to get an answer, and to read it.
RETRIES = 2
BACKOFF = 1.0  # The first retry is at once, and the second after twice this many seconds.
LONGEST_WAIT = 30.0  # A longer Retry-After ends the call.
_LONGEST_EXCERPT = 300


class DeliveryError(AssayError):
    """A service did not take a request. The text holds no secret."""

    def __init__(self, problem: str, *, status: int | None = None, may_have_arrived: bool = False) -> None:
        super().__init__(problem)
        self.status = status
        self.may_have_arrived = may_have_arrived
        self.receipts: dict[str, Any] = {}  # Set by `channels.send`: what to keep in spite of the failure.


@dataclass(frozen=True)
class Response:
    status: int
    text: str = field(repr=False)

    def json(self) -> Any:
        try:
            return json_text.loads(self.text)
        except (ValueError, RecursionError):
            pass
        raise DeliveryError("the answer is not JSON. Check the URL.", status=self.status, may_have_arrived=True)


def encode(payload: Any) -> bytes:
    """The body that is sent for `payload`, for measuring or signing it."""
    text = json_text.dumps(payload, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.encode(errors="replace")


def excerpt(answer: str, secrets: Iterable[str]) -> str:
    """What a server said, fit for an error."""
    return " ".join(redact(answer, secrets).split())[:_LONGEST_EXCERPT]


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
    """The answer, if it is a 2xx. Redirects are not followed.

    A request that is not `repeatable` is tried again only when it cannot have been acted on: no connection, or 429.
    `secrets` are hidden in errors, as the URL and the Authorization header always are.
    """
    from dbt_assay.channels.transport import exchange, retry_policy

    sent = {"User-Agent": "assay-dbt", **(headers or {})}
    if json is not None:
        sent["Content-Type"] = "application/json; charset=utf-8"
    retry = retry_policy(RETRIES, BACKOFF, LONGEST_WAIT, repeatable)
    response = exchange(method, url, form if json is None else encode(json), sent, retry, timeout or TIMEOUT)
    status = response.status
    if 200 <= status < 300:
        return response
    if 300 <= status < 400:
        raise DeliveryError(f"HTTP {status}: a redirect, which is not followed. Give the final URL.", status=status)
    said = excerpt(response.text, [url, sent.get("Authorization", ""), *secrets])
    raise DeliveryError(f"HTTP {status}{f': {said}' if said else ''}", status=status, may_have_arrived=status >= 500)
