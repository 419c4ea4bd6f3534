"""Refusing a history that this runner would misread, or spoil by adding to it."""

from dbt_assay.model.errors import AssayError
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.history import FORMAT_VERSION
from dbt_assay.store.location import JOBS

HISTORY, EVENTS = "assay_history", "assay_events"


class UnknownFormatError(AssayError):
    """Another release has written to the target."""


def require_known_format(warehouse: Warehouse) -> None:
    tables = [warehouse.relation(table) for table in (HISTORY, EVENTS, JOBS) if warehouse.exists(table)]
    if not tables:
        return
    versions = " union all ".join(
        f"select {place} as place, max(format_version) as found from {table} where format_version <> {FORMAT_VERSION}"
        for place, table in enumerate(tables)
    )
    rest = f"from ({versions}) as versions where found is not null order by place"
    for place, version in warehouse.select({"place": "integer", "found": "integer"}, rest).itertuples(index=False):
        raise UnknownFormatError(
            f"{tables[place]} holds rows of format {version}, and this runner reads format {FORMAT_VERSION}. "
            "Install the release that wrote them, or a later one, from a clone of it: "
            '`uv tool install --reinstall "path/to/clone[your,extras]"`. '
            "Use the same release of the assay package in packages.yml."
        )
