"""Changes one value in a YAML text, and no other byte of it.

YAML has many ways to write the same thing. So this proposes some edits, the most natural first, and takes the first
whose result reads as the old content with that one change.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from dbt_assay.model.errors import AssayError
from dbt_assay.services.init.yaml_text import flow

_ALIAS = "alias"
_DASH = re.compile(r"(?<![^\r\n])( *)-\s")
_LINE_END = re.compile(r"\r\n?|\n|\Z")

Splice = tuple[int, int, str]  # A start, an end, and what to put in place of text[start:end].


class _AliasKeepingLoader(yaml.SafeLoader):
    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        """Gives an alias a node with its own position. PyYAML would return the anchor's node."""
        if self.check_event(yaml.AliasEvent):
            event = self.get_event()  # type: ignore[no-untyped-call]
            return ScalarNode(_ALIAS, event.anchor, event.start_mark, event.end_mark)
        return super().compose_node(parent, index)


def load(text: str, name: str) -> dict[str, Any]:
    try:
        # dbt uses this loader too.
        content = yaml.load(text, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise AssayError(f"{name} is not valid YAML: {error}") from error
    if not isinstance(content, dict | None):
        raise AssayError(f"{name} must hold `key: value` pairs.")
    return content or {}


def with_value(text: str, name: str, path: Sequence[str], value: Any) -> str:
    """Returns the text of the file `name` with `value` at the keys of `path`. An existing list may only grow."""
    wanted = _set_nested(load(text, name), path, value)
    newline = next(_LINE_END.finditer(text))[0] or "\n"
    # Positions come from the Python parser, since libyaml's leave out a BOM. Unlike libyaml, it refuses tabs.
    root = yaml.compose(text.replace("\t", " "), _AliasKeepingLoader)
    for start, end, new in _candidate_edits(text, root, list(path), value):
        edited = text[:start] + new.replace("\n", newline) + text[end:]
        with suppress(AssayError):
            if load(edited, name) == wanted:
                return edited
    raise AssayError(
        f"Cannot set {'.'.join(path)} in {name} without changing something else, such as an alias of it. "
        f"Set it to {flow(value)} there, and run this again."
    )


def _set_nested(content: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return value
    mapping = content if isinstance(content, dict) else {}
    return {**mapping, path[0]: _set_nested(mapping.get(path[0]), path[1:], value)}


def _candidate_edits(text: str, root: Node | None, path: list[str], value: Any) -> Iterator[Splice]:
    # Follow the path as far as the text has it. What is left of the path becomes part of the new value.
    node, key = root, None
    while path and isinstance(node, MappingNode):
        entries = [entry for entry in node.value if entry[0].value == path[0]]
        if not entries:
            break
        (key, node), path = entries[-1], path[1:]
    new = _set_nested(None, path, value)

    if key is None:  # Not even the first key is there, so it goes at the end of the file.
        yield _insert_lines(text, len(text), ["", *_block_lines(new, 0)] if root else _block_lines(new, 0))
    if node is None:
        return
    start, end = node.start_mark.index, node.end_mark.index
    if isinstance(node, MappingNode) and path:
        yield from _add_entry(text, node, new)
    elif isinstance(node, SequenceNode) and isinstance(new, list):
        yield _append_items(text, node, new[len(node.value) :])
    elif node.tag == _ALIAS and path:  # The alias becomes a mapping that merges it.
        yield start, end, f"{{<<: {text[start:end]}, {flow(new)[1:]}"
    else:  # A scalar is replaced, becomes the first item of a list, or was empty.
        if key and not node.value and _needs_block_style(new):
            yield _insert_lines(text, _next_line_start(text, end), _block_lines(new, key.start_mark.column + 2))
        if node.value and isinstance(new, list):
            yield start, end, f"[{text[start:end]}, {flow(new[1:])[1:]}"
        yield (start, end, flow(new)) if node.value else (end, end, f" {flow(new)}")


def _add_entry(text: str, node: MappingNode, entry: dict[str, Any]) -> Iterator[Splice]:
    if node.flow_style:
        yield _append_in_flow(node, flow(entry)[1:-1])
        return
    first = node.value[0][0].start_mark
    lines = _block_lines(entry, first.column)
    yield _insert_lines(text, _next_line_start(text, _content_end(node)), lines)
    # Otherwise it goes first: if the file ends in a block scalar, a line break after that would become part of it.
    yield first.index, first.index, "\n".join(lines).lstrip() + "\n" + " " * first.column


def _append_items(text: str, node: SequenceNode, items: list[Any]) -> Splice:
    dash = _DASH.search(text, node.start_mark.index - node.start_mark.column)
    if node.flow_style or not dash:
        return _append_in_flow(node, flow(items)[1:-1])
    return _insert_lines(text, _next_line_start(text, _content_end(node)), _block_lines(items, len(dash[1])))


def _append_in_flow(node: CollectionNode, members: str) -> Splice:
    at = _last_child(node).end_mark.index if node.value else node.end_mark.index - 1
    return at, at, f", {members}" if node.value else members


def _last_child(node: CollectionNode) -> Node:
    last: Node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return last


def _content_end(node: Node) -> int:
    """Returns where a node's content ends. The `end_mark` of a block collection lies past any comments after it."""
    if isinstance(node, CollectionNode) and not node.flow_style:
        return _content_end(_last_child(node))
    return int(node.end_mark.index)


def _next_line_start(text: str, index: int) -> int:
    """Returns `index` itself if a line starts there, as one does at the end of a block scalar."""
    return index if text[:index].endswith(("\r", "\n")) else next(_LINE_END.finditer(text, index)).end()


def _insert_lines(text: str, index: int, lines: list[str]) -> Splice:
    is_at_start = text[:index].lstrip("\ufeff")[-1:] in ("", "\r", "\n")
    return index, index, "\n".join([*lines, ""] if is_at_start else ["", *lines])


def _needs_block_style(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def _block_lines(value: dict[str, Any] | list[Any], indent: int) -> list[str]:
    margin, lines = " " * indent, []
    if isinstance(value, dict):
        for key, item in value.items():
            head = f"{margin}{flow(key)}:"
            lines += [head, *_block_lines(item, indent + 2)] if _needs_block_style(item) else [f"{head} {flow(item)}"]
        return lines
    for item in value:
        first, *rest = _block_lines(item, indent + 2) if isinstance(item, dict) else [flow(item)]
        lines += [f"{margin}- {first.lstrip()}", *rest]
    return lines
