"""The digest as JSON, signed as the Standard Webhooks specification says."""

import base64
import hmac
import math
import time
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from dbt_assay.channels import http
from dbt_assay.channels.outline import alert_url, incident_url, subject
from dbt_assay.channels.secrets import secrets_of
from dbt_assay.channels.sender import DeliveryError, DigestSender, Json, Receipt
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.channels import Webhook
from dbt_assay.model.digest import Digest, DigestEntry

MAX_BYTES = 1_000_000  # This is under the default limit of common servers.
_BASE64_SECRET_PREFIX = "whsec_"
_INTERNAL_ALERT_FIELDS = ("channels", "muted_until")


class WebhookSender(DigestSender[Webhook]):
    def deliver(self, recipient: str, digest: Digest, receipt: Receipt) -> None:
        settings = self.settings
        payload = render(digest)
        timestamp = str(int(time.time()))
        headers = {"webhook-id": digest.digest_id, "webhook-timestamp": timestamp}
        if settings.secret is not None:
            headers["webhook-signature"] = signature(settings.secret, digest.digest_id, timestamp, http.encode(payload))
        http.request("POST", settings.url, json=payload, headers=headers, secrets=secrets_of(settings))


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = secret.encode()
    if secret.startswith(_BASE64_SECRET_PREFIX):
        try:
            key = base64.b64decode(secret.removeprefix(_BASE64_SECRET_PREFIX) + "==")
        except ValueError:
            raise DeliveryError(f"a secret that starts with {_BASE64_SECRET_PREFIX} must go on in base64.") from None
    mac = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(mac).decode()}"


def render(digest: Digest) -> Json:
    """Returns the body with every alert, or with a quarter fewer each time until it fits."""
    head = {
        "version": 1,
        "type": "test" if digest.is_empty else "digest",
        "id": digest.digest_id,
        "project": digest.project,
        "target": digest.target,
        "summary": subject(digest),
        "datasets_with_alerts": len(digest.datasets),
        "counts": digest.counts,
        "report_url": digest.report_url,
    }
    open_count = len(digest.alerts)
    total = max_alerts = open_count + len(digest.resolved_alerts)
    while True:
        payload = head | {
            "incidents": _entries_json(digest.incidents, max_alerts, digest.report_url),
            "resolved": _entries_json(digest.resolved, max_alerts - open_count, digest.report_url),
            "alerts_left_out": total - max_alerts,
        }
        if max_alerts == 0 or len(http.encode(payload)) <= MAX_BYTES:
            return payload
        max_alerts = max_alerts * 3 // 4


def _entries_json(entries: tuple[DigestEntry, ...], max_alerts: int, report_url: str | None) -> list[Json]:
    """Stops after `max_alerts` alerts in all, even in the middle of an incident."""
    incidents = []
    for entry in entries:
        if max_alerts <= 0:
            break
        incidents.append(_entry_json(replace(entry, alerts=entry.alerts[:max_alerts]), report_url))
        max_alerts -= len(entry.alerts)
    return incidents


def _entry_json(entry: DigestEntry, report_url: str | None) -> Json:
    return asdict(entry.incident) | {
        "priority": entry.priority,
        "since": entry.earliest_alert.observed_at.isoformat(),
        "url": incident_url(report_url, entry.incident.incident_id),
        "alerts": [_alert_json(alert, report_url) for alert in entry.alerts],
    }


def _alert_json(alert: Alert, report_url: str | None) -> Json:
    fields = {name: _json_value(value) for name, value in vars(alert).items() if name not in _INTERNAL_ALERT_FIELDS}
    return fields | {"url": alert_url(report_url, alert.alert_id)}


def _json_value(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
