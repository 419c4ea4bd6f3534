"""A ticket's summary and description, within Jira's limits. No text is ever read as markup."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from dbt_assay.channels.outline import ALERT_LINK_TEXT, INCIDENT_LINK_TEXT, item
from dbt_assay.model.digest import Entry
from dbt_assay.model.formatting import printable

# Jira counts UTF-16 units. The description's limit, 32,767, is applied here to its JSON, which is never shorter.
MAX_SUMMARY = 254
MAX_DESCRIPTION = 32_000


@dataclass(frozen=True)
class Paragraph:
    text: str
    url: str | None = None
    link_text: str = ALERT_LINK_TEXT


def summary_of(entry: Entry) -> str:
    more = f" (and {len(entry.alerts) - 1:,} more)" if len(entry.alerts) > 1 else ""
    return f"{entry.alerts[0].dataset}: {entry.alerts[0].message}{more}"


def lines_of(entry: Entry, project: str, target: str, report_url: str | None) -> Iterator[Paragraph]:
    """What matters most comes first, since the end may be cut."""
    told = item(entry, len(entry.alerts), report_url)
    yield Paragraph(f"{told.label.capitalize()}: {told.title}, in {project} ({target})")
    yield Paragraph(told.detail, told.url, INCIDENT_LINK_TEXT)
    yield from map(Paragraph, told.affected)
    yield from (Paragraph(str(line), line.url) for line in told.lines)


def fitted_summary(text: str) -> str:
    return _cut(printable(text.strip()), MAX_SUMMARY)


def fitted_description(lines: Sequence[Paragraph], *, is_cloud: bool) -> Any:
    """Atlassian Document Format for Cloud, wiki markup for Data Center."""
    render: Callable[[list[Paragraph]], Any] = _document if is_cloud else _wiki
    kept: list[Paragraph] = []
    room = MAX_DESCRIPTION
    for line in lines:
        line = replace(line, text=printable(line.text.expandtabs(4)))
        while not kept and len(json.dumps(render([line]))) > room:
            line = Paragraph(_cut(line.text, len(line.text) * 3 // 4))
        room -= len(json.dumps(render([line])))
        if room < 0:
            left_out = len(lines) - len(kept)
            kept.append(Paragraph(f"{left_out:,} more lines are left out. `assay alerts` lists every alert."))
            break
        kept.append(line)
    return render(kept)


def _document(lines: list[Paragraph]) -> dict[str, Any]:
    return {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": _nodes(line)} for line in lines]}


def _nodes(line: Paragraph) -> list[dict[str, Any]]:
    """A text node may not be empty."""
    if line.url:
        link = {"type": "text", "text": line.link_text, "marks": [{"type": "link", "attrs": {"href": line.url}}]}
        return [{"type": "text", "text": f"{line.text} "}, link]
    return [{"type": "text", "text": line.text}] if line.text else []


def _wiki(lines: list[Paragraph]) -> str:
    """Backslashes do not escape everything. In a `noformat` block only its own end is markup, so a link ends one."""
    parts, block = [], []
    for number, line in enumerate(lines, 1):
        block.append(line.text)
        if line.url or number == len(lines):
            text = re.sub(r"\{(?=noformat)", "{ ", "\n".join(block), flags=re.IGNORECASE)
            parts.append(f"{{noformat}}\n{text}\n{{noformat}}")
            block = []
        if line.url:
            parts.append(f"[{line.link_text}|{quote(line.url, safe=':/?#@&=+,;%')}]")
    return "\n".join(parts)


def _cut(text: str, units: int) -> str:
    encoded = text.encode("utf-16-le", errors="replace")
    return text if len(encoded) <= 2 * units else encoded[: 2 * (units - 1)].decode("utf-16-le", errors="ignore") + "…"
