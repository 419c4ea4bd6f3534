"""A model's name covers its versions wherever datasets are chosen."""

import json

from dbt_assay.model.config import Config
from dbt_assay.model.config.scope import DatasetScope, Subject
from dbt_assay.model.lineage import Lineage
from dbt_assay.model.selection import select_datasets

DATASETS = ["eu.orders", "orders", "orders.v1.5", "orders.v2", "orders.vendors", "orders_v3"]


def test_a_selection_covers_versions_unless_it_is_exact() -> None:
    assert select_datasets("orders", DATASETS) == ["orders", "orders.v1.5", "orders.v2"]
    assert select_datasets("orders.v2", DATASETS) == ["orders.v2"]
    assert select_datasets("orders", DATASETS, exact=True) == ["orders"]


def test_assay_yml_goes_on_applying_to_a_new_version() -> None:
    scope = DatasetScope.model_validate({"datasets": "orders", "exclude_datasets": "orders.v1.5"})
    assert [name for name in DATASETS if scope.covers(Subject(name))] == ["orders", "orders.v2"]
    entries = {"orders.v2": {"settle": "1h"}, "orders": {"settle": "2h"}, "o*": {"settle": "3h"}}
    config = Config.model_validate({"datasets": entries})
    for dataset, entry in {"orders.v2": "orders.v2", "orders.v3": "orders", "other": "o*"}.items():
        assert config.timing(dataset).settle == config.datasets[entry].settle


def test_parents_and_children_cover_versions() -> None:
    settings = {"orders.v2": {}, "eu.orders": {}, "feed": {"children": ["orders"]}, "mail": {"parents": ["orders"]}}
    scans = {name: {"node_id": name, "lineage": "", "settings": json.dumps(own)} for name, own in settings.items()}
    assert Lineage.of(scans).upstream["mail"] == {"orders.v2", "feed"}
