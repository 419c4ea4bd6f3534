"""Where exports go, and the manual's example."""

import re
from pathlib import Path

import pytest
from dbt_assay.model.config.file import parse
from dbt_assay.model.errors import AssayError
from dbt_assay.services.export.location import Location
from dbt_assay.services.export.stores import open_store

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "export.md").read_text()


def test_the_manuals_example_loads_and_keeps_other_targets_out() -> None:
    (example,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    allowed = [[not each.why_withheld(target) for target in ("prod", "dev")] for each in parse(example).exports]
    assert allowed == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("out/../lake?", "/base/lake?"),
        ("file:///data/a%20b", "/data/a b"),
        ("S3://bucket/a@b/?region=eu-west-1", "s3://bucket/a@b"),
        ("abfss://box@account.dfs.core.windows.net/x?sig=hush", "abfss://box@account.dfs.core.windows.net/x"),
    ],
)
def test_an_address_is_plain_and_has_no_query(url: str, address: str) -> None:
    location = Location.parse(url, Path("/base"))
    assert location.address == address and "hush" not in repr(location)


@pytest.mark.parametrize("url", [" ", "ftp://hush/x", "s3://", "s3://key:hush/a@bucket", "abfs://box:hush@account/x"])
def test_a_bad_url_is_refused_without_quoting_it(url: str) -> None:
    with pytest.raises(AssayError) as raised:
        Location.parse(url, Path("/base"))
    assert "hush" not in str(raised.value)


def test_of_two_exports_of_a_partition_the_first_stands(tmp_path: Path) -> None:
    with open_store(Location.parse(".", tmp_path), "orders") as store:
        paths = [store.stage(), store.stage()]
        for path, text in zip(paths, ("first", "second"), strict=True):
            Path(path).write_text(text)
        assert [store.publish(path, "date=1/id=1") for path in paths] == [True, False]
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["first"]
