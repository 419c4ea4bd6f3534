"""Slack, by incoming webhook or as a bot. The user's text goes in rich text, where nothing is markup."""

import html
from copy import deepcopy
from typing import Any

from dbt_assay.channels import Receipt, http
from dbt_assay.channels.outline import ALERT_LINK_TEXT, INCIDENT_LINK_TEXT, LINK_TEXT, RESOLVED, Item, Outline, fitted
from dbt_assay.channels.secrets import secrets_of
from dbt_assay.model.config.channels import Slack
from dbt_assay.model.digest import Digest, digest_of

Json = dict[str, Any]
MAX_BLOCKS = 50
MAX_BYTES = 11_000  # Slack documents no total, but has refused blocks of about 13,000 characters.
MAX_REMEMBERED_BYTES = 24_000  # Of messages that may need an edit, for each Slack channel.
_FIRST_ITEM = 2  # After the header and the summary.
_ID_LENGTH = 8
_MARKS = {"high": "🔴", "medium": "🟠", "low": "⚪", RESOLVED: "✅"}
_ADVICE = {
    "not_in_channel": "Invite the bot to the channel.",
    "channel_not_found": "Check the name, and invite the bot if the channel is private.",
    "missing_scope": "The bot needs the scope chat:write.",
    "invalid_auth": "Check the token.",
}


class _Refused(http.DeliveryError):
    """The Web API answered `ok: false`."""


def receivers(channel: Slack) -> list[str]:
    return list(channel.channels) or [""]


def deliver(channel: Slack, receiver: str, digest: Digest, receipt: Receipt) -> None:
    if channel.webhook_url:
        answer = http.request("POST", channel.webhook_url, json=render(_fitted(digest)))
        if answer.text.strip() != "ok":
            raise http.DeliveryError("the answer is not that of a Slack incoming webhook. Check webhook_url.")
        return
    rest = digest.without(_edit_resolved(channel, digest, receipt))
    if digest.news and not rest.news:
        return
    made = _fitted(rest)
    payload = render(made)
    posted = _call(channel, "chat.postMessage", {"channel": receiver, **payload})
    if rest.incidents and posted.get("channel") and posted.get("ts"):
        message = {
            "channel": posted["channel"],  # An edit needs the id, and the receiver may be a name.
            "ts": posted["ts"],
            "text": payload["text"],
            "blocks": payload["blocks"],
            "shown": [item.incident_id for item in made.items if item.label != RESOLVED],
            "open": {
                entry.incident.incident_id: [alert.alert_id[:_ID_LENGTH] for alert in entry.alerts]
                for entry in rest.incidents
            },
        }
        _remember(receipt, [*receipt.get("messages", ()), message])


def render(made: Outline) -> Json:
    blocks = [_header(made.headline), _rich(_section(_text(made.summary))), *map(_item, made.items)]
    if made.more:
        blocks.append(_rich(_section(_text(made.more, "italic"))))
    if made.report_url:
        blocks.append(_rich(_section(_link(made.report_url, LINK_TEXT))))
    fallback = html.escape(made.subject, quote=False)
    return {"text": fallback, "blocks": blocks, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _fitted(digest: Digest) -> Outline:
    return fitted(
        digest, render, lambda sent: len(sent["blocks"]) <= MAX_BLOCKS and len(http.encode(sent)) <= MAX_BYTES
    )


def _edit_resolved(channel: Slack, digest: Digest, receipt: Receipt) -> list[str]:
    """Marks each incident whose alerts have all resolved. Returns the news that this has told."""
    ended = {alert.alert_id[:_ID_LENGTH] for alert in digest.resolved_alerts}
    messages, marked = deepcopy(receipt.get("messages", [])), set()
    for message in messages:
        before = message["open"]
        message["open"] = {key: left for key, ids in before.items() if (left := [i for i in ids if i not in ended])}
        done = [key for key in message["shown"] if key in before and key not in message["open"]]
        if not done and message["open"]:
            continue
        for key in done:
            heading = message["blocks"][_FIRST_ITEM + message["shown"].index(key)]["elements"][0]
            heading["elements"][0] = _label(RESOLVED)
        if not message["open"]:
            message["blocks"][0] = _header(f"Resolved: {message['blocks'][0]['text']['text']}")
        edit = {key: message[key] for key in ("channel", "ts", "text", "blocks")}
        try:
            _call(channel, "chat.update", edit | {"parse": "none"})
            marked |= {short_id for key in done for short_id in before[key]}
        except _Refused:  # Deleted, or too old to edit. A new message tells it instead.
            message["open"] = {}
    _remember(receipt, messages)
    told = [alert for alert in digest.resolved_alerts if alert.alert_id[:_ID_LENGTH] in marked]
    return digest_of((), resolved=told, project=digest.project, target=digest.target).news


def _remember(receipt: Receipt, messages: list[Json]) -> None:
    messages = [one for one in messages if one["open"] and len(http.encode([one])) <= MAX_REMEMBERED_BYTES]
    while len(http.encode(messages)) > MAX_REMEMBERED_BYTES:
        del messages[0]
    receipt["messages"] = messages
    if not messages:
        del receipt["messages"]


def _call(channel: Slack, method: str, payload: Json) -> Json:
    url, headers = f"{channel.api_url.rstrip('/')}/{method}", {"Authorization": f"Bearer {channel.token}"}
    answer = http.request("POST", url, json=payload, headers=headers, secrets=secrets_of(channel)).json()
    if not isinstance(answer, dict) or "ok" not in answer:
        raise http.DeliveryError("the answer is not that of Slack's API. Check api_url.")
    if not answer["ok"]:
        error = http.excerpt(str(answer.get("error")), secrets_of(channel))
        raise _Refused(f"Slack answered {error}. {_ADVICE.get(error, '')}".strip())
    return answer


def _item(item: Item) -> Json:
    lines = [
        _section(
            *([_text(f"{line.dataset}: ", "bold")] if line.dataset else []),
            *([_text(f"{line.text} "), _link(line.url, ALERT_LINK_TEXT)] if line.url else [_text(line.text)]),
        )
        for line in item.lines
    ]
    link = [_text(" · "), _link(item.url, INCIDENT_LINK_TEXT)] if item.url else []
    notes = "\n".join(filter(None, [item.more, *item.affected]))
    return _rich(
        _section(_label(item.label), _text(item.title, "bold"), _text(f"\n{item.detail}", "italic"), *link),
        {"type": "rich_text_list", "style": "bullet", "elements": lines},
        *([_section(_text(notes))] if notes else []),
    )


def _label(label: str) -> Json:
    return _text(f"{_MARKS[label]} {label.capitalize()}: ")


def _header(text: str) -> Json:
    return {"type": "header", "text": {"type": "plain_text", "text": text}}


def _rich(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def _section(*elements: Json) -> Json:
    return {"type": "rich_text_section", "elements": list(elements)}


def _link(url: str, text: str) -> Json:
    return {"type": "link", "url": url, "text": text}


def _text(text: str, style: str | None = None) -> Json:
    return {"type": "text", "text": text} | ({"style": {style: True}} if style else {})
