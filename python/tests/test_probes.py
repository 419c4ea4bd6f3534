"""Reading the warehouses' errors."""

import pytest
from dbt_assay.store.probes import brief, unknown_column


@pytest.mark.parametrize(
    ("refusal", "expected"),
    [
        ('column "x" does not exist\nLINE 1: select x\n               ^', 'column "x" does not exist.'),
        (
            "000904 (42000): SQL compilation error: error line 1 at position 7\ninvalid identifier 'x'",
            "invalid identifier 'x'.",
        ),
        ("Database Error\n  Unrecognized name: x at [1:8]", "Unrecognized name: x."),
        (
            "A column with name `x` cannot be resolved.; line 1 pos 7;\n'Project",
            "A column with name `x` cannot be resolved.",
        ),
    ],
)
def test_an_error_is_cut_to_its_sentence(refusal: str, expected: str) -> None:
    assert brief(refusal) == expected
    assert unknown_column(expected) == "x"
