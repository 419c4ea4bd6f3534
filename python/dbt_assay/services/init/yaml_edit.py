"""Changing one value in a YAML text, and no other byte of it."""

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

Edit = tuple[int, int, str]  # What to put in place of text[start:end].


class _Composer(yaml.SafeLoader):
    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        """An alias stays a node of its own, where it stands."""
        if self.check_event(yaml.AliasEvent):
            event = self.get_event()  # type: ignore[no-untyped-call]
            return ScalarNode(_ALIAS, event.anchor, event.start_mark, event.end_mark)
        return super().compose_node(parent, index)


def load(text: str, name: str) -> dict[str, Any]:
    try:
        # The loader that dbt uses.
        content = yaml.load(text, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise AssayError(f"{name} is not valid YAML: {error}") from error
    if not isinstance(content, dict | None):
        raise AssayError(f"{name} must hold `key: value` pairs.")
    return content or {}


def with_value(text: str, name: str, path: Sequence[str], value: Any) -> str:
    """The text of the file `name` with `value` at the keys of `path`. A list that is there may only grow at its end.

    A way of writing it is taken only if the result reads as the old content with this one change.
    """
    wanted = _replaced(load(text, name), path, value)
    newline = next(_LINE_END.finditer(text))[0] or "\n"
    # Only Python's parser counts a BOM in its marks, and only libyaml takes a tab for a space.
    root = yaml.compose(text.replace("\t", " "), _Composer)
    for start, end, new in _edits(text, root, list(path), value):
        edited = text[:start] + new.replace("\n", newline) + text[end:]
        with suppress(AssayError):
            if load(edited, name) == wanted:
                return edited
    raise AssayError(
        f"Cannot set {'.'.join(path)} in {name} without changing something else, such as an alias of it. "
        f"Set it to {flow(value)} there, and run this again."
    )


def _replaced(content: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return value
    mapping = content if isinstance(content, dict) else {}
    return {**mapping, path[0]: _replaced(mapping.get(path[0]), path[1:], value)}


def _edits(text: str, root: Node | None, path: list[str], value: Any) -> Iterator[Edit]:
    node, key = root, None
    while path and isinstance(node, MappingNode):
        entries = [entry for entry in node.value if entry[0].value == path[0]]
        if not entries:
            break
        (key, node), path = entries[-1], path[1:]
    new = _replaced(None, path, value)

    if key is None:
        yield _lines_at(text, len(text), ["", *_block(new, 0)] if root else _block(new, 0))
    if node is None:
        return
    start, end = node.start_mark.index, node.end_mark.index
    if isinstance(node, MappingNode) and path:
        yield from _entry_edits(text, node, new)
    elif isinstance(node, SequenceNode) and isinstance(new, list):
        yield _item_edit(text, node, new[len(node.value) :])
    elif node.tag == _ALIAS and path:
        yield start, end, f"{{<<: {text[start:end]}, {flow(new)[1:]}"
    else:
        if key and not node.value and _is_block(new):
            yield _lines_at(text, _line_end(text, end), _block(new, key.start_mark.column + 2))
        if node.value and isinstance(new, list):
            yield start, end, f"[{text[start:end]}, {flow(new[1:])[1:]}"
        yield (start, end, flow(new)) if node.value else (end, end, f" {flow(new)}")


def _entry_edits(text: str, node: MappingNode, entry: dict[str, Any]) -> Iterator[Edit]:
    if node.flow_style:
        yield _flow_edit(node, flow(entry)[1:-1])
        return
    first = node.value[0][0].start_mark
    lines = _block(entry, first.column)
    yield _lines_at(text, _line_end(text, _end(node)), lines)
    # A line break after a block scalar at the end of the file would become part of it.
    yield first.index, first.index, "\n".join(lines).lstrip() + "\n" + " " * first.column


def _item_edit(text: str, node: SequenceNode, items: list[Any]) -> Edit:
    dash = _DASH.search(text, node.start_mark.index - node.start_mark.column)
    if node.flow_style or not dash:
        return _flow_edit(node, flow(items)[1:-1])
    return _lines_at(text, _line_end(text, _end(node)), _block(items, len(dash[1])))


def _flow_edit(node: CollectionNode, members: str) -> Edit:
    at = _last(node).end_mark.index if node.value else node.end_mark.index - 1
    return at, at, f", {members}" if node.value else members


def _last(node: CollectionNode) -> Node:
    last: Node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return last


def _end(node: Node) -> int:
    """The mark of a block collection lies past the comments that follow it; this is the end of its content."""
    return _end(_last(node)) if isinstance(node, CollectionNode) and not node.flow_style else int(node.end_mark.index)


def _line_end(text: str, index: int) -> int:
    """Where the next line starts. A block scalar ends there already."""
    return index if text[:index].endswith(("\r", "\n")) else next(_LINE_END.finditer(text, index)).end()


def _lines_at(text: str, index: int, lines: list[str]) -> Edit:
    is_at_start = text[:index].lstrip("\ufeff")[-1:] in ("", "\r", "\n")
    return index, index, "\n".join([*lines, ""] if is_at_start else ["", *lines])


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def _block(value: dict[str, Any] | list[Any], indent: int) -> list[str]:
    margin, lines = " " * indent, []
    if isinstance(value, dict):
        for key, item in value.items():
            head = f"{margin}{flow(key)}:"
            lines += [head, *_block(item, indent + 2)] if _is_block(item) else [f"{head} {flow(item)}"]
        return lines
    for item in value:
        first, *rest = _block(item, indent + 2) if isinstance(item, dict) else [flow(item)]
        lines += [f"{margin}- {first.lstrip()}", *rest]
    return lines
