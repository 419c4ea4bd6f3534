"""Where an export goes: reading its URL, and keeping the secrets in it out of what is printed."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from dbt_assay.channels.secrets import redact
from dbt_assay.model.errors import AssayError

_AZURE_SCHEMES = ("abfs", "abfss")
_SCHEMES = ("s3", "gs", *_AZURE_SCHEMES)
_SECRET_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET")


@dataclass(frozen=True)
class Location:
    address: str  # An absolute path, or a URL without its query. It is safe to print.
    is_folder: bool
    query: str = field(default="", repr=False, compare=False)  # It may hold a signature.

    @classmethod
    def parse(cls, url: str, base: Path) -> Self:
        """A relative folder lies in `base`. The errors never quote the URL, since it may hold a secret."""
        scheme, separator, rest = url.partition("://")
        scheme = scheme.lower()
        if not url.strip():
            raise AssayError("the URL is empty. Give a folder, or an s3://, gs:// or abfss:// URL.")
        if not separator or scheme == "file":
            folder = Path(unquote(rest) if separator else url).expanduser()
            return cls(str((base / folder).resolve()), is_folder=True)
        if scheme not in _SCHEMES:
            raise AssayError("the URL is of an unknown kind. Give a folder, or an s3://, gs:// or abfss:// URL.")
        if _has_credentials(scheme, rest):
            raise AssayError("the URL holds credentials. Put them in the environment, as for the store's own tools.")
        path, _, query = rest.partition("?")
        if not path.partition("/")[0]:
            raise AssayError(f"the URL names no bucket. Write it as {scheme}://bucket/folder.")
        return cls(f"{scheme}://{path.rstrip('/')}", is_folder=False, query=query)

    @property
    def url(self) -> str:
        return f"{self.address}?{self.query}" if self.query else self.address

    def redact(self, text: str) -> str:
        return redact(text, [self.query, *(os.environ.get(name, "") for name in _SECRET_VARIABLES)])


def _has_credentials(scheme: str, after_scheme: str) -> bool:
    """An @ after a slash is part of a folder's name. On Azure, the container's name comes before an @."""
    before_at, at, _ = after_scheme.partition("@")
    has_password = ":" in before_at
    has_user = scheme not in _AZURE_SCHEMES and "/" not in before_at
    return bool(at) and (has_password or has_user)
