"""Refusing a history that this runner would misread, or spoil by adding to it."""

from dbt_assay.model.errors import AssayError
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import FORMAT_VERSION
from dbt_assay.store.location import JOBS

HISTORY = "assay_history"
EVENTS = "assay_events"


class UnknownFormatError(AssayError):
    """A release with another format has written to the target."""


def require_known_format(warehouse: Warehouse) -> None:
    tables = [warehouse.relation(table) for table in (HISTORY, EVENTS, JOBS) if warehouse.exists(table)]
    if not tables:
        return
    other_versions = " union all ".join(
        f"""select {index} as table_index, max(format_version) as other_version
        from {table} where format_version <> {FORMAT_VERSION}"""
        for index, table in enumerate(tables)
    )
    found = warehouse.select(
        {"table_index": "integer", "other_version": "integer"},
        f"from ({other_versions}) as versions where other_version is not null order by table_index",
    )
    if not found.empty:
        index, version = found.iloc[0]
        raise UnknownFormatError(
            f"{tables[index]} holds rows of format {version}, and this runner reads format {FORMAT_VERSION}. "
            "Install the release that wrote them, or a later one, from a clone of it: "
            '`uv tool install --reinstall "path/to/clone[your,extras]"`. '
            "Use the same release of the assay package in packages.yml."
        )
