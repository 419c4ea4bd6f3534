"""A Teams workflow. The card holds only text runs, in which Markdown is not read."""

import json
from typing import Any

from dbt_assay.channels import Receipt, http
from dbt_assay.channels.outline import ALERT_LINK_TEXT, INCIDENT_LINK_TEXT, LINK_TEXT, RESOLVED, Item, Outline, fitted
from dbt_assay.model.config.channels import Teams
from dbt_assay.model.digest import Digest

Json = dict[str, Any]
MAX_BYTES = 24_000  # Of 28 KB. The workflow wraps the card, and may escape what is not ASCII.
_COLORS = {"high": "Attention", "medium": "Warning", "low": "Default", RESOLVED: "Good"}


def receivers(channel: Teams) -> list[str]:
    return [""]


def deliver(channel: Teams, receiver: str, digest: Digest, receipt: Receipt) -> None:
    payload = render(fitted(digest, render, lambda sent: len(json.dumps(sent)) <= MAX_BYTES))
    answer = http.request("POST", channel.webhook_url, json=payload)
    # A workflow answers 202. A retired connector answers 200 even to what it drops, and "1" to what it takes.
    if answer.status != 202 and answer.text.strip() not in ("", "1"):
        said = http.excerpt(answer.text, [channel.webhook_url])
        raise http.DeliveryError(f"the answer is not that of a Teams workflow. Check webhook_url. It said: {said}")


def render(made: Outline) -> Json:
    body = [
        _block(_run(made.headline, size="Large", weight="Bolder")),
        _block(_run(made.summary, isSubtle=True), spacing="None"),
        *(block for item in made.items for block in _item(item)),
        *([_block(_run(made.more, isSubtle=True), separator=True)] if made.more else []),
    ]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": {"width": "Full"},
        "body": body,
        "actions": [{"type": "Action.OpenUrl", "title": LINK_TEXT, "url": made.report_url}] if made.report_url else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _item(item: Item) -> list[Json]:
    label = _run(f"{item.label.capitalize()}: ", weight="Bolder", color=_COLORS[item.label])
    return [
        _block(label, _run(item.title, weight="Bolder"), separator=True, spacing="Medium"),
        _block(_run(item.detail, isSubtle=True), *_link(item.url, INCIDENT_LINK_TEXT), spacing="None"),
        *(_block(_run(f"• {line}"), *_link(line.url, ALERT_LINK_TEXT), spacing="Small") for line in item.lines),
        *(_block(_run(note, isSubtle=True), spacing="Small") for note in (item.more, *item.affected) if note),
    ]


def _block(*runs: Json, **layout: Any) -> Json:
    return {"type": "RichTextBlock", "inlines": list(runs), **layout}


def _link(url: str | None, text: str) -> list[Json]:
    return [_run(f" {text}", color="Accent", selectAction={"type": "Action.OpenUrl", "url": url})] if url else []


def _run(text: str, **style: Any) -> Json:
    # A card evaluates {{DATE(...)}} even here. A space of no width keeps it as written.
    return {"type": "TextRun", "text": text.replace("{", "{\u200b"), **style}
