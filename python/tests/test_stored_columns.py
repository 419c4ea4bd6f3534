"""A model creates `assay_events`, and the runner lists its columns again to read and write them."""

from types import SimpleNamespace

from dbt_assay.dbt.package import package_directory
from dbt_assay.store.events import STORED_COLUMNS
from jinja2 import Template


def test_the_model_and_the_runner_list_the_same_columns_and_types() -> None:
    declared: list[tuple[str, str]] = []
    model = (package_directory() / "models" / "history" / "assay_events.sql").read_text(encoding="utf-8")
    Template(model).render(assay=SimpleNamespace(_stored_table=declared.extend))
    assert declared == list(STORED_COLUMNS.items())
