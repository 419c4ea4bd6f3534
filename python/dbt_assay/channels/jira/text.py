"""A ticket's summary and description, within Jira's limits. Jira never reads any of the text as markup."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from dbt_assay.channels.outline import ALERT_LINK_TEXT, INCIDENT_LINK_TEXT, open_item
from dbt_assay.channels.sender import Json
from dbt_assay.model.digest import DigestEntry
from dbt_assay.model.formatting import printable

# Jira counts UTF-16 units. The description's limit, 32,767, is applied here to its JSON, which is never shorter.
MAX_SUMMARY = 254
MAX_DESCRIPTION = 32_000


@dataclass(frozen=True)
class Paragraph:
    text: str
    url: str | None = None
    link_text: str = ALERT_LINK_TEXT


def default_summary(entry: DigestEntry) -> str:
    first, *others = entry.alerts
    suffix = f" (and {len(others):,} more)" if others else ""
    return f"{first.dataset}: {first.message}{suffix}"


def default_description(entry: DigestEntry, project: str, target: str, report_url: str | None) -> list[Paragraph]:
    """What matters most comes first, since the end may be cut."""
    item = open_item(entry, len(entry.alerts), report_url)
    return [
        Paragraph(f"{item.label.capitalize()}: {item.title}, in {project} ({target})"),
        Paragraph(item.detail, item.url, INCIDENT_LINK_TEXT),
        *(Paragraph(note) for note in item.affected),
        *(Paragraph(str(line), line.url) for line in item.lines),
    ]


def fit_summary(text: str) -> str:
    return _truncate(printable(text.strip()), MAX_SUMMARY)


def fit_description(paragraphs: Sequence[Paragraph], *, is_cloud: bool) -> Any:
    """Renders the paragraphs that fit, in Atlassian Document Format for Cloud or wiki markup for Data Center."""
    render = _as_document if is_cloud else _as_wiki_markup

    def size(paragraph: Paragraph) -> int:
        return len(json.dumps(render([paragraph])))

    kept: list[Paragraph] = []
    room = MAX_DESCRIPTION
    for paragraph in paragraphs:
        paragraph = replace(paragraph, text=printable(paragraph.text.expandtabs(4)))
        while not kept and size(paragraph) > room:  # The first paragraph is shortened, never left out.
            paragraph = Paragraph(_truncate(paragraph.text, len(paragraph.text) * 3 // 4))
        room -= size(paragraph)
        if room < 0:
            omitted = len(paragraphs) - len(kept)
            kept.append(Paragraph(f"{omitted:,} more lines are left out. `assay alerts` lists every alert."))
            break
        kept.append(paragraph)
    return render(kept)


def _as_document(paragraphs: list[Paragraph]) -> Json:
    content = [{"type": "paragraph", "content": _text_nodes(paragraph)} for paragraph in paragraphs]
    return {"type": "doc", "version": 1, "content": content}


def _text_nodes(paragraph: Paragraph) -> list[Json]:
    if paragraph.url:
        mark = {"type": "link", "attrs": {"href": paragraph.url}}
        link = {"type": "text", "text": paragraph.link_text, "marks": [mark]}
        return [{"type": "text", "text": f"{paragraph.text} "}, link]
    # Jira refuses a text node that is empty.
    return [{"type": "text", "text": paragraph.text}] if paragraph.text else []


def _as_wiki_markup(paragraphs: list[Paragraph]) -> str:
    """Puts the text in `noformat` blocks, because backslashes do not escape everything. Links go between blocks."""
    parts = []
    block = []
    for number, paragraph in enumerate(paragraphs, 1):
        block.append(paragraph.text)
        if paragraph.url or number == len(paragraphs):
            # The only markup inside a block is its own closing tag.
            text = re.sub(r"\{(?=noformat)", "{ ", "\n".join(block), flags=re.IGNORECASE)
            parts.append(f"{{noformat}}\n{text}\n{{noformat}}")
            block = []
        if paragraph.url:
            parts.append(f"[{paragraph.link_text}|{quote(paragraph.url, safe=':/?#@&=+,;%')}]")
    return "\n".join(parts)


def _truncate(text: str, max_units: int) -> str:
    """Cuts the text to this many UTF-16 units, each of which is two bytes."""
    encoded = text.encode("utf-16-le", errors="replace")
    if len(encoded) <= 2 * max_units:
        return text
    return encoded[: 2 * (max_units - 1)].decode("utf-16-le", errors="ignore") + "…"
