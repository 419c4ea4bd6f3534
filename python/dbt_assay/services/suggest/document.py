"""Suggestions as one file of dbt YAML."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dbt_assay.model.formatting import printable
from dbt_assay.services.init.yaml_text import flow
from dbt_assay.services.suggest.result import Proposal, Suggestion

# What dbt's Jinja would run, or change: it also drops a last line break and turns \r into \n.
_RENDERED = re.compile(r"\{[{%#]|[\r\n]")


def to_yaml(suggestions: Sequence[Suggestion]) -> str:
    lines = []
    for idle in (suggestion for suggestion in suggestions if not suggestion.proposals):
        lines.append(_comment(" ".join([f"{idle.dataset}: nothing to suggest.", *idle.notes])))
    blocks: dict[str, dict[str, list[Suggestion]]] = {}
    for suggestion in (suggestion for suggestion in suggestions if suggestion.proposals):
        blocks.setdefault(suggestion.block, {}).setdefault(suggestion.source or suggestion.name, []).append(suggestion)
    for block, entries in sorted(blocks.items()):
        lines += ["", f"{block}:"] if lines else [f"{block}:"]
        for name, members in entries.items():
            lines += _indented(_top_entry(name, members))
    return "".join(f"{line}\n" for line in lines)


def _top_entry(name: str, members: list[Suggestion]) -> Iterator[str]:
    """The tables of a source share an entry, and so do the versions of a model."""
    if members[0].source is None and members[0].version is None:
        yield from _entry(f"name: {_value(name)}", members[0])
        return
    yield f"- name: {_value(name)}"
    yield "  tables:" if members[0].source else "  versions:"
    for member in members:
        head = f"name: {_value(member.name)}" if member.source else f"v: {_value(member.version)}"
        yield from _indented(_entry(head, member), 2)


def _entry(head: str, suggestion: Suggestion) -> Iterator[str]:
    if suggestion.file:
        yield _comment(f"{suggestion.dataset} has an entry in {suggestion.file}, and dbt allows only one.")
        yield "# Add these keys to it, and each column's to the column of that name."
    yield from map(_comment, suggestion.notes)
    yield f"- {head}"
    by_column: dict[str | None, list[Proposal]] = {}
    for proposal in suggestion.proposals:
        by_column.setdefault(proposal.column, []).append(proposal)
    if settings := by_column.pop(None, None):
        yield from _indented(_meta(map(_line, settings)))
    if by_column:
        yield "  columns:"
    for column, proposals in by_column.items():
        own = [_line(proposal) for proposal in proposals if proposal.key == "empty_values"]
        expected = [_line(proposal) for proposal in proposals if proposal.key != "empty_values"]
        yield f"    - name: {_value(column)}"
        yield from _indented(_meta([*own, "expect:", *_indented(expected)]), 3)


def _meta(lines: Iterable[str]) -> list[str]:
    return ["config:", "  meta:", "    assay:", *_indented(lines, 3)]


def _line(proposal: Proposal) -> str:
    return f"{proposal.key}: {_value(proposal.value)}  {_comment(proposal.evidence)}"


def _value(value: Any) -> str:
    return flow(
        value, lambda text: f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}" if _RENDERED.search(text) else text
    )


def _comment(text: str) -> str:
    return f"# {printable(text)}"


def _indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    return ["  " * levels + line for line in lines]
