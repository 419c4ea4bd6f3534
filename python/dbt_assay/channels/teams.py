"""A Teams workflow. The card holds only text runs, in which Teams does not read Markdown."""

import json
from typing import Any

from dbt_assay.channels import http
from dbt_assay.channels.outline import (
    ALERT_LINK_TEXT,
    INCIDENT_LINK_TEXT,
    REPORT_LINK_TEXT,
    RESOLVED,
    Item,
    Outline,
    fit_outline,
)
from dbt_assay.channels.secrets import safe_excerpt
from dbt_assay.channels.sender import DeliveryError, DigestSender, Json, Receipt
from dbt_assay.model.config.channels import Teams
from dbt_assay.model.digest import Digest

MAX_BYTES = 24_000  # Teams allows 28 KB, but the workflow wraps the card and may escape what is not ASCII.
_COLORS = {"high": "Attention", "medium": "Warning", "low": "Default", RESOLVED: "Good"}


class TeamsSender(DigestSender[Teams]):
    def deliver(self, recipient: str, digest: Digest, receipt: Receipt) -> None:
        outline = fit_outline(digest, lambda outline: len(json.dumps(_render(outline))) <= MAX_BYTES)
        answer = http.request("POST", self.settings.webhook_url, json=_render(outline))
        # A workflow answers 202. A retired connector answers 200 even to what it drops, and "1" to what it accepts.
        if answer.status != 202 and answer.text.strip() not in ("", "1"):
            excerpt = safe_excerpt(answer.text, [self.settings.webhook_url])
            raise DeliveryError(f"the answer is not that of a Teams workflow. Check webhook_url. It said: {excerpt}")


def _render(outline: Outline) -> Json:
    body = [
        _block(_text_run(outline.headline, size="Large", weight="Bolder")),
        _block(_text_run(outline.summary, isSubtle=True), spacing="None"),
    ]
    for item in outline.items:
        body += _item_blocks(item)
    if outline.omitted:
        body.append(_block(_text_run(outline.omitted, isSubtle=True), separator=True))
    open_report = {"type": "Action.OpenUrl", "title": REPORT_LINK_TEXT, "url": outline.report_url}
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": {"width": "Full"},
        "body": body,
        "actions": [open_report] if outline.report_url else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _item_blocks(item: Item) -> list[Json]:
    label = _text_run(f"{item.label.capitalize()}: ", weight="Bolder", color=_COLORS[item.label])
    blocks = [
        _block(label, _text_run(item.title, weight="Bolder"), separator=True, spacing="Medium"),
        _block(_text_run(item.detail, isSubtle=True), *_link(item.url, INCIDENT_LINK_TEXT), spacing="None"),
    ]
    for line in item.lines:
        blocks.append(_block(_text_run(f"• {line}"), *_link(line.url, ALERT_LINK_TEXT), spacing="Small"))
    for note in filter(None, (item.omitted, *item.affected)):
        blocks.append(_block(_text_run(note, isSubtle=True), spacing="Small"))
    return blocks


def _block(*runs: Json, **layout: Any) -> Json:
    return {"type": "RichTextBlock", "inlines": list(runs), **layout}


def _link(url: str | None, text: str) -> list[Json]:
    if not url:
        return []
    return [_text_run(f" {text}", color="Accent", selectAction={"type": "Action.OpenUrl", "url": url})]


def _text_run(text: str, **style: Any) -> Json:
    # A card evaluates {{DATE(...)}} even in a text run. A zero-width space keeps it as written.
    return {"type": "TextRun", "text": text.replace("{", "{\u200b"), **style}
