"""The digest as JSON, signed as the Standard Webhooks specification says."""

import base64
import hmac
import math
import time
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from dbt_assay.channels import Receipt, http
from dbt_assay.channels.links import alert_url, incident_url
from dbt_assay.channels.outline import outline
from dbt_assay.channels.secrets import secrets_of
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.channels import Webhook
from dbt_assay.model.digest import Digest, Entry

Json = dict[str, Any]
MAX_BYTES = 1_000_000  # Under the default limit of common servers.
_KEY_PREFIX = "whsec_"
_INTERNAL = ("channels", "muted_until")


def receivers(channel: Webhook) -> list[str]:
    return [""]


def deliver(channel: Webhook, receiver: str, digest: Digest, receipt: Receipt) -> None:
    payload, now = render(digest), str(int(time.time()))
    headers = {"webhook-id": digest.digest_id, "webhook-timestamp": now}
    if channel.secret is not None:
        headers["webhook-signature"] = signature(channel.secret, digest.digest_id, now, http.encode(payload))
    http.request("POST", channel.url, json=payload, headers=headers, secrets=secrets_of(channel))


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = secret.encode()
    if secret.startswith(_KEY_PREFIX):
        try:
            key = base64.b64decode(secret.removeprefix(_KEY_PREFIX) + "==")
        except ValueError:
            raise http.DeliveryError(f"a secret that starts with {_KEY_PREFIX} must go on in base64.") from None
    signed = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signed).decode()}"


def render(digest: Digest) -> Json:
    total = room = len(digest.news)
    head = {
        "version": 1,
        "type": "digest" if total else "test",
        "id": digest.digest_id,
        "project": digest.project,
        "target": digest.target,
        "summary": outline(digest).subject,
        "datasets_with_alerts": len(digest.datasets),
        "counts": digest.counts,
        "report_url": digest.report_url,
    }
    while True:
        incidents = _first(digest.incidents, room)
        resolved = _first(digest.resolved, room - sum(len(entry.alerts) for entry in incidents))
        payload = head | {
            "incidents": [_entry(entry, digest.report_url) for entry in incidents],
            "resolved": [_entry(entry, digest.report_url) for entry in resolved],
            "alerts_left_out": total - room,
        }
        if not room or len(http.encode(payload)) <= MAX_BYTES:
            return payload
        room = room * 3 // 4


def _first(entries: tuple[Entry, ...], room: int) -> list[Entry]:
    """The entries, cut off after `room` alerts."""
    kept = []
    for entry in entries:
        if room > 0:
            kept.append(replace(entry, alerts=entry.alerts[:room]))
        room -= len(entry.alerts)
    return kept


def _entry(entry: Entry, report_url: str | None) -> Json:
    alerts = [_alert(alert) | {"url": alert_url(report_url, alert.alert_id)} for alert in entry.alerts]
    return asdict(entry.incident) | {
        "priority": entry.priority,
        "since": entry.since.isoformat(),
        "url": incident_url(report_url, entry.incident.incident_id),
        "alerts": alerts,
    }


def _alert(alert: Alert) -> Json:
    return {key: _value(value) for key, value in vars(alert).items() if key not in _INTERNAL}


def _value(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value
