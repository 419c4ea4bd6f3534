"""The one HTML document: the pages' code with, for a report, their data."""

import base64
import gzip
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from pydantic_core import to_json

_STATIC = files("dbt_assay.services.report") / "static"
_LIBRARIES = ("chart.umd.min.js", "preact.umd.js", "hooks.umd.js", "htm.umd.js")
# In the order in which they need each other.
_SCRIPTS = (
    *("format", "routes", "widgets", "charts", "alerts", "figures"),
    *("health", "dataset", "trends", "investigator", "search", "app"),
)


def report_document(summary: dict[str, Any], datasets: Iterable[dict[str, Any]]) -> str:
    """`datasets` are in the summary's order. Each is packed apart, and unpacked when it is first shown."""
    packed = (base64.b64encode(gzip.compress(as_json(page), 5, mtime=0)).decode() for page in datasets)
    data = {"summary": as_json(summary).decode().replace("<", "\\u003c"), "datasets": packed}
    return _document(["offline"], "'none'", title=f"Assay: {summary['project']}", **data)


def live_document() -> str:
    """Holds no data: the pages ask the server for it."""
    return _document(["actions", "administration", "live"], "'self'", title="Assay")


def _document(scripts: Sequence[str], connect: str, **data: Any) -> str:
    """The last of `scripts` starts the pages. The browser is told to run nothing else, and to load nothing."""
    libraries = [_read(f"vendor/{name}").partition("//# sourceMappingURL")[0] for name in _LIBRARIES]
    own = "\n".join(['"use strict";', *(_read(f"{name}.js") for name in (*_SCRIPTS, *scripts))])
    code, style = [*libraries, own], _read("style.css")
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_hash, code))}; style-src {_hash(style)}; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    template = Environment(autoescape=True).from_string(_read("document.html"))
    return template.render(policy=policy, style=style, code=code, licences=_read("vendor/LICENSES.txt"), **data)


def as_json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _read(name: str) -> str:
    return _STATIC.joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
