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
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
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

Place = tuple[str | int, ...]


def parse(content: bytes | str) -> Config:
    lines: dict[Place, int] = {(): 1}
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        given = _plain(root, (), lines) if root else None
        return Config.model_validate({} if given is None else given)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = " Quote a glob that starts with *." if "alias" in (error.context or "") + str(error.problem) else ""
        # Not chained: the parser's error quotes the line, which may hold a secret.
        raise AssayError(f"{FILE_NAME}{line}: not valid YAML: {error.problem}.{advice}") from None
    except yaml.YAMLError as error:
        raise AssayError(f"{FILE_NAME}: cannot be read as text. Save it as UTF-8. ({error})") from error
    except RecursionError as error:
        raise AssayError(f"{FILE_NAME}: it is nested too deeply, or an alias contains itself.") from error
    except ValidationError as error:
        raise AssayError("\n".join(_explain(details, lines) for details in error.errors())) from error


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int]) -> Any:
    """The node as dicts, lists, text and None. Notes the line of each key and item in `lines`."""
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == _NULL else node.value
    if isinstance(node, yaml.SequenceNode):
        lines |= {(*place, index): item.start_mark.line + 1 for index, item in enumerate(node.value)}
        return [_plain(item, (*place, index), lines) for index, item in enumerate(node.value)]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if key.tag == _MERGE and isinstance(value, yaml.MappingNode):
            merged |= _plain(value, place, lines)
        elif not isinstance(key, yaml.ScalarNode):
            raise AssayError(_located(place, line, "a key must be text. This file is not a Jinja template."))
        elif key.value in own:
            first = lines[(*place, key.value)]
            raise AssayError(_located((*place, key.value), line, f"this key is also on line {first}. Keep one."))
        else:
            lines[(*place, key.value)] = line
            own[key.value] = _plain(value, (*place, key.value), lines)
    return merged | own


def _explain(details: ErrorDetails, lines: dict[Place, int]) -> str:
    place, context = details["loc"], details.get("ctx", {})
    if "error" in context:
        problem = str(context["error"])
        place += context["error"].path if isinstance(context["error"], KeyProblem) else ()
    elif details["type"] == "literal_error":
        choices = re.findall(r"'(\w+)'", context["expected"])
        problem = f'unknown value "{details["input"]}". {hint(str(details["input"]), choices)}'
    else:
        problem = _PROBLEMS.get(details["type"], details["msg"].replace("Input should", "must") + ".")
    line = next(lines[place[:length]] for length in range(len(place), -1, -1) if place[:length] in lines)
    return _located(place, line, problem)


def _located(place: Place, line: int, problem: str) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).removeprefix(".")
    return f"{FILE_NAME}, line {line}: {f'{path}: ' if path else ''}{problem}"
