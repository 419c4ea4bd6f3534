"""Writes suggestions as one file of dbt YAML, with the evidence in comments."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dbt_assay.model.formatting import printable
from dbt_assay.services.init.yaml_text import flow
from dbt_assay.services.suggest.result import Proposal, Suggestion

# dbt renders YAML values with Jinja, which runs its tags, drops a last line break and turns \r into \n.
_CHANGED_BY_JINJA = re.compile(r"\{[{%#]|[\r\n]")


def to_yaml(suggestions: Sequence[Suggestion]) -> str:
    lines = []
    blocks: dict[str, dict[str, list[Suggestion]]] = {}
    for suggestion in suggestions:
        if suggestion.proposals:
            entries = blocks.setdefault(suggestion.block, {})
            entries.setdefault(suggestion.source or suggestion.name, []).append(suggestion)
        else:
            lines.append(_comment(" ".join([f"{suggestion.dataset}: nothing to suggest.", *suggestion.notes])))
    for block, entries in sorted(blocks.items()):
        lines += ["", f"{block}:"] if lines else [f"{block}:"]
        for name, members in entries.items():
            lines += _indented(_top_level_entry(name, members))
    return "".join(f"{line}\n" for line in lines)


def _top_level_entry(name: str, members: list[Suggestion]) -> Iterator[str]:
    """The tables of a source share an entry, and so do the versions of a model."""
    if members[0].source is None and members[0].version is None:
        yield from _dataset_entry(f"name: {_value(name)}", members[0])
        return
    yield f"- name: {_value(name)}"
    yield "  tables:" if members[0].source else "  versions:"
    for member in members:
        first_line = f"name: {_value(member.name)}" if member.source else f"v: {_value(member.version)}"
        yield from _indented(_dataset_entry(first_line, member), 2)


def _dataset_entry(first_line: str, suggestion: Suggestion) -> Iterator[str]:
    if suggestion.file:
        yield _comment(f"{suggestion.dataset} has an entry in {suggestion.file}, and dbt allows only one.")
        yield "# Add these keys to it, and each column's to the column of that name."
    yield from map(_comment, suggestion.notes)
    yield f"- {first_line}"
    by_column: dict[str | None, list[Proposal]] = {}
    for proposal in suggestion.proposals:
        by_column.setdefault(proposal.column, []).append(proposal)
    if settings := by_column.pop(None, None):
        yield from _indented(_under_meta_assay(map(_line, settings)))
    if by_column:
        yield "  columns:"
    for column, proposals in by_column.items():
        settings_lines = [_line(proposal) for proposal in proposals if proposal.key == "empty_values"]
        expectation_lines = [_line(proposal) for proposal in proposals if proposal.key != "empty_values"]
        yield f"    - name: {_value(column)}"
        yield from _indented(_under_meta_assay([*settings_lines, "expect:", *_indented(expectation_lines)]), 3)


def _under_meta_assay(lines: Iterable[str]) -> list[str]:
    return ["config:", "  meta:", "    assay:", *_indented(lines, 3)]


def _line(proposal: Proposal) -> str:
    return f"{proposal.key}: {_value(proposal.value)}  {_comment(proposal.evidence)}"


def _value(value: Any) -> str:
    return flow(value, _escape_jinja)


def _escape_jinja(text: str) -> str:
    """Wraps text that Jinja would change in an expression that gives it back unchanged."""
    return "{{ " + json.dumps(text, ensure_ascii=False) + " }}" if _CHANGED_BY_JINJA.search(text) else text


def _comment(text: str) -> str:
    return f"# {printable(text)}"


def _indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    return ["  " * levels + line for line in lines]
