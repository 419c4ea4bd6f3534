"""The exceptions that the runner raises on purpose."""

from textwrap import dedent


class AssayError(Exception):
    """The tool or its input failed. The message is for the user: where, what, and how to fix it."""


class WarehouseError(AssayError):
    """dbt or the warehouse failed. The message quotes them, so it may name any dataset."""


class NoHistoryError(AssayError):
    """The target has not been scanned yet."""


def message_of(error: Exception) -> str:
    """The text of an exception from dbt or a driver. dbt keeps it in `msg`, without the heading that `str` adds."""
    return dedent(str(getattr(error, "msg", None) or error)).strip()
