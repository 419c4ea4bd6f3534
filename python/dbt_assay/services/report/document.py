"""The single HTML document that holds the pages' code and, in an offline report, their data."""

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
# Each script may use those before it.
_SCRIPTS = (
    *("format", "routes", "widgets", "charts", "alerts", "figures"),
    *("health", "dataset", "trends", "investigator", "search", "app"),
)


def report_document(summary: dict[str, Any], datasets: Iterable[dict[str, Any]]) -> str:
    """`datasets` must be in the summary's order. Each is compressed alone, and unpacked when it is first shown."""
    compressed = (gzip.compress(as_json(page), compresslevel=5, mtime=0) for page in datasets)
    return _document(
        ["offline"],
        connect_src="'none'",
        title=f"Assay: {summary['project']}",
        summary=as_json(summary).decode().replace("<", "\\u003c"),  # No text in it may close the script element.
        datasets=(base64.b64encode(page).decode() for page in compressed),
    )


def live_document() -> str:
    """The server's document holds no data, since its pages fetch it."""
    return _document(["actions", "administration", "live"], connect_src="'self'", title="Assay")


def _document(extra_scripts: Sequence[str], connect_src: str, **data: Any) -> str:
    """The last extra script starts the pages. The security policy lets the browser run and load nothing else."""
    libraries = [_read(f"vendor/{name}").partition("//# sourceMappingURL")[0] for name in _LIBRARIES]
    own_code = "\n".join(['"use strict";', *(_read(f"{name}.js") for name in (*_SCRIPTS, *extra_scripts))])
    code = [*libraries, own_code]
    style = _read("style.css")
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_csp_hash, code))}; style-src {_csp_hash(style)}; "
        f"img-src data:; connect-src {connect_src}; base-uri 'none'; form-action 'none'"
    )
    template = Environment(autoescape=True).from_string(_read("document.html"))
    return template.render(policy=policy, style=style, code=code, licences=_read("vendor/LICENSES.txt"), **data)


def as_json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _read(name: str) -> str:
    return _STATIC.joinpath(name).read_text(encoding="utf-8")


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
