"""The exceptions that the runner raises on purpose."""


class AssayError(Exception):
    """The tool or its input failed. The message is for the user: where, what, and how to mend it."""


class WarehouseError(AssayError):
    """dbt or the warehouse failed. The message quotes them, so it may name any dataset."""


class NoHistoryError(AssayError):
    """The target has not been scanned yet."""
