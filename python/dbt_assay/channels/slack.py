"""Slack, by incoming webhook or as a bot. The user's text goes in rich text, where nothing is markup.

A bot edits its messages when their incidents resolve. For that, each Slack channel's receipt keeps `messages`. Each
has the fields that an edit needs, `shown` (the ids of the incidents in its blocks, in order) and `open` (for each
incident, the short ids of the alerts that have not resolved yet).
"""

import html
from copy import deepcopy

from dbt_assay.channels import http
from dbt_assay.channels.outline import (
    ALERT_LINK_TEXT,
    INCIDENT_LINK_TEXT,
    REPORT_LINK_TEXT,
    RESOLVED,
    Item,
    Line,
    Outline,
    fit_outline,
)
from dbt_assay.channels.secrets import safe_excerpt, secrets_of
from dbt_assay.channels.sender import DeliveryError, DigestSender, Json, Receipt
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.channels import Slack
from dbt_assay.model.digest import Digest, news_key

MAX_BLOCKS = 50
MAX_BYTES = 11_000  # Slack documents no total, but has refused blocks of about 13,000 characters.
MAX_RECEIPT_BYTES = 24_000  # The room for the remembered messages of one Slack channel.
_FIRST_ITEM_BLOCK = 2  # The header and the summary come before it.
_ICONS = {"high": "🔴", "medium": "🟠", "low": "⚪", RESOLVED: "✅"}
_ADVICE = {
    "not_in_channel": "Invite the bot to the channel.",
    "channel_not_found": "Check the name, and invite the bot if the channel is private.",
    "missing_scope": "The bot needs the scope chat:write.",
    "invalid_auth": "Check the token.",
}


class _RefusedError(DeliveryError):
    """The Web API answered `ok: false`."""


class SlackSender(DigestSender[Slack]):
    def recipients(self) -> list[str]:
        return list(self.settings.channels) or super().recipients()

    def deliver(self, recipient: str, digest: Digest, receipt: Receipt) -> None:
        if self.settings.webhook_url:
            answer = http.request("POST", self.settings.webhook_url, json=_render(fit_outline(digest, _fits)))
            if answer.text.strip() != "ok":
                raise DeliveryError("the answer is not that of a Slack incoming webhook. Check webhook_url.")
            return
        announced = self._edit_earlier_messages(digest.resolved_alerts, receipt)
        remaining = digest.without({news_key(alert, is_resolved=True) for alert in announced})
        if not (announced and remaining.is_empty):
            self._post(recipient, remaining, receipt)

    def _post(self, recipient: str, digest: Digest, receipt: Receipt) -> None:
        outline = fit_outline(digest, _fits)
        payload = _render(outline)
        posted = self._call("chat.postMessage", {"channel": recipient, **payload})
        if digest.incidents and posted.get("channel") and posted.get("ts"):
            message = {
                "channel": posted["channel"],  # An edit needs the id, and the recipient may be a name.
                "ts": posted["ts"],
                "text": payload["text"],
                "blocks": payload["blocks"],
                "shown": [item.incident_id for item in outline.items if item.label != RESOLVED],
                "open": {entry.incident.incident_id: list(map(_short_id, entry.alerts)) for entry in digest.incidents},
            }
            _remember(receipt, [*receipt.get("messages", ()), message])

    def _edit_earlier_messages(self, resolved: list[Alert], receipt: Receipt) -> list[Alert]:
        """Marks each incident whose alerts have all resolved, and returns the alerts that the edits announce."""
        resolved_ids = set(map(_short_id, resolved))
        announced_ids = set()
        messages = deepcopy(receipt.get("messages", []))  # If a call fails, the receipt must stay as it was.
        for message in messages:
            was_open = message["open"]
            message["open"] = _still_open(was_open, resolved_ids)
            ended = [key for key in message["shown"] if key in was_open and key not in message["open"]]
            if message["open"] and not ended:
                continue
            _mark_resolved(message, ended)
            edit = {key: message[key] for key in ("channel", "ts", "text", "blocks")}
            try:
                self._call("chat.update", edit | {"parse": "none"})
                announced_ids |= {short_id for incident_id in ended for short_id in was_open[incident_id]}
            except _RefusedError:  # The message is deleted or too old to edit, so a new one carries the news.
                message["open"] = {}
        _remember(receipt, messages)
        return [alert for alert in resolved if _short_id(alert) in announced_ids]

    def _call(self, method: str, payload: Json) -> Json:
        url = f"{self.settings.api_url.rstrip('/')}/{method}"
        headers = {"Authorization": f"Bearer {self.settings.token}"}
        secrets = secrets_of(self.settings)
        answer = http.request("POST", url, json=payload, headers=headers, secrets=secrets).json()
        if not isinstance(answer, dict) or "ok" not in answer:
            raise DeliveryError("the answer is not that of Slack's API. Check api_url.")
        if not answer["ok"]:
            error = safe_excerpt(str(answer.get("error")), secrets)
            raise _RefusedError(f"Slack answered {error}. {_ADVICE.get(error, '')}".strip())
        return answer


def _short_id(alert: Alert) -> str:
    return alert.alert_id[:8]


def _still_open(was_open: dict[str, list[str]], resolved_ids: set[str]) -> dict[str, list[str]]:
    still_open = {}
    for incident_id, short_ids in was_open.items():
        if remaining := [short_id for short_id in short_ids if short_id not in resolved_ids]:
            still_open[incident_id] = remaining
    return still_open


def _mark_resolved(message: Json, incident_ids: list[str]) -> None:
    blocks = message["blocks"]
    for incident_id in incident_ids:
        heading = blocks[_FIRST_ITEM_BLOCK + message["shown"].index(incident_id)]["elements"][0]
        heading["elements"][0] = _label(RESOLVED)
    if not message["open"]:
        blocks[0] = _header(f"Resolved: {blocks[0]['text']['text']}")


def _remember(receipt: Receipt, messages: list[Json]) -> None:
    """Keeps the newest messages that still have an open incident, as many as there is room for."""
    kept = [message for message in messages if message["open"] and len(http.encode([message])) <= MAX_RECEIPT_BYTES]
    while len(http.encode(kept)) > MAX_RECEIPT_BYTES:
        del kept[0]
    if kept:
        receipt["messages"] = kept
    else:
        receipt.pop("messages", None)


def _fits(outline: Outline) -> bool:
    payload = _render(outline)
    return len(payload["blocks"]) <= MAX_BLOCKS and len(http.encode(payload)) <= MAX_BYTES


def _render(outline: Outline) -> Json:
    blocks = [_header(outline.headline), _rich_text(_section(_text(outline.summary)))]
    blocks += map(_item_block, outline.items)
    if outline.omitted:
        blocks.append(_rich_text(_section(_text(outline.omitted, "italic"))))
    if outline.report_url:
        blocks.append(_rich_text(_section(_link(outline.report_url, REPORT_LINK_TEXT))))
    fallback = html.escape(outline.subject, quote=False)
    return {"text": fallback, "blocks": blocks, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _item_block(item: Item) -> Json:
    heading = [_label(item.label), _text(item.title, "bold"), _text(f"\n{item.detail}", "italic")]
    if item.url:
        heading += [_text(" · "), _link(item.url, INCIDENT_LINK_TEXT)]
    bullets = {"type": "rich_text_list", "style": "bullet", "elements": list(map(_bullet, item.lines))}
    elements = [_section(*heading), bullets]
    if notes := [note for note in (item.omitted, *item.affected) if note]:
        elements.append(_section(_text("\n".join(notes))))
    return _rich_text(*elements)


def _bullet(line: Line) -> Json:
    prefix = [_text(f"{line.dataset}: ", "bold")] if line.dataset else []
    if line.url:
        return _section(*prefix, _text(f"{line.text} "), _link(line.url, ALERT_LINK_TEXT))
    return _section(*prefix, _text(line.text))


def _label(label: str) -> Json:
    return _text(f"{_ICONS[label]} {label.capitalize()}: ")


def _header(text: str) -> Json:
    return {"type": "header", "text": {"type": "plain_text", "text": text}}


def _rich_text(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def _section(*elements: Json) -> Json:
    return {"type": "rich_text_section", "elements": list(elements)}


def _link(url: str, text: str) -> Json:
    return {"type": "link", "url": url, "text": text}


def _text(text: str, style: str | None = None) -> Json:
    element: Json = {"type": "text", "text": text}
    if style:
        element["style"] = {style: True}
    return element
