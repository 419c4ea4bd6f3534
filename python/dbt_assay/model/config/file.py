"""Reads `assay.yml`. Every value is read as text and typed by its key, so `NO` and `01234` stay as written."""

import re
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dbt_assay.model.config.base import KeyProblem, hint
from dbt_assay.model.config.root import Config
from dbt_assay.model.errors import AssayError

FILE_NAME = "assay.yml"
_NULL_TAG = "tag:yaml.org,2002:null"
_MERGE_TAG = "tag:yaml.org,2002:merge"
# Plainer words for pydantic's errors, by their type.
_PROBLEMS = {
    "missing": "this key is required.",
    "model_type": "expected keys with values.",
    "dict_type": "expected keys with values.",
    "tuple_type": "expected a list.",
    "string_type": "expected text.",
    "bool_parsing": "expected true or false.",
    "float_parsing": "expected a plain number, such as 1500.5.",
    "int_parsing": "expected a whole number.",
}

KeyPath = tuple[str | int, ...]  # Keys and list indexes from the top of the file, such as ("routes", 0, "channels").


def parse(content: bytes | str) -> Config:
    lines: dict[KeyPath, int] = {(): 1}
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        given = _to_python(root, (), lines) if root else None
        return Config.model_validate({} if given is None else given)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        is_about_alias = "alias" in f"{error.context} {error.problem}"
        advice = " Quote a glob that starts with *." if is_about_alias else ""
        # The parser's error is not chained, because it quotes the line, which may hold a secret.
        raise AssayError(f"{FILE_NAME}{line}: not valid YAML: {error.problem}.{advice}") from None
    except yaml.YAMLError as error:
        raise AssayError(f"{FILE_NAME}: cannot be read as text. Save it as UTF-8. ({error})") from error
    except RecursionError as error:
        raise AssayError(f"{FILE_NAME}: it is nested too deeply, or an alias contains itself.") from error
    except ValidationError as error:
        raise AssayError("\n".join(_explain(details, lines) for details in error.errors())) from error


def _to_python(node: yaml.Node, path: KeyPath, lines: dict[KeyPath, int]) -> Any:
    """Converts the node to dicts, lists, text and None, and notes the line of each key and item in `lines`."""
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == _NULL_TAG else node.value
    if isinstance(node, yaml.SequenceNode):
        lines |= {(*path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)}
        return [_to_python(item, (*path, index), lines) for index, item in enumerate(node.value)]
    merged: dict[str, Any] = {}  # The keys that `<<` brings in. The mapping's own keys replace them.
    own: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if key.tag == _MERGE_TAG and isinstance(value, yaml.MappingNode):
            merged |= _to_python(value, path, lines)
        elif not isinstance(key, yaml.ScalarNode):
            raise AssayError(_locate(path, line, "a key must be text. This file is not a Jinja template."))
        elif key.value in own:
            first_line = lines[(*path, key.value)]
            raise AssayError(_locate((*path, key.value), line, f"this key is also on line {first_line}. Keep one."))
        else:
            lines[(*path, key.value)] = line
            own[key.value] = _to_python(value, (*path, key.value), lines)
    return merged | own


def _explain(details: ErrorDetails, lines: dict[KeyPath, int]) -> str:
    path, context = details["loc"], details.get("ctx", {})
    if "error" in context:
        problem = str(context["error"])
        if isinstance(context["error"], KeyProblem):
            path += context["error"].path
    elif details["type"] == "literal_error":
        choices = re.findall(r"'(\w+)'", context["expected"])
        problem = f'unknown value "{details["input"]}". {hint(str(details["input"]), choices)}'
    else:
        problem = _PROBLEMS.get(details["type"], details["msg"].replace("Input should", "must") + ".")
    # A missing key has no line of its own, so the nearest key above it gives one.
    nearest = path
    while nearest not in lines:
        nearest = nearest[:-1]
    return _locate(path, lines[nearest], problem)


def _locate(path: KeyPath, line: int, problem: str) -> str:
    dotted = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
    where = f"line {line}: {dotted}" if dotted else f"line {line}"
    return f"{FILE_NAME}, {where}: {problem}"
